"""Influence values, removal of inactive code, the size limits, and diversity pruning."""

from itertools import islice
from random import Random

import numpy as np
import pytest

from evarium.evolution import size_control
from evarium.evolution.experiment import Experiment
from evarium.evolution.gp import diversity, influence, text
from evarium.evolution.gp.dag import Dag
from evarium.evolution.gp.editing import Editor
from evarium.evolution.gp.influence import Trace
from evarium.evolution.gp.primitives import Primitive, PrimitiveSet
from evarium.evolution.settings import EngineSettings
from support.evolving import individual, run


def columns(*numbers):
    return [np.array([float(number)]) for number in numbers]


@np.errstate(all="ignore")
def test_the_thesis_examples_of_influence():
    assert influence.of_sum(*columns(2, 5)) == pytest.approx((2 / 7, 5 / 7))
    assert influence.of_sum(*columns(4, -4)) == (0.5, 0.5)
    assert influence.of_sum(np.array([0.0, 0]), np.array([0.0, 4])) == (0, 1)
    assert influence.of_magnitudes(*columns(0, 4)) == (1, 0)
    assert influence.of_magnitudes(*columns(0.1, 100)) == pytest.approx((1 / 3, 2 / 3))
    assert influence.of_magnitudes(*columns(-1, 1)) == (0.5, 0.5)  # 0/0 in equation 6.1
    assert influence.of_if(0b0001, 0b1111) == pytest.approx((1 / 3, 1 / 6, 1 / 2))
    assert influence.of_and(0b1111, 0b0101, 0b1111) == (0, 1)
    assert influence.of_or(0b1111, 0b0101, 0b1111) == (1, 0)


def test_influence_in_a_sequence_is_effect_for_effort():
    trace = Trace([1, 3, 4, 5], [0, 6, 7, 9, 9], lambda before, after: abs(after - before))
    shares = influence.of_sequence(trace, [range(1, 2), range(2, 5), range(5, 6)])
    assert shares == pytest.approx([3 / 4, 1 / 4, 0])


@np.errstate(all="ignore")
def edited(name, source, threshold=0.0, **settings):
    problem = Experiment(name, settings).problem
    dag = Dag(problem.primitives)
    editor, tree = Editor(dag, threshold), text.parse(source, dag)
    acts = name in ("ant", "briefcase")
    return text.to_text(editor.by_trace(tree, problem.trace) if acts else editor.by_values(tree))


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("mux6", "(if (or a0 (not a0)) d0 d1)", "d0"),
        ("mux6", "(if a0 (if a0 d0 d1) d2)", "(if a0 d0 d2)"),
        ("mux6", "(and (or d0 d1) d0)", "d0"),
        ("mux6", "(or (not (not d0)) (and d0 d0))", "d0"),
        ("mux6", "(and d0 d1)", "(and d0 d1)"),
        ("quintic", "(+ (- x x) (* x x))", "(* x x)"),
        ("quintic", "(* (/ x x) (+ x x))", "(+ x x)"),
        ("quintic", "(- (- x x) x)", "(- (- x x) x)"),  # there is no unary minus
        ("ant", "(prog3 move-forward (prog2 turn-left turn-right) move-forward)",
         "(prog2 move-forward move-forward)"),
        ("ant", "(if-food-ahead (if-food-ahead move-forward turn-left) turn-right)",
         "(if-food-ahead move-forward turn-right)"),
        ("briefcase", "(prog2 (put-in o1 b2 l1) (put-in o1 b1 l1))", "(put-in o1 b1 l1)"),
    ],
)  # fmt: skip
def test_inactive_code_is_removed(name, source, expected):
    assert edited(name, source) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("(- (- x x) x)", "(neg x)"),
        ("(/ (/ x x) (+ x x))", "(inv (+ x x))"),
        ("(* (neg (/ x x)) (+ x x))", "(neg (+ x x))"),
        ("(inv (inv (neg (neg x))))", "x"),
    ],
)
def test_unary_operators_let_more_be_removed(source, expected):
    assert edited("quintic", source, functions="+,-,*,/,neg,inv") == expected


def test_the_threshold_removes_what_hardly_matters():
    source = "(+ (/ (/ x x) (* x x)) (* x x))"  # the second term has an influence of 0.16
    assert edited("quintic", source, threshold=0.05) == source
    assert edited("quintic", source, threshold=0.2) == "(/ (/ x x) (* x x))"


def test_editing_at_threshold_zero_keeps_every_truth_table():
    trees = Experiment("mux6", {"initial_size": 60}).representation()
    editor = Editor(trees.dag, 0.0)
    pairs = [(t, editor.by_values(t)) for t in islice(trees.create(Random(1), 99), 300)]
    assert all(before.value == after.value for before, after in pairs)
    assert sum(after.size for _, after in pairs) < 0.7 * sum(before.size for before, _ in pairs)


def test_the_dynamic_limit_follows_the_best_and_relaxes():
    settings = EngineSettings(size_limit=True, size_factor=1.5, max_size=100)
    limits = [size_control.size_limit(settings, *at) for at in [(20, 0), (1, 0), (20, 7), (90, 0)]]
    assert limits == [30, 3, 37, 100]


def test_a_limit_that_leaves_too_few_programs_does_not_hang():
    result, records = run("quintic", max_size=5, generations=3)
    assert (result.generations, records[-1].population) == (3, 37)


def test_hill_climbing_wants_fitter_or_smaller():
    parents = [individual(2, size=5), individual(3, size=3)]
    verdicts = [
        size_control.climbs(individual(*c), parents) for c in [(1, 9), (2, 4), (2, 5), (3, 1)]
    ]
    assert verdicts == [True, True, False, False]


def test_covariant_pressure_leaves_size_and_loss_uncorrelated():
    population = [individual(loss, size) for loss, size in [(9, 1), (7, 5), (8, 6), (2, 20)]]
    cost = size_control.node_cost(EngineSettings(parsimony="covariant"), population)
    sizes, losses = np.array([(i.size, i.loss + cost * i.size) for i in population]).T
    assert cost > 0
    assert np.cov(sizes, losses)[0, 1] == pytest.approx(0, abs=1e-9)


BLOATING = {"population": 60, "generations": 25, "size_limit": False, "size_floor": 0}


def peak_size(**settings):
    runs = [run("mux11", **BLOATING | settings, selection="tournament", seed=s) for s in range(2)]
    return sum(max(record.mean_size for record in records) for _, records in runs)


@pytest.fixture(scope="module")
def uncontrolled():
    return peak_size()


@pytest.mark.parametrize(
    "control",
    [
        {"size_limit": True},
        {"hill_climbing": True},
        {"remove_inactive": True},
        {"parsimony": "fixed", "parsimony_weight": 5},
        {"parsimony": "tarpeian", "tarpeian_rate": 0.9},
        {"parsimony": "covariant"},
    ],
    ids=str,
)
def test_each_control_curbs_growth(control, uncontrolled):
    assert peak_size(**control) < 0.8 * uncontrolled


@pytest.fixture
def figure_7_1():
    primitives = [Primitive(name, "R", ("R", "R")) for name in "*+-"]
    dag = Dag(PrimitiveSet(primitives + [Primitive(name, "R") for name in "32X"], "R"))
    return [text.parse(source, dag) for source in ("(* 3 (+ 2 X))", "(- (+ 2 X) X)", "(+ 2 X)")]


def test_the_similarities_of_figures_7_2_and_7_3(figure_7_1):
    def similarity(tree, fitter):
        marked = set(diversity.unmarked_nodes(fitter, set()))
        return 1 - len(diversity.unmarked_nodes(tree, marked)) / tree.size

    first, second, _ = figure_7_1
    assert (similarity(second, first), similarity(first, second)) == (0.8, 0.6)


def test_pruning_follows_equation_7_6(figure_7_1):
    first, second, part = (individual(0, tree.size, tree) for tree in figure_7_1)
    assert diversity.prune([first, second, part], 1) == [first]  # 0.2 < 1/3
    assert diversity.prune([second, first, part], 1) == [second, first]  # 0.4 >= 1/3
    assert diversity.prune([first, second, part], 2) == [first, second]  # 0.2 >= 1/9
