"""What release 0.1.0 stored opens whole. The files in stored-1 are its own, and never change.

Their keys and token were made for this test, and guard nothing.
"""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from evarium.agents.testing import eventually
from evarium.broker.address import parse_invite
from evarium.broker.keyring import Keyring
from evarium.client import console
from evarium.client.console.transcript import Transcript
from evarium.protocols.console import GetLink
from evarium.protocols.errors import KeyRefused

STORED = Path(__file__).with_name("stored-1")


async def test_old_invites_get_in_with_their_rights_and_a_revoked_one_does_not(society):
    def url(kind):
        invite = parse_invite((STORED / f"throwaway-{kind}.url").read_text())
        return dataclasses.replace(invite, port=society.port).url

    await society.stop_broker()
    shutil.copy(STORED / "throwaway-keys.json", society.home / "bus/keys.json")
    await society.start_broker(listen=True)
    Keyring(society.home).invite(["newcomer"], "127.0.0.1", society.port)  # it is written anew
    guest = await society.client("bot", broker=url("guest"))
    await society.client("bot", broker=url("operator"))
    assert {member.name: member.owner for member in await guest.members()} == {
        "throwaway_guest-bot": "throwaway_guest",
        "throwaway_operator-bot": "operator",
    }
    with pytest.raises(KeyRefused):
        await society.client("bot", broker=url("revoked"))


async def test_the_console_keeps_its_old_token_and_chat(society):
    folder = society.home / "console/console"
    folder.mkdir(parents=True)
    shutil.copy(STORED / "throwaway-link.json", folder / "link.json")
    shutil.copy(STORED / "chat.json", folder)
    agent = await society.add(console.create("console", "127.0.0.1:0"))
    greeter = await society.client("greeter")
    token = json.loads((STORED / "throwaway-link.json").read_text())["token"]
    assert (await greeter.request("console", GetLink())).url.endswith(f"#token={token}")
    await greeter.say("console", "again")
    await eventually(lambda: b"again" in (folder / "chat.json").read_bytes())
    await society.remove(agent)

    changes = Transcript(folder / "chat.json").changes()
    threads = [await anext(changes) for _ in range(2)]
    lines = {t.partner: [(each.serial, each.text, each.own) for each in t.lines] for t in threads}
    assert lines == {
        "mapper": [(1, "where are you?", True), (2, "I am at 3,4.", False)],
        "greeter": [(3, "Grüße,\n世界 <b>", False), (4, "again", False)],
    }
