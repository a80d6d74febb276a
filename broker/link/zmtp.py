"""ZeroMQ's bytes on a stream (ZMTP 3.0, RFC 23), for a DEALER with no security. No I/O.

Each side sends a greeting and a READY command. After that come frames: flags, a size, a body.
"""

import struct
from collections.abc import Iterable, Sequence

_MORE, _LONG, _COMMAND = 1, 2, 4
_SHORT_HEAD, _LONG_HEAD = struct.Struct("BB"), struct.Struct(">BQ")
_GREETING = struct.pack("B8xBBB20s32x", 0xFF, 0x7F, 3, 0, b"NULL")
_READY = b"\x05READY"
_AS_DEALER = _READY + b"\x0bSocket-Type\0\0\0\x06DEALER"

HANDSHAKE = _GREETING + _SHORT_HEAD.pack(_COMMAND, len(_AS_DEALER)) + _AS_DEALER


def encode(messages: Iterable[Sequence[bytes]]) -> bytes:
    pieces: list[bytes] = []
    for frames in messages:
        for number, frame in enumerate(frames, 1):
            flags, size = _MORE if number < len(frames) else 0, len(frame)
            if size < 256:
                pieces += _SHORT_HEAD.pack(flags, size), frame
            else:
                pieces += _LONG_HEAD.pack(flags | _LONG, size), frame
    return b"".join(pieces)


class Decoder:
    """Reads what the broker sends, however the stream cuts it up."""

    def __init__(self) -> None:
        self.is_ready = False  # until then, a message would make the broker hang up
        self._unread = bytearray()
        self._start = len(_GREETING)
        self._frames: list[bytes] = []

    def feed(self, data: bytes | memoryview) -> list[list[bytes]]:
        """The messages that `data` completes."""
        unread, start, messages = self._unread, self._start, []
        unread += data
        available = len(unread)
        while start < available:
            flags = unread[start]
            head = _LONG_HEAD if flags & _LONG else _SHORT_HEAD
            body = start + head.size
            if body > available or (end := body + head.unpack_from(unread, start)[1]) > available:
                break
            frame, start = bytes(unread[body:end]), end
            if flags & _COMMAND:
                self.is_ready |= frame.startswith(_READY)
                continue
            self._frames.append(frame)
            if not flags & _MORE:
                messages.append(self._frames)
                self._frames = []
        del unread[:start]
        self._start = max(start - available, 0)
        return messages
