"""The triangles in an OBJ or glTF file, through trimesh."""

import io
import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from evarium.sim_bridge.world.model import Floats, WorldError

MAX_TRIANGLES = 2_000_000
MAX_COORDINATE = 1e6
_TOO_MANY = "it is past the limit of 2 million triangles"
_NO_TRIANGLES = "there are no triangles in it; is it cut short?"
_MOST_BYTES = 2**30


def read_triangles(path: Path) -> Floats:
    """Shape `n, 3, 3`, with every part of a scene in its place."""
    try:
        import trimesh
    except ModuleNotFoundError:
        raise WorldError("meshes need trimesh: pip install 'evarium[meshes]'") from None
    if path.stat().st_size > _MOST_BYTES:
        raise WorldError("a mesh file is at most 1 GiB")
    kind = path.suffix.lower()[1:]
    contents = _plain_obj(path) if kind == "obj" else path.read_bytes()
    logging.getLogger("trimesh").setLevel(logging.ERROR)  # it warns of textures that we skip
    try:
        if kind == "gltf":
            json.loads(contents)  # or trimesh would go looking for another file
        scene = trimesh.load_scene(
            io.BytesIO(contents),
            file_type=kind,
            resolver=trimesh.resolvers.FilePathResolver(str(path)),
            process=False,
            skip_materials=True,
        )
        triangles = _placed_triangles(scene)
    except WorldError:
        raise
    except FileNotFoundError as error:
        raise WorldError(f"a file that it needs is missing ({error})") from None
    except Exception as error:  # trimesh fails in whatever way the damage leads to
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:120]
        raise WorldError(f"the mesh is cut short or damaged ({cause})") from None
    if not np.abs(triangles).max() <= MAX_COORDINATE:
        raise WorldError(f"a vertex is not a number within {MAX_COORDINATE:,.0f} m of the origin")
    return triangles


def _plain_obj(path: Path) -> bytes:
    """Its vertices and faces in the plainest form.

    trimesh misreads in silence a byte order mark, an indent, a short line and a negative index.
    """
    text = path.read_text(encoding="utf-8-sig", errors="replace").replace("\\\n", " ")
    if text.count("\nf ") > MAX_TRIANGLES:
        raise WorldError(_TOO_MANY)
    vertices: list[str] = []
    faces = []
    for number, line in enumerate(text.splitlines(), start=1):
        kind, *fields = line.partition("#")[0].lower().split() or [""]
        try:
            if kind == "v":
                x, y, z = map(float, fields[:3])
                vertices.append(f"v {x} {y} {z}")
            elif kind == "f":
                faces.append(_plain_face(fields, len(vertices)))
        except ValueError:
            raise WorldError(f"line {number} is cut short or damaged: {line[:60]!r}") from None
    if not faces:
        raise WorldError(_NO_TRIANGLES)
    return "\n".join(vertices + faces).encode()


def _plain_face(fields: list[str], vertices_so_far: int) -> str:
    corners = [int(field.partition("/")[0]) for field in fields]
    corners = [corner + vertices_so_far + 1 if corner < 0 else corner for corner in corners]
    if len(corners) < 3 or min(corners) < 1:
        raise ValueError
    return "f " + " ".join(map(str, corners))


def _placed_triangles(scene: Any) -> Floats:
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts = [(matrix, scene.geometry[name]) for matrix, name in placed]
    parts = [(matrix, part) for matrix, part in parts if len(getattr(part, "faces", ()))]
    if not parts:
        raise WorldError(_NO_TRIANGLES)
    if sum(len(part.faces) for _, part in parts) > MAX_TRIANGLES:
        raise WorldError(_TOO_MANY)
    triangles = []
    for matrix, part in parts:
        vertices = np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3]
        is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
        triangles.append(vertices[part.faces[:, ::-1] if is_mirrored else part.faces])
    return np.concatenate(triangles)
