"""NATS carries the 100 bytes raw, so it is spared the encoding and checking that Evarium does."""

import asyncio
import sys

import nats
from nats.aio.client import Client
from nats.aio.msg import Msg

from benchmarks.bus.orders import BODY, Tally, obey


async def echo(client: Client) -> None:
    tally = Tally()

    async def answer(message: Msg) -> None:
        await message.respond(message.data)

    async def count(_: Msg) -> None:
        tally.add()

    async def received(message: Msg) -> None:
        await tally.take(int(message.data))
        await message.respond(b"")

    for subject, callback in {"echo": answer, "item": count, "received": received}.items():
        await client.subscribe(subject, cb=callback)
    await client.flush()
    await obey({})


async def drive(client: Client) -> None:
    async def trips(count: int) -> None:
        for _ in range(count):
            await client.request("echo", BODY, timeout=10)

    async def one_way(count: int) -> None:
        for _ in range(count):
            await client.publish("item", BODY)
        await client.request("received", str(count).encode(), timeout=60)

    await obey({"trips": trips, "one-way": one_way})


async def main(role: str, port: str) -> None:
    await {"echo": echo, "drive": drive}[role](await nats.connect(f"nats://127.0.0.1:{port}"))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
