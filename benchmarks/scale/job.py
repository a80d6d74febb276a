"""A command whose size can be multiplied."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Job:
    name: str
    usual_size: str
    # Writes any input into the folder and gives the arguments of `evarium`, for a multiple of
    # the usual size. At 0 the job is as small as it can be, which leaves the cost of starting.
    arguments: Callable[[Path, int], list[str]]
