"""What is measured of each game, and its statistics over many."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Outcomes = NDArray[Any]

MEASURES: dict[str, Callable[[Outcomes], NDArray[Any]]] = {
    "score": lambda games: games["score"],
    "level": lambda games: games["level"],
    "ticks": lambda games: games["time"],
    "ghosts_eaten": lambda games: games["ghosts_eaten"],
    "pills": lambda games: games["pills_eaten"],
    # As if a ghost's value never doubled, and spare lives earned nothing.
    "plain_score": lambda games: (
        10 * games["pills_eaten"] + 50 * games["power_pills_eaten"] + 200 * games["ghosts_eaten"]
    ),
}


def summarise(games: Outcomes) -> dict[str, dict[str, float]]:
    """For each measure, the mean, the sample's standard deviation, the least and the greatest."""
    return {name: _spread(measure(games)) for name, measure in MEASURES.items()}


def _spread(values: NDArray[Any]) -> dict[str, float]:
    return {
        "mean": float(values.mean()),
        "std": float(values.std(ddof=1)) if len(values) > 1 else 0.0,
        "min": int(values.min()),
        "max": int(values.max()),
    }
