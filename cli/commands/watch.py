import contextlib
from typing import Annotated

import typer

from evarium.agents import Agent
from evarium.cli.bus import BrokerOption, NameArgument, on_bus
from evarium.cli.output import JsonOption, note, print_json, print_text, to_json
from evarium.client.chat.joining import until_done_or_expelled
from evarium.protocols import core
from evarium.protocols.errors import Absent, TimedOut, UnknownVerb


def command(
    name: NameArgument,
    topic: Annotated[
        str, typer.Argument(help="PROTOCOL.TOPIC or PROTOCOL.TOPIC/KEY; by default all.")
    ] = "",
    count: Annotated[
        int | None, typer.Option("--count", "-n", min=1, help="Stop after this many items.")
    ] = None,
    broker: BrokerOption = None,
    json: JsonOption = False,
) -> None:
    """Print what an agent publishes, an item a line, until Ctrl-C."""

    async def show(agent: Agent) -> None:
        async with agent.watch(name, await _full_topic(agent, name, topic)) as items:
            note(f"Watching {name}. Ctrl-C stops.")
            shown = 0
            while shown != count:
                item = await items.get()
                if json:
                    print_json({"topic": items.topic, "item": item})
                else:
                    print_text(f"{items.topic} {to_json(item)}")
                shown += 1

    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):
        on_bus(broker, lambda agent: until_done_or_expelled(agent, show(agent)))


async def _full_topic(agent: Agent, name: str, topic: str) -> str:
    """`topic` with its protocol, which may be left out: `state` for `world.state`."""
    try:
        protocols = (await agent.request(name, core.Describe(), timeout=3)).protocols
    except (Absent, TimedOut):
        note(f"{name} is not answering; waiting for it.")
        return topic
    paths = [f"{protocol.name}.{each}" for protocol in protocols for each in protocol.topics]
    wanted, slash, key = topic.partition("/")
    for path in paths:
        if wanted in (path, path.partition(".")[2]):
            return f"{path}{slash}{key}"
    if topic:
        raise UnknownVerb(f"{name} has no topic {wanted!r}; it has {', '.join(paths) or 'none'}")
    return topic
