"""Paints frames of a match, and saves them as a GIF."""

import cmath
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from evarium.lab.gif import save_gif
from evarium.protocols.text import one_line
from evarium.sim_bridge.soccer import pitch
from evarium.sim_bridge.soccer.match import Frame, PlayerFrame

STEPS_APART = 2  # of the frames that are filmed
_MILLISECONDS = 70  # a frame: nearly three times as fast as life
_SCALE, _BANNER, _TRAIL = 6, 28, 5  # pixels a metre; pixels; frames
_HALF = complex(pitch.HALF_LENGTH + 4, pitch.HALF_WIDTH + 3)
_COLOURS = {
    "grass": (47, 125, 62),
    "mown": (53, 134, 68),
    "chalk": (205, 228, 208),
    "night": (22, 27, 32),
    "white": (255, 255, 255),
    "left": (255, 208, 48),
    "right": (214, 48, 49),
    "left keeper": (255, 244, 190),
    "right keeper": (255, 150, 170),
}
_INK = {name: index for index, name in enumerate(_COLOURS)}


class Painter:
    def __init__(self, left: str, right: str) -> None:
        self._names = [one_line(name)[:20] for name in (left, right)]
        self._font, self._small_font = ImageFont.load_default(16), ImageFont.load_default(9)
        self._pitch = _paint_pitch()

    def paint(self, frame: Frame, earlier: Sequence[Frame] = ()) -> Image.Image:
        """The ball leaves a trail through the `earlier` frames."""
        image = self._pitch.copy()
        draw = ImageDraw.Draw(image)
        ball = complex(*frame["ball"])
        if frame["mode"] == "play_on":
            trail = [complex(*each["ball"]) for each in earlier if each["mode"] == "play_on"]
            draw.line([_pixel(point) for point in [*trail, ball]], _INK["chalk"])
        for player in frame["players"]:
            self._paint_player(draw, player)
        draw.ellipse(_square(ball, 0.6), _INK["white"], _INK["night"])
        self._paint_banner(draw, frame, image.width)
        return image

    def _paint_player(self, draw: ImageDraw.ImageDraw, player: PlayerFrame) -> None:
        place = complex(player["x"], player["y"])
        kit = ("left", "right")[player["side"]] + (" keeper" if player["goalie"] else "")
        nose = place + cmath.rect(1.8, math.radians(player["body"]))
        draw.line([_pixel(place), _pixel(nose)], _INK["night"], 2)
        draw.ellipse(_square(place, 1.15), _INK[kit], _INK["night"])
        ink = _INK["white" if kit == "right" else "night"]
        draw.text(_pixel(place), str(player["number"]), ink, self._small_font, "mm")

    def _paint_banner(self, draw: ImageDraw.ImageDraw, frame: Frame, width: int) -> None:
        middle, line = width / 2, _BANNER / 2
        mode = frame["mode"].removesuffix("_l").removesuffix("_r").replace("_", " ")
        for text, x, ink, anchor in (
            ("{} : {}".format(*frame["score"]), middle, "white", "mm"),
            (self._names[0], middle - 36, "left", "rm"),
            (self._names[1], middle + 36, "right keeper", "lm"),
            (str(frame["time"]), 8, "chalk", "lm"),
            ("" if mode == "play on" else mode, width - 8, "chalk", "rm"),
        ):
            draw.text((x, line), text, _INK[ink], self._font, anchor)


def save_film(path: Path, frames: Sequence[Frame], left: str, right: str) -> None:
    painter = Painter(left, right)
    images = (painter.paint(f, frames[max(0, n - _TRAIL) : n]) for n, f in enumerate(frames))
    save_gif(path, ((image, _MILLISECONDS) for image in images))


def _pixel(point: complex) -> tuple[int, int]:
    point = (point + _HALF) * _SCALE
    return round(point.real), round(point.imag) + _BANNER


def _square(centre: complex, radius: float) -> tuple[int, int, int, int]:
    (x, y), reach = _pixel(centre), round(radius * _SCALE)
    return x - reach, y - reach, x + reach, y + reach


def _box(x0: float, x1: float, half_width: float) -> tuple[int, int, int, int]:
    return *_pixel(complex(min(x0, x1), -half_width)), *_pixel(complex(max(x0, x1), half_width))


def _paint_pitch() -> Image.Image:
    image = Image.new("P", _pixel(_HALF), _INK["grass"])
    image.putpalette([channel for colour in _COLOURS.values() for channel in colour])
    draw, chalk, end = ImageDraw.Draw(image), _INK["chalk"], pitch.HALF_LENGTH
    for stripe in range(-5, 5, 2):
        draw.rectangle(_box(stripe * end / 5, (stripe + 1) * end / 5, 34), _INK["mown"])
    for side in (-1, 1):
        draw.rectangle(_box(0, side * end, pitch.HALF_WIDTH), outline=chalk)
        draw.rectangle(_box(side * pitch.PENALTY_X, side * end, pitch.PENALTY_Y), outline=chalk)
        draw.rectangle(_box(side * pitch.GOAL_AREA_X, side * end, pitch.GOAL_AREA_Y), outline=chalk)
        draw.rectangle(_box(side * end, side * (end + 2), pitch.GOAL_Y), _INK["night"], chalk)
    draw.ellipse(_square(0j, pitch.CIRCLE_RADIUS), outline=chalk)
    draw.rectangle((0, 0, image.width, _BANNER), _INK["night"])
    return image
