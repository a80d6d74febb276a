"""Other people's text, made safe to show."""

import re
from collections.abc import Callable

# C0 and C1 controls (but tab and newline), line separators, and the marks that reorder text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str, replace: Callable[[str], str] = lambda _: "\ufffd") -> str:
    """`text` without any character that could steer a terminal."""
    return _CONTROLS.sub(lambda match: replace(match[0]), text)


def one_line(text: str) -> str:
    """As `printable`, and unable to pose as a second line."""
    return printable(" ".join(text.split()))
