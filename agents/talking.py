"""A body whose talk cannot set bots answering each other for ever. See `conversation`."""

from evarium.agents.body import Body
from evarium.agents.conversation import as_said_aloud
from evarium.agents.threads import any_thread


class TalkingBody(Body):
    @any_thread
    async def talk(self, text: str) -> list[str]:
        return await super().talk(as_said_aloud(text))
