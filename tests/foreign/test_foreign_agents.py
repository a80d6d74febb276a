"""The examples that share no code with Evarium, against a real system."""

import asyncio
import json
import math
import os
import shutil
import signal
import subprocess
import sys

import pytest

from evarium.agents.testing import eventually
from support.needs import need_programs
from support.reference import REPOSITORY

EXAMPLES = REPOSITORY / "examples"


@pytest.fixture(scope="session", params=["pyzmq", "node"])
def example(request, tmp_path_factory):
    if request.param == "pyzmq":
        return [sys.executable, EXAMPLES / "pyzmq/stroller.py"]
    need_programs("node", "npm")
    copy = tmp_path_factory.mktemp("node")
    for file in [*EXAMPLES.glob("node/*.js"), EXAMPLES / "node/package.json"]:
        shutil.copy(file, copy)
    install = ["npm", "install", "--prefer-offline", "--no-audit", "--no-fund"]
    subprocess.run(install, cwd=copy, check=True, capture_output=True)
    return ["node", copy / "rambler.js"]


@pytest.fixture
def launch(example):
    processes = []

    def start(*arguments, **variables):
        options = {"env": os.environ | variables, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen([*example, *arguments], **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        print(process.communicate()[1])


async def position(client, name):
    avatars = (await client.call("world", "world.state"))["avatars"]
    poses = [avatar["pose"] for avatar in avatars if avatar["name"] == name]
    return (poses[0]["x"], poses[0]["y"]) if poses else None


async def until_it_walks(client, name):
    start = await eventually(lambda: position(client, name))

    async def has_walked():
        return math.dist(await position(client, name) or start, start) > 0.3

    await eventually(has_walked)


@pytest.mark.parametrize("transport", ["ipc", "curve"])
async def test_it_chats_walks_conforms_and_rejoins(society, launch, transport):
    if transport == "curve":
        process = launch(EVARIUM_BROKER=await society.invite("guest"))
    else:
        process = launch("guest")
    await society.until_present("guest")
    await society.start("world")
    directory = await society.start("directory")
    ada = await society.client("ada")
    await until_it_walks(ada, "guest")

    assert "resting" in await ada.ask("guest", "Stop")
    await eventually(lambda: is_still(ada))
    assert "resting" in await ada.ask("guest", "é😀" * 2000)
    assert "resting" not in await ada.ask("guest", "go")

    checked = await society.run("check", "guest", "--call", "--json", "--timeout", 30)
    report = json.loads(checked.stdout)
    assert report["passed"] and report["failed"] == []

    await society.remove(directory)
    await society.stop_broker()
    await society.start_broker()
    await society.start("directory")
    await society.until_present("guest", "world", "ada")

    async def is_registered():
        entries = (await ada.call("directory", "directory.list"))["agents"]
        return any(entry["name"] == "guest" and not entry["met"] for entry in entries)

    await eventually(is_registered)
    await until_it_walks(ada, "guest")

    process.send_signal(signal.SIGINT)
    assert await asyncio.to_thread(process.wait) == 0


async def is_still(client):
    await client.call("world", "world.enter")
    before = await position(client, "guest")
    for _ in range(25):  # ticks, which is longer than a swerve
        await client.call("world", "world.move")
    return await position(client, "guest") == before


async def test_a_name_that_is_taken_is_reported_in_one_line(society, launch, tmp_path):
    invite = tmp_path / "invite"
    invite.write_text(await society.invite("guest") + "\n")
    await society.client("guest", broker=invite.read_text().strip())
    process = launch(EVARIUM_BROKER_FILE=str(invite))
    assert await asyncio.to_thread(process.wait) == 1
    [line] = process.stderr.read().splitlines()
    assert line.startswith("guest: ")
