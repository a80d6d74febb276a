"""The triangles in an OBJ or glTF file, through trimesh."""

import io
import logging
from pathlib import Path
from typing import Any

import numpy as np

from evarium.sim_bridge.world.gltf_file import plain_gltf
from evarium.sim_bridge.world.model import Floats, WorldError, check_triangle_count
from evarium.sim_bridge.world.obj_file import plain_obj

MAX_COORDINATE = 1e6
_MOST_BYTES = 2**30


def read_triangles(path: Path) -> Floats:
    """Shape `n, 3, 3`, with every part of a scene in its place."""
    try:
        import trimesh
    except ModuleNotFoundError:
        raise WorldError("meshes need trimesh: pip install 'evarium[meshes]'") from None
    if path.stat().st_size > _MOST_BYTES:
        raise WorldError("a mesh file is at most 1 GiB")
    logging.getLogger("trimesh").setLevel(logging.ERROR)  # it warns of textures that we skip
    try:
        with np.errstate(all="ignore"):  # what is not finite is refused below
            is_obj = path.suffix.lower() == ".obj"
            contents, kind = (plain_obj(path), "obj") if is_obj else plain_gltf(path)
            scene = trimesh.load_scene(
                io.BytesIO(contents),
                file_type=kind,
                resolver=trimesh.resolvers.FilePathResolver(str(path)),
                process=False,
                skip_materials=True,
            )
            triangles = _placed_triangles(scene)
    except (WorldError, PermissionError):
        raise
    except FileNotFoundError as error:
        raise WorldError(f"a file that it needs is missing ({error})") from None
    except Exception as error:  # trimesh fails in whatever way the damage leads to
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:120]
        raise WorldError(f"the mesh is cut short or damaged ({cause})") from None
    if not np.abs(triangles).max() <= MAX_COORDINATE:
        raise WorldError(f"a vertex is not a number within {MAX_COORDINATE:,.0f} m of the origin")
    return triangles


def _placed_triangles(scene: Any) -> Floats:
    placed = [scene.graph[node] for node in scene.graph.nodes_geometry]
    parts = [(matrix, scene.geometry[name]) for matrix, name in placed]
    parts = [(matrix, part) for matrix, part in parts if len(getattr(part, "faces", ()))]
    check_triangle_count(sum(len(part.faces) for _, part in parts))
    triangles = []
    for matrix, part in parts:
        vertices = np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3]
        is_mirrored = np.linalg.det(matrix[:3, :3]) < 0
        triangles.append(vertices[part.faces[:, ::-1] if is_mirrored else part.faces])
    return np.concatenate(triangles)
