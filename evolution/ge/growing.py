"""Grammar-aware initialisation: codons that are sure to map, to a tree of a chosen depth."""

from functools import cache
from random import Random

from evarium.evolution.ge.grammar import Grammar, rules_in
from evarium.evolution.ge.mapping import Codons


class Grower:
    def __init__(self, grammar: Grammar, deepest: int, codon_values: int) -> None:
        self._grammar = grammar
        self._codon_values = codon_values
        self._parts = [[rules_in(each) for each in rule.alternatives] for rule in grammar.rules]
        self._least_depth = [
            [1 + max((grammar.least_depth[part] for part in parts), default=0) for parts in options]
            for options in self._parts
        ]
        self._options = cache(self._find_options)
        # For each depth, the rules that have a tree of exactly that depth.
        self._exactly: list[set[int]] = [set()]
        for depth in range(1, deepest + 1):
            rules = range(len(grammar.rules))
            self._exactly.append({rule for rule in rules if self._options(rule, depth, True)})

    def depths(self, rule: int) -> list[int]:
        """Those that its trees can have, up to the deepest; or else its least."""
        possible = [depth for depth, rules in enumerate(self._exactly) if rule in rules]
        return possible or [int(self._grammar.least_depth[rule])]

    def grow(self, rule: int, depth: int, most_codons: int, rng: Random) -> Codons | None:
        """One branch, at a random place, reaches `depth`. None if that takes too many codons."""
        codons: list[int] = []
        pending = [(rule, depth, depth < len(self._exactly))]
        while pending:
            if len(codons) + len(pending) > most_codons:
                return None
            rule, depth, exact = pending.pop()
            choice = rng.choice(self._options(rule, depth, exact))
            codons.append(rng.randrange(choice, self._codon_values, self._grammar.choices[rule]))
            parts = list(enumerate(self._parts[rule][choice]))
            able = [place for place, part in parts if exact and part in self._exactly[depth - 1]]
            longest = rng.choice(able) if able else None
            pending += [(part, depth - 1, place == longest) for place, part in reversed(parts)]
        return tuple(codons)

    def _find_options(self, rule: int, depth: int, exact: bool) -> list[int]:
        fitting = [choice for choice, least in enumerate(self._least_depth[rule]) if least <= depth]
        if not exact or depth == 1:
            return fitting
        below, parts = self._exactly[depth - 1], self._parts[rule]
        return [choice for choice in fitting if not below.isdisjoint(parts[choice])]
