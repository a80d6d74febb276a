"""A run's folder: `run.sqlite`, and the best program in `best.txt`.

The file's `user_version` is the version of its format. Its journal is the ordinary one, since WAL
fails on network disks. Each save is one transaction, so a killed run is left at its last save.
"""

import fcntl
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import msgspec

from evarium.evolution.errors import BadInput, RunFailed
from evarium.evolution.records import Generation, Result

FORMAT_VERSION = 1
DATABASE = "run.sqlite"
BEST = "best.txt"
_UNFINISHED = ".part"
_SCHEMA = f"""
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE run (key TEXT PRIMARY KEY, value BLOB);  -- problem, settings, checkpoint, result
    CREATE TABLE generations (generation INTEGER PRIMARY KEY, record TEXT);
"""


def new_folder(parent: Path, problem: str) -> Path:
    """Make and return `parent/PROBLEM-N`, with the first N that is free."""
    parent.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^\w-]+", "-", problem)
    for number in count(1):
        try:
            (folder := parent / f"{stem}-{number}").mkdir()
        except FileExistsError:
            continue
        break
    return folder


def is_run(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


class Store:
    """Anyone may read a run at any time; a writer holds `locked()`."""

    def __init__(self, folder: Path) -> None:
        if not is_run(folder):
            raise BadInput(f"{folder} is not a run: it has no {DATABASE}")
        self.folder = folder
        with self._database() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise BadInput(f"{folder} was made by a newer Evarium (format {version}); upgrade")
        self.problem: str = msgspec.json.decode(self._get("problem") or b'""')

    @classmethod
    def create(cls, folder: Path, problem: str, settings: Mapping[str, Any]) -> "Store":
        """Refuses a folder that holds anything."""
        if folder.is_file():
            raise BadInput(f"{folder} is a file; a run needs a new folder")
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder):
            if is_run(folder):
                raise BadInput(f"{folder} already holds a run; resume it, or name a new folder")
            if any(not file.name.startswith(DATABASE + _UNFINISHED) for file in folder.iterdir()):
                raise BadInput(f"{folder} is not empty; name a new folder")
            draft = folder / (DATABASE + _UNFINISHED)
            draft.unlink(missing_ok=True)
            with _transaction(draft) as database:
                database.executescript("PRAGMA journal_mode = OFF;" + _SCHEMA)
                _put(database, "problem", _json(problem))
                _put(database, "settings", _json(settings))
            draft.replace(folder / DATABASE)
        return cls(folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with locked(self.folder):
            yield

    def settings(self) -> dict[str, Any]:
        return msgspec.json.decode(self._get("settings") or b"{}")

    def checkpoint(self) -> bytes | None:
        return self._get("checkpoint")

    def result(self) -> Result | None:
        """None while the run is under way, and after it was killed."""
        stored = self._get("result")
        return None if stored is None else msgspec.json.decode(stored, type=Result)

    def generations(self, start: int = 0) -> list[Generation]:
        query = "SELECT record FROM generations WHERE generation >= ? ORDER BY generation"
        with self._database() as database:
            rows = database.execute(query, (start,)).fetchall()
        return [msgspec.json.decode(record, type=Generation) for (record,) in rows]

    def champion(self) -> str:
        """The text of the best program so far."""
        if result := self.result():
            return result.program
        if generations := self.generations():
            return generations[-1].program
        raise BadInput(f"{self.folder} has no finished generation yet; resume it")

    def reopen(self, settings: Mapping[str, Any]) -> None:
        with self._database() as database:
            _put(database, "settings", _json(settings))
            database.execute("DELETE FROM run WHERE key = 'result'")

    def save(self, records: Sequence[Generation], checkpoint: bytes, best: str) -> None:
        rows = [(record.generation, _json(record)) for record in records]
        with self._database() as database:
            database.executemany("INSERT OR REPLACE INTO generations VALUES (?, ?)", rows)
            _put(database, "checkpoint", checkpoint)
        self._write_best(best)

    def finish(self, result: Result) -> None:
        self._write_best(result.program)
        with self._database() as database:
            _put(database, "result", _json(result))

    def _write_best(self, text: str) -> None:
        draft = self.folder / (BEST + _UNFINISHED)
        draft.write_text(text.rstrip("\n") + "\n", encoding="utf-8")
        draft.replace(self.folder / BEST)

    def _get(self, key: str) -> Any:
        with self._database() as database:
            row = database.execute("SELECT value FROM run WHERE key = ?", (key,)).fetchone()
        return row and row[0]

    def _database(self) -> Any:
        return _transaction(self.folder / DATABASE)


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR"):
            raise BadInput(f"{path} is damaged, or is not a run: {error}") from None
        raise RunFailed(f"{path}: {error}") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BadInput(f"{folder} is in use by a run that is still going") from None
        yield
    finally:
        os.close(descriptor)


def _put(database: sqlite3.Connection, key: str, value: str | bytes) -> None:
    database.execute("INSERT OR REPLACE INTO run VALUES (?, ?)", (key, value))


def _json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=lambda array: array.tolist()).decode()
