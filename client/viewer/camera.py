"""From the world to the window and back. The window is measured in points, y downwards."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evarium.navigation.motion import Floats, Point
from evarium.protocols.arrays import Array


@dataclass(frozen=True, eq=False)
class Camera:
    eye: Floats
    yaw: float
    pitch: float
    size: Point
    flip: int = 1
    """-1 mirrors the picture, for a world whose y points down the page."""
    view_angle: float = math.radians(55)
    """From top to bottom."""
    far: float = 70.0

    @cached_property
    def axes(self) -> Floats:
        """The unit vectors right, up and forward."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        level, rise = math.cos(self.pitch), math.sin(self.pitch)
        right = [sin * self.flip, -cos * self.flip, 0]
        return np.array(
            [right, [-cos * rise, -sin * rise, level], [cos * level, sin * level, rise]]
        )

    @property
    def focal_length(self) -> float:
        return self.size[1] / 2 / math.tan(self.view_angle / 2)

    def matrix(self, origin: Floats) -> Floats:
        """To clip space, from coordinates measured from `origin`: OpenGL has few digits."""
        near, far = max(0.04, self.eye[2] / 30), self.far * 1.5
        view = np.eye(4)
        view[:3, :3] = self.axes
        view[:3, 3] = self.axes @ (np.append(origin, 0) - self.eye)
        lens = np.zeros((4, 4))
        lens[0, 0], lens[1, 1] = 2 * self.focal_length / np.array(self.size)
        lens[2, 2:] = (far + near) / (far - near), -2 * far * near / (far - near)
        lens[3, 2] = 1
        return lens @ view

    def project(self, spots: Floats, height: float) -> tuple[Floats, Floats]:
        """Where points at a height appear, and how far ahead each is: below 0, behind."""
        local = (spots - self.eye[:2]) @ self.axes[:, :2].T + (height - self.eye[2]) * self.axes[
            :, 2
        ]
        depths = local[:, 2]
        offsets = local[:, :2] * (self.focal_length / np.maximum(depths, 1e-3))[:, None]
        return np.array(self.size) / 2 + offsets * (1, -1), depths

    def may_show(self, centres: Floats, radii: Floats | float) -> Array:
        """Whether balls, centred on the floor, reach into the picture."""
        local = (centres - self.eye[:2]) @ self.axes[:, :2].T - self.eye[2] * self.axes[:, 2]
        slopes = np.array(self.size) / 2 / self.focal_length
        outside = (np.abs(local[:, :2]) - local[:, 2:] * slopes) / np.hypot(1, slopes)
        return (outside.max(axis=1) < radii) & (local[:, 2] < self.far + radii)

    def floor_at(self, point: Point) -> Point | None:
        across, down = point[0] - self.size[0] / 2, point[1] - self.size[1] / 2
        ray = np.array([across, -down, self.focal_length]) @ self.axes
        if ray[2] >= 0:
            return None
        x, y, _ = self.eye - ray * self.eye[2] / ray[2]
        return float(x), float(y)
