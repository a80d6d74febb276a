"""Distances, and the moves that shorten or lengthen them."""

from typing import Any

import numpy as np

from evarium.sim_bridge.pacman.names import INFINITE, NEUTRAL, NOBODY
from evarium.sim_bridge.pacman.records import Maze, Way, inlined_kernel, lean_kernel

# Numba compiles a kernel again for each width of integer that it is called with.
_widen: Any = np.int64


@inlined_kernel
def opposite(move: int) -> int:
    return NEUTRAL if move == NEUTRAL else move ^ 2


@inlined_kernel
def neighbour(maze: Maze, node: int, move: int) -> int:
    # Unsigned indices spare numba's test for negative ones.
    return _widen(maze.nodes[np.uint64(node)].neighbour[np.uint64(move)])


@inlined_kernel
def end_of(way: Way) -> int:
    return _widen(way.end)


@inlined_kernel
def is_open(maze: Maze, node: int, move: int) -> bool:
    return neighbour(maze, node, move) != NOBODY


@inlined_kernel
def distance(maze: Maze, source: int, target: int) -> int:
    """The fewest steps; -1 between the lair and anywhere else."""
    return maze.distance[np.uint64(source), np.uint64(target)]


@inlined_kernel
def distance_along(maze: Maze, way: Way, target: int, quirks: int) -> int:
    """The fewest steps that begin with `way` and never turn back."""
    goal = maze.nodes[np.uint64(target)]
    if goal.corridor == way.corridor:
        ahead = (goal.offset - way.offset) * way.sign
        if ahead >= 0:
            return ahead
    return way.steps + maze.onward[np.uint64(quirks), np.uint64(way.arrival), np.uint64(target)]


@inlined_kernel
def distance_onward(maze: Maze, source: int, last_move: int, target: int, quirks: int) -> int:
    """The fewest steps that neither undo `last_move` nor turn back later."""
    if last_move == NEUTRAL and not quirks:
        return distance(maze, source, target)
    way = maze.coasting[np.uint64(source), np.uint64(last_move)]
    return distance_along(maze, way, target, quirks)


@lean_kernel
def steer(maze: Maze, node: int, last_move: int, target: int, sign: int) -> int:
    """The move, not undoing `last_move`, that leads nearest to (1) or farthest from (-1)."""
    if target == NOBODY:
        return NEUTRAL
    best, least = NEUTRAL, INFINITE
    for move in range(4):
        other = neighbour(maze, node, move)
        if other != NOBODY and move != opposite(last_move):
            cost = sign * distance(maze, target, other)
            if cost < least:
                best, least = move, cost
    return best
