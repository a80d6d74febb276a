from collections import deque

import numpy as np
import pytest

from evarium.sim_bridge.pacman.frames import drawing
from evarium.sim_bridge.pacman.loading import maze_texts, read_layouts
from evarium.sim_bridge.pacman.names import NEUTRAL, OPPOSITE, PacmanError
from evarium.sim_bridge.pacman.paths import distance_onward
from evarium.sim_bridge.pacman.tables import build_mazes
from support.reference import reference_files

SMALL = """\
version 1
; two rings and a tunnel
#######
#o.G..#
-.#.#.-
#..P..#
#######
"""


def layout(text):
    return read_layouts({"small.maze": text})[0]


def as_node_file(maze):
    def number(nodes, node):
        return nodes.index(node) if node in nodes else -1

    counts = map(len, (maze.points, maze.pills, maze.power_pills, maze.junctions))
    rows = [["small", maze.start, maze.lair, maze.ghost_start, *counts]] + [
        [n, *maze.points[n], *around, number(maze.pills, n), number(maze.power_pills, n)]
        for n, around in enumerate(maze.neighbours)
    ]
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def never_turning_back(maze, source, last_move):
    """A plain breadth-first search over (node, last move)."""
    steps, queue = {(source, last_move): 0}, deque([(source, last_move)])
    while queue:
        node, last = here = queue.popleft()
        for move in maze.exits(node):
            there = (maze.neighbours[node][move], move)
            if move != OPPOSITE[last] and there not in steps:
                steps[there] = steps[here] + 1
                queue.append(there)
    return {node: count for (node, _), count in reversed(steps.items())}


def test_four_different_mazes_ship_each_with_a_tunnel(arena):
    drawings = [drawing(each) for each in arena.mazes.layouts]
    assert len({str(each["corridors"]) for each in drawings}) == 4
    assert all(each["tunnels"] and len(each["power_pills"]) == 4 for each in drawings)


def test_distances_without_quirks_are_the_true_ones(arena):
    rng = np.random.default_rng(0)
    for maze, tables in zip(arena.mazes.layouts, arena.mazes.tables, strict=True):
        for source in [*rng.choice(maze.lair, 5).tolist(), *maze.junctions[:2]]:
            for last_move in [OPPOSITE[maze.exits(source)[0]], NEUTRAL]:
                for target, steps in never_turning_back(maze, source, last_move).items():
                    assert distance_onward(tables, source, last_move, target, 0) == steps


@pytest.mark.parametrize("text", [SMALL, as_node_file(layout(SMALL))], ids=["tiles", "nodes"])
@pytest.mark.parametrize(
    "save",
    [
        str,
        str.upper,
        str.rstrip,
        lambda text: "\n" + text.replace("\n", " \t\r\n\r\n"),
        lambda text: "\ufeff" + text.replace("\n", "\r"),
    ],
)
def test_a_file_as_people_save_it_is_the_same_maze(tmp_path, text, save):
    (tmp_path / "small.TXT").write_bytes(save(text).encode())
    (tmp_path / "Copyright.txt").write_text("not a maze")
    assert read_layouts(maze_texts(tmp_path)) == [layout(SMALL)]


def test_mazes_are_played_in_the_order_of_their_names():
    layouts = read_layouts(dict.fromkeys(["10.maze", "B.maze", "a.maze", "9.maze"], SMALL))
    assert [each.name for each in layouts] == ["9", "10", "a", "B"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SMALL.replace("o.G", "o?G"), "line 4, column 3: a tile is one of"),
        (SMALL.replace("-.#.#.-", "-.#.#.#"), "line 5, column 1: a dead end"),
        (SMALL.replace("P..#", "P.#"), "line 6 has 6 tiles"),
        (SMALL.replace("P", "."), "one P, and this has 0"),
        (SMALL.replace("o.G", "..G"), "1 to 4 power pills"),
        (SMALL.replace("version 1", "version 2"), "only version 1"),
        (SMALL + "#..####\n#..####\n#######", "line 8, column 2 cannot be reached"),
        (("." * 100 + "\n") * 100, "at most 500 tiles"),
        ("", "no maze"),
        (as_node_file(layout(SMALL)).rsplit("\n", 2)[0], "each on one row"),
        (as_node_file(layout(SMALL)) + "1 2 x", "expected 9 whole numbers"),
        (as_node_file(layout(SMALL)).replace("0\t4\t4\t-1", "0\t4\t4\t9999"), "not lead back"),
    ],
    ids=lambda value: value[:25],
)
def test_a_wrong_maze_is_named(text, words):
    with pytest.raises(PacmanError, match=f"maze small.maze: .*{words}"):
        layout(text)


@pytest.mark.reference
@pytest.mark.parametrize("path", reference_files("pacman/RULES.md"))
def test_the_tables_have_the_published_sums(path):
    mazes = build_mazes(maze_texts(path.with_name("mazes")))
    rows = [line.strip("|").split("|") for line in path.read_text().splitlines()]
    for maze, tables in zip(*mazes, strict=True):
        [sums] = [row[1:] for row in rows if row[0] == maze.name]
        floor = np.delete(np.arange(len(maze.points)), maze.lair)
        nodes, ours = tables["nodes"][floor], [tables["distance"][np.ix_(floor, floor)].sum()]
        for way in tables["coasting"][floor].T[:, :, None]:
            ahead = (nodes["offset"] - way["offset"]) * way["sign"]
            around = way["steps"] + tables["onward"][1][way["arrival"], floor]
            direct = (nodes["corridor"] == way["corridor"]) & (ahead >= 0)
            ours.append(np.where(direct, ahead, around).sum())
        assert ours == [int(each) for each in sums]
