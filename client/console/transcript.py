"""The console's conversations. They are kept here, so every tab shows them and a reload too."""

import asyncio
import itertools
import time
from collections.abc import AsyncGenerator

import msgspec

LINES_KEPT = 100  # with each partner
PARTNERS_KEPT = 200


class Line(msgspec.Struct):
    serial: int
    time: float
    text: str
    own: bool


class Thread(msgspec.Struct):
    partner: str
    lines: list[Line] = []
    is_wanted: bool = False  # the person has spoken in it


class Transcript:
    def __init__(self) -> None:
        self._threads: dict[str, Thread] = {}  # the least recent first
        self._serials = itertools.count()
        self._readers: dict[asyncio.Event, set[str]] = {}

    def compose(self, text: str, *, own: bool) -> Line:
        """A line takes its place in the order now, since an answer can overtake its receipt."""
        return Line(next(self._serials), time.time(), text, own)

    async def hear(self, text: str, sender: str) -> None:
        self.add(sender, self.compose(text, own=False))

    def add(self, partner: str, line: Line) -> None:
        thread = self._threads.pop(partner, None) or Thread(partner)
        thread.lines = sorted([*thread.lines, line], key=lambda each: each.serial)[-LINES_KEPT:]
        thread.is_wanted |= line.own
        if len(self._threads) >= PARTNERS_KEPT:
            self._forget(min(self._threads.values(), key=lambda each: each.is_wanted).partner)
        self._threads[partner] = thread
        for news, unread in self._readers.items():
            unread.add(partner)
            news.set()

    async def changes(self) -> AsyncGenerator[Thread, None]:
        """Every thread, and then each as it changes. A slow reader gets its newest state."""
        news = asyncio.Event()
        unread = self._readers[news] = set(self._threads)
        try:
            while True:
                while unread:
                    yield self._threads[unread.pop()]
                news.clear()
                await news.wait()
        finally:
            del self._readers[news]

    def _forget(self, partner: str) -> None:
        del self._threads[partner]
        for unread in self._readers.values():
            unread.discard(partner)
