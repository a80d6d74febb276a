"""Kernels that search the scratch grid.

A cell is known by its place in the flattened grid. Each search fills `costs` and `parents`, which
come zeroed: a cost of 0 means not reached, so costs start at 1, and the memory of cells that are
never reached is never touched.
"""

import heapq
import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from evarium.navigation.cells import (
    BODY,
    FLOOR,
    OPEN,
    POSTPONED,
    RETIRED,
    ROOMY,
    SAFE,
    TRODDEN,
    WALL,
    Clearances,
    Marks,
)
from evarium.navigation.motion import Floats

Costs = NDArray[np.float32]
Cells = NDArray[np.int32]

NOWHERE = -1
_STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1))
_DIAGONAL = math.sqrt(2)
_SQUEEZE_COST = 4.0
_FURTHEST_PEEK = 7.5 * BODY
_PEEK_COST = 3.0
_CRAMPED_COST = 2.0
_CLAIMED_WITHIN = 5 * BODY


@njit(cache=True, nogil=True)
def _walking_cost(mark: int, clearance: float, into_unseen: bool) -> float:
    """For each cell of distance; 0 where the body cannot go."""
    if clearance >= SAFE and (mark & FLOOR or into_unseen):
        return 1.0
    # A closer look may narrow a passage that was walked; that must not wall the body in.
    if mark & TRODDEN and clearance >= 0.6 * BODY:
        return _SQUEEZE_COST
    return 0.0


@njit(cache=True, nogil=True)
def in_sight(clearances: Clearances, one: int, other: int) -> bool:
    """Whether no border lies between two cells."""
    columns = clearances.shape[1]
    (row, column), (last_row, last_column) = divmod(one, columns), divmod(other, columns)
    rise, run = abs(last_row - row), abs(last_column - column)
    balance = run - rise
    for _ in range(rise + run):
        if balance > 0:
            column += 1 if last_column > column else -1
            balance -= 2 * rise
        else:
            row += 1 if last_row > row else -1
            balance += 2 * run
        if clearances[row, column] <= WALL:
            return False
    return True


@njit(cache=True, nogil=True)
def foothold(marks: Marks, clearances: Clearances, cell: int, into_unseen: bool) -> int:
    """The nearest cell that a body can stand on, in sight of `cell`."""
    rows, columns = marks.shape
    row, column = divmod(cell, columns)
    reach = int(4 * BODY)
    nearest, least = NOWHERE, math.inf
    for y in range(max(row - reach, 0), min(row + reach + 1, rows)):
        for x in range(max(column - reach, 0), min(column + reach + 1, columns)):
            cost = _walking_cost(marks[y, x], clearances[y, x], into_unseen)
            remoteness = math.hypot(y - row, x - column) + cost
            if cost and remoteness < least and in_sight(clearances, cell, y * columns + x):
                nearest, least = y * columns + x, remoteness
    return nearest


@njit(cache=True, nogil=True)
def find_goal(
    marks: Marks,
    clearances: Clearances,
    costs: Costs,
    parents: Cells,
    start: int,
    goal_row: float,
    goal_column: float,
    into_unseen: bool,
) -> int:
    """A*. It returns the goal's cell, or for a goal outside the grid, the best way out."""
    rows, columns = marks.shape
    is_outside = not (0 < goal_row < rows - 1 and 0 < goal_column < columns - 1)
    costs[start], parents[start] = 1.0, NOWHERE
    queue = [(0.0, 1.0, start)]
    while queue:
        _, cost, cell = heapq.heappop(queue)
        if cost > costs[cell]:
            continue
        row, column = divmod(cell, columns)
        on_edge = not (0 < row < rows - 1 and 0 < column < columns - 1)
        if (row == goal_row and column == goal_column) or (on_edge and is_outside):
            return cell
        if on_edge:
            continue
        for up, across in _STEPS:
            y, x = row + up, column + across
            rate = _walking_cost(marks[y, x], clearances[y, x], into_unseen)
            total = _improve(costs, parents, cell, y * columns + x, rate, up * across)
            if total > 0:
                rise, run = abs(goal_row - y), abs(goal_column - x)
                to_go = max(rise, run) + (_DIAGONAL - 1) * min(rise, run)
                # Slightly greedy, or it would try every one of the equally short paths.
                heapq.heappush(queue, (total + 1.001 * to_go, total, y * columns + x))
    return NOWHERE


@njit(cache=True, nogil=True)
def _improve(
    costs: Costs, parents: Cells, cell: int, neighbour: int, rate: float, is_diagonal: int
) -> float:
    """Reach `neighbour` from `cell` if that is its cheapest way so far: its cost, or else 0."""
    total = np.float32(costs[cell] + rate * (_DIAGONAL if is_diagonal else 1.0))
    if rate == 0 or 0 < costs[neighbour] <= total:
        return 0.0
    costs[neighbour], parents[neighbour] = total, cell
    return np.float64(total)


@njit(cache=True, nogil=True)
def find_open_cell(
    marks: Marks,
    clearances: Clearances,
    costs: Costs,
    parents: Cells,
    lookouts: Cells,
    start: int,
    claims: Floats,
) -> int:
    """The open cell that is cheapest to go and see; `lookouts` says where to stand for it.

    The search walks where the body fits, and from there peeks a short way into where it does not.
    `claims` has a row `column, row, reach, cost` for each place that is better left to others.
    """
    columns = marks.shape[1]
    costs[start], parents[start], lookouts[start] = 1.0, NOWHERE, start
    queue = [(1.0, start)]
    best, least = NOWHERE, math.inf
    while queue:
        cost, cell = heapq.heappop(queue)
        if cost >= least:
            break
        if cost > costs[cell]:
            continue
        row, column = divmod(cell, columns)
        lookout = int(lookouts[cell])
        if marks[row, column] & (OPEN | RETIRED | POSTPONED) == OPEN:
            cramped = _CRAMPED_COST * (ROOMY - clearances[row, column])
            price = cost + cramped + _claims_cost(claims, row, column)
            if price < least and in_sight(clearances, lookout, cell):
                best, least = cell, price
        peeking = lookout != cell
        if peeking and _distance(cell, lookout, columns) > _FURTHEST_PEEK:
            continue
        for up, across in _STEPS:
            y, x = row + up, column + across
            walking = _walking_cost(marks[y, x], clearances[y, x], False)
            visible = marks[y, x] & FLOOR > 0 and clearances[y, x] > WALL and up * across == 0
            rate = (0.0 if peeking else walking) if walking else _PEEK_COST * visible
            neighbour = y * columns + x
            total = _improve(costs, parents, cell, neighbour, rate, up * across)
            if total > 0:
                lookouts[neighbour] = neighbour if walking else lookout
                heapq.heappush(queue, (total, neighbour))
    return best


@njit(cache=True, nogil=True)
def _distance(one: int, other: int, columns: int) -> float:
    return math.hypot(one // columns - other // columns, one % columns - other % columns)


@njit(cache=True, nogil=True)
def _claims_cost(claims: Floats, row: int, column: int) -> float:
    total = 0.0
    for claim in range(len(claims)):
        x, y, reach, cost = claims[claim]
        distance = math.hypot(column - x, row - y)
        if distance < _CLAIMED_WITHIN:
            return math.inf
        total += cost * max(1 - distance / reach, 0.0)
    return total


@njit(cache=True, nogil=True)
def find_meetings(
    marks: Marks,
    clearances: Clearances,
    costs: Costs,
    parents: Cells,
    owners: Cells,
    seeds: NDArray[np.int64],
) -> list[tuple[int, int]]:
    """Spread from all seeds at once. For each two that meet: the cells where they do so first."""
    columns = marks.shape[1]
    queue = [(1.0, int(seed)) for seed in seeds]
    heapq.heapify(queue)
    for owner, seed in enumerate(seeds):
        costs[seed], parents[seed], owners[seed] = 1.0, NOWHERE, owner
    met = {-1: True}
    meetings = []
    while queue:
        cost, cell = heapq.heappop(queue)
        if cost > costs[cell]:
            continue
        row, column = divmod(cell, columns)
        for up, across in _STEPS:
            y, x = row + up, column + across
            neighbour, rate = y * columns + x, _walking_cost(marks[y, x], clearances[y, x], False)
            total = _improve(costs, parents, cell, neighbour, rate, up * across)
            if total > 0:
                owners[neighbour] = owners[cell]
                heapq.heappush(queue, (total, neighbour))
            elif 0 < costs[neighbour] <= cost and owners[neighbour] != owners[cell]:
                one, other = owners[cell], owners[neighbour]
                pair = min(one, other) * len(seeds) + max(one, other)
                if pair not in met:
                    met[pair] = True
                    meetings.append((cell, neighbour))
    return meetings


@njit(cache=True, nogil=True)
def trace(parents: Cells, cell: int, columns: int) -> Floats:
    """The path by which a search reached `cell`, as rows `column, row`."""
    cells = [cell]
    while parents[cells[-1]] != NOWHERE:
        cells.append(parents[cells[-1]])
    path = np.empty((len(cells), 2))
    for index, each in enumerate(cells[::-1]):
        path[index, 1], path[index, 0] = divmod(each, columns)
    return path
