"""Chooses what draws the scanlines."""

import asyncio
import contextlib
import importlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evarium.agents.renderer.gl_context import NoOpenGL, open_context
from evarium.agents.renderer.scene import Scene
from evarium.sim_bridge.world.camera import Camera, Scan
from evarium.sim_bridge.world.model import Floats

BACKENDS = ("auto", "opengl", "raycast")
# Software OpenGL spends time on every wall for every camera; the ray caster, on those in sight.
MOST_WALLS_IN_SOFTWARE = 5_000
_SOFTWARE_DEVICES = ("llvmpipe", "softpipe", "swiftshader", "software")


class UnknownBackend(ValueError):
    def __init__(self, choice: str) -> None:
        super().__init__(f"the renderer's backend is one of {', '.join(BACKENDS)}, not {choice!r}")


@dataclass(frozen=True)
class Backend:
    name: str
    detail: str
    """OpenGL's device, or why the ray caster serves."""
    scan: Callable[[Floats, Floats], Scan]
    set_doors: Callable[[Floats], None]
    close: Callable[[], None] = lambda: None


def check_choice(choice: str) -> None:
    """Fail now if `open_backend` would, and load OpenGL while no ping has to wait for that."""
    if choice not in BACKENDS:
        raise UnknownBackend(choice)
    if choice != "raycast":
        with contextlib.suppress(*([NoOpenGL] if choice == "auto" else [])):
            open_context().close()
            importlib.import_module(f"{__package__}.gl_scanner")


async def open_backend(choice: str, scene: Scene, camera: Camera) -> Backend:
    """OpenGL stays on the calling thread; the ray caster is compiled on another."""
    reason = "as asked"
    if choice != "raycast":
        try:
            return _opengl(scene, camera, at_any_speed=choice == "opengl")
        except NoOpenGL as error:
            if choice == "opengl":
                raise
            reason = str(error)
    return await asyncio.to_thread(_ray_caster, reason, scene, camera)


def _opengl(scene: Scene, camera: Camera, *, at_any_speed: bool) -> Backend:
    context = open_context()
    from evarium.agents.renderer.gl_scanner import OpenGLScanner, current_device

    device = current_device()
    in_software = any(word in device.lower() for word in _SOFTWARE_DEVICES)
    if in_software and len(scene.walls) > MOST_WALLS_IN_SOFTWARE and not at_any_speed:
        context.close()
        raise NoOpenGL(f"{len(scene.walls):,} walls are too many for software OpenGL")
    scanner = OpenGLScanner(context, scene, camera)
    return Backend("opengl", device, scanner.scan, scanner.set_doors, scanner.close)


def _ray_caster(reason: str, scene: Scene, camera: Camera) -> Backend:
    from evarium.sim_bridge.world.raycast import RayCaster

    caster = RayCaster(scene.walls, scene.radius, camera)
    caster.scan(np.empty((0, 3)), np.empty((0, 3)))  # compiles it

    def set_doors(closed: Floats) -> None:
        caster.set_walls(np.vstack([scene.walls, closed]))

    return Backend("raycast", reason, caster.scan, set_doors)
