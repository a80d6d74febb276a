"""The writing end of topics. What one turn of the event loop publishes travels as one message."""

import asyncio
from collections.abc import Callable, Sequence

from evarium.protocols import codec
from evarium.protocols.declare import Topic
from evarium.protocols.envelope import Header, keyed, pack

_FULL_BYTES = 64 * 1024
_FULL_ARRAYS = 256
_MSGPACK_ARRAY = b"\xdd"  # then a 32-bit length, then the items


class Batcher:
    """Holds one topic's items at a time, so that all arrive in the order of their publishing."""

    def __init__(self, send: Callable[[Sequence[bytes]], None]) -> None:
        self._send = send
        self._published: dict[str, int] = {}
        self._topic: Topic | None = None
        self._key = ""
        self._items: list[bytes] = []
        self._arrays: list[bytes] = []
        self._size = 0
        self._size_this_turn = 0

    def add(self, topic: Topic, key: str, item: object) -> bool:
        """True if this turn has published so much that it should let others run."""
        if topic is not self._topic or key != self._key or self._arrays:
            self.flush()
            self._topic, self._key = topic, key
        arrays: list[bytes] = []
        body = codec.encode_into(item, arrays)
        size = len(body) + sum(map(len, arrays)) if arrays else len(body)
        if size > _FULL_BYTES or len(arrays) > _FULL_ARRAYS:
            codec.check_size([body, *arrays])
            self.flush()
        if not self._size_this_turn:
            asyncio.get_running_loop().call_soon(self._end_turn)
        self._items.append(body)
        self._arrays = arrays
        self._size += size
        self._size_this_turn += size
        if topic.stream or self._size >= _FULL_BYTES:
            self.flush()
        return self._size_this_turn >= _FULL_BYTES

    def flush(self) -> None:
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
        frames = [pack(header), body, *self._arrays]
        self._items, self._arrays, self._size = [], [], 0
        self._send(frames)

    def _end_turn(self) -> None:
        self._size_this_turn = 0
        self.flush()
