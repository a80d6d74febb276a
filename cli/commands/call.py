from typing import Annotated

import msgspec
import typer

from evarium.cli.bus import BrokerOption, NameArgument, TimeoutOption, on_bus
from evarium.cli.output import JsonOption, fail, print_json


def command(
    name: NameArgument,
    verb: Annotated[str, typer.Argument(metavar="PROTOCOL.VERB")],
    body: Annotated[str, typer.Argument(metavar="[JSON]", help="The request's fields.")] = "{}",
    timeout: TimeoutOption = 30.0,
    broker: BrokerOption = None,
    json: JsonOption = False,
) -> None:
    """Send any request, and print the reply."""
    try:
        fields = msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        fail(f"""the request must be JSON, such as '{{"city": "Oslo"}}': {error}""", status=2)
    reply = on_bus(broker, lambda agent: agent.call(name, verb, fields, timeout=timeout))
    print_json(reply, indent=-1 if json else 2)
