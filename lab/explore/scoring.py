"""How good a map is, measured against the true geometry."""

from typing import NamedTuple

import msgspec
import numpy as np
import shapely

from evarium.navigation.atlas import Atlas
from evarium.navigation.motion import Point
from evarium.sim_bridge.world import World, reachable_floor
from evarium.sim_bridge.world.floor import wall_lines

_ERASED_DEPTH = 0.05
_SMALLEST_MISSED_PATCH = 0.25


class Patch(msgspec.Struct):
    at: Point
    square_metres: float


class Score(NamedTuple):
    coverage: float
    """The share of the floor that the body can reach, doors open, which lies in some area."""
    erased: float
    """The share of the walls' length that lies more than 5 cm inside the union of the areas."""
    missed: list[Patch]
    """Reachable floor in no area, largest first."""


def score_map(atlas: Atlas, world: World, start: tuple[float, ...]) -> Score:
    mapped = shapely.union_all([atlas.floor_of(area) for area in atlas.areas.values()])
    floor = reachable_floor(world, atlas.radius, start)
    missed = floor.difference(mapped)
    walls = shapely.get_parts(wall_lines(world))
    core = mapped.buffer(-_ERASED_DEPTH, quad_segs=2)
    shapely.prepare(core)
    erased = shapely.length(core.intersection(walls[shapely.intersects(core, walls)])).sum()
    return Score(
        1 - missed.area / floor.area,
        float(erased / shapely.length(walls).sum()),
        _patches(missed),
    )


def is_map_of(atlas: Atlas, world: World) -> bool:
    """Whether most of the map's borders lie on the world's walls and doors."""
    walls = shapely.multilinestrings(world.walls_with(world.doors).reshape(-1, 2, 2))
    shapely.prepare(walls)
    middles = [area.segments.reshape(-1, 2, 2).mean(axis=1) for area in atlas.areas.values()]
    points = shapely.points(np.vstack([np.empty((0, 2)), *middles]))
    return bool(shapely.dwithin(walls, points, atlas.radius / 2).sum() >= 0.8 * len(points))


def _patches(missed: shapely.Geometry) -> list[Patch]:
    # Hairlines along the walls would join the patches into one.
    parts = shapely.get_parts(missed.buffer(-0.01, quad_segs=1))
    parts = parts[shapely.area(parts) > _SMALLEST_MISSED_PATCH]
    spots = shapely.get_coordinates(shapely.point_on_surface(parts)).round(2).tolist()
    areas = shapely.area(parts)
    return [Patch(tuple(spots[i]), round(float(areas[i]), 2)) for i in np.argsort(-areas)]
