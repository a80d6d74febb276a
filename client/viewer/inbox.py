"""Conversations, what is unread in them, and what was just said aloud."""

import threading
from dataclasses import dataclass

from evarium.client.viewer.glyphs import shortened, shown

NEARBY = ""
"""The partner of talk aloud. No agent can have this name."""

LINES_KEPT = 200
CONVERSATIONS_KEPT = 100
_BUBBLE_LENGTH = 140


@dataclass(eq=False)
class Line:
    speaker: str
    text: str
    failure: str = ""
    """Why a line of one's own did not arrive."""

    def __post_init__(self) -> None:
        self.shown = shown(self.text)


@dataclass(frozen=True)
class Conversation:
    lines: tuple[Line, ...] = ()
    unread: int = 0


class Inbox:
    """Either thread may call it."""

    def __init__(self) -> None:
        self.conversations: dict[str, Conversation] = {NEARBY: Conversation()}
        self._bubbles: dict[str, tuple[str, float]] = {}
        self._lock = threading.Lock()

    def __getitem__(self, partner: str) -> Conversation:
        return self.conversations.get(partner, Conversation())

    @property
    def unread(self) -> int:
        return sum(each.unread for each in self.conversations.values())

    def add(self, partner: str, line: Line, *, is_news: bool) -> None:
        with self._lock:
            old = self[partner]
            lines = (*old.lines[1 - LINES_KEPT :], line)
            self._put(partner, Conversation(lines, min(old.unread + is_news, len(lines))))

    def mark_read(self, partner: str) -> None:
        with self._lock:
            if self[partner].unread:
                self._put(partner, Conversation(self[partner].lines))

    def withdraw(self, partner: str, line: Line) -> None:
        with self._lock:
            lines = tuple(each for each in self[partner].lines if each is not line)
            self._put(partner, Conversation(lines, self[partner].unread))

    def add_bubble(self, speaker: str, text: str, now: float) -> None:
        text = shortened(shown(text), _BUBBLE_LENGTH)
        reading_time = 5 + len(text) / 15
        live = {name: bubble for name, bubble in self._bubbles.items() if bubble[1] > now}
        self._bubbles = live | {speaker: (text, now + reading_time)}

    def bubbles(self, now: float) -> dict[str, str]:
        return {name: text for name, (text, until) in self._bubbles.items() if until > now}

    def _put(self, partner: str, conversation: Conversation) -> None:
        conversations = self.conversations | {partner: conversation}
        if len(conversations) > CONVERSATIONS_KEPT:
            others = (name for name in conversations if name not in (NEARBY, partner))
            del conversations[min(others, key=lambda name: conversations[name].unread > 0)]
        self.conversations = conversations
