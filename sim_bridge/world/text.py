"""Reads the text of a world's file."""

from pathlib import Path

from evarium.sim_bridge.world.model import WorldError


def read_text(path: Path, most_mib: int) -> str:
    if path.stat().st_size > most_mib * 2**20:
        raise WorldError(f"this kind of file is at most {most_mib} MiB")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise WorldError("this is not UTF-8 text; save it as UTF-8") from None
