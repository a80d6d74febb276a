"""Finds a world by name or path, and picks its reader."""

from collections.abc import Callable
from pathlib import Path

from evarium.sim_bridge.world.model import World, WorldError
from evarium.sim_bridge.world.world_file import parse_world

BUILT_IN = ("courtyard", "office", "maze")
MAX_WORLD_FILE_BYTES = 16 * 2**20


def load_world(name_or_path: str | Path) -> World:
    """A built-in world by its name, or the world in a file."""
    if isinstance(name_or_path, str) and name_or_path.lower() in BUILT_IN:
        path = Path(__file__).with_name("builtin") / f"{name_or_path.lower()}.world"
    else:
        path = Path(name_or_path).expanduser()
    try:
        if not path.is_file():
            raise WorldError(f"no such file, and not a built-in world ({', '.join(BUILT_IN)})")
        return _READERS.get(path.suffix.lower(), _read_world_file)(path)
    except OSError as error:
        raise WorldError(f"{name_or_path}: {error.strerror}") from None
    except WorldError as error:
        raise WorldError(f"{name_or_path}: {error}") from None


def _read_world_file(path: Path) -> World:
    if path.stat().st_size > MAX_WORLD_FILE_BYTES:
        raise WorldError(f"a world file is at most {MAX_WORLD_FILE_BYTES // 2**20} MiB")
    try:
        return parse_world(path.read_text(encoding="utf-8-sig"), path.stem)
    except UnicodeDecodeError:
        raise WorldError("a world file is UTF-8 text, and this is not; save it as UTF-8") from None


_READERS: dict[str, Callable[[Path], World]] = {".world": _read_world_file}
