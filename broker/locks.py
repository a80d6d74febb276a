"""File locks, which the system lifts however their holder ends."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class AlreadyRunning(OSError):
    """Another process is using the same state folder."""


@contextmanager
def exclusive(path: Path, *, otherwise: str | None = None) -> Iterator[None]:
    """Hold the lock at `path`. If it is taken, wait for it, or fail with `otherwise`."""
    if sys.platform == "win32":
        raise OSError("a broker needs Linux or macOS; from Windows, join one through an invite")
    import fcntl

    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (fcntl.LOCK_NB if otherwise else 0))
        except BlockingIOError:
            raise AlreadyRunning(otherwise) from None
        yield
