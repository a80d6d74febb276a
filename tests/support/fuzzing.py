"""Seeded input for parsers. EVARIUM_FUZZ=20 tries twenty times as much."""

import asyncio
import json
import os

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

_CHARACTERS = st.sampled_from("./:-_[]{}\"'\\,09aZ \n\r\t%#?") | st.characters()

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(_CHARACTERS, max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=5,
)
_NESTED = st.sampled_from([100, 300, 900, 5000]).map(lambda n: '{"a":' * n + "1" + "}" * n)
JSON_TEXT = JSON.map(json.dumps) | _NESTED


def seeded(examples):
    return settings(
        max_examples=examples * int(os.environ.get("EVARIUM_FUZZ", 1)),
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=[HealthCheck.too_slow],
    )


@st.composite
def mutated(draw, text):
    """`text` with up to three short stretches replaced."""
    for _ in range(draw(st.integers(0, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.integers(0, 3))
        text = text[:start] + draw(st.text(_CHARACTERS, max_size=3)) + text[end:]
    return text


def joined(words):
    return st.lists(st.sampled_from(words), min_size=1, max_size=6).map(" ".join)


async def fuzz(check, strategy, examples):
    """Await `check(example)` on this loop, where the test's agents run."""
    loop = asyncio.get_running_loop()

    @seeded(examples)
    @given(strategy)
    def attempt(example):
        asyncio.run_coroutine_threadsafe(check(example), loop).result()

    await asyncio.to_thread(attempt)
