"""`bus`, which the broker speaks: joining, subscribing, and who is there."""

from typing import Annotated

from msgspec import Meta

from evarium.protocols.declare import Done, Message, Protocol, Request
from evarium.protocols.envelope import WIRE_VERSION, Count, Label

BUS = Protocol("bus", WIRE_VERSION, "Joining the bus, subscribing, and who is there.")

BUILT_IN_AGENTS = (
    "directory",
    "world",
    "renderer",
    "mapper",
    "evolution",
    "stadium",
    "player",
    "arcade",
    "console",
)


class Member(Message):
    name: str
    pid: int
    owner: Annotated[str, Meta(description="The name of its invite, or `operator`.")]


class Members(Message):
    agents: list[Member]


@BUS.verb("hello")
class Hello(Request[Member]):
    """Take a name. This comes first on every connection."""

    name: Label
    pid: Count = 0
    token: Annotated[
        str, Meta(max_length=64, description="The same token takes the name back at once.")
    ] = ""


@BUS.verb("goodbye")
class Goodbye(Request[Done]):
    """Give the name up. The reply shows that everything sent before was read."""


@BUS.verb("subscribe")
class Subscribe(Request[Done]):
    """Get a publisher's `protocol.topic`, `protocol.topic/key`, or with "" all its topics."""

    publisher: Label
    topic: Label = ""


@BUS.verb("unsubscribe")
class Unsubscribe(Request[Done]):
    """Undo a subscription."""

    publisher: Label
    topic: Label = ""


@BUS.verb("names")
class ListMembers(Request[Members]):
    """Who is connected."""


@BUS.topic("presence")
class Presence(Message):
    """An agent came or left. Subscribing with a name as the key also tells how it stands now."""

    name: str
    present: bool


@BUS.topic("interest", private=True)
class Interest(Message):
    """Sent to a publisher unasked: a topic of its own got its first subscriber or lost its last."""

    topic: str
    wanted: bool
