"""The reading end of topics: what has arrived and not yet been taken."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, Generic, NamedTuple, Self, TypeVar

from evarium.broker.logs import log
from evarium.protocols import codec
from evarium.protocols.envelope import BROKER, MAX_MESSAGE_BYTES, Header, patterns_matching
from evarium.protocols.errors import Malformed

Item = TypeVar("Item")

_ROOM = 4 * MAX_MESSAGE_BYTES
_BOOKKEEPING_BYTES = 300


class _Batch(NamedTuple):
    header: Header
    payload: list[bytes]
    size: int


class Subscription(Generic[Item]):
    """Items of a topic, for `async for`. It lasts through restarts of the broker and the publisher.

    `async with` makes sure that it is in force before you go on. `missed` counts items that were
    lost to a restart or for lack of room; a stream's skipped items do not count.
    """

    def __init__(
        self, table: "Subscriptions", publisher: str, pattern: str, item: Any, version: int = 0
    ) -> None:
        self.publisher = publisher
        self.pattern = pattern
        self.topic = ""  # of the item last taken, with its key
        self.missed = 0
        self.last_malformed: Malformed | None = None
        self._table = table
        self._batch_type = Any if item is Any else list[item]
        self._version = version
        self._batches: deque[_Batch] = deque()
        self._newest: dict[str, _Batch] = {}
        self._size = 0
        self._items: deque[Item] = deque()
        self._next_seq: dict[str, int] = {}
        self._arrived = asyncio.Event()
        self._users = 0

    @property
    def key(self) -> str:
        """The key of the item last taken."""
        return self.topic.partition("/")[2]

    async def __aenter__(self) -> Self:
        self._users += 1
        if self._users == 1:
            try:
                await self._table.add(self)
            except BaseException:
                await self.__aexit__()
                raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._users -= 1
        if not self._users:
            self._table.remove(self)

    async def __aiter__(self) -> AsyncIterator[Item]:
        async with self:
            while True:
                yield self._items.popleft() if self._items else await self.get()

    async def get(self) -> Item:
        """The next item. Use it inside `async with`."""
        if not self._users:
            raise RuntimeError("open the subscription with `async with` before get()")
        while not self._items:
            if self._batches:
                batch = self._batches.popleft()
                self._size -= batch.size
                self._unpack(batch)
            elif self._newest:
                self._unpack(self._newest.pop(next(iter(self._newest))))
            else:
                self._arrived.clear()
                await self._arrived.wait()
        return self._items.popleft()

    def offer(self, header: Header, payload: list[bytes]) -> None:
        """Keep a batch undecoded until it is wanted."""
        if self._version and header.version and header.version != self._version:
            return
        batch = _Batch(header, payload, sum(map(len, payload)) + _BOOKKEEPING_BYTES)
        if header.stream:
            self._newest[header.topic] = batch
        elif self._size + batch.size <= _ROOM:
            self._batches.append(batch)
            self._size += batch.size
        self._arrived.set()

    def _unpack(self, batch: _Batch) -> None:
        header = batch.header
        try:
            items = codec.decode(batch.payload, self._batch_type)
            if not isinstance(items, list):
                raise Malformed("an event's body must be a list of items")
        except Malformed as error:
            self.last_malformed = error
            log.warning("bad event", publisher=self.publisher, topic=header.topic, cause=str(error))
            return
        self.topic = header.topic
        self._items.extend(items)
        if not header.stream and header.sender != BROKER:
            self._count_missed(header, len(items))

    def _count_missed(self, header: Header, count: int) -> None:
        gap = header.seq - self._next_seq.get(header.topic, header.seq)
        self._next_seq[header.topic] = header.seq + count
        if gap > 0:
            self.missed += gap
            log.warning("missed events", publisher=self.publisher, topic=header.topic, count=gap)


class Subscriptions:
    """All of one connection's subscriptions, which it tells the broker again after a restart."""

    def __init__(
        self,
        subscribe: Callable[[str, str], Awaitable[None]],
        unsubscribe: Callable[[str, str], None],
    ) -> None:
        self._subscribe = subscribe
        self._unsubscribe = unsubscribe
        self.open: dict[tuple[str, str], list[Subscription[Any]]] = {}

    async def add(self, subscription: Subscription[Any]) -> None:
        key = (subscription.publisher, subscription.pattern)
        self.open.setdefault(key, []).append(subscription)
        await self._subscribe(*key)

    def remove(self, subscription: Subscription[Any]) -> None:
        key = (subscription.publisher, subscription.pattern)
        self.open[key].remove(subscription)
        if not self.open[key]:
            del self.open[key]
            self._unsubscribe(*key)

    def deliver(self, header: Header, payload: list[bytes]) -> None:
        for pattern in patterns_matching(header.topic):
            for subscription in self.open.get((header.sender, pattern), ()):
                subscription.offer(header, payload)
