"""The writing end of topics. What one turn of the event loop publishes is sent together."""

import asyncio
from collections.abc import Callable

from evarium.protocols import codec
from evarium.protocols.declare import Topic
from evarium.protocols.envelope import Header, keyed, pack

_FULL_BYTES = 64 * 1024
_MSGPACK_ARRAY = b"\xdd"  # then a 32-bit length, then the items


class Batcher:
    """Items of one topic in a row share a message, so all arrive in the order of publishing."""

    def __init__(self, send: Callable[[list[list[bytes]]], None]) -> None:
        self._send = send
        self._published: dict[str, int] = {}
        self._messages: list[list[bytes]] = []
        self._topic: Topic | None = None
        self._key = ""
        self._items: list[bytes] = []  # of that topic and key, not yet in a message
        self._size_this_turn = 0

    def add(self, topic: Topic, key: str, item: object) -> bool:
        """True if this turn has published so much that it should let others run."""
        body, arrays = codec.encode_apart(item)
        size = len(body) + sum(map(len, arrays)) if arrays else len(body)
        if topic is not self._topic or key != self._key or arrays or size > _FULL_BYTES:
            codec.check_size([body, *arrays])
            self._seal([])
            self._topic, self._key = topic, key
        if not self._size_this_turn:
            asyncio.get_running_loop().call_soon(self._end_turn)
        self._items.append(body)
        self._size_this_turn += size
        if arrays or topic.stream:
            self._seal(arrays)
        if self._size_this_turn < _FULL_BYTES:
            return False
        self._end_turn()
        return True

    def flush(self) -> None:
        self._seal([])
        if self._messages:
            messages, self._messages = self._messages, []
            self._send(messages)

    def _seal(self, arrays: list[bytes]) -> None:
        if not self._items or self._topic is None:
            return
        topic, count = self._topic, len(self._items)
        path = keyed(topic.path, self._key)
        header = Header("event", topic=path, version=topic.protocol.version, stream=topic.stream)
        if topic.private:
            header.to = self._key
        if not topic.stream:
            header.seq = self._published.get(path, 0)
            self._published[path] = header.seq + count
        body = b"".join([_MSGPACK_ARRAY, count.to_bytes(4, "big"), *self._items])
        self._messages.append([pack(header), body, *arrays])
        self._items = []

    def _end_turn(self) -> None:
        self._size_this_turn = 0
        self.flush()
