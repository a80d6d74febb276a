import time

from evarium.agents import Agent
from evarium.cli.bus import BrokerOption, NameArgument, TimeoutOption, on_bus
from evarium.cli.output import JsonOption, print_json, print_text
from evarium.protocols import core


def command(
    name: NameArgument,
    timeout: TimeoutOption = 3.0,
    broker: BrokerOption = None,
    json: JsonOption = False,
) -> None:
    """See whether an agent answers, and how quickly."""

    async def round_trip_ms(agent: Agent) -> float:
        start = time.perf_counter()
        await agent.request(name, core.Ping(), timeout=timeout)
        return round(1000 * (time.perf_counter() - start), 3)

    rtt_ms = on_bus(broker, round_trip_ms)
    if json:
        print_json({"name": name, "rtt_ms": rtt_ms})
    else:
        print_text(f"{name} answered in {rtt_ms:.2f} ms")
