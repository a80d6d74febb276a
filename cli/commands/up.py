import contextlib
import os
import sys
from typing import Annotated

import typer

from evarium.agents import Agent
from evarium.agents.event_loop import run_main
from evarium.broker.address import parse_host
from evarium.broker.home import bus_folder, home_folder
from evarium.broker.keyring import Keyring
from evarium.broker.locks import exclusive
from evarium.broker.server import broker_lock, listening_file
from evarium.cli.commands.broker import ListenOption
from evarium.cli.launcher import Launcher, Service, StartFailed, until_answered
from evarium.cli.output import note, print_text
from evarium.protocols.bus import BUILT_IN_AGENTS
from evarium.protocols.console import GetLink
from evarium.protocols.envelope import BROKER

_KINDS = [kind for kind in BUILT_IN_AGENTS if kind != "player"]  # the stadium starts players


def command(
    world: Annotated[
        str, typer.Option(help="courtyard, office, maze, or a world file.")
    ] = "courtyard",
    floor: Annotated[
        float | None, typer.Option(metavar="H", help="For a mesh: the height of its floor.")
    ] = None,
    resolution: Annotated[
        float | None, typer.Option(metavar="M", help="For a floor plan: metres in a pixel.")
    ] = None,
    mappers: Annotated[int, typer.Option(min=1, max=16, help="How many map it together.")] = 1,
    listen: ListenOption = None,
) -> None:
    """Start the broker and the built-in agents, and restart any that die."""
    if listen:
        parse_host(listen)
    broker = Service(BROKER, ["broker", *([f"--listen={listen}"] if listen else [])])
    of_world = {"world": world, "floor": floor, "resolution": resolution}
    options = {"world": [f"--set={k}={v}" for k, v in of_world.items() if v is not None]}
    agents = [Service(kind, ["agent", kind, *options.get(kind, [])]) for kind in _KINDS]
    helpers = (f"mapper-{number}" for number in range(2, mappers + 1))
    agents += [Service(name, ["agent", "mapper", f"--name={name}"]) for name in helpers]

    async def announce(agent: Agent) -> None:
        evarium = os.environ.get("EVARIUM_STARTED_AS", "evarium")  # a checkout has only ./run
        link = await until_answered(agent, "console", GetLink())
        print_text(f"Evarium is up: {', '.join(service.name for service in agents)}.")
        print_text(f"Open the console: {link.url}")
        if address := listening_file(home).read_text():
            print_text(f"Guests can join at {address}; admit them with `{evarium} invite NAME`.")
        print_text(f"In another terminal, try `{evarium} chat mapper`. Ctrl-C stops everything.")

    home = home_folder()
    taken = f"Evarium is already up in {home}; stop it, or set EVARIUM_HOME for another"
    with exclusive(bus_folder(home) / "up.lock", otherwise=taken):
        with broker_lock(home):
            Keyring(home).grants()  # damaged keys are named before anything starts
            note("Starting. A first run compiles the simulators, and takes longer.")
        try:
            with contextlib.suppress(KeyboardInterrupt):
                run_main(Launcher(broker, agents).run(announce))
        except StartFailed as failure:
            sys.exit(failure.status)
