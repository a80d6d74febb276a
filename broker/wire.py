"""The socket calls made for every message.

pyzmq's multipart calls and flag enums cost as much as all the routing, so these go to its backend.
"""

import uuid
from collections.abc import Callable, Sequence
from typing import Any

import zmq
import zmq.backend

Socket = zmq.Socket[bytes]

_MORE = int(zmq.SNDMORE | zmq.DONTWAIT)
_LAST = int(zmq.DONTWAIT)
READABLE, WRITABLE = int(zmq.POLLIN), int(zmq.POLLOUT)
_EVENTS, _RCVMORE = zmq.EVENTS, zmq.RCVMORE

_backend: Any = zmq.backend.Socket
_send, _get = _backend.send, _backend.get
receive: Callable[[Socket], bytes] = _backend.recv


def try_send(socket: Socket, frames: Sequence[bytes]) -> bool:
    """False if the peer's queue is full. Once the first frame is taken, so are the rest."""
    try:
        for frame in frames[:-1]:
            _send(socket, frame, _MORE)
    except zmq.Again:
        return False
    _send(socket, frames[-1], _LAST)
    return True


def has_more(socket: Socket) -> bool:
    return _get(socket, _RCVMORE)


def receive_all(socket: Socket) -> list[bytes]:
    frames = [receive(socket)]
    while _get(socket, _RCVMORE):
        frames.append(receive(socket))
    return frames


def events(socket: Socket) -> int:
    return _get(socket, _EVENTS)


def is_readable(socket: Socket) -> bool:
    return bool(_get(socket, _EVENTS) & READABLE)


def monitor(socket: Socket, events: int) -> Socket:
    """A socket that reports `events`. Its queue is unbounded: a full one would stall libzmq."""
    endpoint = f"inproc://monitor-{uuid.uuid4()}"
    socket.monitor(endpoint, events)
    reports = socket.context.socket(zmq.PAIR)
    reports.rcvhwm = 0
    reports.connect(endpoint)
    return reports
