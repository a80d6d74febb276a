"""OBJ and glTF meshes, in metres with y up. One storey of a mesh makes a world.

The file's x and z are the world's x and y. Walls are the slice at eye height, and the edges where
the storey's floor ends in a drop or in nothing.
"""

from pathlib import Path

import numpy as np
import shapely
import structlog
from numpy.typing import NDArray

from evarium.sim_bridge.world.mesh_file import read_triangles
from evarium.sim_bridge.world.model import EYE_HEIGHT, RADIUS, Floats, Mesh, World, WorldError

STEP_DOWN = 0.25
"""Ground that lies further below the floor's height is a drop."""
_LEVEL = 0.7  # the least upward share of a floor's normal: a slope of 45 degrees
_SEAM = 0.005  # metres: narrower cracks between triangles are closed
_GRID = 1e-4  # metres: ends of walls that are closer become one
_TALLEST_STOREY = 5.0
_SLOW_TRIANGLES = 50_000
_TRIANGLES_AT_ONCE = 50_000

log = structlog.get_logger()


def read_mesh(path: Path, floor: float | None = None) -> World:
    triangles = read_triangles(path)[..., [0, 2, 1]][:, ::-1]  # a mirror, so the winding turns too
    if len(triangles) > _SLOW_TRIANGLES:
        log.info("slicing a large mesh", file=path.name, triangles=len(triangles))
    if floor is None:
        _check_upright(triangles)
    usual = _main_floor(triangles)
    # With no floor at all, the most level ground is the top of the walls.
    for height in (usual, triangles[..., 2].min()) if floor is None else (floor,):
        with np.errstate(invalid="ignore"):  # GEOS meets NaNs of its own in slivers
            if world := _storey(path.stem, triangles - (0, 0, height)):
                return world
    if floor is None:
        raise WorldError("it has no floor to walk on; is it in metres, with y up?")
    raise WorldError(
        f"it has no floor to walk on at height {floor:g}; most of its floor is at {usual:z.4g}"
    )


def _check_upright(triangles: Floats) -> None:
    """A building saved with z up stands on its side, and one of its walls would be the floor."""
    width, depth, height = np.ptp(triangles, axis=(0, 1)).tolist()
    if min(width, height) > 1.5 * depth and height > _TALLEST_STOREY:
        raise WorldError(
            f"it is {height:.3g} m tall and {depth:.3g} m deep, as if z were up; "
            "save it with y up, or give its floor's height if it is upright"
        )


def _storey(name: str, triangles: Floats) -> World | None:
    """The world whose floor is at z = 0, if there is room for a body in it."""
    normals = _normals(triangles)
    cuts, was_cut = _slice(triangles)
    ground = _ground(triangles[normals[:, 2] != 0])
    insides = _insides(cuts, normals[was_cut, :2])
    choices = [ground.difference(insides)]
    if ground.geom_type == "Polygon" and not ground.interiors and insides.area > ground.area / 2:
        choices.append(ground)  # a lone room whose walls face outward
    if len(cuts) and triangles[..., 2].min() > -STEP_DOWN:
        choices.append(_extent(cuts).difference(insides))  # walls that stand on nothing
        choices.append(_extent(cuts))
    rooms = next((choice for choice in choices if not choice.buffer(-RADIUS).is_empty), None)
    if rooms is None:
        return None
    walls = np.vstack([cuts, _open_edges(rooms, cuts)])
    mesh = Mesh(triangles.astype(np.float32), len(cuts))
    return World(name, walls, solid=_extent(walls).difference(rooms), mesh=mesh, y_down=True)


def _normals(triangles: Floats) -> Floats:
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def _extent(segments: Floats) -> shapely.Geometry:
    corners = segments.reshape(-1, 2)
    return shapely.make_valid(shapely.box(*corners.min(axis=0), *corners.max(axis=0)))


def _main_floor(triangles: Floats) -> float:
    """The height with the most level ground."""
    normals, lowest = _normals(triangles), triangles[..., 2].min()
    is_level = np.abs(normals[:, 2]) > _LEVEL * np.linalg.norm(normals, axis=1)
    heights, areas = triangles[is_level, :, 2].mean(axis=1), normals[is_level, 2]
    if not len(heights):
        return float(lowest)
    # Undersides are no floor, unless they are all there is at the bottom: a room seen from without.
    is_inside_out = not (areas[heights < heights.min() + 1] > 0).any()
    levels, level_of = np.unique(heights.round(2), return_inverse=True)
    exact = np.bincount(level_of, np.maximum(-areas if is_inside_out else areas, 0))
    totals = np.concatenate([[0], exact.cumsum()])
    within_a_step = (
        totals[np.searchsorted(levels, levels + STEP_DOWN)]
        - totals[np.searchsorted(levels, levels - STEP_DOWN)]
    )
    # A flat roof is a little larger than the floor under it, so the lower of near equals wins.
    lowest_large = levels[np.argmax(within_a_step >= 0.7 * within_a_step.max())]
    return float(levels[np.argmax(exact * (np.abs(levels - lowest_large) <= 2 * STEP_DOWN))])


def _slice(triangles: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The segments in which triangles cross eye height, and which triangle made each."""
    above = triangles[..., 2] > EYE_HEIGHT
    crossing = np.flatnonzero(above.any(axis=1) & ~above.all(axis=1))
    begins, ends = triangles[crossing], np.roll(triangles[crossing], -1, axis=1)
    edge_crosses = above[crossing] != np.roll(above[crossing], -1, axis=1)
    cuts = _at_height(begins[edge_crosses], ends[edge_crosses], EYE_HEIGHT)[:, :2].reshape(-1, 4)
    cuts = (cuts / _GRID).round() * _GRID
    has_length = (cuts[:, :2] != cuts[:, 2:]).any(axis=1)
    return cuts[has_length], crossing[has_length]


def _at_height(begins: Floats, ends: Floats, height: float) -> Floats:
    shares = (height - begins[..., 2:]) / (ends[..., 2:] - begins[..., 2:])
    return begins + shares * (ends - begins)


def _ground(triangles: Floats) -> shapely.Geometry:
    """Seen from above, the parts of triangles between a step down and eye height."""
    batches = np.array_split(triangles, 1 + len(triangles) // _TRIANGLES_AT_ONCE)
    whole = shapely.union_all(np.concatenate([_ground_pieces(batch) for batch in batches]))
    return whole.buffer(_SEAM, join_style="mitre").buffer(-_SEAM, join_style="mitre")


def _ground_pieces(triangles: Floats) -> NDArray[np.object_]:
    low, high = triangles[..., 2] < -STEP_DOWN, triangles[..., 2] > EYE_HEIGHT
    in_band = ~low.all(axis=1) & ~high.all(axis=1)
    triangles, low, high = triangles[in_band], low[in_band], high[in_band]
    following = np.roll(triangles, -1, axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        crossings = [_at_height(triangles, following, edge) for edge in (-STEP_DOWN, EYE_HEIGHT)]
    points = np.concatenate([triangles, *crossings], axis=1)
    kept = np.hstack([~low & ~high, low != np.roll(low, -1, 1), high != np.roll(high, -1, 1)])
    corners = shapely.linestrings(points[kept][:, :2], indices=np.nonzero(kept)[0])
    pieces = shapely.convex_hull(corners)
    return pieces[shapely.area(pieces) > 0]


def _insides(cuts: Floats, normals: Floats) -> shapely.Geometry:
    """What the slice encloses with the backs of its triangles, such as a pillar."""
    lines = shapely.linestrings(cuts.reshape(-1, 2, 2))
    faces = shapely.get_parts(shapely.polygonize([shapely.union_all(lines, grid_size=_GRID)]))
    middles, lengths = (cuts[:, :2] + cuts[:, 2:]) / 2, shapely.length(lines)
    outward = _SEAM * normals / np.hypot(*normals.T)[:, None]

    def wall_length_round_each_face(beside_cuts: Floats) -> Floats:
        face, cut = shapely.STRtree(shapely.points(beside_cuts)).query(faces, "contains")
        return np.bincount(face, lengths[cut], len(faces)).astype(np.float64)

    fronts, backs = map(wall_length_round_each_face, (middles + outward, middles - outward))
    # Where two solids touch, each has some of the other's front in it.
    return shapely.union_all(faces[fronts <= 0.6 * backs])


def _open_edges(rooms: shapely.Geometry, cuts: Floats) -> Floats:
    """The outline of the rooms, wherever the slice has no wall."""
    walls = shapely.multilinestrings(cuts.reshape(-1, 2, 2))
    lines = shapely.get_parts(shapely.line_merge(walls))
    near_walls = shapely.union_all(shapely.buffer(lines, _SEAM / 5, quad_segs=1))
    edges = shapely.get_parts(rooms.boundary.difference(near_walls))
    points, edge_of = shapely.get_coordinates(shapely.simplify(edges, _GRID), return_index=True)
    segments = np.hstack([points[:-1], points[1:]])[edge_of[:-1] == edge_of[1:]]
    # Each reaches past its ends, so that no ray slips between it and the wall that it meets.
    runs = segments[:, 2:] - segments[:, :2]
    overhang = _SEAM / 2 * runs / np.maximum(np.hypot(*runs.T), 1e-30)[:, None]
    return segments + np.hstack([-overhang, overhang])
