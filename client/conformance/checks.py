"""The checks, each with how to fix what it finds."""

import asyncio
import contextlib
from collections.abc import Awaitable
from typing import Any

from evarium.agents import Agent
from evarium.client.conformance import schemas
from evarium.client.conformance.report import Breach, Report
from evarium.protocols import chat, codec, core
from evarium.protocols.errors import (
    Absent,
    BusError,
    Busy,
    Forbidden,
    Malformed,
    Refused,
    TimedOut,
    UnknownVerb,
)

_LISTENING_SECONDS = 1.0
_PINGS_AT_ONCE = 20


async def examine(agent: Agent, name: str, *, timeout: float, call: bool) -> Report:
    """With `call`, each verb is also sent its simplest valid request."""
    if name != "broker" and name not in {member.name for member in await agent.members()}:
        raise Absent(f"no agent is named {name!r}; `evarium ls` shows who is connected")
    return await _Examination(agent, name, timeout, call).run()


class _Examination:
    def __init__(self, agent: Agent, name: str, timeout: float, call: bool) -> None:
        self._agent, self._name, self._timeout, self._calls = agent, name, timeout, call
        self._report = Report()
        self._check = self._report.check

    async def run(self) -> Report:
        with self._check("core.ping", "answer with the header {op: reply, id: ITS ID} and body {}"):
            await self._agent.request(self._name, core.Ping(), timeout=self._timeout)
        if self._report.failed:
            return self._report  # every other check would only wait for its deadline
        await self._check_manners()
        protocols = await self._check_claims()
        for protocol in protocols:
            for verb, schema in protocol.verbs.items():
                await self._check_verb(f"{protocol.name}.{verb}", protocol.version, schema)
        await self._check_topics(protocols)
        with self._check("lives on", "catch errors in each handler, and answer handler_failed"):
            await self._ask("core.ping", {})
        return self._report

    async def _check_manners(self) -> None:
        with self._check("many requests at once", "answer every request, each with its own id"):
            pings = [self._ask("core.ping", {}) for _ in range(_PINGS_AT_ONCE)]
            for outcome in await asyncio.gather(*pings, return_exceptions=True):
                if isinstance(outcome, BaseException):
                    raise outcome
        with self._check("unknown field", "ignore the fields that you do not know"):
            await self._ask("core.ping", {"from_a_later_release": 1})
        refuse = "answer with op: error and the body {code: %s, message: WHY}"
        with self._check("unknown verb", refuse % "unknown_verb"):
            await _expect(UnknownVerb, self._ask("no_such.verb", {}))
        with self._check("unknown version", refuse % "unknown_verb"):
            await _expect(UnknownVerb, self._ask("core.ping", {}, version=999))
        with self._check("body that is not msgpack", refuse % "malformed"):
            await _expect(Malformed, self._exchange("core.ping", 1, [b"\xc1"]))

    async def _check_claims(self) -> list[core.ProtocolSchema]:
        """The protocols that are described soundly enough to be checked further."""
        listed, sound = None, []
        with self._check("core.protocols", "reply {protocols: [{name: core, version: 1}, ...]}"):
            speaks = await self._agent.request(
                self._name, core.ListProtocols(), timeout=self._timeout
            )
            listed = {f"{each.name}/{each.version}" for each in speaks.protocols}
            if "core/1" not in listed:
                raise Breach("core, version 1, is not among its protocols")
        shape = "{protocols: [{name, version, verbs: {VERB: {request, reply}}, topics}]}"
        with self._check("core.describe", f"reply {shape}, for just the protocols that you list"):
            description = await self._agent.request(
                self._name, core.Describe(), timeout=self._timeout
            )
            sound = [each for each in description.protocols if self._has_sound_schemas(each)]
            described = {f"{each.name}/{each.version}" for each in description.protocols}
            if listed is not None and described != listed:
                odd = ", ".join(sorted(described ^ listed))
                raise Breach(f"core.protocols and core.describe disagree about {odd}")
        return sound

    def _has_sound_schemas(self, protocol: core.ProtocolSchema) -> bool:
        name = f"schemas of {protocol.name}/{protocol.version}"
        with self._check(name, "write JSON Schema 2020-12, such as {type: object, properties: {}}"):
            for verb in protocol.verbs.values():
                schemas.check_schema(verb.request)
                schemas.check_schema(verb.reply)
            for topic in protocol.topics.values():
                schemas.check_schema(topic.item)
            return True
        return False

    async def _check_verb(self, path: str, version: int, schema: core.VerbSchema) -> None:
        fix = "handle every verb that you describe, and answer malformed to what breaks its schema"
        with self._check(f"{path} checks its request", fix):
            for body in schemas.invalid_bodies(schema.request):
                await _expect(Malformed, self._ask(path, body, version), f" to {body}")
        if path == "chat.say":
            await self._check_chat()
        elif path.startswith("core.") or self._calls:
            await self._check_reply(path, version, schema)
        else:
            self._report.uncalled.append(path)

    async def _check_reply(self, path: str, version: int, schema: core.VerbSchema) -> None:
        with self._check(f"{path} keeps to its reply's schema", "correct the reply or the schema"):
            body = schemas.valid_body(schema.request)
            if body is None:
                self._report.uncalled.append(path)
                return
            with contextlib.suppress(Refused, Forbidden, Busy):
                schemas.check_body(await self._ask(path, body, version), schema.reply)

    async def _check_chat(self) -> None:
        # It poses as an answer, which a bot acknowledges and then leaves alone.
        line = chat.Say("(This is `evarium check`.)", id=1, reply_to=0)
        answers: list[str] = []
        self._agent.hear(answers.append)
        with self._check("chat.say", "reply {} at once; never answer a line that has reply_to"):
            await self._agent.request(self._name, line, timeout=self._timeout)
            await asyncio.sleep(_LISTENING_SECONDS / 2)
            if answers:
                raise Breach("it answered an answer, so two such bots would never stop")

    async def _check_topics(self, protocols: list[core.ProtocolSchema]) -> None:
        claimed = {
            f"{protocol.name}.{name}": topic.item
            for protocol in protocols
            for name, topic in protocol.topics.items()
        }
        if not claimed:
            return
        fix = "publish lists of items that fit their schema, on the topics that you describe"
        with self._check("topics keep to their schemas", fix):
            async with self._agent.watch(self._name) as items:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_LISTENING_SECONDS):
                        async for item in items:
                            path = items.topic.partition("/")[0]
                            if path not in claimed:
                                raise Breach(f"it published {path}, which it does not describe")
                            schemas.check_body(item, claimed[path])
                            await asyncio.sleep(0)  # so that a flood cannot outrun the deadline
            if items.last_malformed:
                raise items.last_malformed

    async def _ask(self, verb: str, body: object, version: int = 1) -> object:
        return codec.decode(await self._exchange(verb, version, codec.encode(body)), Any)

    async def _exchange(self, verb: str, version: int, frames: list[bytes]) -> list[bytes]:
        connection = self._agent.connection
        return await connection.exchange(self._name, verb, version, frames, self._timeout)


async def _expect(wanted: type[BusError], asking: Awaitable[object], detail: str = "") -> None:
    try:
        await asking
    except wanted:
        return
    except TimedOut:
        outcome = "nothing"
    except Absent:
        raise
    except BusError as error:
        outcome = f"{error.code} ({error})"
    else:
        outcome = "a reply"
    raise Breach(f"the answer{detail} was {outcome}, not the error {wanted.code}")
