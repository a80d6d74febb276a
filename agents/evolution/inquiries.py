"""Questions about problems and programs, which clerks answer.

Guests have clerks of their own and take turns at them, so none keeps the operator waiting.
"""

import asyncio
from collections import Counter, defaultdict
from typing import Any

from evarium.agents import Agent, Refused
from evarium.agents.evolution import clerk, guests
from evarium.agents.evolution.clerks import Clerks, Reply
from evarium.agents.evolution.ledger import Ledger
from evarium.protocols import evolution as messages
from evarium.protocols.envelope import OPERATOR
from evarium.protocols.errors import Busy


class Inquiries:
    def __init__(self, agent: Agent, ledger: Ledger) -> None:
        self._ledger = ledger
        self._own = Clerks(agent, 2, for_guests=False)
        self._shared = Clerks(agent, 2, for_guests=True)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._waiting: Counter[str] = Counter()
        self._problems: messages.Problems | None = None
        self._cataloguing = asyncio.Lock()

    async def problems(self) -> messages.Problems:
        async with self._cataloguing:
            if self._problems is None:
                self._problems = await self._own.ask(clerk.Catalogue(), messages.Problems)
        return self._problems

    async def check(self, problem: str, settings: dict[str, Any], owner: str) -> clerk.Checked:
        job = clerk.Check(problem, settings, for_guest=owner != OPERATOR)
        return await self.ask(job, clerk.Checked, owner)

    async def parse(self, request: messages.Parse, owner: str) -> messages.Parsed:
        job = clerk.Parse(*await self._subject(request), request.program)
        return await self.ask(job, messages.Parsed, owner)

    async def demonstrate(
        self, request: messages.Demonstrate, owner: str
    ) -> messages.Demonstration:
        program = request.program
        if request.run and not program:
            program = (await self._ledger[request.run].best()).program
        job = clerk.Demonstrate(*await self._subject(request), program, request.seed, request.start)
        return await self.ask(job, messages.Demonstration, owner)

    async def export(self, request: messages.Export, owner: str) -> messages.Exported:
        entry = self._ledger[request.run]
        stored, best = await entry.settings(), await entry.best()
        job = clerk.Export(stored.problem, stored.settings, best.program, request.format == "json")
        return await self.ask(job, messages.Exported, owner)

    async def ask(self, job: clerk.Job, kind: type[Reply], owner: str) -> Reply:
        if owner == OPERATOR:
            return await self._own.ask(job, kind)
        if self._waiting[owner] >= guests.WAITING_INQUIRIES:
            raise Busy(f"I am still working on your last {guests.WAITING_INQUIRIES} requests")
        self._waiting[owner] += 1
        try:
            async with self._turns[owner]:
                return await self._shared.ask(job, kind)
        finally:
            self._waiting[owner] -= 1

    async def _subject(
        self, request: messages.Parse | messages.Demonstrate
    ) -> tuple[str, dict[str, Any]]:
        if request.run:
            stored = await self._ledger[request.run].settings()
            return stored.problem, stored.settings | request.settings
        if not request.problem:
            raise Refused("name a `problem` or a `run`")
        return request.problem, request.settings
