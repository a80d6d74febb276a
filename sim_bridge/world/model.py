"""What a world is, whatever file it came from."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]

RADIUS = 0.2
MAX_STEP = 0.1
MAX_TURN = math.radians(10)


class WorldError(ValueError):
    """A world cannot be read, or has no room for what is asked of it."""


class Pose(NamedTuple):
    x: float
    y: float
    heading: float = 0.0


@dataclass(frozen=True, eq=False)
class World:
    name: str
    walls: Floats
    """One row `x1, y1, x2, y2` for each segment. Walls have no thickness."""
    places: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    start: Pose | None = None
    """Where avatars appear; `start_pose` chooses a spot if the world names none."""
    solid: shapely.Geometry = field(default_factory=shapely.Polygon)
    """Space that walls enclose but that is not floor, such as the inside of a pillar."""

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """`left, bottom, right, top`."""
        corners = self.walls.reshape(-1, 2)
        left, bottom = corners.min(axis=0).tolist()
        right, top = corners.max(axis=0).tolist()
        return left, bottom, right, top
