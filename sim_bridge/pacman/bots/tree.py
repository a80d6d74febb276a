"""A decision tree. Nodes compare by identity, since a tree may be too deep to recurse into."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias, TypeVar

from evarium.sim_bridge.pacman.names import Action, Query

LESS, EQUAL, GREATER = 1, 2, 4  # a relation is the sum of the cases in which it holds


class Operand(NamedTuple):
    query: Query
    aim: Action = Action.KEEP_GOING
    constant: int = 0


class Comparison(NamedTuple):
    left: Operand
    relation: int
    right: Operand


@dataclass(eq=False, repr=False, slots=True)
class Negation:
    inner: "Condition"


@dataclass(eq=False, repr=False, slots=True)
class Connective:
    is_and: bool
    first: "Condition"
    second: "Condition"


@dataclass(eq=False, repr=False, slots=True)
class Choice:
    condition: "Condition"
    then: "Statement"
    otherwise: "Statement"


Condition: TypeAlias = Comparison | Negation | Connective
Statement: TypeAlias = Action | Choice

Result = TypeVar("Result")
Recursive: TypeAlias = Generator[Any, Any, Result]


def unwind(call: Recursive[Result]) -> Result:
    """Run a generator that writes `yield f(x)` for a recursive call, to any depth."""
    calls: list[Recursive[Any]] = [call]
    value: Any = None
    while calls:
        try:
            calls.append(calls[-1].send(value))
            value = None
        except StopIteration as finished:
            calls.pop()
            value = finished.value
    return value
