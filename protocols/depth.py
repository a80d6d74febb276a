"""`depth`: what an avatar sees, as one row of ranges for each tick."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from evarium.protocols.arrays import Array
from evarium.protocols.declare import Message, Protocol, Request
from evarium.protocols.world import Pose, Tick, WorldId

DEPTH = Protocol("depth", 1, "What an avatar sees, as one row of ranges for each tick.")


@DEPTH.topic("scanline", stream=True)
class Scanline(Message):
    """Keyed by an avatar's name, and drawn only while somebody subscribes.

    The camera is a pinhole at the avatar's centre. Pixel 0 is leftmost, and pixel i of n looks
    atan((1 - (2i + 1) / n) * tan(view_angle / 2)) to the left of the heading.
    """

    tick: Tick
    world_id: WorldId
    pose: Pose
    ranges: Annotated[Array, Meta(description="float32: metres along each pixel's ray.")]
    avatars: Annotated[Array, Meta(description="bool: which pixels end on an avatar.")]
    view_angle: float
    far: Annotated[float, Meta(description="The range of a pixel that sees nothing nearer.")]

    @property
    def bearings(self) -> Array:
        """Each pixel's angle from the heading, counter-clockwise."""
        across = 1 - (2 * np.arange(len(self.ranges)) + 1) / len(self.ranges)
        return np.arctan(across * np.tan(self.view_angle / 2))


class Status(Message):
    backend: Annotated[str, Meta(description="`opengl`, `raycast`, or empty until a world runs.")]
    detail: Annotated[str, Meta(description="OpenGL's device, or why the ray caster serves.")]
    width: Annotated[int, Meta(description="Pixels in a scanline.")]
    view_angle: float
    avatars: Annotated[list[str], Meta(description="Whose scanlines are being sent.")]
    scanlines: Annotated[int, Meta(description="Sent since the renderer started.")]


@DEPTH.verb("status")
class GetStatus(Request[Status]):
    """What draws the scanlines, and for whom."""
