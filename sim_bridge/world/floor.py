"""Where a body can go, from the true geometry."""

from functools import lru_cache

import shapely
from shapely.ops import polylabel

from evarium.sim_bridge.world.model import RADIUS, Pose, World, WorldError

# Arcs are drawn as chords, which stray by 0.12% of the radius at this many to a quarter circle.
_ARC_STEPS = 16


def wall_lines(world: World) -> shapely.MultiLineString:
    return shapely.multilinestrings(world.walls.reshape(-1, 2, 2))


def start_pose(world: World, radius: float = RADIUS) -> Pose:
    """The world's own start, or else the roomiest spot of its largest open region."""
    if world.start is not None:
        return world.start
    regions = _open_regions(world, radius)
    if not regions:
        raise WorldError(
            f"the walls of {world.name} enclose no floor for a body {2 * radius:g} m wide"
        )
    spot = polylabel(max(regions, key=lambda region: region.area), tolerance=radius / 4)
    return Pose(spot.x, spot.y)


def reachable_centres(
    world: World, radius: float = RADIUS, start: tuple[float, ...] | None = None
) -> shapely.Polygon:
    """Every point that the centre of a body can get to from `start`."""
    x, y, *_ = start or start_pose(world, radius)
    point = shapely.Point(x, y)
    for region in _open_regions(world, radius):
        if region.intersects(point):
            return region
    if world.solid.intersects(point):
        cause = "is inside a wall"
    elif wall_lines(world).distance(point) <= radius:
        cause = f"is within {radius:g} m of a wall, so a body does not fit there"
    else:
        cause = "is not enclosed by walls"
    raise WorldError(f"the point {x:g},{y:g} {cause}")


def reachable_floor(
    world: World, radius: float = RADIUS, start: tuple[float, ...] | None = None
) -> shapely.Polygon:
    """The floor that a body can cover from `start`: what a complete map holds."""
    return reachable_centres(world, radius, start).buffer(radius, quad_segs=_ARC_STEPS)


@lru_cache(maxsize=4)
def _open_regions(world: World, radius: float) -> list[shapely.Polygon]:
    """The enclosed, separate regions in which a body's centre can be."""
    lines = shapely.get_parts(shapely.line_merge(wall_lines(world)))
    too_close = shapely.union_all(shapely.buffer(lines, radius, quad_segs=_ARC_STEPS))
    frame = shapely.box(*world.bounds).buffer(2 * radius, join_style="mitre")
    shapely.prepare(world.solid)
    return [
        region
        for region in shapely.get_parts(frame.difference(too_close))
        if region.bounds != frame.bounds and not world.solid.contains(region.point_on_surface())
    ]
