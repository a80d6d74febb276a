"""`up`: one process for the broker and for each agent, restarted when it dies."""

import asyncio
import contextlib
import os
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import structlog

from evarium.agents import Agent, BusError, Request
from evarium.agents.process_group import ProcessGroup
from evarium.protocols import core
from evarium.protocols.envelope import BROKER
from evarium.protocols.errors import Unreachable

Reply = TypeVar("Reply")

_RESTART_DELAYS = (0.0, 0.5, 1.0, 2.0)
_HEALTHY_SECONDS = 10.0  # a process that ran this long is restarted at once
_GRACE_SECONDS = 3
_POLL_SECONDS = 0.05

log = structlog.get_logger()


@dataclass(frozen=True)
class Service:
    name: str
    arguments: Sequence[str]


class StartFailed(Exception):
    """A process gave up before the system was ready. It has said why itself."""

    def __init__(self, status: int) -> None:
        self.status = status


class Launcher:
    def __init__(self, broker: Service, agents: Sequence[Service]) -> None:
        self._broker, self._agents = broker, agents
        self._running: dict[str, tuple[ProcessGroup, asyncio.subprocess.Process]] = {}
        self._is_ready = False
        # They name somebody else's broker, and this system is to use its own.
        os.environ.pop("EVARIUM_BROKER", None)
        os.environ.pop("EVARIUM_BROKER_FILE", None)

    async def run(self, on_ready: Callable[[Agent], Awaitable[None]]) -> None:
        """Until cancelled. `on_ready` is lent an agent once every process answers."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._keep_running(self._broker))
                async with _visiting() as agent:
                    for service in self._agents:
                        group.create_task(self._keep_running(service))
                    for service in self._agents:
                        await until_answered(agent, service.name, core.Ping())
                    await on_ready(agent)
                    self._is_ready = True
        except* StartFailed as failures:
            raise failures.exceptions[0] from None
        finally:
            # The broker goes last, so that no agent complains of losing it.
            await self._stop([service.name for service in self._agents])
            await self._stop([BROKER])

    async def _keep_running(self, service: Service) -> None:
        loop = asyncio.get_running_loop()
        failures = 0
        while True:
            started = loop.time()
            status = await (await self._start(service)).wait()
            group, _ = self._running.pop(service.name)
            group.close()  # whatever it had started in turn
            if status > 0 and not self._is_ready:
                raise StartFailed(status)
            was_ended = status in (0, -signal.SIGTERM, -signal.SIGKILL)
            is_healthy = was_ended or loop.time() - started > _HEALTHY_SECONDS
            failures = 0 if is_healthy else failures + 1
            log.warning("restarting", process=service.name, status=status)
            await asyncio.sleep(_RESTART_DELAYS[min(failures, len(_RESTART_DELAYS) - 1)])

    async def _start(self, service: Service) -> asyncio.subprocess.Process:
        with contextlib.ExitStack() as unless_started:
            group = unless_started.enter_context(ProcessGroup(_GRACE_SECONDS))
            process = await asyncio.create_subprocess_exec(
                # -P: a folder of the user's named `numpy` or `evarium` must not be imported.
                *(sys.executable, "-P", "-m", "evarium.cli", *service.arguments),
                env={"EVARIUM_LOG": "warning", **os.environ},
                stdin=asyncio.subprocess.DEVNULL,
                process_group=group.id,
            )
            unless_started.pop_all()
        self._running[service.name] = group, process
        return process

    async def _stop(self, names: list[str]) -> None:
        await asyncio.gather(
            *(_end(*self._running.pop(name)) for name in names if name in self._running)
        )


async def _end(group: ProcessGroup, process: asyncio.subprocess.Process) -> None:
    with group, contextlib.suppress(TimeoutError):
        group.terminate()
        await asyncio.wait_for(process.wait(), _GRACE_SECONDS)
    await process.wait()


@contextlib.asynccontextmanager
async def _visiting() -> AsyncIterator[Agent]:
    """An agent on the local broker, as soon as that listens."""
    async with contextlib.AsyncExitStack() as stack:
        agent = Agent(f"up-{os.getpid()}", register=False)
        while True:
            with contextlib.suppress(Unreachable):
                await stack.enter_async_context(agent)
                break
            await asyncio.sleep(_POLL_SECONDS)
        yield agent


async def until_answered(agent: Agent, name: str, request: Request[Reply]) -> Reply:
    """A process that gives up while starting ends this wait, through `StartFailed`."""
    while True:
        with contextlib.suppress(BusError):
            return await agent.request(name, request)
        await asyncio.sleep(_POLL_SECONDS)
