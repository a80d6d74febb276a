"""Choosing parents and survivors: selection methods, Pareto fronts, Swiss rounds, vectors."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from evarium.evolution import pareto, selection
from evarium.evolution.individual import Individual, Objective, Score
from evarium.evolution.swiss import swiss
from evarium.evolution.vectors import cross
from support.evolving import draws, individual, run

RANKED = [individual(loss) for loss in (0.0, 1.0, 3.0)]
TWO = [Objective("cost"), Objective("speed", maximise=True)]


def shares(select, ranked=RANKED):
    counts = Counter(draws(select))
    return pytest.approx([counts[each] / counts.total() for each in ranked], abs=0.012)


def test_each_method_draws_with_its_own_chances():
    assert shares(selection.tournament(RANKED, Random(0), 2)) == [5 / 9, 3 / 9, 1 / 9]
    assert shares(selection.tournament(RANKED, Random(0), 1)) == [1 / 3] * 3
    assert shares(selection.rank(RANKED, Random(0))) == [3 / 6, 2 / 6, 1 / 6]
    assert shares(selection.roulette(RANKED, Random(0), [0, 1, 3])) == [4 / 7, 2 / 7, 1 / 7]
    assert shares(selection.roulette(RANKED, Random(0), [-6, -3, -1])) == [0.6, 0.3, 0.1]


def test_lexicase_rewards_a_specialist_and_never_the_dominated():
    errors = np.array([[0, 0, 0, 1], [0, 0, 1, 1], [1, 1, 1, 0]], dtype=bool)
    assert shares(selection.lexicase(RANKED, Random(0), errors)) == [0.75, 0, 0.25]


def test_lexicase_on_real_errors_forgives_small_differences():
    ranked = [individual(loss) for loss in range(4)]
    errors = np.array([[0.0, 9.0], [0.1, 0.0], [5.0, 0.1], [9.0, 5.0]])
    assert shares(selection.lexicase(ranked, Random(0), errors), ranked) == [0, 1, 0, 0]


@pytest.mark.parametrize("seed", range(10))
def test_fronts_match_the_definition(seed):
    points = np.unique(np.random.default_rng(seed).integers(0, 6, (40, 1 + seed % 4)), axis=0)
    np.random.default_rng(seed).shuffle(points)
    left = set(range(len(points)))
    for front in pareto.fronts(points.astype(float)):
        undominated = {
            i for i in left if not any((points[j] <= points[i]).all() for j in left - {i})
        }
        assert set(front) == undominated
        left -= undominated
    assert not left


def test_a_front_has_no_duplicates_and_crowded_points_come_last():
    points = [(1, 1), (2, 5), (2.1, 5.1), (9, 9), (2, 5), (3, 2)]
    everyone = [Individual(n, 9 - n, Score(point), 0.0) for n, point in enumerate(points)]
    failed = Individual(6, 1)
    assert sorted(each.genome for each in pareto.first_front(everyone, TWO)) == [0, 2, 3, 4]
    order = [each.genome for each in pareto.crowded_order([failed, *everyone], TWO)]
    assert (set(order[:2]), order[2:]) == ({0, 3}, [2, 4, 5, 1, 6])


def test_nsga2_orders_thousands():
    points = np.random.default_rng(0).random((3000, 2)).tolist()
    everyone = [Individual(n, 1, Score(tuple(point)), 0.0) for n, point in enumerate(points)]
    assert len(set(pareto.crowded_order(everyone, TWO))) == 3000


@pytest.mark.parametrize("entrants", [16, 17])
def test_a_swiss_tournament_finds_the_strongest_without_rematches(entrants):
    matches = []

    def play(_, pairs):
        matches.extend(pairs)
        return [(float(left > right), float(right > left)) for left, right in pairs]

    points = swiss(entrants, 4, play, Random(0))
    assert (points[0], points[-1]) == (0, 1)
    assert len({frozenset(pair) for pair in matches}) == len(matches) == 32
    assert min(Counter(each for pair in matches for each in pair).values()) >= 3


@pytest.mark.parametrize("points", [1, 2])
def test_vector_crossover_cuts_that_many_times(points):
    for seed in range(30):
        first, second = cross((0,) * 8, (1,) * 8, points, Random(seed))
        assert np.abs(np.diff(first)).sum() == points
        assert np.add(first, second).tolist() == [1] * 8


def test_the_steady_state_and_elitism_never_lose_the_best():
    def best_of_each(**settings):
        _, records = run("mux11", population=30, generations=25, selection="rank", **settings)
        return [record.objectives["errors"].best for record in records]

    for kept in best_of_each(), best_of_each(algorithm="generational", elitism=0.05):
        assert kept == sorted(kept, reverse=True)
    drifting = best_of_each(algorithm="generational", elitism=0)
    assert drifting != sorted(drifting, reverse=True)
