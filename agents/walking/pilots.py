"""Two ways to steer towards a goal, one move for each sight."""

import typing

from evarium.agents.threads import in_thread
from evarium.navigation.follower import Follower, Progress
from evarium.navigation.motion import Build, Move, Point, Sight

if typing.TYPE_CHECKING:
    from evarium.navigation.navigator import Navigator


class Pilot(typing.Protocol):
    @property
    def progress(self) -> Progress: ...

    async def step(self, sight: Sight) -> Move: ...


class RoutePilot:
    """Follows a polyline, and steps round what is in the way."""

    def __init__(self, build: Build) -> None:
        self.follower = Follower(build)

    @property
    def progress(self) -> Progress:
        return self.follower.progress

    async def step(self, sight: Sight) -> Move:
        return self.follower.step(sight)


class SearchPilot:
    """Finds its own way, and maps what it passes. It works in threads, since it may compile."""

    def __init__(self, navigator: "Navigator") -> None:
        self._navigator = navigator

    @classmethod
    def load(cls, name: str, build: Build) -> "SearchPilot":
        # numba, scipy and shapely: too heavy for the many walks that have a route.
        from evarium.navigation.atlas import Atlas
        from evarium.navigation.navigator import Navigator

        return cls(Navigator(name, Atlas(build.radius), build))

    def seek(self, goal: Point, within: float) -> None:
        from evarium.navigation.errands import seek

        self._navigator.begin(seek(self._navigator, goal, within))

    @property
    def progress(self) -> Progress:
        from evarium.navigation.navigator import Outcome

        outcome = self._navigator.outcome
        if outcome is None:
            return Progress.WALKING
        return Progress.ARRIVED if outcome is Outcome.ARRIVED else Progress.BLOCKED

    async def step(self, sight: Sight) -> Move:
        return await in_thread(self._navigator.step, sight)
