"""Seeded nonsense for the parsers of what people type: each ends in a result or a named error."""

import asyncio
import contextlib
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evarium.agents import Agent
from evarium.agents.conversation import APOLOGY
from evarium.broker.address import BadAddress, Invite, parse_host, parse_invite
from evarium.cli.main import main
from evarium.client.chat.session import Session
from evarium.protocols.chat import MAX_TEXT
from evarium.protocols.envelope import NAME
from support.fuzzing import JSON_TEXT, fuzz, joined, mutated, seeded
from support.little_world import start_world

INVITE = Invite("lab.example", 7770, "ada", bytes(range(32)), bytes(range(32, 64)))
ODD_WORDS = ["-1", "1e999", "nan", "9" * 30, "٣", "²", "3,3", "(", "?", "@", "\0", "İ", "\n", "😀"]


@seeded(200)
@given(mutated(INVITE.url))
def test_an_invite_is_read_whole_or_refused_without_its_keys(text):
    try:
        invite = parse_invite(text)
    except BadAddress as error:
        assert not re.search("[a-z2-7]{20}", str(error))
    else:
        assert parse_invite(invite.url) == invite
        assert (len(invite.broker_key), len(invite.secret_key)) == (32, 32)


@seeded(200)
@given(mutated("127.0.0.1:7770") | mutated("[::1]:80") | mutated("lab.example"))
def test_an_address_is_refused_or_fit_for_a_socket(text):
    with contextlib.suppress(BadAddress):
        host, port = parse_host(text)
        assert 0 <= port < 2**16
        assert host.encode("idna")  # as every look-up does
        assert parse_invite(Invite(host, port, "ada", bytes(32), bytes(32)).url).host == host


@pytest.mark.parametrize("kind", ["directory", "world", "stadium"])
async def test_a_bot_answers_any_line_of_its_own_words(society, kind):
    await (start_world(society) if kind == "world" else society.start(kind))
    ada = await society.client("ada")
    examples = (await ada.ask(kind, "help")).partition("Try:")[2]
    # Those two would start a walk and a match.
    words = sorted(set(re.findall(r"[\w?,]+", examples)) - {"come", "play"})

    async def check(line):
        for text in (line, (line * MAX_TEXT)[:MAX_TEXT]):
            assert await ada.ask(kind, text) != APOLOGY

    await fuzz(check, joined([*words, *ODD_WORDS]), 40)


async def test_the_prompt_takes_any_line(society):
    await start_world(society)
    parrot, ada, shown = Agent("parrot"), Agent("ada", avatar="person"), []
    parrot.chat(lambda text: text)
    chat = Session(ada, shown.append, "parrot", patience=60)
    for agent in (parrot, ada):
        await society.add(agent)
    await ada.body.ready()

    async def check(line):
        chat.partner = "parrot"
        await chat.enter(line)
        assert chat.partner is None or NAME.fullmatch(chat.partner)

    commands = sorted(set(chat.commands) - {"/go"})  # a walk needs a renderer
    await fuzz(check, joined([*commands, "/", "//", "@parrot", "parrot", *ODD_WORDS]), 150)

    chat.partner = "parrot"
    for prefix in ("", "@parrot ", "/talk "):
        shown.clear()  # a line that is accepted may show nothing until its answer comes
        await chat.enter(prefix + "😀" * MAX_TEXT)
        assert not [line for line in shown if line.kind == "problem"]
        await chat.enter(prefix + "😀" * (MAX_TEXT + 1))
        assert shown[-1].kind == "problem" and "4,000 characters, not 4,001" in shown[-1].text


async def test_any_arguments_of_call_end_in_a_reply_or_one_line(society, monkeypatch, capsys):
    await society.start("directory")
    label = st.text(st.characters(exclude_characters="\0"), max_size=5)

    @seeded(150)
    @given(
        st.just("directory") | label,
        st.sampled_from(["core.ping", "directory.lookup", "chat.say"]) | label,
        JSON_TEXT | mutated('{"protocol": "map", "version": 1}'),
        st.just("5") | st.sampled_from(ODD_WORDS),
    )
    def check(name, verb, body, timeout):
        arguments = ["call", f"--timeout={timeout}", "--json", "--", name, verb, body]
        monkeypatch.setattr(sys, "argv", ["evarium", *arguments])
        with pytest.raises(SystemExit) as ending:
            main()
        printed, complained = capsys.readouterr()
        lines = printed.count("\n"), complained.count("\n")
        assert lines == ((0, 1) if ending.value.code else (1, 0))

    await asyncio.to_thread(check)
