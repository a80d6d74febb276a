import sys
from typing import Annotated

import typer

from evarium.cli.bus import BrokerOption, NameArgument, TimeoutOption, on_bus
from evarium.cli.output import JsonOption, print_json, print_text
from evarium.protocols.text import one_line


def command(
    name: NameArgument,
    call: Annotated[
        bool,
        typer.Option("--call", help="Also send each verb a valid request, whatever that does."),
    ] = False,
    timeout: TimeoutOption = 3.0,
    broker: BrokerOption = None,
    json: JsonOption = False,
) -> None:
    """Test an agent against `core` and the schemas that it claims."""
    from evarium.client.conformance import examine

    report = on_bus(broker, lambda agent: examine(agent, name, timeout=timeout, call=call))
    if json:
        print_json(report)
    else:
        for failure in report.failed:
            print_text(one_line(f"FAILED {failure.check}: {failure.problem}"))
            print_text(f"   fix: {failure.fix}")
        print_text(f"{name}: {len(report.passed)} passed, {len(report.failed)} failed.")
        if report.uncalled and not call:
            uncalled = one_line(", ".join(report.uncalled))
            print_text(f"Replies not checked, since a request may do things (--call): {uncalled}")
    sys.exit(1 if report.failed else 0)
