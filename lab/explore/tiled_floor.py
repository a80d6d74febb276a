"""The floor that a body can reach, tile by tile.

Overlaying or buffering one polygon takes time by the square of its holes, so a large world's floor
is never put together. Tiles overlap, and each is exact within its own box.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from evarium.navigation.motion import Floats
from evarium.sim_bridge.world import World
from evarium.sim_bridge.world.floor import clear_of, covered_from

Shapes = NDArray[np.object_]

WALLS_PER_TILE = 1000
_SPARE = 0.05  # metres past its box in which a tile's floor is still exact
_TOUCHING = 1e-7


class Tile(NamedTuple):
    box: shapely.Polygon
    floor: shapely.Geometry
    """It runs on a little way past the box."""


def floor_tiles(world: World, radius: float, start: tuple[float, ...]) -> Iterator[Tile]:
    boxes = list(_boxes(world, 2 * radius))
    walls = shapely.STRtree(shapely.linestrings(world.walls.reshape(-1, 2, 2)))
    open_parts = []
    for box in boxes:
        window = box.buffer(radius + _SPARE, join_style="mitre")
        near = np.sort(walls.query(window.buffer(radius, join_style="mitre")))
        lines = shapely.multilinestrings(walls.geometries[near]) or shapely.MultiLineString()
        open_parts.append(clear_of(lines, window, radius))
    parts, regions = join_across_tiles(open_parts)
    home = regions[shapely.STRtree(parts).nearest(shapely.Point(start[:2]))]
    is_reached = np.split(regions == home, np.cumsum([len(each) for each in open_parts]))
    for box, centres, reached in zip(boxes, open_parts, is_reached, strict=False):
        if reached.any():
            yield Tile(box, covered_from(shapely.multipolygons(centres[reached]), radius))


def join_across_tiles(tiles: Sequence[Shapes]) -> tuple[Shapes, NDArray[np.int32]]:
    """All the tiles' parts in one row, and a number for each that those which meet share."""
    parts = np.concatenate(tiles)
    tile_of = np.repeat(np.arange(len(tiles)), [len(each) for each in tiles])
    left, bottom, right, top = shapely.bounds(parts).T
    reach = shapely.box(left - _TOUCHING, bottom - _TOUCHING, right + _TOUCHING, top + _TOUCHING)
    pairs = shapely.STRtree(parts).query(reach)
    pairs = pairs[:, tile_of[pairs[0]] < tile_of[pairs[1]]]
    do_meet = np.array([_meet(one, other) for one, other in parts[pairs.T]], bool)
    graph = coo_array((np.ones(do_meet.sum()), pairs[:, do_meet]), (len(parts),) * 2)
    return parts, connected_components(graph, directed=False)[1]


def _meet(one: shapely.Geometry, other: shapely.Geometry) -> bool:
    bounds = shapely.bounds([one, other])
    shared = *(bounds[:, :2].max(axis=0) - _SPARE), *(bounds[:, 2:].min(axis=0) + _SPARE)
    return shapely.dwithin(*shapely.clip_by_rect([one, other], *shared), _TOUCHING)


def _boxes(world: World, margin: float) -> Iterator[shapely.Polygon]:
    """Upright strips that hold equally many walls, each cut across in the same way."""
    count = math.ceil(math.sqrt(len(world.walls) / WALLS_PER_TILE))
    left, bottom, right, top = np.add(world.bounds, (-margin, -margin, margin, margin))
    xs, ys = ((world.walls[:, :2] + world.walls[:, 2:]) / 2).T
    for west, east in _spans(xs, count, left, right):
        for south, north in _spans(ys[(west <= xs) & (xs <= east)], count, bottom, top):
            yield shapely.box(west, south, east, north)


def _spans(values: Floats, count: int, low: float, high: float) -> Floats:
    cuts = np.quantile(values, np.arange(1, count) / count, method="nearest")
    ends = np.unique([low, *cuts, high])
    return np.column_stack([ends[:-1], ends[1:]])
