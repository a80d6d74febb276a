"""A Dask cluster with two workers against one, and how many workers one coordinator could feed.

    python benchmarks/cluster.py

It needs two idle cores, and takes about 40 s. The scheduler and the workers are processes of their
own, on 127.0.0.1.
"""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import distributed
import psutil

from evarium.evolution.cluster import connected
from evarium.evolution.experiment import Experiment
from evarium.evolution.records import Generation
from evarium.evolution.run import evolve

# A fixed amount of computing stands for a simulator, so that every program costs the same.
PROBLEM = """
def add(a: int, b: int) -> int:
    return a + b

def times(a: int, b: int) -> int:
    return a * b

def fitness(program):
    state = 1
    for _ in range(ROUNDS):
        state = state * 48271 % 2147483647
    return abs(program() - 123456789)

primitives, constants, output = [add, times], {int: list(range(2, 50))}, int
"""
ROUNDS = 150_000
SETTINGS = {"population": 100, "generations": 3, "size_limit": False}
LOOPBACK_ONLY = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


class Cost(NamedTuple):
    """Seconds for each generation after the first."""

    clock: float
    evaluating: float
    coordinator: float  # the run's own process, all its threads
    scheduler: float
    program: str


@contextlib.contextmanager
def dask(*arguments: str) -> Iterator[psutil.Process]:
    with tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *LOOPBACK_ONLY],
            cwd=folder,
            env={**os.environ, "DASK_TEMPORARY_DIRECTORY": folder},
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        try:
            yield psutil.Process(process.pid)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def measure(address: str, scheduler: psutil.Process, workers: int) -> Cost:
    with distributed.Client(address, timeout=60) as client:
        client.wait_for_workers(workers)
    marks = []

    def mark(record: Generation) -> None:
        evaluating = record.cpu_seconds - time.thread_time()
        scheduling = sum(scheduler.cpu_times()[:2])
        marks.append((time.monotonic(), evaluating, time.process_time(), scheduling))

    source = PROBLEM.replace("ROUNDS", str(ROUNDS))
    experiment = Experiment("python", {"source": source, **SETTINGS}, allow_code=True)
    with connected(address) as executor, tempfile.TemporaryDirectory() as out:
        result = evolve(experiment, out=Path(out), executor=executor, on_generation=mark)
    spans = [
        (end - start) / (len(marks) - 1) for start, end in zip(marks[0], marks[-1], strict=True)
    ]
    return Cost(*spans, result.program)


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    address, costs = f"127.0.0.1:{port}", []
    with contextlib.ExitStack() as stack:
        scheduler = stack.enter_context(dask("scheduler", f"--port={port}"))
        for workers in (1, 2):
            stack.enter_context(dask("worker", address, "--nthreads=1", "--no-nanny"))
            costs.append(measure(address, scheduler, workers))
    one, two = costs
    assert one.program == two.program
    print("for each generation of 100 programs, in ms")
    print("workers  clock  evaluating  coordinator  scheduler")
    for workers, cost in enumerate(costs, 1):
        clock, evaluating, coordinator, scheduling = (1000 * seconds for seconds in cost[:4])
        print(f"{workers:7} {clock:6.0f} {evaluating:11.0f} {coordinator:12.0f} {scheduling:10.0f}")
    print(f"two workers are {one.clock / two.clock:.2f} times as fast as one (target 1.7)")
    alone, both = (two.evaluating / (two.coordinator + extra) for extra in (0, two.scheduler))
    print(f"the coordinator could feed {alone:.0f} workers; counting the scheduler too, {both:.0f}")


if __name__ == "__main__":
    main()
