"""The stadium's own players, `player-left-N` and `player-right-N`.

Where nobody else runs those, as compose does, the stadium starts them and later sends them home.
"""

import asyncio
import os
import subprocess
import sys
from collections.abc import Sequence

from evarium.agents import Agent, Refused
from evarium.agents.process_group import ProcessGroup
from evarium.agents.stadium.fixture import SIDES
from evarium.agents.threads import in_thread

_POLL_SECONDS = 0.05
_STRAGGLER_SECONDS = 10.0  # for the rest of a squad that somebody else runs
_RESTART_SECONDS = 1.0


class Agency:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._hired: dict[int, asyncio.Task[None]] = {}

    async def provide(self, sides: Sequence[int], size: int) -> dict[int, str]:
        """Each side's squad, once its players are on the bus."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + _STRAGGLER_SECONDS
        self._hired = {side: task for side, task in self._hired.items() if not task.done()}
        while True:
            present = await self.hire(sides)
            squads = {side: self._squad(side) for side in sides}
            unready = [
                side
                for side, squad in squads.items()
                if not all(f"{squad}-{number}" in present for number in range(1, size + 1))
            ]
            employers = [self._hired[side] for side in unready if side in self._hired]
            if any(employer.done() for employer in employers):
                raise Refused("the stadium's players could not be started; its log says why")
            if not employers and (not unready or loop.time() > deadline):
                return squads
            await asyncio.sleep(_POLL_SECONDS)

    async def hire(self, sides: Sequence[int]) -> set[str]:
        """Start the squads that nobody runs, and return who is on the bus."""
        present = {member.name for member in await self._agent.members()}
        squads = {name.rpartition("-")[0] for name in present}
        if wanted := [s for s in sides if s not in self._hired and self._squad(s) not in squads]:
            employer = self._agent.spawn(self._employ(wanted))
            self._hired |= dict.fromkeys(wanted, employer)
        return present

    def send_home(self) -> None:
        for employer in self._hired.values():
            employer.cancel()
        self._hired.clear()

    def _squad(self, side: int) -> str:
        name = f"player-{SIDES[side]}"
        return self._agent.connection.address.qualify(name) if side in self._hired else name

    async def _employ(self, sides: list[int]) -> None:
        """Until cancelled, or until the squads' process gives up."""
        broker = {"EVARIUM_BROKER": self._agent.broker} if self._agent.broker else {}
        settings = {**os.environ, **broker, "EVARIUM_LOG": "error", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, "-P", "-m", "evarium.agents.player", *map(self._squad, sides)]
        while True:
            with ProcessGroup() as group:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    env=settings,
                    process_group=group.id,
                )
                if await in_thread(process.wait) > 0:
                    return
            await asyncio.sleep(_RESTART_SECONDS)
