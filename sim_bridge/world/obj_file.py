"""Rewrites an OBJ file's vertices and faces in the plainest form.

trimesh misreads in silence a byte order mark, an indent, a short line, a negative index and a
concave face.
"""

import re
from itertools import islice
from pathlib import Path

import numpy as np
import shapely

from evarium.sim_bridge.world.model import MAX_TRIANGLES, Floats, WorldError, check_triangle_count

_FACE = re.compile(r"^[^\S\n]*[fF]\b([^#\n]*)", re.MULTILINE)

Vertex = tuple[float, float, float]


def plain_obj(path: Path) -> bytes:
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ")
    check_triangle_count(_count_triangles(text))
    vertices: list[Vertex] = []
    faces: list[list[int]] = []
    for number, line in enumerate(text.splitlines(), start=1):
        kind, *fields = line.partition("#")[0].lower().split() or [""]
        try:
            if kind == "v":
                x, y, z = map(float, fields[:3])
                vertices.append((x, y, z))
            elif kind == "f":
                faces += _convex_faces(_corners(fields, len(vertices)), vertices)
        except ValueError:
            raise WorldError(f"line {number} is cut short or damaged: {line[:60]!r}") from None
    lines = [f"v {x} {y} {z}" for x, y, z in vertices]
    lines += ("f " + " ".join(map(str, corners)) for corners in faces)
    return "\n".join(lines).encode()


def _count_triangles(text: str) -> int:
    """Far sooner than reading them, and no further than it takes to pass the limit."""
    faces = islice(_FACE.finditer(text), MAX_TRIANGLES + 1)
    return sum(max(len(face[1].split()) - 2, 1) for face in faces)


def _corners(fields: list[str], vertices_so_far: int) -> list[int]:
    corners = [int(field.partition("/")[0]) for field in fields]
    corners = [corner + vertices_so_far + 1 if corner < 0 else corner for corner in corners]
    if len(corners) < 3 or min(corners) < 1:
        raise ValueError
    return corners


def _convex_faces(corners: list[int], vertices: list[Vertex]) -> list[list[int]]:
    """The face itself, unless a fan from its first corner would spill, as from an L-shaped one."""
    if len(corners) < 5 or max(corners) > len(vertices):
        return [corners]
    points = np.array([vertices[corner - 1] for corner in corners])
    fan = np.cross(points[1:-1] - points[0], points[2:] - points[0])
    normal = fan.sum(axis=0)
    if not (fan @ normal < -1e-6 * (normal @ normal)).any():
        return [corners]
    axis = np.abs(normal).argmax()
    across, up = np.roll([1, 2, 0], -axis)[:2]
    flat = points[:, [across, up] if normal[axis] > 0 else [up, across]]
    return _triangulated(corners, flat)


def _triangulated(corners: list[int], flat: Floats) -> list[list[int]]:
    """Of a face that runs counter-clockwise in `flat`."""
    outline = shapely.make_valid(shapely.Polygon(flat), method="structure", keep_collapsed=False)
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(outline))
    corner_at = dict(zip(map(tuple, flat.tolist()), corners, strict=True))
    rings = shapely.get_coordinates(triangles).reshape(-1, 4, 2)[:, :3].tolist()
    try:
        return [[corner_at[x, y] for x, y in ring] for ring in rings]
    except KeyError:  # its edges cross, so it has no inside to get right
        return [corners]
