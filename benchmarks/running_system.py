"""`evarium up` in a folder of its own, for the benchmarks that need the whole system."""

import asyncio
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator

import psutil

from evarium.agents import BusError

EVARIUM = (sys.executable, "-m", "evarium.cli")


class RunningSystem:
    def __init__(self, *arguments: str, prefix: tuple[str, ...] = ()) -> None:
        start = time.perf_counter()
        self.launcher = psutil.Popen([*prefix, *EVARIUM, "up", *arguments], stdout=subprocess.PIPE)
        if not self.launcher.stdout.readline().startswith(b"Evarium is up"):
            raise SystemExit("the system did not start")
        self.seconds_to_start = time.perf_counter() - start

    def processes(self) -> dict[str, psutil.Process]:
        """The launcher's children by name, but for one that is starting or ending just now."""
        found = {}
        for child in self.launcher.children():
            with contextlib.suppress(psutil.Error, ValueError):
                words = child.cmdline()
                command, *rest = words[words.index("evarium.cli") + 1 :]
                if command != "up":
                    found[rest[0] if command == "agent" else command] = child
        return found

    def cpu_seconds(self) -> dict[str, float]:
        return {name: sum(each.cpu_times()[:2]) for name, each in self.processes().items()}

    def megabytes(self) -> dict[str, float]:
        return {name: each.memory_info().rss / 1e6 for name, each in self.processes().items()}

    def stop(self) -> None:
        self.launcher.terminate()
        self.launcher.wait()


@contextlib.contextmanager
def own_home() -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="evarium-") as home:
        os.environ.update(EVARIUM_HOME=home, EVARIUM_LOG="error")
        os.environ.pop("EVARIUM_BROKER", None)
        yield home


async def seconds_until(condition: Callable[[], Awaitable[object]], limit: float = 120) -> float:
    start = time.perf_counter()
    while time.perf_counter() - start < limit:
        with contextlib.suppress(BusError):
            if await condition():
                return time.perf_counter() - start
        await asyncio.sleep(0.05)
    raise TimeoutError(f"{condition.__name__} was still false after {limit} s")
