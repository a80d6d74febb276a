"""A lecturer's broker on one host, and 25 students on another."""

import asyncio
import itertools
import json
import math
import subprocess

import pytest

from evarium.agents import Agent, Done, Protocol, Request
from evarium.agents.testing import eventually
from evarium.broker.calls import MOST_UNANSWERED
from evarium.protocols import core, errors
from support.network import two_hosts

STUDENTS = [f"student{number}" for number in range(25)]
BOTS = """
import asyncio, sys
from evarium.agents import Agent

def bot(name, url):
    agent = Agent(name, avatar="student", broker=url)
    agent.chat(lambda text: text.upper())
    return agent.serve()

async def main():
    bots = [bot(name, url) for url in sys.argv[1:] for name in ("one", "two")]
    await asyncio.gather(*bots, return_exceptions=True)

asyncio.run(main())
"""
FLOOD = """
import sys, msgpack, zmq
from zmq.utils import z85
from evarium.broker.address import parse_invite

invite = parse_invite(sys.argv[1])
socket = zmq.Context().socket(zmq.DEALER)
socket.curve_serverkey = z85.encode(invite.broker_key)
socket.curve_secretkey = z85.encode(invite.secret_key)
socket.curve_publickey = zmq.curve_public(z85.encode(invite.secret_key))
socket.connect(invite.endpoint)

def request(to, verb, body):
    header = {"op": "request", "id": 1, "to": to, "verb": verb, "version": 1}
    return [msgpack.packb(header), msgpack.packb(body)]

socket.send_multipart(request("broker", "bus.hello", {"name": invite.name}))
flood = request("tutor", "tutor.help", {})
while True:
    socket.send_multipart(flood)
"""


@Protocol("tutor").verb("help")
class Help(Request[Done]):
    pass


@pytest.fixture
async def room(society):
    await society.stop_broker()
    with two_hosts() as (lecturer, students):
        lecturer.evarium("broker", "--listen", "0.0.0.0:7770")
        await eventually((society.home / "bus/listening").read_text)
        invited = await society.run("invite", *STUDENTS, "--host", lecturer.address, "--json")
        yield students, json.loads(invited.stdout)["invites"]


async def finished(process):
    output, problem = await asyncio.to_thread(process.communicate, timeout=90)
    return output or problem


async def test_fifty_avatars_join_chat_and_one_student_is_revoked(society, room):
    students, urls = room
    await society.start("world")
    students.python("-c", BOTS, *urls.values())
    lecturer = await society.client("lecturer")

    async def avatars(count):
        everyone = (await lecturer.call("world", "world.state", timeout=60))["avatars"]
        return everyone if len(everyone) == count else None

    spots = [
        (each["pose"]["x"], each["pose"]["y"]) for each in await eventually(lambda: avatars(50))
    ]
    assert min(itertools.starmap(math.dist, itertools.combinations(spots, 2))) > 0.4

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    chat = ("chat", "student1-two", "-m", "hello", "--broker", urls["student0"])
    assert "HELLO" in await finished(students.evarium(*chat, **pipes))
    await society.run("invite", "--revoke", "student0")
    await eventually(lambda: avatars(48))
    assert "refused this invite" in await finished(students.evarium(*chat, **pipes))


async def test_one_students_flood_holds_up_others_by_a_bounded_number_of_requests(society, room):
    students, urls = room
    tutor, served, one_at_a_time = Agent("tutor"), [], asyncio.Lock()

    @tutor.on(Help)
    async def help_slowly(_, sender):
        async with one_at_a_time:
            await asyncio.sleep(0.002)  # the work
            served.append(sender)

    await society.add(tutor)
    students.python("-c", FLOOD, urls["student3"])
    await eventually(lambda: len(served) > MOST_UNANSWERED)
    polite = await society.client("polite")
    for _ in range(2):
        before = len(served)
        await polite.request("tutor", Help(), timeout=60)
        assert served[before:].index("polite") < 3 * MOST_UNANSWERED


async def test_a_student_comes_back_after_the_cable_is_pulled(society, room):
    students, urls = room
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    students.python("-c", BOTS, urls["student7"])
    await society.until_present("student7-one")
    lecturer = await society.client("lecturer")
    students.plug(False)
    with pytest.raises((errors.TimedOut, errors.Absent)):
        await lecturer.request("student7-one", core.Ping(), timeout=1)
    listing = students.evarium("ls", "--broker", urls["student8"], **pipes)
    assert "cannot reach a broker" in await finished(listing)

    async def is_seen_off():
        return "student7-one" not in {member.name for member in await lecturer.members()}

    await eventually(is_seen_off)
    students.plug(True)
    await society.until_present("student7-one")
    assert await lecturer.ask("student7-one", "back") == "BACK"
