"""Parses a bot's text, and says where and why it is wrong."""

import difflib
import itertools
import re
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

import lark

from evarium.sim_bridge.pacman.bots.tree import (
    Choice,
    Comparison,
    Condition,
    Connective,
    Negation,
    Operand,
    Statement,
)
from evarium.sim_bridge.pacman.bots.vocabulary import ACTIONS, QUERIES, RELATION_WORDS, RELATIONS
from evarium.sim_bridge.pacman.names import INFINITE, Action, PacmanError, Query

VERSION = 1  # also of a text that states none
MOST_NODES = 1_000_000
MOST_CHARACTERS = 2**26

_TREE = r"""
?start: statement
?statement: NAME ["(" ")"] ";"? -> action
          | choice
choice: "if"i "(" either ")" block ["else"i (block | choice)]
block: "{" [statement] "}"
?either: both | either ("or"i | "||") both
?both: unary | both ("and"i | "&&") unary
?unary: operand RELATION operand -> comparison
      | ("not"i | "!") unary -> negation
      | "(" either ")"
operand: NAME | NUMBER

RELATION.2: /[=!<>]=|[<>]|(EQ|NE|LT|GT|LE|GE)(?![A-Za-z])/
NAME: /[A-Za-z][A-Za-z0-9]*/
NUMBER: /-?[0-9]+/
%ignore /[\s_]+/
%ignore /(#|\/\/)[^\n]*/
"""
_SEQUENCE = r"""
start: "seq:"i? STEP+
STEP: /[UDLREWFH]|\?\s*[PB]/i
%ignore /\s+/
%ignore /(#|\/\/)[^\n]*/
"""
_EXPECTED = {
    "NAME": "a name",
    "NUMBER": "a whole number",
    "RELATION": "one of " + " ".join(RELATIONS),
    "STEP": "one of U D L R E W F H ?P ?B",
    "IF": "'if'",
    "LPAR": "'('",
    "RPAR": "')'",
    "LBRACE": "'{'",
    "RBRACE": "'}'",
    "$END": "the end",
}
COMMENT = re.compile(r"(?:#|//)[^\n]*")
_STATED_VERSION = re.compile(r"^(?:#|//) *bot format ([0-9]{1,9})", re.MULTILINE | re.IGNORECASE)
_NODE = re.compile(r"[A-Za-z0-9]+|[=!<>]+|&&|\|\|")

Meaning = TypeVar("Meaning")


class BotError(PacmanError):
    def __init__(self, reason: str, line: int = 1, column: int = 1) -> None:
        super().__init__(reason, line, column)
        self.reason, self.line, self.column = reason, line, column

    def __str__(self) -> str:
        return f"line {self.line}, column {self.column}: {self.reason}"


def parse_tree(text: str) -> Statement:
    return _parse(_tree_parser(), text, _NODE)


def parse_sequence(text: str) -> str:
    steps = _parse(_sequence_parser(), text, re.compile(r"\w")).children
    return "".join("".join(steps).split()).upper()


def _parse(parser: lark.Lark, text: str, node: re.Pattern[str]) -> Any:
    if len(text) > MOST_CHARACTERS or _has_too_many(node, text):
        raise BotError(f"a program has at most {MOST_NODES:,} nodes, in 64 MiB")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if (stated := _STATED_VERSION.search(text)) and int(stated[1]) != VERSION:
        line = text.count("\n", 0, stated.start()) + 1
        raise BotError(f"this release reads bot format {VERSION}, not {stated[1]}", line)
    try:
        return parser.parse(text)
    except lark.UnexpectedCharacters as error:
        found = repr(error.char)
        raise BotError(_instead(error.allowed, found), error.line, error.column) from None
    except lark.UnexpectedToken as error:
        expected = error.accepts or error.expected
        if error.token.type != "$END":
            found = repr(error.token[:40])
            raise BotError(_instead(expected, found), error.line, error.column) from None
        lines = text.rstrip().split("\n")
        raise BotError(_instead(expected, "the end"), len(lines), len(lines[-1]) + 1) from None


def _has_too_many(node: re.Pattern[str], text: str) -> bool:
    if len(text) <= MOST_NODES:
        return False
    nodes = (found for found in node.finditer(COMMENT.sub("", text)) if found[0] != "else")
    return any(itertools.islice(nodes, MOST_NODES, None))


def _instead(expected: set[str], found: str) -> str:
    wanted = [words for terminal, words in _EXPECTED.items() if terminal in expected]
    return f"expected {' or '.join(wanted)}, not {found}"


@cache
def _tree_parser() -> lark.Lark:
    # Given to the parser, the transformer runs as it reduces, and so does not recurse.
    return lark.Lark(_TREE, parser="lalr", transformer=_Builder())


@cache
def _sequence_parser() -> lark.Lark:
    return lark.Lark(_SEQUENCE, parser="lalr")


@lark.v_args(inline=True)
class _Builder(lark.Transformer[lark.Token, Statement]):
    def action(self, name: lark.Token) -> Action:
        return _look_up(name, ACTIONS, "an action")

    def choice(self, condition: Condition, then: Statement, otherwise: Statement | None) -> Choice:
        return Choice(condition, then, self.block(otherwise))

    def block(self, statement: Statement | None) -> Statement:
        return Action.KEEP_GOING if statement is None else statement

    def either(self, first: Condition, second: Condition) -> Connective:
        return Connective(False, first, second)

    def both(self, first: Condition, second: Condition) -> Connective:
        return Connective(True, first, second)

    def negation(self, inner: Condition) -> Negation:
        return Negation(inner)

    def comparison(self, left: Operand, relation: lark.Token, right: Operand) -> Comparison:
        return Comparison(left, RELATIONS.get(relation) or RELATION_WORDS[relation], right)

    def operand(self, word: lark.Token) -> Operand:
        if word.type == "NAME":
            return _look_up(word, QUERIES, "a query")
        if len(word) > 11 or abs(int(word)) > INFINITE:
            raise _error_at(word, f"a number is at most {INFINITE}")
        return Operand(Query.CONSTANT, constant=int(word))


def _look_up(name: lark.Token, meanings: Mapping[str, Meaning], kind: str) -> Meaning:
    if name in meanings:
        return meanings[name]
    spelling = {known.lower(): known for known in meanings}
    if name.lower() in spelling:
        return meanings[spelling[name.lower()]]
    near = difflib.get_close_matches(name[:80].lower(), spelling, n=1)
    hint = f"did you mean {spelling[near[0]]}?" if near else "docs/pacman.md lists them"
    raise _error_at(name, f"{name[:80]} is not {kind}; {hint}")


def _error_at(word: lark.Token, reason: str) -> BotError:
    return BotError(reason, word.line or 1, word.column or 1)
