"""What chat shows, laid out so that only a line's true speaker ever starts a row."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from prompt_toolkit.utils import get_cwidth

from evarium.protocols.text import one_line, printable

CONTINUED = "  | "
_NARROWEST = 8


class Line(NamedTuple):
    kind: Literal["said", "nearby", "notice", "problem"]
    text: str
    speaker: str = ""

    @property
    def label(self) -> str:
        speaker = one_line(self.speaker)
        labels = {"said": f"{speaker}: ", "nearby": f"{speaker} (nearby): ", "notice": "* "}
        return labels.get(self.kind, "! ")

    def rows(self, columns: int | None = None) -> Iterator[tuple[str, str]]:
        """A margin and a text for each row.

        A row that the terminal wrapped would have no margin, so each fits within `columns`.
        """
        margin = self.label
        text = printable(self.text.replace("\r\n", "\n")).expandtabs(4).rstrip()
        for rest in text.split("\n"):
            while True:
                room = None if columns is None else max(columns - 1 - get_cwidth(margin), 0)
                row, rest = _split(rest, room, may_be_empty=margin != CONTINUED)
                yield margin, row
                margin = CONTINUED
                if not rest:
                    break


def _split(text: str, room: int | None, *, may_be_empty: bool) -> tuple[str, str]:
    """The start of `text` that fits, up to a space if there is one, and the rest."""
    if room is None:
        return text, ""
    if may_be_empty and room < _NARROWEST:
        return "", text
    used = 0
    for index, character in enumerate(text):
        # Terminals disagree on the width of symbols and marks, so those get the most.
        used += get_cwidth(character) if character.isalnum() or character.isascii() else 2
        if used > room and index:
            words = re.match(r".*\S(?= )", text[: index + 1])
            cut = words.end() if words else index
            return text[:cut], text[cut:].lstrip(" ")
    return text, ""
