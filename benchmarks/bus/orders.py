"""How the benchmark tells a client process what to do."""

import asyncio
import sys
from collections.abc import Awaitable, Callable

BODY = b"x" * 100
Job = Callable[[int], Awaitable[None]]


async def obey(jobs: dict[str, Job]) -> None:
    print("ready", flush=True)
    while line := await asyncio.to_thread(sys.stdin.readline):
        job, count = line.split()
        await jobs[job](int(count))
        print("done", flush=True)


class Tally:
    """Counts one-way messages, so that a round ends only when all have been received."""

    def __init__(self) -> None:
        self._count = 0
        self._wanted = -1
        self._reached = asyncio.Event()

    def add(self) -> None:
        self._count += 1
        if self._count == self._wanted:
            self._reached.set()

    async def take(self, wanted: int) -> None:
        self._wanted = wanted
        if self._count < wanted:
            await self._reached.wait()
        self._count, self._wanted = 0, -1
        self._reached.clear()
