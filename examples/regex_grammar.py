"""Evolve a regular expression that matches some times of day, and none of the near misses.

evarium evolve examples/regex_grammar.py
"""

import re

grammar = r"""
<regex> ::= <part> | <part><regex>
<part>  ::= : | \d | <digit> | [0-<digit>] | [0-<digit>]
<digit> ::= GE_RANGE:10
"""

TIMES = ["00:00", "07:45", "09:59", "12:30", "15:07", "18:18", "19:26", "20:54", "23:59"]
NEAR_MISSES = ["30:10", "91:15", "12:60", "08:75", "1230", "12:3", "7:45", "12:300", ""]

goal = 0
settings = {"population": 200, "generations": 100}


def fitness(program: str) -> list[float]:
    """An error for each example. A time that matches only in part counts for part."""
    pattern = re.compile(program)
    unmatched = [_wrong_share(pattern, time) for time in TIMES]
    return unmatched + [0.3 * bool(pattern.fullmatch(text)) for text in NEAR_MISSES]


def _wrong_share(pattern: re.Pattern[str], time: str) -> float:
    start = pattern.match(time)
    return 1 - start.end() / len(time) if start else 1.0
