"""Moments of an exploration, kept to be drawn afterwards."""

from typing import NamedTuple

from evarium.navigation.area import Area
from evarium.navigation.atlas import Atlas
from evarium.navigation.motion import Point

_MOST_FRAMES = 80


class Moment(NamedTuple):
    areas: list[Area]
    open_points: list[Point]
    trail_lengths: list[int]
    bodies: list[Point]
    caption: str

    @classmethod
    def of(cls, atlas: Atlas, bodies: list[Point], caption: str) -> "Moment":
        lengths = [len(trail.points) for trail in atlas.trails]
        return cls(list(atlas.areas.values()), atlas.open_points(), lengths, bodies, caption)


class Film:
    """Keeps evenly spaced moments of a run whose length is not known beforehand."""

    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self.steps_apart = 4

    def add(self, moment: Moment) -> None:
        self.moments.append(moment)
        if len(self.moments) >= _MOST_FRAMES:
            self.moments = self.moments[1::2]
            self.steps_apart *= 2
