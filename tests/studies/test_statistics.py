import numpy as np
import pytest

from evarium.lab.studies import statistics


def test_values_worked_by_hand():
    # The mean is 3, its standard error sqrt(0.5), and t with 4 degrees of freedom is 2.7764.
    assert statistics.mean([1, 2, 3, 4, 5]) == pytest.approx((3, 1.0368, 4.9632), abs=1e-4)
    assert statistics.median(range(1, 31)) == (15.5, 10, 21)
    assert statistics.proportion(0, 10) == pytest.approx((0, 0, 3.8415 / 13.8415), abs=1e-4)
    assert statistics.holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])
    # Two of the 20 ways to split six ranks in half are this extreme.
    (test,) = statistics.rank_tests({"high": [4, 5, 6], "low": [1, 2, 3]})
    assert test == ("high", "low", pytest.approx(0.1), pytest.approx(0.1), 1)


def test_too_little_evidence_claims_nothing():
    assert statistics.mean([2]) == (2, None, None)
    assert statistics.median([1, 2, 3, 4, 5]) == (3, None, None)
    assert statistics.rank_tests({"a": [0, 0], "b": [0, 0]}) == [("a", "b", 1, 1, 0.5)]


def test_the_medians_interval_covers_it_on_skewed_scores():
    samples = np.random.default_rng(0).lognormal(size=(600, 15))
    covered = [low <= 1 <= high for _, low, high in map(statistics.median, samples)]
    assert 0.94 < np.mean(covered) < 0.99
