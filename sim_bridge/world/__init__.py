"""A flat world of wall segments and disc avatars.

Metres and radians; heading 0 is +x and turns are counter-clockwise. This module loads no numba:
`crowd.Crowd` moves avatars and `raycast.RayCaster` gives their scanlines.
"""

from evarium.sim_bridge.world.camera import Camera
from evarium.sim_bridge.world.floor import (
    check_on_floor,
    reachable_centres,
    reachable_floor,
    start_pose,
)
from evarium.sim_bridge.world.loading import BUILT_IN, load_world
from evarium.sim_bridge.world.model import MAX_STEP, MAX_TURN, RADIUS, Door, Pose, World, WorldError

__all__ = [
    "BUILT_IN",
    "MAX_STEP",
    "MAX_TURN",
    "RADIUS",
    "Camera",
    "Door",
    "Pose",
    "World",
    "WorldError",
    "check_on_floor",
    "load_world",
    "reachable_centres",
    "reachable_floor",
    "start_pose",
]
