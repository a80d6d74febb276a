"""Each main job at its usual size and at ten times that: `python -m benchmarks.scale [NAME...]`."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.scale import evolving, playing
from benchmarks.scale.job import Job


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def cost(job: Job, multiple: int) -> Cost:
    """CPU time of the command and its workers, and the peak memory of the largest of them."""
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "evarium.cli", *job.arguments(Path(folder), multiple)]
        process = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> None:
    print("| job | usual size | CPU-seconds: starting, usual, ten times | growth | MB |")
    print("|---|---|---|---|---|")
    for job in (*evolving.JOBS, *playing.JOBS):
        if sys.argv[1:] and job.name not in sys.argv[1:]:
            continue
        cost(job, 0)  # compiles
        start, usual, large = (cost(job, multiple) for multiple in (0, 1, 10))
        growth = (large.cpu_seconds - start.cpu_seconds) / (usual.cpu_seconds - start.cpu_seconds)
        seconds = ", ".join(f"{each.cpu_seconds:.1f}" for each in (start, usual, large))
        print(
            f"| {job.name} | {job.usual_size} | {seconds} | {growth:.1f} "
            f"| {usual.megabytes:.0f}, {large.megabytes:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
