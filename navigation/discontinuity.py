"""Whether two neighbouring hits lie on one wall, or have a way through between them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Complexes = NDArray[np.complex128]
Detector = Callable[[Complexes, float], NDArray[np.bool_]]
"""From a ring of hits round the eye, and the body's radius: which are joined to the next."""

# In radii. No doorway of one and a half bodies can hide between hits this close.
_LONGEST_JOIN = 2.75
_STRAIGHT_WITHIN = 0.01


def gaps(hits: Complexes) -> Complexes:
    return np.roll(hits, -1) - hits


def by_rule(hits: Complexes, radius: float) -> NDArray[np.bool_]:
    """Hits are joined if they are within a radius, or in line with a neighbouring pair."""
    steps = gaps(hits)
    bends = np.abs(np.angle(steps * np.roll(steps, 1).conj()))
    in_line = np.minimum(bends, np.roll(bends, -1)) < _STRAIGHT_WITHIN
    return np.abs(steps) < radius * np.where(in_line, _LONGEST_JOIN, 1.0)
