"""Ways to draw a parent. Each takes the population best first, and returns a function to call."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, repeat
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evarium.evolution.individual import Individual

Select = Callable[[], Individual]
_BATCH = 400  # parents drawn at once


def tournament(ranked: Sequence[Individual], rng: Random, size: int) -> Select:
    """The best of `size` entrants. Its rank has a known distribution, so one draw is enough."""
    remaining = 1 - np.arange(1, len(ranked) + 1) / len(ranked)
    return _weighted(ranked, 1 - remaining**size, rng)


def rank(ranked: Sequence[Individual], rng: Random) -> Select:
    """The chance falls linearly with the rank."""
    return _weighted(ranked, np.arange(len(ranked), 0, -1).cumsum(), rng)


def roulette(ranked: Sequence[Individual], rng: Random, losses: Sequence[float]) -> Select:
    """The chance is in proportion to a score that is maximised, or to 1 / (1 + an error)."""
    finite = [loss for loss in losses if loss < math.inf]
    if min(finite) >= 0:
        weights = [1 / (1 + loss) for loss in losses]
    else:
        zero = max(0.0, *finite)  # scores below 0 shift the scale, so that the worst has no chance
        weights = [max(0.0, zero - loss) for loss in losses]
    return _weighted(ranked, np.array(list(accumulate(weights))), rng)


def lexicase(ranked: Sequence[Individual], rng: Random, errors: NDArray[Any]) -> Select:
    """Keep those that are best on one random case after another, until one is left.

    On cases with more than two error values, "best" means within the median absolute deviation of
    the population's best (semi-static epsilon-lexicase). Pools are bit sets over the population.
    """
    if errors.dtype == bool:
        passes = ~errors
    else:
        deviation = np.median(np.abs(errors - np.median(errors, axis=0)), axis=0)
        passes = errors <= errors.min(axis=0) + deviation
    rows = np.packbits(passes.T, axis=1, bitorder="little")
    everyone = (1 << len(ranked)) - 1
    cases = [int.from_bytes(row.tobytes(), "little") for row in np.ascontiguousarray(rows)]
    cases = [case for case in cases if 0 < case < everyone]
    twins = _twins(passes)
    random, count = rng.random, len(cases)

    def select() -> Individual:
        pool = everyone
        for step in range(count):
            other = step + int(random() * (count - step))  # one step of a shuffle
            cases[step], cases[other] = cases[other], cases[step]
            narrowed = pool & cases[step]
            if narrowed and narrowed != pool:
                pool = narrowed
                if pool == twins[pool.bit_length() - 1]:  # no case can tell these apart
                    break
        return ranked[(pool & -pool).bit_length() - 1] if count else rng.choice(ranked)

    return select


def _twins(passes: NDArray[np.bool_]) -> list[int]:
    """For each individual, the set of those that pass the same cases."""
    keys = [row.tobytes() for row in np.packbits(passes, axis=1)]
    groups = dict.fromkeys(keys, 0)
    for index, key in enumerate(keys):
        groups[key] |= 1 << index
    return [groups[key] for key in keys]


def _weighted(ranked: Sequence[Individual], cumulative: NDArray[Any], rng: Random) -> Select:
    def batch(_: None) -> Iterator[Individual]:
        draws = np.frombuffer(rng.randbytes(4 * _BATCH), "<u4") * (cumulative[-1] / 2**32)
        return map(ranked.__getitem__, cumulative[:-1].searchsorted(draws, "right").tolist())

    return chain.from_iterable(map(batch, repeat(None))).__next__
