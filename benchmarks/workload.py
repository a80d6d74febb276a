"""What keeps the system busy during the soak, and what it means for the system to be whole."""

import asyncio
import contextlib
from collections import Counter

from benchmarks.running_system import seconds_until
from evarium.agents import Agent, BusError
from evarium.protocols import core, directory, evolution, soccer, world
from evarium.protocols import map as maps

_TIMEOUT = 3.0
_PATIENCE = 30.0  # past its own deadline, before a request counts as hanging
_CHATTERS = ("mapper", "directory", "world", "guest-greeter")


class Workload:
    def __init__(self, probe: Agent, names: list[str], generations: int) -> None:
        self._probe = probe
        self._names = set(names) - {"broker"}
        self._run = evolution.Start(
            "mux11", {"seed": 1, "population": 60, "generations": generations}
        )
        self._problems: list[str] = []
        self._areas: set[str] = set()
        self._match = ""
        self._tasks: list[asyncio.Task[None]] = []
        self.outcomes: Counter[str] = Counter()
        self.equal_runs = 0

    async def start(self) -> None:
        await self._probe.request("evolution", self._run, timeout=120)
        await seconds_until(self._runs_have_ended, 600)
        (self._undisturbed,) = await self._results()
        jobs = [self._keep_evolving(), *map(self._keep_chatting, _CHATTERS)]
        self._tasks = [asyncio.create_task(job) for job in jobs]
        await seconds_until(self.is_playing, 600)
        await seconds_until(self.is_whole, 600)

    async def finish(self) -> list[str]:
        """What went wrong."""
        for task in self._tasks:
            if task.done():
                self._problems.append(f"a client ended in {task.exception()!r}")
            task.cancel()
        await seconds_until(self._runs_have_ended, 600)
        disturbed = (await self._results())[:-1]
        self.equal_runs = disturbed.count(self._undisturbed)
        if not disturbed or self.equal_runs < len(disturbed):
            self._problems.append(f"only {self.equal_runs} of {len(disturbed)} runs were equal")
        return self._problems

    async def is_whole(self) -> bool:
        """All answer and are listed, avatars stand and see, and the mapper has its map."""
        ask = self._probe.request
        for name in self._names:
            await ask(name, core.Ping(), timeout=0.5)
        listed = {each.name for each in (await ask("directory", directory.ListEntries())).agents}
        avatars = {each.name for each in (await ask("world", world.GetState())).avatars}
        if not self._names <= listed:
            return False
        if not {"mapper", "directory", "guest-greeter", "probe"} <= avatars:
            return False
        return await self._sees() and await self._has_map() and await self._has_all_players()

    async def is_playing(self) -> bool:
        """A match does not outlive its stadium, so this starts another if need be."""
        matches = (await self._probe.request("stadium", soccer.ListMatches())).matches
        match = next((each for each in matches if not each.has_ended), None)
        if match is None:
            teams = soccer.Team(program="scripted"), soccer.Team(program="chasers")
            play = soccer.Play(*teams, cycles=100_000, players=3)
            match = await self._probe.request("stadium", play, timeout=120)
        self._match = match.id
        return match.state == "playing" and await self._has_all_players()

    async def player_pids(self) -> list[int]:
        pids = {member.name: member.pid for member in await self._probe.members()}
        return [pids[wearer.agent] for wearer in await self._wearers()]

    async def _sees(self) -> bool:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(0.5), contextlib.aclosing(self._probe.body.scanlines()) as s:
                return bool(await anext(s))
        return False

    async def _has_map(self) -> bool:
        areas = {area.id for area in (await self._probe.request("mapper", maps.GetMap())).areas}
        if areas and (lost := self._areas - areas):
            self._problems.append(f"the map lost the areas {sorted(lost)}")
        self._areas = areas or self._areas
        return bool(areas)

    async def _wearers(self) -> list[soccer.Wearer]:
        matches = (await self._probe.request("stadium", soccer.ListMatches())).matches
        return [one for each in matches if each.id == self._match for one in each.wearers]

    async def _has_all_players(self) -> bool:
        wearers = await self._wearers()
        present = {member.name for member in await self._probe.members()}
        return all(wearer.present and wearer.agent in present for wearer in wearers)

    async def _keep_chatting(self, name: str) -> None:
        while True:
            try:
                async with asyncio.timeout(_TIMEOUT + _PATIENCE):
                    await self._probe.ask(name, "where are you?", timeout=_TIMEOUT)
                self.outcomes["answered"] += 1
            except BusError as error:
                self.outcomes[error.code] += 1
            await asyncio.sleep(0.1)

    async def _keep_evolving(self) -> None:
        while True:
            with contextlib.suppress(BusError):
                if await self._runs_have_ended():
                    await self._probe.request("evolution", self._run)
            await asyncio.sleep(0.5)

    async def _runs(self) -> list[evolution.Run]:
        return (await self._probe.request("evolution", evolution.ListRuns())).runs

    async def _runs_have_ended(self) -> bool:
        return all(run.state not in ("waiting", "running") for run in await self._runs())

    async def _results(self) -> list[object]:
        """Each run's champion and every generation's scores, the newest run first."""
        results: list[object] = []
        for run in await self._runs():
            best = await self._probe.request("evolution", evolution.GetBest(run.id), timeout=60)
            scores, more = [], True
            while more:
                page = await self._probe.request(
                    "evolution", evolution.GetHistory(run.id, len(scores))
                )
                scores += [(each.objectives, each.mean_size) for each in page.generations]
                more = page.more
            results.append((run.state, best.program, scores))
        return results
