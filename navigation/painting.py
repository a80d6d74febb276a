"""Kernels that draw areas into the scratch grid. Points are in cells, with centres on integers."""

import math

import numpy as np
from numba import njit

from evarium.navigation.cells import FLOOR, OPEN, ROOMY, WALL, Clearances, Marks
from evarium.navigation.motion import Floats

_LONGEST_STROKE = 16.0
# Shorter stretches of unseen edge are the slivers behind posts.
_FEWEST_OPEN_CELLS = 3
LARGEST_NOOK = 16
"""An unseen pocket of this many cells, closed all round, leads nowhere and is not worth a visit."""


@njit(cache=True, nogil=True)
def paint_floor(marks: Marks, outline: Floats) -> int:
    """Fill a polygon, and count the cells that were not floor before."""
    left, bottom = math.ceil(outline[:, 0].min()), math.ceil(outline[:, 1].min())
    columns = math.ceil(outline[:, 0].max()) - left + 1
    rows = math.ceil(outline[:, 1].max()) - bottom + 1
    crossings = np.zeros((rows, columns), np.bool_)
    for corner in range(len(outline)):
        (x1, y1), (x2, y2) = outline[corner - 1], outline[corner]
        for row in range(math.ceil(min(y1, y2)), math.ceil(max(y1, y2))):
            column = math.ceil(x1 + (x2 - x1) * (row - y1) / (y2 - y1))
            crossings[row - bottom, min(max(column - left, 0), columns - 1)] ^= True
    gained = 0
    for row in range(rows):
        inside = False
        for column in range(columns):
            inside ^= crossings[row, column]
            if inside and not marks[bottom + row, left + column] & FLOOR:
                marks[bottom + row, left + column] |= FLOOR
                gained += 1
    return gained


@njit(cache=True, nogil=True)
def paint_borders(clearances: Clearances, segments: Floats) -> None:
    """Lower the clearances beside each segment. What falls outside the array is left out."""
    for index in range(len(segments)):
        x1, y1, x2, y2 = segments[index]
        strokes = 1 + int(math.hypot(x2 - x1, y2 - y1) / _LONGEST_STROKE)
        run, rise = (x2 - x1) / strokes, (y2 - y1) / strokes
        for stroke in range(strokes):
            _paint_stroke(clearances, x1 + stroke * run, y1 + stroke * rise, run, rise)


@njit(cache=True, nogil=True)
def _paint_stroke(clearances: Clearances, x: float, y: float, run: float, rise: float) -> None:
    rows, columns = clearances.shape
    first_row, end_row = _span(y, y + rise, rows)
    first_column, end_column = _span(x, x + run, columns)
    scale = 1 / max(run * run + rise * rise, 1e-12)
    for row in range(first_row, end_row):
        for column in range(first_column, end_column):
            share = min(max(((column - x) * run + (row - y) * rise) * scale, 0.0), 1.0)
            distance = math.sqrt((column - x - share * run) ** 2 + (row - y - share * rise) ** 2)
            clearances[row, column] = min(clearances[row, column], distance)


@njit(cache=True, nogil=True)
def _span(one: float, other: float, count: int) -> tuple[int, int]:
    first, end = math.ceil(min(one, other) - ROOMY), math.ceil(max(one, other) + ROOMY)
    return max(first, 0), min(end, count)


@njit(cache=True, nogil=True)
def mark_open_cells(
    marks: Marks, clearances: Clearances, left: int, bottom: int, right: int, top: int
) -> None:
    for row in range(bottom, top):
        for column in range(left, right):
            is_open = (
                _is_edge(marks, clearances, row, column)
                and _edges_around(marks, clearances, row, column) >= _FEWEST_OPEN_CELLS
                and _has_room_behind(marks, clearances, row, column)
            )
            marks[row, column] = marks[row, column] & (255 - OPEN) | OPEN * is_open


@njit(cache=True, nogil=True, inline="always")
def _is_edge(marks: Marks, clearances: Clearances, row: int, column: int) -> bool:
    if not marks[row, column] & FLOOR or clearances[row, column] <= WALL:
        return False
    for y, x in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
        if not marks[y, x] & FLOOR and clearances[y, x] > WALL:
            return True
    return False


@njit(cache=True, nogil=True)
def _edges_around(marks: Marks, clearances: Clearances, row: int, column: int) -> int:
    count = 0
    for y in range(row - 1, row + 2):
        for x in range(column - 1, column + 2):
            count += _is_edge(marks, clearances, y, x)
    return count


@njit(cache=True, nogil=True)
def _has_room_behind(marks: Marks, clearances: Clearances, row: int, column: int) -> bool:
    rows, columns = marks.shape
    found = [(row, column)]
    for visited in range(LARGEST_NOOK + 1):
        if visited == len(found):
            return False
        row, column = found[visited]
        for y, x in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if len(found) > LARGEST_NOOK or not (0 <= y < rows and 0 <= x < columns):
                return True
            if not marks[y, x] & FLOOR and clearances[y, x] > WALL and (y, x) not in found:
                found.append((y, x))
    return True
