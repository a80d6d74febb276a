"""No Windows machine runs these tests, so its differences are imposed on this one."""

import subprocess
import sys

from support.reference import REPOSITORY

AS_ON_WINDOWS = """
import asyncio, runpy, sys
for module in ("fcntl", "resource", "termios", "pwd", "grp"):
    sys.modules[module] = None  # importing it now fails
for method in ("add_signal_handler", "remove_signal_handler"):
    setattr(asyncio.SelectorEventLoop, method, getattr(asyncio.AbstractEventLoop, method))
runpy.run_module("evarium.cli", run_name="__main__")
"""


def evarium(*arguments):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


async def test_an_agent_and_chat_need_nothing_of_unix(society):
    url = await society.invite("ada")
    with evarium("agent", REPOSITORY / "examples/greeter.py", "--broker", url) as agent:
        try:
            await society.until_present("ada-greeter")
            with evarium("chat", "ada-greeter", "-m", "hi", "--broker", url) as chat:
                assert "You said 'hi'" in chat.stdout.read()
        finally:
            agent.terminate()


def test_the_help_lists_every_command_without_importing_unix():
    with evarium("--help") as process:
        assert "invite" in process.stdout.read()
