"""Sequence bots: a string of actions and tests, read round and round, one action to a tick."""

import re

from evarium.sim_bridge.pacman.bots.instructions import Instruction, branch
from evarium.sim_bridge.pacman.bots.syntax import COMMENT
from evarium.sim_bridge.pacman.bots.tree import LESS, Comparison, Operand
from evarium.sim_bridge.pacman.names import INFINITE, Action, Query


def _nearer_than(query: Query, steps: int) -> Comparison:
    return Comparison(Operand(query), LESS, Operand(Query.CONSTANT, constant=steps))


_TESTS = {"?P": _nearer_than(Query.THREAT_BY_PATH, 5), "?B": _nearer_than(Query.EDIBLE, 30)}
_ANY_THREAT = _nearer_than(Query.THREAT_BY_PATH, INFINITE)
_ACTIONS = {
    "U": Action.UP,
    "D": Action.DOWN,
    "L": Action.LEFT,
    "R": Action.RIGHT,
    "E": Action.TO_PILL,
    "W": Action.TO_POWER_PILL,
    "F": Action.HUNT,
}
_LOOKS_LIKE_ONE = re.compile(r"\ufeff?\s*+(?:seq:|[UDLREWFHPB\s]*+\?|[UDLREWFHPB\s]++$)", re.I)


def is_sequence(text: str) -> bool:
    return bool(_LOOKS_LIKE_ONE.match(COMMENT.sub("", text)))


def compile_sequence(letters: str) -> list[Instruction]:
    # With no more actions than tests, every action might be skipped for ever.
    if letters.count("?") * 3 >= len(letters):
        return [Instruction(Action.KEEP_GOING)]
    steps = re.findall(r"\??.", letters)
    code, flights = [], list[Instruction]()
    for index, (step, skip_to) in enumerate(zip(steps, _after_next_action(steps), strict=True)):
        following = (index + 1) % len(steps)
        if step in _TESTS:
            code.append(branch(_TESTS[step], following, skip_to))
        elif step in _ACTIONS:
            code.append(Instruction(_ACTIONS[step], following))
        else:  # H, which once begun repeats for as long as a threat is near
            flee, check, idle = (len(steps) + len(flights) + offset for offset in range(3))
            code.append(branch(_ANY_THREAT, flee, idle))
            flights += [
                Instruction(Action.FLEE, check),
                branch(_TESTS["?P"], flee, following),
                Instruction(Action.KEEP_GOING, following),
            ]
    return code + flights


def _after_next_action(steps: list[str]) -> list[int]:
    """Where a false test at each step goes on."""
    action = next(index for index, step in enumerate(steps) if step not in _TESTS)
    places = []
    for index in reversed(range(len(steps))):
        action = action if steps[index] in _TESTS else index
        places.append((action + 1) % len(steps))
    return places[::-1]
