"""Pictures as shades of grey, and floor plans: dark is wall, light is floor."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from evarium.sim_bridge.world.cells import Cells, check_size, world_from_cells
from evarium.sim_bridge.world.model import World, WorldError

DEFAULT_RESOLUTION = 0.05
UNKNOWN_GREY = 205
"""What ROS map savers write for a cell that was never seen."""
_FORMATS = ("PNG", "PPM", "BMP", "JPEG", "TIFF", "GIF")

Bytes = NDArray[np.uint8]


class Picture(NamedTuple):
    """Shade and opacity run from 0 to 255."""

    shades: Bytes
    opacity: Bytes
    is_grey: Cells


def read_floor_plan(path: Path, resolution: float = DEFAULT_RESOLUTION) -> World:
    return world_from_cells(path.stem, _floor(read_picture(path)), resolution, has_margin=True)


def _floor(picture: Picture) -> Cells:
    shades, opacity, is_grey = picture
    # What is transparent shows white paper.
    dark = (255 - shades).astype(np.uint16) * opacity > 127 * 255
    return ~dark & ~((shades == UNKNOWN_GREY) & is_grey & (opacity == 255))


def read_picture(path: Path) -> Picture:
    """With the bottom row first."""
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of damaged metadata, and of sizes that we check
        try:
            picture = Image.open(file, formats=_FORMATS)
            check_size(*picture.size)
            shades, opacity, is_grey = _channels(ImageOps.exif_transpose(picture))
        except Image.DecompressionBombError:
            raise WorldError("the picture is past the limit of 64 million cells") from None
        except UnidentifiedImageError:
            raise WorldError("this is not a PNG, PGM, BMP, JPEG, TIFF or GIF picture") from None
        except WorldError:
            raise
        except (OSError, ValueError, SyntaxError) as error:
            raise WorldError(f"the picture is cut short or damaged ({error})") from None
    return Picture(shades[::-1], opacity[::-1], is_grey[::-1])


def _channels(picture: Image.Image) -> Picture:
    opaque = np.broadcast_to(np.uint8(255), picture.size[::-1])
    all_grey = np.broadcast_to(True, opaque.shape)
    if picture.mode == "F":
        raise WorldError("its shades have no fixed range; save it with 8 or 16 bits")
    if picture.mode.startswith("I"):  # 16 bits, which Pillow would clip and not scale
        shades = np.asarray(picture)
        opacity = opaque * (shades != picture.info.get("transparency", -1))
        return Picture((shades >> 8).astype(np.uint8), opacity, all_grey)
    if picture.mode in ("1", "L") and not picture.has_transparency_data:
        return Picture(np.asarray(picture.convert("L")), opaque, all_grey)
    red, green, blue, opacity = map(np.asarray, picture.convert("RGBA").split())
    shades = ((red.astype(np.uint16) + green + blue) // 3).astype(np.uint8)
    return Picture(shades, opacity, (red == green) & (green == blue))
