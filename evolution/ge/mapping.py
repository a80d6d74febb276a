"""From codons to a program: expand the leftmost rule, choosing by codon modulo the choices."""

from typing import NamedTuple

from evarium.evolution.ge.grammar import Grammar, Symbol, rules_in

Codons = tuple[int, ...]


class Derivation(NamedTuple):
    text: str | None  # None if the codons ran out first
    rules: list[int]  # the rule that each codon read expanded, in order


def derive(grammar: Grammar, codons: Codons, wraps: int, start: int = 0) -> Derivation:
    """Every rule takes a codon, even one with no choice. Codons are reread `wraps` times."""
    pending: list[Symbol] = [start]
    pieces: list[str] = []
    expanded: list[int] = []
    most = len(codons) * (wraps + 1)
    while pending:
        symbol = pending.pop()
        if isinstance(symbol, str):
            pieces.append(symbol)
        elif len(expanded) == most:
            return Derivation(None, expanded)
        else:
            alternatives = grammar.rules[symbol].alternatives
            pending += alternatives[codons[len(expanded) % len(codons)] % len(alternatives)][::-1]
            expanded.append(symbol)
    return Derivation("".join(pieces), expanded)


def is_unwrapped(codons: Codons, derivation: Derivation) -> bool:
    """Whether each subtree is a run of codons of its own."""
    return derivation.text is not None and len(derivation.rules) <= len(codons)


def subtree_end(grammar: Grammar, codons: Codons, derivation: Derivation, start: int) -> int:
    """Just past the last codon of the subtree that begins at `start`."""
    unexpanded, end = 1, start
    while unexpanded:
        alternatives = grammar.rules[derivation.rules[end]].alternatives
        unexpanded += len(rules_in(alternatives[codons[end] % len(alternatives)])) - 1
        end += 1
    return end
