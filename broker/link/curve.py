"""An encrypted link through an invite, on a libzmq socket.

It is a plain socket drained through `loop.add_reader`, which takes half the CPU of `zmq.asyncio`.
"""

import os
from collections import deque
from functools import cache

import zmq
from zmq.utils import z85
from zmq.utils.monitor import recv_monitor_message

from evarium.broker import wire
from evarium.broker.address import Invite
from evarium.broker.link.base import Deliver, HandshakeFailed, Link, lost_broker, no_broker
from evarium.protocols.envelope import Frames
from evarium.protocols.errors import BusError, KeyRefused

_MESSAGES_PER_TURN = 128
_QUEUED_MESSAGES = 64
_ENDINGS = (
    zmq.EVENT_CONNECT_RETRIED
    | zmq.EVENT_DISCONNECTED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
)


class CurveLink(Link):
    def __init__(self, address: Invite, deliver: Deliver) -> None:
        super().__init__()
        self._address = address
        self._deliver = deliver
        self._unsent: deque[Frames] = deque()
        self._is_reading = False
        self._has_shaken_hands = False
        self._socket = _dealer(address)
        self._monitor = wire.monitor(self._socket, _ENDINGS | zmq.EVENT_HANDSHAKE_SUCCEEDED)
        self._socket.connect(address.endpoint)
        self._loop.add_reader(self._socket.fileno(), self._pump)
        self._loop.add_reader(self._monitor.fileno(), self._follow_monitor)
        self._loop.call_soon(self._follow_monitor)

    def send(self, *messages: Frames) -> None:
        if self._socket.closed:
            return
        for frames in messages:
            if self._unsent or not wire.try_send(self._socket, frames):
                self._unsent.append(frames)
                self.has_room.clear()
        # The descriptor signals edges only, and a send may have used one up.
        if not self._is_reading and (self._unsent or wire.is_readable(self._socket)):
            self._is_reading = True
            self._loop.call_soon(self._pump)

    def close(self) -> None:
        for socket in (self._socket, self._monitor):
            self._loop.remove_reader(socket.fileno())
        self._socket.disable_monitor()
        self._monitor.close(linger=0)
        self._socket.close(linger=0)
        self.has_room.set()

    def _pump(self) -> None:
        socket = self._socket
        if socket.closed:
            return
        self._is_reading = True
        for _ in range(_MESSAGES_PER_TURN):
            # Asking for the events rearms the descriptor, so it is the last thing done.
            events = wire.events(socket)
            can_send = self._unsent and events & wire.WRITABLE
            if can_send and wire.try_send(socket, self._unsent[0]):
                self._unsent.popleft()
                if not self._unsent:
                    self.has_room.set()
            if events & wire.READABLE:
                self._deliver(wire.receive_all(socket))
            elif not can_send:
                self._is_reading = False
                return
        self._loop.call_soon(self._pump)

    def _follow_monitor(self) -> None:
        while not self._monitor.closed and wire.is_readable(self._monitor):
            event = recv_monitor_message(self._monitor)["event"]
            if event == zmq.EVENT_HANDSHAKE_SUCCEEDED:
                self._has_shaken_hands = True
            else:
                self._pump()
                self.fail(self._explain(event))

    def _explain(self, event: int) -> BusError:
        if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
            return KeyRefused(
                f"the broker at {self._address} refused this invite, which was revoked or is not "
                "its own; ask for a new one"
            )
        if self._has_shaken_hands:
            return lost_broker(self._address)
        if event != zmq.EVENT_CONNECT_RETRIED:
            return HandshakeFailed(
                f"what listens at {self._address} does not hold the key that this invite names; "
                "it is another broker, or none. Ask for a new invite"
            )
        return no_broker(self._address)


def _dealer(address: Invite) -> wire.Socket:
    socket = _context(os.getpid()).socket(zmq.DEALER)
    socket.sndhwm = socket.rcvhwm = _QUEUED_MESSAGES
    socket.linger = 0
    secret_key = z85.encode(address.secret_key)
    socket.ipv6 = address.host.startswith("[")
    socket.curve_serverkey = z85.encode(address.broker_key)
    socket.curve_secretkey = secret_key
    socket.curve_publickey = zmq.curve_public(secret_key)
    return socket


@cache
def _context(_pid: int) -> zmq.Context[wire.Socket]:
    """One for each process, since a context does not survive a fork."""
    context: zmq.Context[wire.Socket] = zmq.Context()
    context.set(zmq.MAX_SOCKETS, min(32_768, int(context.get(zmq.SOCKET_LIMIT))))
    return context
