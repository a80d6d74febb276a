"""Confidence intervals and rank tests, all at the 95% level."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads `stats` on first use, so a study's workers never do

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    """The bounds are None where the sample is too small to give any."""

    value: float
    low: float | None
    high: float | None


class RankTest(NamedTuple):
    first: str
    second: str
    p: float  # two-sided Mann-Whitney U
    corrected_p: float  # by Holm's method, over all the pairs
    a12: float  # the chance that a run of `first` has the larger score; a tie counts half


def mean(sample: Sequence[float]) -> Estimate:
    """With Student's t interval."""
    centre = float(np.mean(sample))
    if len(sample) < 2:
        return Estimate(centre, None, None)
    margin = float(
        scipy.stats.t.ppf((1 + CONFIDENCE) / 2, len(sample) - 1) * scipy.stats.sem(sample)
    )
    return Estimate(centre, centre - margin, centre + margin)


def median(sample: Sequence[float]) -> Estimate:
    """With the interval from order statistics, which assumes no distribution and needs 6 runs."""
    ordered = sorted(sample)
    rank = int(scipy.stats.binom.ppf((1 - CONFIDENCE) / 2, len(ordered), 0.5))
    centre = float(np.median(ordered))
    if rank == 0:
        return Estimate(centre, None, None)
    return Estimate(centre, ordered[rank - 1], ordered[-rank])


def proportion(successes: int, trials: int) -> Estimate:
    """With Wilson's interval."""
    low, high = scipy.stats.binomtest(successes, trials).proportion_ci(CONFIDENCE, "wilson")
    return Estimate(successes / trials, float(low), float(high))


def rank_tests(samples: Mapping[str, Sequence[float]]) -> list[RankTest]:
    """Every pair of the samples."""
    tests = []
    for (first, ours), (second, theirs) in itertools.combinations(samples.items(), 2):
        if len({*ours, *theirs}) == 1:
            tests.append(RankTest(first, second, 1.0, 1.0, 0.5))
            continue
        u, p = map(float, scipy.stats.mannwhitneyu(ours, theirs, alternative="two-sided"))
        tests.append(RankTest(first, second, p, p, u / (len(ours) * len(theirs))))
    corrected = holm([test.p for test in tests])
    return [test._replace(corrected_p=p) for test, p in zip(tests, corrected, strict=True)]


def holm(p_values: Sequence[float]) -> list[float]:
    corrected, floor = [0.0] * len(p_values), 0.0
    for place, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        floor = corrected[index] = min(1.0, max(floor, (len(p_values) - place) * p_values[index]))
    return corrected
