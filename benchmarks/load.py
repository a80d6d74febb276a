"""A crowded system: `python -m benchmarks.load [--minutes 20] [--walking 10]`.

1,000 agents register on one broker, and 200 of them have avatars that receive a scanline each tick.
Some of those walk, so that every view has to be drawn anew. One more agent subscribes to everything
of the world's and never reads. For the last half minute another floods the world with requests. The
agents share this one process.
"""

import argparse
import asyncio
import contextlib
import multiprocessing
import resource
import statistics
import time
from collections import Counter

import msgpack
import zmq

from benchmarks.running_system import RunningSystem, own_home, seconds_until
from evarium.agents import Agent
from evarium.broker.address import find_broker
from evarium.protocols import core, directory

FLOOD_SECONDS = 30


def raw_agent(name: str) -> zmq.Socket:
    socket = zmq.Context.instance().socket(zmq.DEALER)
    socket.linger = 0
    socket.connect(find_broker().endpoint)
    socket.send_multipart(raw_request("broker", "bus.hello", {"name": name}))
    return socket


def raw_request(to: str, verb: str, body: object) -> list[bytes]:
    header = {"op": "request", "id": 1, "to": to, "verb": verb, "version": 1}
    return [msgpack.packb(header), msgpack.packb(body)]


def flood() -> None:
    socket, request = raw_agent("flooder"), raw_request("world", "world.places", {})
    while True:
        socket.send_multipart(request)


def watcher(number: int, received: Counter[int], *, walks: bool) -> Agent:
    agent = Agent(f"watcher{number}", avatar="")

    @agent.task
    async def look() -> None:
        async for _ in agent.body.scanlines():
            received[number] += 1

    @agent.task
    async def walk() -> None:
        while walks:
            await agent.body.forward(0.03, turn=0.1)

    return agent


def cpu_seconds(system: RunningSystem) -> dict[str, float]:
    return {**system.cpu_seconds(), "agents": time.process_time()}


async def report(
    label: str, seconds: float, system: RunningSystem, probe: Agent, received: Counter[int]
) -> None:
    before, start, pings = received.copy(), time.perf_counter(), []
    cpu_before = cpu_seconds(system)
    while time.perf_counter() - start < seconds:
        sent = time.perf_counter()
        await probe.request("world", core.Ping(), timeout=60)
        pings.append(1000 * (time.perf_counter() - sent))
        await asyncio.sleep(0.2)
    rates = [(received[n] - before[n]) / (time.perf_counter() - start) for n in received]
    busy = {name: (now - cpu_before[name]) / seconds for name, now in cpu_seconds(system).items()}
    cores = " ".join(f"{name} {share:.2f}" for name, share in busy.items() if share > 0.02)
    listed = len((await probe.request("directory", directory.ListEntries())).agents)
    memory = " ".join(f"{name} {size:.0f}" for name, size in system.megabytes().items())
    print(
        f"{label}: scanlines/s mean {statistics.mean(rates):.1f} least {min(rates):.1f}; ping ms "
        f"median {statistics.median(pings):.0f} worst {max(pings):.0f}; {listed} listed; "
        f"cores {cores}; MB {memory}",
        flush=True,
    )


async def run(system: RunningSystem, options: argparse.Namespace) -> None:
    received: Counter[int] = Counter()
    agents = [watcher(n, received, walks=n < options.walking) for n in range(options.avatars)]
    agents += [Agent(f"idler{number}") for number in range(options.agents - options.avatars)]
    async with contextlib.AsyncExitStack() as stack:
        probe = await stack.enter_async_context(Agent("probe", register=False))
        start = time.perf_counter()
        for agent in reversed(agents):
            await stack.enter_async_context(agent)

        async def all_see() -> bool:
            return len(received) == options.avatars

        await seconds_until(all_see)
        print(f"{len(agents)} agents joined in {time.perf_counter() - start:.1f} s", flush=True)
        stalled = stack.enter_context(raw_agent("stalled"))
        stalled.send_multipart(raw_request("broker", "bus.subscribe", {"publisher": "world"}))
        for minute in range(options.minutes):
            await report(f"minute {minute + 1}", 60, system, probe, received)
        flooder = multiprocessing.get_context("spawn").Process(target=flood, daemon=True)
        flooder.start()
        await report("under a flood", FLOOD_SECONDS, system, probe, received)
        flooder.kill()
        await asyncio.gather(*(agent.__aexit__() for agent in agents))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--agents", type=int, default=1000)
    parser.add_argument("--avatars", type=int, default=200)
    parser.add_argument("--walking", type=int, default=10, help="of the avatars")
    options = parser.parse_args()
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 10 * options.agents), hard))
    with own_home():
        system = RunningSystem()
        try:
            asyncio.run(run(system, options))
        finally:
            system.stop()


if __name__ == "__main__":
    main()
