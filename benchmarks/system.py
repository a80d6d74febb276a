"""Starting, listing and idling: `python -m benchmarks.system`. Run `evarium up` once before."""

import asyncio
import statistics
import subprocess
import time

from benchmarks.running_system import EVARIUM, RunningSystem, own_home, seconds_until
from evarium.agents import Agent
from evarium.protocols.map import GetStatus

IDLE_SECONDS = 20


def seconds_to_list() -> float:
    start = time.perf_counter()
    subprocess.run([*EVARIUM, "ls"], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


async def until_mapped() -> None:
    async with Agent("bench", register=False) as agent:

        async def is_mapped() -> bool:
            return (await agent.request("mapper", GetStatus())).finished

        print(f"the map is done {await seconds_until(is_mapped, 600):.0f} s later")


def main() -> None:
    with own_home():
        system = RunningSystem()
        try:
            print(f"up is ready in {system.seconds_to_start:.1f} s (target: under 10)")
            asyncio.run(until_mapped())
            before = system.cpu_seconds()
            time.sleep(IDLE_SECONDS)
            cores = {k: (v - before[k]) / IDLE_SECONDS for k, v in system.cpu_seconds().items()}
            shares = ", ".join(f"{name} {share:.2f}" for name, share in cores.items())
            print(f"then it uses {sum(cores.values()):.2f} cores (target: under 0.5): {shares}")
            print(f"and {sum(system.megabytes().values()):.0f} MB")
            median = statistics.median(seconds_to_list() for _ in range(9))
            print(f"ls takes {median:.2f} s (target: under 0.5)")
        finally:
            system.stop()


if __name__ == "__main__":
    main()
