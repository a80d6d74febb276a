"""Valid files, slightly spoilt. Most still parse, and so reach what lies behind the parser."""

import re

from hypothesis import strategies as st

_TOKEN = re.compile(r"-?\d+(?:\.\d+)?|[A-Za-z_]+|.", re.DOTALL)
_NUMBERS = st.sampled_from(
    "0 -0 1 -1 2 3 7 0.001 0.39 1e-9 1e-320 255 999 99999999 2147483648 1e30 1e999 nan inf".split()  # noqa: SIM905
) | st.sampled_from(["9" * 30, "9" * 5000, "\u0663", "\u00b2"])
_MARKS = st.sampled_from([*"\n\r\t\0 ,.-:;#~!&*/\\\"'()[]{}\u00df\u2028\ufeff", "(" * 3000])


@st.composite
def spoilt_text(draw, text, words=()):
    """One to three edits: a number or a token changed, a stretch lost or doubled, the end cut."""
    tokens = _TOKEN.findall(text)
    others = _MARKS | st.sampled_from([*dict.fromkeys([*words, *tokens])])
    for _ in range(draw(st.integers(1, 3))):
        numbers = [at for at, token in enumerate(tokens) if token[-1:].isdigit()]
        at, length = draw(st.integers(0, len(tokens))), draw(st.integers(0, 30))
        edit = draw(st.sampled_from(["number"] * 4 + ["token"] * 3 + ["lose", "double", "cut"]))
        if edit == "number" and numbers:
            tokens[draw(st.sampled_from(numbers))] = draw(_NUMBERS)
        elif edit == "lose":
            del tokens[at : at + length]
        elif edit == "double":
            tokens[at:at] = tokens[at : at + length]
        elif edit == "cut":
            del tokens[at:]
        else:
            tokens[at : at + length % 2] = [draw(others)]
    return "".join(tokens)


@st.composite
def spoilt_bytes(draw, content):
    """Up to three bytes changed, often in the header, and perhaps the end cut."""
    content = bytearray(content)
    for _ in range(draw(st.integers(0, 3))):
        last = len(content) - 1
        content[draw(st.integers(0, min(last, 130)) | st.integers(0, last))] = draw(
            st.integers(0, 255)
        )
    return bytes(content[: draw(st.none() | st.none() | st.integers(0, len(content)))])
