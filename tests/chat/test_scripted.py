import asyncio
import json
import subprocess
import sys

import pytest

from evarium.agents import Agent
from support.little_world import stand, start_world_and_renderer


async def piped(society, data, *arguments):
    script = society.home / "script.txt"
    script.write_bytes(data)
    with script.open() as stdin:
        return await society.run("chat", *arguments, stdin=stdin)


async def test_one_message_prints_the_answer(society, parrot):
    result = await society.run("chat", "parrot", "-m", "hi \x1b[2J")
    assert (result.returncode, result.stdout, result.stderr) == (0, "ada said hi \ufffd[2J\n", "")
    result = await society.run("chat", "parrot", "-m", "é\x1b\udcff", "--json", "--name", "bo")
    assert json.loads(result.stdout) == {"reply": "bo said é\x1b?"}
    assert "\x1b" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["parot", "-m", "hi"], 1, "did you mean parrot?"),
        (["parrot", "-m", "hush", "--timeout", "0.1"], 1, "gave no answer"),
        (["parrot", "-m", "x" * 4001], 2, "at most 4,000"),
        (["parrot", "-m", "hi", "--name", "parrot"], 1, "parrot"),
        (["parrot", "-m", "hi", "--name", "Ada L"], 2, "cannot name an agent"),
        (["-m", "hi"], 2, "needs somebody"),
        (["where are you?"], 2, "goes after -m"),
    ],
    ids=range(7),
)
async def test_what_cannot_be_done_takes_one_line(society, parrot, arguments, status, words):
    result = await society.run("chat", *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert words in result.stderr


async def test_piped_lines_wait_for_their_answers(society, parrot):
    result = await piped(society, b"\xef\xbb\xbfslowly\r\n\r\ncaf\xe9\r\n//x\n/quit\nno", "parrot")
    assert result.stdout == "".join(
        f"parrot: ada said {text}\n" for text in ["slowly", "caf\ufffd", "/x"]
    )
    assert (result.returncode, result.stderr) == (0, "")
    result = await piped(society, b"@nobody hi\n@parrot\xc2\xa0hi\n/who", "--json")
    assert json.loads(result.stdout)["replies"] == [{"from": "parrot", "text": "ada said hi"}]
    assert result.returncode == 1
    assert "no agent is named 'nobody'" in result.stderr


async def test_it_ends_quietly_when_nobody_reads_its_output(society, parrot):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    chat = society.spawn("chat", "parrot", **pipes)
    chat.stdout.close()
    chat.stdin.write(b"one\ntwo\n")
    chat.stdin.flush()
    await asyncio.to_thread(chat.wait, 60)
    assert chat.stderr.read() == b""


async def test_a_script_has_an_avatar_from_its_first_line(society):
    await start_world_and_renderer(society)
    dog = Agent("dog", avatar="dog")
    dog.chat(lambda _text, sender: dog.walk_to(sender))
    await stand(society, dog, 3, 3)
    assert (await society.run("chat", "dog", "-m", "come here")).stdout.startswith("Reached ada")
    lines = (await piped(society, b"/go 1,1.5\n/talk dog, come here\n")).stdout.splitlines()
    assert lines[0].startswith("* Reached 1,1.5")
    assert lines[1] == "* Heard by dog."
    assert lines[2].startswith("dog: Reached ada")


def test_chat_and_walking_load_nothing_heavy_or_unix_only():
    code = (
        "import sys, asyncio, getpass, subprocess\n"
        "sys.modules.update(dict.fromkeys('fcntl grp pwd resource termios tty numba'.split()))\n"
        "import evarium.cli.main, evarium.cli.commands.chat, evarium.client.chat.scripted\n"
        "import evarium.client.chat.terminal\n"
        "evarium.agents.Agent('ada', avatar='person')"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
