import asyncio
import json
import re
import signal
import subprocess

import psutil
import pytest

from evarium.agents import BusError
from evarium.agents.testing import eventually
from support.processes import is_gone

CORE_AGENTS = {"directory", "world", "renderer", "mapper"}


@pytest.fixture
async def up(society):
    await society.stop_broker()
    launcher = society.spawn("up", stdout=subprocess.PIPE, text=True)
    assert (await asyncio.to_thread(launcher.stdout.readline)).startswith("Evarium is up")
    return launcher


def child_named(launcher, name):
    return next(each for each in psutil.Process(launcher.pid).children() if name in each.cmdline())


async def test_the_society_runs_heals_and_ends_with_its_launcher(society, up):
    listed = json.loads((await society.run("ls", "--json")).stdout)["agents"]
    pids = {each["name"]: each["pid"] for each in listed}
    assert set(pids) >= CORE_AGENTS
    assert len(set(pids.values())) == len(pids)
    assert "already up" in (await society.run("up")).stderr

    client = await society.client()

    async def is_whole():
        try:
            state = await client.call("world", "world.state")
            speakers = await client.find("map")
            whereabouts = await client.ask("mapper", "where are you?")
        except BusError:
            return False
        avatars = {avatar["name"] for avatar in state["avatars"]}
        return avatars >= {"mapper", "directory"} and speakers and re.search(r"\d", whereabouts)

    await eventually(is_whole)
    for name in ("broker", "world", "directory"):
        victim = child_named(up, name)
        victim.kill()
        await eventually(lambda victim=victim: not victim.is_running())
        await eventually(is_whole)

    children = psutil.Process(up.pid).children(recursive=True)
    child_named(up, "renderer").suspend()
    up.kill()
    await eventually(lambda: all(map(is_gone, children)))


async def test_ctrl_c_stops_everything(up):
    children = psutil.Process(up.pid).children(recursive=True)
    up.send_signal(signal.SIGINT)
    assert await asyncio.to_thread(up.wait, 60) == 0
    assert all(map(is_gone, children))


async def test_a_bad_world_stops_the_start_and_is_named(society):
    await society.stop_broker()
    done = await society.run("up", "--world", "nowhere.world")
    assert done.returncode == 2
    assert "nowhere.world" in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


async def test_an_agent_in_the_background_finishes_its_step_when_terminated(society, tmp_path):
    script = tmp_path / "busy.py"
    script.write_text(
        "import os, signal\n"
        "from evarium.agents import Agent\n"
        "agent = Agent('busy')\n"
        "@agent.task\n"
        "async def work():\n"
        "    os.kill(os.getpid(), signal.SIGTERM)\n"
        "    print('finished')\n"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    as_with_ampersand = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_IGN)}
    agent = society.spawn("agent", script, **pipes, **as_with_ampersand)
    said, complaints = await asyncio.to_thread(agent.communicate)
    assert (said, agent.returncode) == ("finished\n", 0) and "Traceback" not in complaints
