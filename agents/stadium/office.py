"""Who may start, join and stop a match, and seeing each one through."""

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable, Coroutine
from typing import Any

import structlog

from evarium.agents import Agent, BusError, Refused
from evarium.agents.stadium import away_ground
from evarium.agents.stadium.fixture import SIDES, Fixture
from evarium.agents.stadium.hiring import Agency
from evarium.agents.threads import in_thread
from evarium.agents.work import cancel
from evarium.broker.address import BadAddress, parse_host
from evarium.protocols.envelope import OPERATOR
from evarium.protocols.errors import Busy, Forbidden, Malformed
from evarium.protocols.soccer import Join, Match, Play, Wearer

Ground = Callable[[Fixture], Coroutine[Any, Any, None]]

MOST_AT_ONCE, MOST_FOR_GUESTS = 8, 3
_GUEST_SECONDS = 1800.0
_REMEMBERED = 50

log = structlog.get_logger()


class Office:
    def __init__(self, agent: Agent, idle_seconds: float) -> None:
        self._agent = agent
        self._agency = Agency(agent)
        self._idle_seconds = idle_seconds
        self._idle_timer: asyncio.TimerHandle | None = None
        self._numbers = itertools.count(1)
        self._admitting = asyncio.Lock()
        self._fixtures: dict[str, Fixture] = {}
        self._running: dict[str, asyncio.Task[None]] = {}

    def reports(self) -> list[Match]:
        return [fixture.report for fixture in reversed(self._fixtures.values())]

    async def start(self, order: Play, owner: str) -> Match:
        _check_order(order, owner)
        async with self._admitting:
            self._check_room(owner)
            await self._check_names(order)
            fixture = Fixture(self._agent, f"match-{next(self._numbers)}", order, owner)
            self._cancel_idle_timer()
            try:
                # The players warm up meanwhile.
                await self._agency.hire(fixture.sides_for_own_players())
                await in_thread(_check_programs, fixture)
                self._fixtures[fixture.report.id] = fixture
                self._running[fixture.report.id] = asyncio.create_task(self._play(fixture))
                self._agent.spawn(self._conclude(fixture))
            finally:
                self._tidy()
        return fixture.report

    async def status(self, match: str, wait: float) -> Match:
        fixture = self._find(match)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(fixture.has_ended.wait(), wait)
        return fixture.report

    async def stop(self, match: str, owner: str) -> Match:
        fixture = self._find(match)
        if owner not in (fixture.report.owner, OPERATOR):
            raise Forbidden(f"only its starter or the operator may stop {fixture.report.id}")
        if playing := self._running.get(fixture.report.id):
            playing.cancel(f"stopped by {owner}")
        await fixture.has_ended.wait()
        return fixture.report

    def join(self, wish: Join, name: str, owner: str) -> Wearer:
        if not wish.match and not self._running:
            raise Refused("no match is under way")
        fixture = self._find(wish.match)
        if fixture.report.id not in self._running:
            raise Refused(f"{fixture.report.id} has ended")
        if not fixture.order.open and owner not in (fixture.report.owner, OPERATOR):
            raise Forbidden(f"{fixture.report.id} is not open to guests")
        return fixture.give_shirt(wish, name)

    def _find(self, match: str) -> Fixture:
        """With no id, the newest under way, or else the newest."""
        match = match or next(reversed(self._running or self._fixtures), "")
        if match not in self._fixtures:
            raise Refused(f"no match is called {match!r}" if match else "there has been no match")
        return self._fixtures[match]

    def _check_room(self, owner: str) -> None:
        owners = [self._fixtures[match].report.owner for match in self._running]
        guests = [each for each in owners if each != OPERATOR]
        if owner in guests:
            raise Busy("a guest may have one match at a time; stop yours, or wait for its end")
        if len(owners) >= MOST_AT_ONCE or (owner != OPERATOR and len(guests) >= MOST_FOR_GUESTS):
            raise Busy(f"{len(owners)} matches are under way; wait for one to end")

    async def _check_names(self, order: Play) -> None:
        """A squad may be short of players, but a name that fits nobody is a slip."""
        present = {member.name for member in await self._agent.members()}
        for team in filter(None, (order.left, order.right)):
            if team.squad and team.squad not in {name.rpartition("-")[0] for name in present}:
                raise Refused(f"no agent is named {team.squad}-1 or its like; see `evarium squad`")
            for number, name in team.shirts:
                if number > order.players:
                    raise Refused(f"a team of {order.players} has no number {number}")
                if name not in present:
                    raise Refused(f"no agent is named {name!r}; start it first")

    async def _play(self, fixture: Fixture) -> None:
        is_guests = fixture.report.owner != OPERATOR
        async with asyncio.timeout(_GUEST_SECONDS if is_guests else None):
            await fixture.wait_for("the players; a first match also compiles")
            play = away_ground.play if fixture.order.server else await in_thread(_open_home_ground)
            sides, size = fixture.sides_for_own_players(), fixture.order.players
            await fixture.line_up(await self._agency.provide(sides, size))
            start = time.process_time()
            try:
                await play(fixture)
            finally:
                fixture.report.cpu_seconds = time.process_time() - start
                for shirt in fixture.shirts:
                    shirt.stop_asking()

    async def _conclude(self, fixture: Fixture) -> None:
        report, playing = fixture.report, self._running[fixture.report.id]
        try:
            await asyncio.wait([playing])
        finally:
            if not playing.done():  # the stadium itself is stopping
                await cancel(playing)
        efforts = await asyncio.gather(*(shirt.dismiss() for shirt in fixture.shirts))
        report.cpu_seconds += sum(efforts)
        try:
            playing.result()
            report.state, report.reason = "over", ""
        except asyncio.CancelledError as stop:
            report.state, report.reason = "stopped", str(stop)
        except TimeoutError:
            report.state = "stopped"
            report.reason = f"a guest's match lasts at most {_GUEST_SECONDS / 60:g} minutes"
        except (BusError, OSError) as error:
            report.state, report.reason = "failed", str(error)
        except Exception:
            log.exception("a match failed", agent=self._agent.name, match=report.id)
            report.state, report.reason = "failed", "a bug; the stadium's log has the traceback"
        del self._running[report.id]
        fixture.shirts.clear()
        fixture.has_ended.set()
        self._tidy()
        await fixture.announce()

    def _tidy(self) -> None:
        for match in [each for each in self._fixtures if each not in self._running][:-_REMEMBERED]:
            del self._fixtures[match]
        self._cancel_idle_timer()
        if not self._running:
            send_home = self._agency.send_home
            self._idle_timer = self._agent.loop.call_later(self._idle_seconds, send_home)

    def _cancel_idle_timer(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()


def _check_order(order: Play, owner: str) -> None:
    if order.server and owner != OPERATOR:
        raise Forbidden("only the operator may send the stadium to a server")
    sides = (order.left is not None) + (order.right is not None)
    if sides < (1 if order.server else 2):
        raise Refused("a match needs both teams; on a `server`, at least one")
    if order.server:
        try:
            parse_host(order.server)
        except BadAddress:
            raise Malformed(f"{order.server!r} is not HOST:PORT, such as localhost:6000") from None


def _check_programs(fixture: Fixture) -> None:
    from evarium.evolution.errors import BadInput
    from evarium.evolution.problems.soccer.team_text import parse_team

    for side, team in fixture.teams.items():
        try:
            if team.program:
                parse_team(team.program)
        except BadInput as error:
            raise Refused(f"the {SIDES[side]} team's program: {error}") from None


def _open_home_ground() -> Ground:
    from evarium.agents.stadium import home_ground

    home_ground.warm_up()
    return home_ground.play
