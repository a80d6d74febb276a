"""Paints frames with Pillow, and films a game as a GIF."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

from evarium.lab.gif import save_gif
from evarium.sim_bridge.pacman.frames import TICKS_PER_SECOND, drawing, frame
from evarium.sim_bridge.pacman.game import Game
from evarium.sim_bridge.pacman.layout import Layout

_PIXELS = 480  # along the maze's longer side
_MARGIN, _STATUS = 18, 26
_TICKS_PER_PICTURE = 2
_SPEED = 2  # times that of the arcade
_MILLISECONDS = 1000 * _TICKS_PER_PICTURE // (TICKS_PER_SECOND * _SPEED)
_PAUSE_MILLISECONDS = 1000  # before the film loops
_FLASH_BELOW = 30  # ticks of edible time
_HEADINGS = {"U": (0, -1), "R": (1, 0), "D": (0, 1), "L": (-1, 0), "N": (0, 0)}
_MOUTH_ANGLES = {"U": 270, "R": 0, "D": 90, "L": 180, "N": 0}

# Indices into one palette for the whole film, which keeps it small and quick to write.
_WALL, _EDGE, _FLOOR, _PILL, _YELLOW, _WHITE, _EDIBLE, *_GHOSTS = range(11)
_PALETTE = bytes.fromhex(
    "141b3c 4f6df5 05060d f3d9b1 ffe135 ffffff 3b5bff ff4040 ff9ad5 3fe0e8 ffa94d"
)


class Painter:
    def __init__(self, layouts: list[Layout]) -> None:
        self._mazes = [drawing(layout) for layout in layouts]
        spans = [(right - x, bottom - y) for x, y, right, bottom in self._each("bounds")]
        width, height = map(max, zip(*spans, strict=True))
        self._scale = min(6.0, _PIXELS / max(width, height, 1))
        self._size = (
            max(round(width * self._scale), 300) + 2 * _MARGIN,
            round(height * self._scale) + 2 * _MARGIN + _STATUS,
        )
        self._font = ImageFont.load_default(15)
        self._backgrounds = [self._background(maze) for maze in self._mazes]

    def paint(self, now: dict[str, Any]) -> Image.Image:
        maze, picture = self._mazes[now["maze"]], self._backgrounds[now["maze"]].copy()
        pen = ImageDraw.Draw(picture)
        for kind, radius in (("pills", 0.45), ("power_pills", 1.4)):
            for (x, y), digit in zip(maze[kind], now[kind], strict=True):
                if digit == "1":
                    pen.ellipse(self._box(maze, x, y, radius), _PILL)
        self._pacman(pen, maze, now["pacman"], now["tick"])
        for number, ghost in enumerate(now["ghosts"]):
            self._ghost(pen, maze, ghost, number)
        status = f"score {now['score']:,}      level {now['level']}      lives {now['lives']}"
        status += "      game over" * now["over"]
        pen.text((_MARGIN - 8, self._size[1] - _STATUS), status, _WHITE, self._font)
        return picture

    def _each(self, key: str) -> list[Any]:
        return [maze[key] for maze in self._mazes]

    def _at(self, maze: dict[str, Any], x: float, y: float) -> tuple[int, int]:
        left, top, right, _ = maze["bounds"]
        across = self._size[0] / 2 + (x - (left + right) / 2) * self._scale
        return round(across), round(_MARGIN + (y - top) * self._scale)

    def _box(self, maze: dict[str, Any], x: float, y: float, radius: float) -> list[int]:
        (across, down), reach = self._at(maze, x, y), max(1, round(radius * self._scale))
        return [across - reach, down - reach, across + reach, down + reach]

    def _background(self, maze: dict[str, Any]) -> Image.Image:
        picture = Image.new("P", self._size, _WALL)
        picture.putpalette(_PALETTE)
        pen, (x, y) = ImageDraw.Draw(picture), maze["lair"]
        strips = [*maze["corridors"], [x - 8, y - 2, x + 8, y + 2]]
        for far_x, far_y, near_x, near_y in maze["tunnels"]:  # they run on out of the picture
            across, down = 8 * (far_x > near_x), 8 * (far_y > near_y)
            strips.append([far_x, far_y, far_x + across, far_y + down])
            strips.append([near_x - across, near_y - down, near_x, near_y])
        for colour, radius in ((_EDGE, 3.3), (_FLOOR, 2.8)):
            for x1, y1, x2, y2 in strips:
                start = self._box(maze, min(x1, x2), min(y1, y2), radius)
                end = self._box(maze, max(x1, x2), max(y1, y2), radius)
                pen.rounded_rectangle(start[:2] + end[2:], int(radius * self._scale * 0.7), colour)
        return picture

    def _pacman(
        self, pen: ImageDraw.ImageDraw, maze: dict[str, Any], her: dict[str, Any], tick: int
    ) -> None:
        facing, gape = _MOUTH_ANGLES[her["move"]], (8, 28, 48, 28)[tick // 2 % 4]
        box = self._box(maze, her["x"], her["y"], 2.4)
        pen.pieslice(box, facing + gape, facing - gape, _YELLOW)

    def _ghost(
        self, pen: ImageDraw.ImageDraw, maze: dict[str, Any], ghost: dict[str, Any], number: int
    ) -> None:
        x, y = ghost["x"] + (5 * number - 7.5 if ghost["lair"] else 0), ghost["y"]
        flashing = 0 < ghost["edible"] < _FLASH_BELOW and ghost["edible"] // 4 % 2
        colour = _WHITE if flashing else _EDIBLE if ghost["edible"] else _GHOSTS[number]
        left, top, right, bottom = self._box(maze, x, y, 2.3)
        middle = (top + bottom) // 2
        pen.pieslice([left, top, right, bottom], 180, 360, colour)
        hem = [(right - (right - left) * n / 6, bottom - n % 2 * self._scale) for n in range(7)]
        pen.polygon([(left, middle), (right, middle), *hem], colour)
        across, down = _HEADINGS[ghost["move"]]
        for eye in (x - 1, x + 1):
            pen.ellipse(self._box(maze, eye, y - 0.5, 0.7), _WHITE)
            pen.ellipse(self._box(maze, eye + across / 3, y - 0.5 + down / 3, 0.3), _FLOOR)


def film(game: Game, path: Path, most_ticks: int) -> None:
    """Play the game to its end, or for `most_ticks`, into a GIF."""
    save_gif(path, _frames(game, most_ticks))


def _frames(game: Game, most_ticks: int) -> Iterator[tuple[Image.Image, int]]:
    painter = Painter(game.arena.mazes.layouts)
    for tick in range(most_ticks):
        if tick % _TICKS_PER_PICTURE == 0:
            yield painter.paint(frame(game)), _MILLISECONDS
        game.step(game.decide())
        if game.over:
            break
    yield painter.paint(frame(game)), _PAUSE_MILLISECONDS
