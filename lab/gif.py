"""Pictures into a GIF that loops."""

import io
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from evarium.navigation.files import write_whole


def save_gif(path: Path, pictures: Iterable[Image.Image], milliseconds: int | list[int]) -> None:
    """An interruption leaves an older file as it was."""
    rest, content = iter(pictures), io.BytesIO()
    next(rest).save(
        content, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0
    )
    write_whole(path, content.getvalue())
