"""Pictures as shades of grey, and floor plans: dark is wall, light is floor."""

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from evarium.sim_bridge.world.cells import check_size, world_from_cells
from evarium.sim_bridge.world.model import World, WorldError

DEFAULT_RESOLUTION = 0.05
UNKNOWN_GREY = 205
"""What ROS map savers write for a cell that was never seen."""
_FORMATS = ("PNG", "PPM", "BMP", "JPEG", "TIFF", "GIF")

Bytes = NDArray[np.uint8]


def read_floor_plan(path: Path, resolution: float = DEFAULT_RESOLUTION) -> World:
    shades, opacity = read_picture(path)
    # What is transparent shows white paper.
    dark = (255 - shades).astype(np.uint16) * opacity > 127 * 255
    floor = ~dark & ~((shades == UNKNOWN_GREY) & (opacity == 255))
    return world_from_cells(path.stem, floor, resolution, has_margin=True)


def read_picture(path: Path) -> tuple[Bytes, Bytes]:
    """Each pixel's shade and opacity, from 0 to 255, with the bottom row first."""
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our limit is lower
        try:
            picture = Image.open(file, formats=_FORMATS)
            check_size(*picture.size)
            shades, opacity = _channels(ImageOps.exif_transpose(picture))
        except Image.DecompressionBombError:
            raise WorldError("the picture is past the limit of 64 million cells") from None
        except UnidentifiedImageError:
            raise WorldError("this is not a PNG, PGM, BMP, JPEG, TIFF or GIF picture") from None
        except WorldError:
            raise
        except (OSError, ValueError, SyntaxError) as error:
            raise WorldError(f"the picture is cut short or damaged ({error})") from None
    return shades[::-1], opacity[::-1]


def _channels(picture: Image.Image) -> tuple[Bytes, Bytes]:
    opaque = np.broadcast_to(np.uint8(255), picture.size[::-1])
    if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
        return (np.asarray(picture) >> 8).astype(np.uint8), opaque
    if picture.mode == "L" and not picture.has_transparency_data:
        return np.asarray(picture), opaque
    pixels = np.asarray(picture.convert("RGBA"))
    return (pixels[..., :3].sum(axis=2, dtype=np.uint16) // 3).astype(np.uint8), pixels[..., 3]
