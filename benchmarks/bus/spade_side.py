"""SPADE with its own XMPP server, kept on loopback. It uses uvloop, which the others do not."""

import asyncio
import logging
import sys

import loguru
import pyjabber.server
import spade
from pyjabber.server_parameters import Parameters
from spade.behaviour import CyclicBehaviour, OneShotBehaviour
from spade.message import Message

from benchmarks.bus.orders import BODY, Tally, obey

ECHO, ITEM = BODY.decode(), BODY.decode().upper()


class Echo(CyclicBehaviour):
    def __init__(self) -> None:
        super().__init__()
        self.tally = Tally()

    async def run(self) -> None:
        message = await self.receive(timeout=60)
        if message and message.body == ITEM:
            self.tally.add()
        elif message:
            if message.body.isdigit():  # XMPP keeps the order, so all have come
                await self.tally.take(int(message.body))
            await self.send(Message("drive@localhost", body=message.body))


class Drive(OneShotBehaviour):
    async def run(self) -> None:
        await obey({"trips": self.trips, "one-way": self.one_way})

    async def trips(self, count: int) -> None:
        for _ in range(count):
            await self.ask(ECHO)

    async def one_way(self, count: int) -> None:
        for _ in range(count):
            await self.send(Message("echo@localhost", body=ITEM))
        await self.ask(str(count))

    async def ask(self, body: str) -> None:
        await self.send(Message("echo@localhost", body=body))
        assert await self.receive(timeout=10)


async def serve(port: int) -> None:
    loguru.logger.remove()
    # Else it also binds the LAN address and serves uploads. Without that plug-in it routes nothing.
    pyjabber.server.setup_query_local_ip = lambda: None
    pyjabber.server.HttpServer = lambda _apps: None
    parameters = Parameters(
        client_port=port, server_port=0, database_in_memory=True, connection_timeout=3600
    )
    await pyjabber.server.Server(parameters).start()


async def main(role: str, port: int) -> None:
    if role == "serve":
        return await serve(port)
    agent = spade.agent.Agent(f"{role}@localhost", "secret", port)
    await agent.start()
    agent.add_behaviour(Echo() if role == "echo" else Drive())
    return await (obey({}) if role == "echo" else asyncio.Event().wait())


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # it would write two lines for each message
    spade.run(main(sys.argv[1], int(sys.argv[2])))
