"""What the checks found."""

from collections.abc import Iterator
from contextlib import contextmanager

import msgspec

from evarium.protocols.errors import BusError, Unreachable


class Breach(Exception):
    """The agent did something other than what the check asks."""


class Failure(msgspec.Struct):
    check: str
    problem: str
    fix: str


class Report(msgspec.Struct):
    passed: list[str] = []
    failed: list[Failure] = []
    uncalled: list[str] = []  # verbs that were sent no valid request, since they may do things

    @contextmanager
    def check(self, name: str, fix: str) -> Iterator[None]:
        try:
            yield
        except Unreachable:
            raise  # no fault of the agent's
        except (Breach, BusError) as error:
            self.failed.append(Failure(name, str(error), fix))
        else:
            self.passed.append(name)
