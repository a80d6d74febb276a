"""What the simulators' readers share: a file's text, and errors that say where they arose."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Each simulator names its bad input with a subclass of its own."""

    @classmethod
    @contextmanager
    def naming(cls, where: object) -> Iterator[None]:
        """Begin any error of reading with the file or line that it is about."""
        try:
            yield
        except OSError as error:
            raise cls(f"{where}: {error.strerror or error}") from None
        except InputError as error:
            raise cls(f"{where}: {error}") from None


def read_text(path: Path, most_mib: int) -> str:
    if path.stat().st_size > most_mib * 2**20:
        raise InputError(f"this kind of file is at most {most_mib} MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("this is not UTF-8 text; save it as UTF-8") from None
