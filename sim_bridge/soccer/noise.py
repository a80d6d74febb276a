"""Random draws (SplitMix64) from a generator that is part of the state it serves."""

import numpy as np

from evarium.sim_bridge.soccer.geometry import heading
from evarium.sim_bridge.soccer.jit import Record, layout, routine

DICE = layout(state=np.uint64)
_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1, _MIX_2 = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def seed_dice(dice: Record, *seed: int) -> None:
    dice.state = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]


@routine
def uniform(dice: Record, low: float, high: float) -> float:
    dice.state += _STEP
    bits = (dice.state ^ (dice.state >> 30)) * _MIX_1
    bits = (bits ^ (bits >> 27)) * _MIX_2
    return low + (high - low) * (float(np.int64(bits >> 11)) * 2.0**-53)


@routine
def jitter(dice: Record, most: float) -> complex:
    """A vector of uniform length up to `most`, in a uniform direction."""
    return heading(uniform(dice, -180.0, 180.0)) * uniform(dice, 0.0, most)
