import asyncio
import sys

from benchmarks.bus.orders import BODY, Tally, obey
from evarium.agents import Agent, Done, Message, Protocol, Request
from evarium.protocols.errors import Unreachable

BENCH = Protocol("bench")


class Echoed(Message):
    body: bytes


@BENCH.verb("echo")
class Echo(Request[Echoed]):
    body: bytes


@BENCH.verb("received")
class Received(Request[Done]):
    count: int


@BENCH.topic("item")
class Item(Message):
    body: bytes


async def echo(agent: Agent) -> None:
    tally = Tally()

    @agent.on(Echo)
    async def answer(request: Echo) -> Echoed:
        return Echoed(request.body)

    @agent.on(Received)
    async def received(request: Received) -> None:
        await tally.take(request.count)

    async def count() -> None:
        async for _ in items:
            tally.add()

    async with agent.subscribe("bench-drive", Item) as items:
        agent.spawn(count())
        await obey({})


async def drive(agent: Agent) -> None:
    async def trips(count: int) -> None:
        for _ in range(count):
            await agent.request("bench-echo", Echo(BODY))

    async def one_way(count: int) -> None:
        for _ in range(count):
            await agent.publish(Item(BODY))
        await agent.request("bench-echo", Received(count), timeout=60)

    await obey({"trips": trips, "one-way": one_way})


async def main(role: str, broker: str) -> None:
    while True:
        try:
            async with Agent(f"bench-{role}", broker=broker or None) as agent:
                return await {"echo": echo, "drive": drive}[role](agent)
        except Unreachable:
            await asyncio.sleep(0.1)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
