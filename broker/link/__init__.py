"""One connection to the broker, from its handshake until it breaks.

A link is never reused, so nothing queued for one broker reaches the next.
"""

from evarium.broker.address import Address, Invite
from evarium.broker.link.base import Deliver, HandshakeFailed, Link, lost_broker, no_broker
from evarium.broker.link.local import LocalLink

__all__ = ["HandshakeFailed", "Link", "lost_broker", "no_broker", "open_link"]


def open_link(address: Address, deliver: Deliver) -> Link:
    if isinstance(address, Invite):
        from evarium.broker.link.curve import CurveLink  # local agents need not load libzmq

        return CurveLink(address, deliver)
    return LocalLink(address, deliver)
