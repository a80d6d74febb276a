"""Notices, from a single scanline, that the world no longer matches the map."""

import math

import numpy as np
from numba import njit

from evarium.navigation.cells import BODY, FLOOR, WALL, Clearances
from evarium.navigation.grid import Grid
from evarium.navigation.motion import Floats, Point, Sight, pixel_pitch

_WATCHED_RANGE = 6.0


def find_change(grid: Grid, sight: Sight, view_angle: float) -> Point | None:
    """A spot where a wall stands on mapped floor, or where a mapped wall can be seen through."""
    angles = sight.angles(view_angle)
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    ranges = sight.ranges.astype(np.float64)
    hits = sight.position + rays * ranges[:, None]
    cells = grid.indices(hits)
    on_floor = (grid.marks[cells] & FLOOR > 0) & (grid.clearances[cells] > BODY / 2)
    appeared = np.flatnonzero(on_floor & ~sight.avatars & (ranges < _WATCHED_RANGE))
    if len(appeared) > 2 and np.ptp(hits[appeared], axis=0).max() > 1.5 * BODY * grid.cell:
        x, y = hits[appeared[len(appeared) // 2]].tolist()
        return x, y
    eye = grid.to_cells(sight.position)
    lengths = np.minimum(ranges, _WATCHED_RANGE) / grid.cell
    pitch = pixel_pitch(len(rays), view_angle)
    pixel, depth = _pierced_wall(grid.clearances, eye, rays, lengths, pitch)
    if pixel < 0:
        return None
    x, y = grid.to_metres(eye + rays[pixel] * depth).tolist()
    return x, y


@njit(cache=True, nogil=True)
def _pierced_wall(
    clearances: Clearances, eye: Floats, rays: Floats, lengths: Floats, pitch: float
) -> tuple[int, float]:
    """The middle of a body's width of pixels that all pass through a mapped wall, and its depth.

    Rays that merely graze a corner or run along a wall also touch its cells, but not so many.
    """
    depths = np.zeros(len(rays))
    width, first = 0.0, 0
    for pixel in range(len(rays)):
        depths[pixel] = _depth_of_wall(clearances, eye, rays[pixel], lengths[pixel])
        width += depths[pixel] * pitch
        if depths[pixel] == 0:
            width, first = 0.0, pixel + 1
        elif width > 2 * BODY:
            return (first + pixel) // 2, depths[(first + pixel) // 2]
    return -1, 0.0


@njit(cache=True, nogil=True)
def _depth_of_wall(clearances: Clearances, eye: Floats, ray: Floats, length: float) -> float:
    """Where a ray goes through a mapped wall and comes out in the open again; 0 if nowhere."""
    depth, entered = 1.0, 0.0
    while depth < length:
        row, column = math.floor(eye[1] + ray[1] * depth + 0.5), int(eye[0] + ray[0] * depth + 0.5)
        if not (0 <= row < clearances.shape[0] and 0 <= column < clearances.shape[1]):
            break
        clearance = clearances[row, column]
        if entered and clearance > BODY:
            return entered
        if not entered and clearance <= 1.5 * WALL:
            entered = depth
        depth += max(clearance - 1.5, 0.5)
    return 0.0
