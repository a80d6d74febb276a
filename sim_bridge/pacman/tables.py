"""Turns a layout into the tables of distances that the game looks up."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from evarium.sim_bridge.pacman.layout import Layout
from evarium.sim_bridge.pacman.loading import maze_texts, read_layouts
from evarium.sim_bridge.pacman.names import NOBODY, OPPOSITE
from evarium.sim_bridge.pacman.records import MAZE, Maze, Records, lean_kernel

_FAR = 10_000  # longer than any walk, and three of them fit an int16
_NO_CORRIDOR = -2  # matches no node's, not even a junction's


class Mazes(NamedTuple):
    layouts: list[Layout]
    tables: Records


def build_mazes(texts: Mapping[str, str] | None = None) -> Mazes:
    """From files' names and contents, or else the built-in mazes. The last few sets are kept."""
    return _build(tuple((texts or maze_texts()).items()))


@lru_cache(maxsize=2)
def _build(texts: tuple[tuple[str, str], ...]) -> Mazes:
    layouts = read_layouts(dict(texts))
    tables = np.zeros(len(layouts), MAZE)
    for layout, maze in zip(layouts, tables, strict=True):
        _fill_nodes(maze, layout)
        _fill_distances(maze, len(layout.points), np.empty(len(layout.points), np.int64))
        _fill_pills(maze, layout)
        _fill_leaving(maze, layout)
        _fill_coasting(maze, layout)
        _fill_onward(maze, layout)
    return Mazes(layouts, tables)


def _fill_nodes(maze: Maze, layout: Layout) -> None:
    maze["start"], maze["lair"] = layout.start, layout.lair
    maze["ghost_start"] = layout.ghost_start
    nodes = maze["nodes"][: len(layout.points)]
    nodes["x"], nodes["y"] = np.transpose(layout.points)
    nodes["neighbour"] = [[*around, NOBODY] for around in layout.neighbours]
    nodes["exits"] = (nodes["neighbour"] != NOBODY).sum(axis=1)
    nodes["pill"] = nodes["power_pill"] = nodes["corridor"] = NOBODY


@lean_kernel
def _fill_distances(maze: Maze, count: int, queue: Records) -> None:
    for source in range(count):
        for node in range(count):
            maze.distance[source, node] = NOBODY
        maze.distance[source, source], queue[0] = 0, source
        done, found = 0, 1
        while done < found:
            node = queue[done]
            done += 1
            for other in maze.nodes[node].neighbour:
                if other != NOBODY and maze.distance[source, other] == NOBODY:
                    maze.distance[source, other] = maze.distance[source, node] + 1
                    queue[found] = other
                    found += 1


def _fill_pills(maze: Maze, layout: Layout) -> None:
    confused = [node for node in layout.pills if node < len(layout.pills)]
    lists = {"pill": layout.pills, "power_pill": layout.power_pills, "confused": confused}
    for kind, nodes in lists.items():
        maze[f"{kind}_count"] = len(nodes)
        maze[f"{kind}_node"][: len(nodes)] = nodes
    for kind in ("pill", "power_pill"):
        maze["nodes"][kind][lists[kind]] = range(len(lists[kind]))
    order = maze["distance"][: len(layout.points), layout.pills].argsort(kind="stable")
    maze["pills_by_distance"][: len(layout.points), : len(layout.pills)] = order


def _fill_leaving(maze: Maze, layout: Layout) -> None:
    """Walk each corridor from both ends. Offsets count from the end that comes first."""
    number_of = {node: number for number, node in enumerate(layout.junctions)}
    nodes, leaving = maze["nodes"], maze["leaving"]
    for junction in number_of:
        for first_move in layout.exits(junction):
            walk, end = _walk(layout, junction, first_move)
            heading = walk[-1][1]
            forwards = number_of[junction] * 4 + first_move
            backwards = number_of[end] * 4 + OPPOSITE[heading]
            corridor, sign = min(forwards, backwards), 1 if forwards < backwards else -1
            arrival = number_of[end] * 5 + heading
            for done, (node, move) in enumerate(walk):
                steps = len(walk) - done
                offset = done if sign > 0 else steps
                leaving[node, move] = (end, heading, arrival, steps, corridor, offset, sign)
                if done:
                    nodes["corridor"][node], nodes["offset"][node] = corridor, offset


def _walk(layout: Layout, node: int, move: int) -> tuple[list[tuple[int, int]], int]:
    """Each node with the move made from it, and the junction where that ends."""
    walk = []
    while True:
        walk.append((node, move))
        node = layout.neighbours[node][move]
        onward = [way for way in layout.exits(node) if way != OPPOSITE[move]]
        if len(onward) > 1:
            return walk, node
        move = onward[0]


def _fill_coasting(maze: Maze, layout: Layout) -> None:
    """In a corridor, the way to the nearer end that is not a reversal; on a junction, stay."""
    nodes, junctions = maze["nodes"], layout.junctions
    for last_move, back in enumerate(OPPOSITE):
        allowed = (nodes["neighbour"][:, :4] != NOBODY) & (np.arange(4) != back)
        nearer = np.where(allowed, maze["leaving"]["steps"], _FAR).argmin(axis=1)
        maze["coasting"][:, last_move] = maze["leaving"][np.arange(len(nodes)), nearer]
        for number, node in enumerate(junctions):
            arrival = number * 5 + last_move
            maze["coasting"][node, last_move] = (node, last_move, arrival, 0, _NO_CORRIDOR, 0, 0)


def _fill_onward(maze: Maze, layout: Layout) -> None:
    nodes, junctions = maze["nodes"], layout.junctions
    walks = _walks_between_arrivals(maze, layout).reshape(-1, len(junctions), 5)
    to_junction = walks.min(axis=2)
    # To each junction, arriving so that each move is allowed next.
    to_exit = np.stack([np.delete(walks, back, axis=2).min(axis=2) for back in OPPOSITE[:4]], 2)
    exact, quirky = maze["onward"][:, : len(walks)]
    exact[:, junctions] = quirky[:, junctions] = to_junction

    inner = np.flatnonzero(nodes["exits"] == 2)
    moves = np.array([layout.exits(node) for node in inner.tolist()], np.int64).reshape(-1, 2)
    ends = maze["leaving"][inner[:, None], moves]  # [corridor node, which end]
    end, entry = ends["arrival"] // 5, np.take(OPPOSITE, ends["heading"])
    exact[:, inner] = (to_exit[:, end, entry] + ends["steps"]).min(axis=2)

    # The original lets a walk turn back at the corridor's mouth, and prefers its own junction.
    source, last_move = np.divmod(np.arange(len(walks))[:, None, None], 5)
    at_end = end == source
    barred = at_end & (ends["heading"] == last_move)
    offers = np.where(barred, _FAR, to_junction[:, end] + ends["steps"])
    chosen = np.where((at_end & ~barred)[..., 1], offers[..., 1], offers.min(axis=2))
    quirky[:, inner] = np.where(chosen < _FAR, chosen, exact[:, inner])


def _walks_between_arrivals(maze: Maze, layout: Layout) -> Records:
    """Floyd-Warshall over (junction, last move), by walks that never turn back."""
    junctions = layout.junctions
    walks = np.full((len(junctions) * 5,) * 2, _FAR, np.int16)
    for number, node in enumerate(junctions):
        for move in layout.exits(node):
            way = maze["leaving"][node, move]
            rows = [number * 5 + last for last, back in enumerate(OPPOSITE) if move != back]
            walks[rows, way["arrival"]] = way["steps"]
    np.fill_diagonal(walks, 0)
    for between in range(len(walks)):
        np.minimum(walks, walks[:, between, None] + walks[between], out=walks)
    return walks
