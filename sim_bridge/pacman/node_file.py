"""Reads the node files of the Ms. Pac-Man vs Ghosts competition.

The header: name, start, lair, ghost start, and the counts of nodes, pills, power pills and
junctions. Each row: node, x, y, its four neighbours, its pill's and its power pill's number.
"""

import re

from evarium.sim_bridge.pacman.layout import Layout
from evarium.sim_bridge.pacman.names import NOBODY, PacmanError

_HEADER = re.compile(r"\s*\S+(?:[ \t]+\d+){7}[ \t]*[\r\n]")
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_PILL, _POWER_PILL = 7, 8


def is_node_file(text: str) -> bool:
    return bool(_HEADER.match(text))


def read_nodes(name: str, text: str) -> Layout:
    lines = [(number, line.split()) for number, line in enumerate(text.splitlines(), 1)]
    (header_line, header), *body = [(number, words) for number, words in lines if words]
    start, lair, ghost_start, nodes, pills, power_pills, _ = _numbers(header_line, header[1:], 7)
    rows = sorted(_numbers(number, words, 9) for number, words in body)
    if len(rows) != nodes or any(row[0] != node for node, row in enumerate(rows)):
        raise PacmanError(f"the header promises nodes 0 to {nodes - 1}, each on one row")
    points = [(row[1], row[2]) for row in rows]
    if 0 <= lair < nodes and 0 <= ghost_start < nodes:  # the files put it off centre
        points[lair] = points[ghost_start][0], points[lair][1]
    return Layout(
        name,
        points,
        neighbours=[row[3:7] for row in rows],
        pills=_nodes_by_number(rows, _PILL, pills),
        power_pills=_nodes_by_number(rows, _POWER_PILL, power_pills),
        start=start,
        ghost_start=ghost_start,
        lair=lair,
    )


def _numbers(line: int, words: list[str], count: int) -> list[int]:
    if len(words) != count or not all(map(_NUMBER.fullmatch, words)):
        raise PacmanError(f"line {line}: expected {count} whole numbers")
    return [int(word) for word in words]


def _nodes_by_number(rows: list[list[int]], column: int, count: int) -> list[int]:
    found = sorted((row[column], row[0]) for row in rows if row[column] != NOBODY)
    if len(found) != count or any(pill != number for number, (pill, _) in enumerate(found)):
        what = "pills" if column == _PILL else "power pills"
        raise PacmanError(f"the header promises {what} 0 to {count - 1}, each on one node")
    return [node for _, node in found]
