"""What both kinds of link offer, and how they fail."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable

from evarium.broker.address import Address, Invite
from evarium.protocols.envelope import Frames
from evarium.protocols.errors import BusError, KeyRefused, Unreachable

Deliver = Callable[[list[bytes]], None]


class Link(ABC):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self.broken: asyncio.Future[BusError] = self._loop.create_future()
        self.has_room = asyncio.Event()
        self.has_room.set()

    @abstractmethod
    def send(self, *messages: Frames) -> None:
        """Never waits: what cannot go yet is queued, and `has_room` is cleared meanwhile."""

    @abstractmethod
    def close(self) -> None:
        """Drops what is still queued."""

    def fail(self, cause: BusError) -> None:
        if not self.broken.done():
            self.broken.set_result(cause)


class HandshakeFailed(KeyRefused):
    """The other end hung up, as a broker with another key does, but also a proxy before none."""


def no_broker(address: Address) -> Unreachable:
    if isinstance(address, Invite):
        return Unreachable(
            f"cannot reach a broker at {address}; check the network, and that it runs with --listen"
        )
    return Unreachable(f"no broker answers in {address}; start one with `evarium up`")


def lost_broker(address: Address) -> Unreachable:
    return Unreachable(f"lost the connection to the broker at {address}")
