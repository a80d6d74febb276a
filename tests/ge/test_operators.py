import itertools
from random import Random

import pytest

from evarium.evolution.errors import ProgramError
from evarium.evolution.ge import variation
from evarium.evolution.ge.bnf import read_grammar
from evarium.evolution.ge.grammar import rules_in
from evarium.evolution.ge.growing import Grower
from evarium.evolution.ge.mapping import derive, is_unwrapped
from evarium.evolution.ge.unmapping import codons_of
from evarium.evolution.ge.variation import Mapped

SUMS = read_grammar("""
<e> ::= (<e><op><e>) | <v> | <v>
<op> ::= + | -
<v> ::= a | b | c | d | e
""")


def mapped(codons, grammar=SUMS):
    return Mapped(tuple(codons), derive(grammar, tuple(codons), wraps=3))


def random_genomes(rng, count, lengths):
    return [mapped(rng.choices(range(256), k=rng.choice(lengths))) for _ in range(count)]


def random_grammar(rng):
    count = rng.randint(1, 5)

    def alternative():
        return "".join(
            f"<r{rng.randrange(count)}>{rng.choice('xyz')}" for _ in range(rng.randint(1, 2))
        )

    options = [[alternative() for _ in range(rng.randint(0, 3))] for _ in range(count)]
    return read_grammar(
        "\n".join(f"<r{n}> ::= " + " | ".join([*each, f"t{n}"]) for n, each in enumerate(options))
    )


def depth_of(grammar, codons):
    pending, deepest = [(0, 1)], 0
    for codon in codons:
        rule, depth = pending.pop()
        parts = rules_in(grammar.rules[rule].alternatives[codon % grammar.choices[rule]])
        pending += [(part, depth + 1) for part in reversed(parts)]
        deepest = max(deepest, depth)
    assert not pending
    return deepest


def test_mapping_is_leftmost_first_and_wraps():
    codons = (3, 1, 2, 1, 2)  # the second variable reads the first codon again
    assert derive(SUMS, codons, wraps=1) == ("(c-d)", [0, 0, 2, 1, 0, 2])
    assert derive(SUMS, codons, wraps=0).text is None
    assert derive(SUMS, (0,), wraps=50).text is None


def test_neutral_mutation_changes_codons_and_never_the_program():
    rng, wrapped, changed = Random(1), 0, 0
    for _ in range(1500):
        grammar = random_grammar(rng)
        parent = mapped(rng.choices(range(256), k=rng.randint(1, 12)), grammar)
        child = mapped(variation.neutral_mutation(grammar, parent, 256, rng), grammar)
        assert child.derivation == parent.derivation
        assert len(child.codons) == len(parent.codons) and max(child.codons) < 256
        wrapped += parent.derivation.text is not None and not is_unwrapped(*parent)
        changed += child.codons != parent.codons
    assert wrapped > 50 and changed > 1000


def test_grown_trees_have_exactly_the_depth_asked_for():
    rng = Random(2)
    for _ in range(150):
        grammar = random_grammar(rng)
        grower = Grower(grammar, 6, 256)
        for depth in grower.depths(0):
            assert depth_of(grammar, grower.grow(0, depth, 10_000, rng)) == depth


def test_lhs_crossover_swaps_whole_subtrees():
    rng, changed = Random(3), 0
    parents = [each for each in random_genomes(rng, 600, [40]) if is_unwrapped(*each)]
    for mother, father in itertools.pairwise(parents):
        children = [mapped(c) for c in variation.lhs_crossover(SUMS, mother, father, 200, rng)]
        before, after = (
            "".join(each.derivation.text for each in pair) for pair in ([mother, father], children)
        )
        assert sorted(before) == sorted(after)
        changed += before != after
    assert changed > len(parents) / 2


def test_lhs_crossover_respects_the_length_and_copies_what_wraps():
    rng = Random(4)
    parents = random_genomes(rng, 600, [3, 12])
    for mother, father in itertools.pairwise(parents):
        children = variation.lhs_crossover(SUMS, mother, father, 12, rng)
        if is_unwrapped(*mother) and is_unwrapped(*father):
            assert all(len(child) <= 12 and is_unwrapped(*mapped(child)) for child in children)
        else:
            assert children == (mother.codons, father.codons)


def test_subtree_mutation_keeps_a_program_valid():
    rng, grower = Random(5), Grower(SUMS, 5, 256)
    parents = [each for each in random_genomes(rng, 300, [30]) if is_unwrapped(*each)]
    children = [mapped(variation.subtree_mutation(SUMS, grower, p, 30, rng)) for p in parents]
    assert all(is_unwrapped(*child) for child in children)
    differ = [
        p.derivation.text != c.derivation.text for p, c in zip(parents, children, strict=True)
    ]
    assert sum(differ) > len(parents) / 2


def test_one_point_crossover_swaps_tails():
    first, second = variation.one_point((1,) * 10, (2,) * 6, Random(6))
    cut = first.count(1)
    assert 0 < cut < 6
    assert (first, second) == ((1,) * cut + (2,) * (6 - cut), (2,) * cut + (1,) * (10 - cut))


@pytest.mark.parametrize("chance", [0, 0.1, 0.7, 1])
def test_integer_flip_redraws_each_codon_at_its_rate(chance):
    rng = Random(7)
    children = [variation.integer_flip((-1,) * 10, chance, 256, rng) for _ in range(2000)]
    for column in zip(*children, strict=True):
        assert 1 - column.count(-1) / 2000 == pytest.approx(chance, abs=0.035)


def test_a_known_program_becomes_codons_or_is_refused_in_place():
    assert derive(SUMS, codons_of(SUMS, "( (a + b)\n - e )"), 0).text == "((a+b)-e)"
    with pytest.raises(ProgramError, match="line 2, column 2"):
        codons_of(SUMS, "(a\n * b)")
    with pytest.raises(ProgramError, match="column 5"):
        codons_of(SUMS, "(a+b")
