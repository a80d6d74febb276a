"""Every random draw descends from the run's seed by position, never by order of execution."""

import hashlib
from random import Random


def derive(seed: int, *position: str | int) -> int:
    """A seed of 31 bits, which every generator accepts."""
    return _digest(seed, position) >> 33


def generator(seed: int, *position: str | int) -> Random:
    return Random(_digest(seed, position))


def _digest(seed: int, position: tuple[str | int, ...]) -> int:
    path = "/".join(map(str, (seed, *position)))
    return int.from_bytes(hashlib.blake2b(path.encode(), digest_size=8).digest())
