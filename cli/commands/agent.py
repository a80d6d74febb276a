import contextlib
import os
from pathlib import Path
from typing import Annotated

import typer

from evarium.agents.event_loop import run_main
from evarium.agents.loading import PACKAGES, BadAgent, create_built_in, load_agent
from evarium.cli.assignments import parse_assignments
from evarium.cli.bus import BrokerOption

AGENT_PACKAGES = (*PACKAGES, "evarium.client")  # the console is a client


def command(
    kind: Annotated[
        str, typer.Argument(metavar="KIND|FILE.py", help="A built-in agent, or your own file.")
    ],
    name: Annotated[str | None, typer.Option(help="Join under this name.")] = None,
    world: Annotated[str | None, typer.Option(help="For `world`: a name or a file.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="An option of a built-in agent."),
    ] = None,
    broker: BrokerOption = None,
) -> None:
    """Run one agent until Ctrl-C. It waits for the broker, and rejoins after any restart."""
    if broker:
        os.environ["EVARIUM_BROKER"] = broker  # so that it holds for agents that this one starts
    options = parse_assignments(settings)
    if world:
        options["world"] = world
    with contextlib.suppress(KeyboardInterrupt):
        if not kind.endswith(".py"):
            agent = create_built_in(kind, name, options, AGENT_PACKAGES)
        elif options:
            raise BadAgent("--set and --world are for built-in agents only")
        else:
            agent = load_agent(Path(kind))
            agent.name = name or agent.name
        agent.broker = broker or agent.broker
        run_main(agent.serve())
