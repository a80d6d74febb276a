"""Flattens a tree into tests and jumps. `and`, `or` and `not` need no stack: they are jumps too."""

from typing import NamedTuple

from evarium.sim_bridge.pacman.bots.tree import (
    Comparison,
    Condition,
    Negation,
    Operand,
    Recursive,
    Statement,
    unwind,
)
from evarium.sim_bridge.pacman.names import IS_TEST, Action, Query

_UNUSED = Operand(Query.CONSTANT)


class Instruction(NamedTuple):
    """Its fields are those of `records.INSTRUCTION`. Play starts at instruction 0."""

    action: int
    then: int = 0
    otherwise: int = 0
    relation: int = 0
    left: Operand = _UNUSED
    right: Operand = _UNUSED


def branch(comparison: Comparison, then: int, otherwise: int) -> Instruction:
    left, relation, right = comparison
    return Instruction(IS_TEST, then, otherwise, relation, left, right)


def compile_tree(tree: Statement) -> list[Instruction]:
    # Targets are written before the jumps to them, so the root comes last; it is then moved.
    code = [Instruction(Action.KEEP_GOING)]
    unwind(_statement(tree, code))
    code[0] = code.pop()
    return code


def _statement(statement: Statement, code: list[Instruction]) -> Recursive[int]:
    if isinstance(statement, Action):
        code.append(Instruction(statement))
        return len(code) - 1
    then = yield _statement(statement.then, code)
    otherwise = yield _statement(statement.otherwise, code)
    return (yield _condition(statement.condition, then, otherwise, code))


def _condition(
    condition: Condition, then: int, otherwise: int, code: list[Instruction]
) -> Recursive[int]:
    if isinstance(condition, Comparison):
        code.append(branch(condition, then, otherwise))
        return len(code) - 1
    if isinstance(condition, Negation):
        return (yield _condition(condition.inner, otherwise, then, code))
    second = yield _condition(condition.second, then, otherwise, code)
    if condition.is_and:
        return (yield _condition(condition.first, second, otherwise, code))
    return (yield _condition(condition.first, then, second, code))
