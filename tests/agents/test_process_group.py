import asyncio
import subprocess
import sys

import psutil
import pytest

from evarium.agents.process_group import ProcessGroup
from evarium.agents.testing import eventually
from support.processes import is_gone

PARENT = """
import subprocess, sys
from evarium.agents.process_group import ProcessGroup
with ProcessGroup(int(sys.argv[1])) as group:
    subprocess.run([sys.executable, "-uc", sys.argv[2]], process_group=group.id)
"""
CHILD = """
import os, signal, sys
signal.signal(signal.SIGHUP, signal.SIG_IGN)
signal.signal(signal.SIGTERM, {on_terminate})
print(os.getpid())
while True:
    signal.pause()
"""


@pytest.fixture
async def orphan():
    """Kill a child's parent, wait until the child is gone, and return its last words."""
    family = []

    async def orphan(on_terminate, grace_seconds, *, stopped):
        child_code = CHILD.format(on_terminate=on_terminate)
        command = [sys.executable, "-c", PARENT, str(grace_seconds), child_code]
        with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as parent:
            child = psutil.Process(int(await asyncio.to_thread(parent.stdout.readline)))
            family.extend(parent.children())
            if stopped:
                child.suspend()
            parent.kill()
            await eventually(lambda: all(map(is_gone, family)))
            return parent.stdout.read()

    yield orphan
    for process in family:
        if not is_gone(process):
            process.kill()


@pytest.mark.parametrize("stopped", [False, True])
async def test_a_child_that_will_not_end_is_killed_after_its_parent(orphan, stopped):
    assert await orphan("signal.SIG_IGN", 0, stopped=stopped) == ""


async def test_a_stopped_child_is_woken_to_finish(orphan):
    finish = "lambda *_: (print('finished'), os.killpg(0, signal.SIGKILL))"
    assert await orphan(finish, 600, stopped=True) == "finished\n"


async def test_leaving_the_block_kills_grandchildren_too():
    with ProcessGroup(600) as group:
        script = "sleep 600 & echo $!; wait"
        child = subprocess.Popen(
            ["sh", "-c", script], stdout=subprocess.PIPE, process_group=group.id
        )
        grandchild = psutil.Process(int(child.stdout.readline()))
    await eventually(lambda: is_gone(grandchild))
    child.communicate()
    assert child.returncode == -9 and not psutil.pid_exists(group.id)
