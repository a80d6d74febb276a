"""Ways to hold back the growth of programs that need to know only sizes and fitness."""

import math
from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from evarium.evolution.individual import Individual
from evarium.evolution.settings import EngineSettings

SMALLEST_GROWTH = 2  # what a binary tree needs in order to grow at all


def size_limit(settings: EngineSettings, best_size: int, stalled: int) -> int:
    """The largest child allowed. The dynamic limit follows the best, and relaxes when stalled."""
    if not settings.size_limit:
        return settings.max_size
    limit = max(settings.size_factor * best_size, best_size + SMALLEST_GROWTH, settings.size_floor)
    return min(settings.max_size, int(limit + settings.size_relaxation * stalled))


def climbs(child: Individual, parents: Sequence[Individual]) -> bool:
    """Hill climbing: fitter than each parent, or as fit and smaller."""
    return all((child.loss, child.size) < (parent.loss, parent.size) for parent in parents)


def tarpeian(population: Sequence[Individual], rate: float, rng: Random) -> Callable[[int], bool]:
    """Says whether to drop a child of some size, unevaluated."""
    mean = sum(each.size for each in population) / len(population)
    return lambda size: size > mean and rng.random() < rate


def node_cost(settings: EngineSettings, population: Sequence[Individual]) -> float:
    """What parsimony pressure adds to the loss for each node."""
    if settings.parsimony == "fixed":
        return settings.parsimony_weight
    if settings.parsimony != "covariant":
        return 0.0
    # The cost at which size and loss are uncorrelated, so that selection leaves the mean size be.
    sizes, losses = np.array([(i.size, i.loss) for i in population if i.loss < math.inf], float).T
    sizes -= sizes.mean()
    variance = float(sizes @ sizes)
    return max(0.0, -float(sizes @ (losses - losses.mean())) / variance) if variance else 0.0
