"""A seeded soak: `python -m benchmarks.faults [--faults 200] [--seed 1]`, as root on Linux.

While the mapper maps, clients chat, a match is played and runs evolve, it kills, stops and
terminates random processes, and pulls the cable to an agent in another network namespace. After
each fault it times how long the system takes to be whole, counted from the death, the waking or the
cable's return. It exits with 1 if a request is left hanging, the map shrinks, a run's result
differs from an undisturbed one, or a process outlives `up`.
"""

import argparse
import asyncio
import contextlib
import random
import signal
import statistics
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import psutil

from benchmarks.running_system import EVARIUM, RunningSystem, own_home, seconds_until
from benchmarks.workload import Workload
from evarium.agents import Agent
from tests.support.network import Host, two_hosts
from tests.support.processes import is_gone

GUEST = Path(__file__).parents[1] / "examples/greeter.py"


class Saboteur:
    def __init__(self, system: RunningSystem, far: Host, seed: int, longest_pause: float) -> None:
        self._system, self._far, self._longest_pause = system, far, longest_pause
        self._random = random.Random(seed)
        self._names = sorted(system.processes())
        self._rotation: list[str] = []

    async def strike(self, players: list[psutil.Process]) -> tuple[str, str]:
        """Do one fault, and return what was done to whom. Each target comes once in a round."""
        if not self._rotation:
            targets = [*self._names, "player", "cable"]
            self._rotation = self._random.sample(targets, len(targets))
        name = self._rotation.pop()
        fault = self._random.choice(["kill", "kill", "terminate", "stop"])
        pause, which = self._random.uniform(0.1, self._longest_pause), self._random.random()
        if name == "cable":
            self._far.plug(False)
            await asyncio.sleep(pause)
            self._far.plug(True)
            return "pull", name
        is_player = name == "player"
        victim = players[int(which * len(players))] if is_player else self._system.processes()[name]
        if fault == "stop":
            victim.suspend()
            await asyncio.sleep(pause)
            victim.resume()
        else:
            victim.send_signal(signal.SIGKILL if fault == "kill" else signal.SIGTERM)
            while not is_gone(victim):
                await asyncio.sleep(0.01)
        return fault, name


async def soak(system: RunningSystem, far: Host, options: argparse.Namespace) -> list[str]:
    healing: dict[str, list[float]] = defaultdict(list)
    faults: Counter[str] = Counter()
    saboteur = Saboteur(system, far, options.seed, options.longest_pause)
    async with Agent("probe", avatar="probe") as probe:
        work = Workload(probe, [*system.processes(), "guest-greeter"], options.generations)
        await work.start()
        for number in range(options.faults):
            players = [psutil.Process(pid) for pid in await work.player_pids()]
            fault, name = await saboteur.strike(players)
            seconds = await seconds_until(work.is_whole)
            faults[fault] += 1
            healing[name].append(seconds)
            print(f"{number + 1}: {fault} {name}: whole in {seconds:.1f} s", file=sys.stderr)
            await seconds_until(work.is_playing)
        problems = await work.finish()
    print(f"faults: {dict(faults)}\nrequests: {dict(work.outcomes)}")
    print(f"runs equal to the undisturbed one: {work.equal_runs}")
    print("| target | faults | median s | worst s |\n|---|---|---|---|")
    for name, seconds in sorted(healing.items()):
        print(
            f"| {name} | {len(seconds)} | {statistics.median(seconds):.1f} | {max(seconds):.1f} |"
        )
    return problems


def outliving(system: RunningSystem) -> list[str]:
    descendants = system.launcher.children(recursive=True)
    system.launcher.kill()

    async def all_ended() -> bool:
        return all(map(is_gone, descendants))

    with contextlib.suppress(TimeoutError):
        asyncio.run(seconds_until(all_ended, 30))
    return [f"{each.cmdline()} outlived up" for each in descendants if not is_gone(each)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--longest-pause", type=float, default=6.0, help="of a stop or a pull")
    parser.add_argument("--generations", type=int, default=400, help="of each run")
    options = parser.parse_args()
    with own_home(), two_hosts() as (near, far):
        in_near = ("ip", "netns", "exec", near.name)
        system = RunningSystem("--world=office", f"--listen={near.address}:7770", prefix=in_near)
        try:
            url = subprocess.check_output([*EVARIUM, "invite", "guest"], text=True).strip()
            far.evarium("agent", GUEST, "--broker", url)
            problems = asyncio.run(soak(system, far, options)) + outliving(system)
        finally:
            system.stop()
    sys.exit("\n".join(problems) or None)


if __name__ == "__main__":
    main()
