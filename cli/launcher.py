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
from evarium.cli import lifeline
from evarium.protocols import core
from evarium.protocols.envelope import BROKER
from evarium.protocols.errors import Unreachable

Reply = TypeVar("Reply")

_RESTART_DELAYS = (0.0, 0.5, 1.0, 2.0)
_HEALTHY_SECONDS = 10.0  # a process that ran this long is restarted at once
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
        self._processes: dict[str, asyncio.subprocess.Process] = {}
        self._is_ready = False
        self._lifeline, self._held_end = os.pipe()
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
            process = self._processes[service.name] = await self._start(service)
            status = await process.wait()
            _signal_group(process, signal.SIGKILL)  # whatever it had started in turn
            if status > 0 and not self._is_ready:
                raise StartFailed(status)
            was_ended = status in (0, -signal.SIGTERM, -signal.SIGKILL)
            is_healthy = was_ended or loop.time() - started > _HEALTHY_SECONDS
            failures = 0 if is_healthy else failures + 1
            log.warning("restarting", process=service.name, status=status)
            await asyncio.sleep(_RESTART_DELAYS[min(failures, len(_RESTART_DELAYS) - 1)])

    async def _start(self, service: Service) -> asyncio.subprocess.Process:
        return await asyncio.create_subprocess_exec(
            # -P: a folder of the user's named `numpy` or `evarium` must not be imported.
            *(sys.executable, "-P", "-m", "evarium.cli", *service.arguments),
            env={"EVARIUM_LOG": "warning", **os.environ, lifeline.VARIABLE: str(self._lifeline)},
            stdin=asyncio.subprocess.DEVNULL,
            pass_fds=[self._lifeline],
            process_group=0,  # Ctrl-C reaches the launcher alone, which stops them in order
        )

    async def _stop(self, names: list[str]) -> None:
        processes = [self._processes[name] for name in names if name in self._processes]
        running = [process for process in processes if process.returncode is None]
        for process in running:
            _signal_group(process, signal.SIGTERM)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(lifeline.GRACE_SECONDS):
                await asyncio.gather(*(process.wait() for process in running))
        for process in running:
            _signal_group(process, signal.SIGKILL)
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


def _signal_group(process: asyncio.subprocess.Process, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, number)
