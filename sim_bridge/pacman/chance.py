"""Random draws. Each game carries its own SplitMix64 stream, so its seed decides all of it."""

import numpy as np

from evarium.sim_bridge.pacman.names import NEUTRAL
from evarium.sim_bridge.pacman.paths import is_open, opposite
from evarium.sim_bridge.pacman.records import Maze, State, lean_kernel


@lean_kernel
def uniform(state: State) -> float:
    state.random += np.uint64(0x9E3779B97F4A7C15)
    bits = state.random
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@lean_kernel
def any_move(state: State) -> int:
    """One of all five, open or not."""
    return int(uniform(state) * 5)


@lean_kernel
def any_forward_move(state: State, maze: Maze, node: int, last_move: int) -> int:
    back = opposite(last_move)
    choices = maze.nodes[node].exits - is_open(maze, node, back)
    skip = int(uniform(state) * choices) if choices > 1 else 0
    for move in range(4):
        if move != back and is_open(maze, node, move):
            if skip == 0:
                return move
            skip -= 1
    return NEUTRAL
