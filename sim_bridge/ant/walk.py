"""Runs an ant's program, again and again, until its time is up or the food is gone.

A program is one opcode for each node of its tree, in prefix order.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evarium.sim_bridge.ant.trail import Trail
from evarium.sim_bridge.kernel import kernel

MOVE, LEFT, RIGHT, IF_FOOD_AHEAD, PROG2, PROG3 = range(6)
ARITIES = (0, 0, 0, 2, 2, 3)
Array = NDArray[Any]


class Field:
    """A trail, ready to walk. A pose is 4 * cell + heading; headings turn right from east."""

    def __init__(self, trail: Trail, steps: int) -> None:
        self.shape = trail.food.shape
        self.food = trail.food.ravel()
        self.start = 4 * (trail.row * self.shape[1] + trail.column)
        self.steps = steps
        cells = np.arange(self.food.size, dtype=np.uint32).reshape(self.shape)
        beside = [np.roll(cells, by, axis) for by, axis in ((-1, 1), (-1, 0), (1, 1), (1, 0))]
        self._ahead = np.stack(beside, axis=-1).ravel()  # the cell that each pose faces

    def eaten(self, programs: list[bytes]) -> list[int]:
        ends = np.array([0, *map(len, programs)]).cumsum()
        code = np.frombuffer(b"".join(programs), np.uint8)
        return _eaten(code, ends, self.food, self._ahead, self.start, self.steps).tolist()

    def log(self, program: bytes) -> list[tuple[int, int, int]]:
        """For each step: the node that took it, and then the pose and the food eaten so far."""
        log = np.full((self.steps, 3), -1)
        code = np.frombuffer(program, np.uint8)
        _walk(
            code, self.food.copy(), int(self.food.sum()), self._ahead, self.start, self.steps, log
        )
        return [(node, pose, eaten) for node, pose, eaten in log.tolist() if node >= 0]


@kernel
def _eaten(code: Array, ends: Array, food: Array, ahead: Array, start: int, steps: int) -> Array:
    eaten = np.empty(len(ends) - 1, np.int64)
    no_log, total = np.empty((0, 3), np.int64), np.int64(food.sum())
    for n in range(len(eaten)):
        eaten[n] = _walk(
            code[ends[n] : ends[n + 1]], food.copy(), total, ahead, start, steps, no_log
        )
    return eaten


@kernel
def _walk(
    code: Array, food: Array, total: Any, ahead: Array, pose: Any, steps: int, log: Array
) -> int:
    node, following = _link(code)
    eaten = step = 0
    while step < steps and eaten < total:
        opcode, cell = code[node], ahead[pose]
        if opcode == IF_FOOD_AHEAD:
            node = following[node, food[cell]]
            continue
        if opcode == MOVE:
            eaten += food[cell]
            food[cell] = 0
            pose = 4 * np.int64(cell) + (pose & 3)
        else:
            pose = (pose & ~3) + ((pose + (1 if opcode == RIGHT else 3)) & 3)
        if len(log):
            log[step, 0], log[step, 1], log[step, 2] = node, pose, eaten
        node = following[node, 0]
        step += 1
    return eaten


@kernel
def _link(code: Array) -> tuple[Any, Array]:
    """The first test or action, and the one that follows each: without food ahead, and with."""
    ends = np.empty(len(code), np.int64)
    entries = np.empty(len(code), np.int64)  # the first test or action of each subtree
    for node in range(len(code) - 1, -1, -1):
        end = node + 1
        for _ in range(ARITIES[code[node]]):
            end = ends[end]
        ends[node] = end
        entries[node] = entries[node + 1] if code[node] >= PROG2 else node
    following = np.empty((len(code), 2), np.int64)
    following[0, 0] = entries[0]
    for node in range(len(code)):
        after, child = following[node, 0], node + 1
        for _ in range(ARITIES[code[node]]):
            last = code[node] == IF_FOOD_AHEAD or ends[child] == ends[node]
            following[child, 0] = after if last else entries[ends[child]]
            child = ends[child]
        if code[node] == IF_FOOD_AHEAD:
            following[node, 0], following[node, 1] = entries[ends[node + 1]], entries[node + 1]
    return entries[0], following
