"""Writes a tree as indented text that reads back as the same tree."""

from evarium.sim_bridge.pacman.bots.tree import (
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
from evarium.sim_bridge.pacman.bots.vocabulary import ACTIONS, QUERIES, RELATIONS
from evarium.sim_bridge.pacman.names import Action

_DEEPEST_INDENT = 12  # or a deep tree's text would grow as the square of its depth
_ACTION_NAMES = {action: name for name, action in ACTIONS.items()}
_QUERY_NAMES = {operand: name for name, operand in QUERIES.items()}
_RELATION_SIGNS = {relation: sign for sign, relation in RELATIONS.items()}


def show(tree: Statement, *, else_if: bool = True) -> str:
    """Without `else_if`, every `else` has braces, as in the grammars."""
    writer = _Writer(else_if)
    unwind(writer.statement(tree, 0))
    return "".join(writer.pieces)


class _Writer:
    def __init__(self, else_if: bool) -> None:
        self.pieces: list[str] = []
        self._write = self.pieces.append
        self._else_if = else_if

    def statement(self, statement: Statement, depth: int) -> Recursive[None]:
        if isinstance(statement, Action):
            self._write(_ACTION_NAMES[statement])
            return
        self._write("if ")
        yield self._condition(statement.condition, bracket=True)
        self._write(" ")
        yield self._block(statement.then, depth)
        if statement.otherwise is not Action.KEEP_GOING:
            self._write(" else ")
            chained = self._else_if and isinstance(statement.otherwise, Choice)
            yield (self.statement if chained else self._block)(statement.otherwise, depth)

    def _block(self, statement: Statement, depth: int) -> Recursive[None]:
        indent = "    " * min(depth, _DEEPEST_INDENT)
        self._write(f"{{\n{indent}    ")
        yield self.statement(statement, depth + 1)
        self._write(f"\n{indent}}}")

    def _condition(self, condition: Condition, bracket: bool) -> Recursive[None]:
        self._write("(" * bracket)
        if isinstance(condition, Comparison):
            sign = _RELATION_SIGNS[condition.relation]
            self._write(f"{_operand(condition.left)} {sign} {_operand(condition.right)}")
        elif isinstance(condition, Negation):
            self._write("not ")
            yield self._condition(condition.inner, bracket=True)
        else:
            yield self._condition(condition.first, _is_mixed(condition, condition.first))
            self._write(" and " if condition.is_and else " or ")
            yield self._condition(condition.second, _is_mixed(condition, condition.second))
        self._write(")" * bracket)


def _is_mixed(outer: Connective, inner: Condition) -> bool:
    return isinstance(inner, Connective) and inner.is_and != outer.is_and


def _operand(operand: Operand) -> str:
    return _QUERY_NAMES.get(operand) or str(operand.constant)
