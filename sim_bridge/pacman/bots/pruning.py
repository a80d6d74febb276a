"""Drops the branches that no state of the game can reach, and tests that decide nothing.

On the way down, each query keeps the set of values that it may still have, as the bits of an int.
"""

from typing import Any, TypeAlias

from evarium.sim_bridge.pacman.bots.tree import (
    EQUAL,
    GREATER,
    LESS,
    Choice,
    Comparison,
    Condition,
    Connective,
    Negation,
    Operand,
    Recursive,
    Statement,
    unwind,
)
from evarium.sim_bridge.pacman.layout import MOST_POWER_PILLS
from evarium.sim_bridge.pacman.names import HOPELESS, NOBODY, SAFE, Action, Query

_EXACT_BELOW = 1000  # one bit stands for all the values from here up, infinity among them
_LONGEST_EDIBLE_TIME = 200
_RANGES = {
    Query.POWER_PILLS_LEFT: (0, MOST_POWER_PILLS),
    Query.JUNCTION_EXITS: (0, 4),
    Query.GHOSTS_IN_LAIR: (0, 4),
    Query.EDIBLE_TIME: (0, _LONGEST_EDIBLE_TIME),
    Query.THREAT_TO_JUNCTION: (NOBODY, _EXACT_BELOW),
    Query.JUNCTION_LEAD: (HOPELESS, _EXACT_BELOW),
    Query.SAFETY: (0, SAFE),
}

Known: TypeAlias = dict[Operand, int]
# What is left of a condition, and what is known where it holds and where it fails.
Split: TypeAlias = tuple[Condition | bool, Known, Known]


def prune(tree: Statement, *, quirks: bool) -> Statement:
    return unwind(_Pruner(quirks).statement(tree, {}))


class _Pruner:
    def __init__(self, quirks: bool) -> None:
        self._quirks = quirks
        self._made: dict[tuple[Any, ...], Any] = {}

    def statement(self, statement: Statement, known: Known) -> Recursive[Statement]:
        if isinstance(statement, Action):
            return statement
        condition, if_true, if_false = yield self._condition(statement.condition, known)
        if isinstance(condition, bool):
            taken = statement.then if condition else statement.otherwise
            return (yield self.statement(taken, known))
        then = yield self.statement(statement.then, if_true)
        otherwise = yield self.statement(statement.otherwise, if_false)
        return then if then is otherwise else self._make(Choice, condition, then, otherwise)

    def _make(self, kind: type, *parts: object) -> Any:
        """Equal subtrees become one object, so that `is` compares them."""
        return self._made.setdefault((kind, *parts), kind(*parts))

    def _condition(self, condition: Condition, known: Known) -> Recursive[Split]:
        if isinstance(condition, Comparison):
            return self._comparison(condition, known)
        if isinstance(condition, Connective):
            return (yield self._connective(condition, known))
        inner, if_true, if_false = yield self._condition(condition.inner, known)
        negated = not inner if isinstance(inner, bool) else self._make(Negation, inner)
        return negated, if_false, if_true

    def _connective(self, condition: Connective, known: Known) -> Recursive[Split]:
        neutral = condition.is_and  # the truth value that leaves the answer to the other side
        goes_on, settled = (1, 2) if neutral else (2, 1)
        first = yield self._condition(condition.first, known)
        if first[0] is (not neutral):
            return first
        second = yield self._condition(condition.second, first[goes_on])
        if first[0] is neutral:
            return second
        if isinstance(second[0], bool):
            return first if second[0] is neutral else (not neutral, known, known)
        if isinstance(first[0], Comparison) and isinstance(second[0], Comparison):
            alone: Any = self._comparison(second[0], known)
            if self._comparison(first[0], alone[goes_on])[0] is neutral:  # as in `x > 4 and x > 5`
                return alone
        joined = self._make(Connective, condition.is_and, first[0], second[0])
        either_way = {
            operand: values | second[settled][operand]
            for operand, values in first[settled].items()
            if operand in second[settled]
        }
        if neutral:
            return joined, second[goes_on], either_way
        return joined, either_way, second[goes_on]

    def _comparison(self, comparison: Comparison, known: Known) -> Split:
        left, relation, right = comparison
        if left == right:
            return bool(relation & EQUAL), known, known
        if left.query == right.query == Query.CONSTANT:
            return bool(relation & (LESS if left < right else GREATER)), known, known
        if right.query != Query.CONSTANT or not HOPELESS <= right.constant < _EXACT_BELOW:
            return comparison, known, known
        equal = 1 << right.constant - HOPELESS
        cases = {LESS: equal - 1, EQUAL: equal, GREATER: -(equal << 1)}
        passing = sum(values for case, values in cases.items() if relation & case)
        possible = known.get(left) or self._possible(left.query)
        if not possible & passing or not possible & ~passing:
            return bool(possible & passing), known, known
        return comparison, known | {left: possible & passing}, known | {left: possible & ~passing}

    def _possible(self, query: Query) -> int:
        least, most = _RANGES.get(query, (0, _EXACT_BELOW))
        if self._quirks and query == Query.POWER_PILL:
            least = _EXACT_BELOW
        return (2 << most - HOPELESS) - (1 << least - HOPELESS)
