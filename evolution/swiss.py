"""Swiss tournaments: each round pairs entrants whose results so far are alike."""

from collections.abc import Callable, Sequence
from random import Random

Pair = tuple[int, int]


def swiss(
    entrants: int,
    rounds: int,
    play: Callable[[int, list[Pair]], Sequence[tuple[float, float]]],
    rng: Random,
) -> list[float]:
    """Each entrant's mean points a match.

    `play(round, pairs)` plays a whole round, and returns the points of both sides of each pair.
    With an odd number, the last of those who have played most sits the round out.
    """
    points = [0.0] * entrants
    opponents: list[list[int]] = [[] for _ in range(entrants)]

    def mean(entrant: int) -> float:
        return points[entrant] / max(1, len(opponents[entrant]))

    for number in range(rounds):
        standing = sorted(rng.sample(range(entrants), entrants), key=mean, reverse=True)
        if entrants % 2:
            standing.remove(max(reversed(standing), key=lambda each: len(opponents[each])))
        pairs = _pair(standing, opponents)
        for (left, right), result in zip(pairs, play(number, pairs), strict=True):
            points[left] += result[0]
            points[right] += result[1]
            opponents[left].append(right)
            opponents[right].append(left)
    return [mean(entrant) for entrant in range(entrants)]


def _pair(standing: list[int], opponents: list[list[int]]) -> list[Pair]:
    """From the top, each takes the nearest entrant that it has not met, if there is one."""
    pairs = []
    while standing:
        first = standing.pop(0)
        second = next((other for other in standing if other not in opponents[first]), standing[0])
        standing.remove(second)
        pairs.append((first, second))
    return pairs
