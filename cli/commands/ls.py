import asyncio
from typing import Any

from evarium.agents import Agent, BusError
from evarium.cli.bus import BrokerOption, on_bus
from evarium.cli.output import JsonOption, note, print_json, print_table
from evarium.protocols import bus, core

_PATIENCE = 1.0


def command(broker: BrokerOption = None, json: JsonOption = False) -> None:
    """List who is connected, and what each speaks."""
    agents = on_bus(broker, _survey)
    if json:
        print_json({"agents": agents})
    elif agents:
        print_table(["name", "pid", "owner", "protocols"], [_row(each) for each in agents])
    else:
        note("The broker is running, but no agent is connected.")


async def _survey(agent: Agent) -> list[dict[str, Any]]:
    async def entry(member: bus.Member) -> dict[str, Any]:
        try:
            speaks = await agent.request(member.name, core.ListProtocols(), timeout=_PATIENCE)
        except BusError:
            speaks = None
        return {
            "name": member.name,
            "pid": member.pid,
            "owner": member.owner,
            "answering": speaks is not None,
            "about": speaks.about if speaks else "",
            "protocols": speaks.protocols if speaks else [],
        }

    others = [member for member in await agent.members() if member.name != agent.name]
    return await asyncio.gather(*map(entry, sorted(others, key=lambda member: member.name)))


def _row(entry: dict[str, Any]) -> list[object]:
    spoken = " ".join(f"{each.name}/{each.version}" for each in entry["protocols"])
    return [entry["name"], entry["pid"], entry["owner"], spoken or "(not answering)"]
