"""Reads a maze drawn as text, one character to a tile."""

import itertools

from evarium.sim_bridge.pacman.layout import MOST_NODES, CutOff, Layout
from evarium.sim_bridge.pacman.names import DOWN, NOBODY, OPPOSITE, RIGHT, PacmanError

VERSION = 1
STEPS_PER_TILE = 4
_FLOOR = ".o-PG"
_LEGEND = "# wall, . pill, o power pill, - bare floor, P start, G ghost start, = lair"
_SHIFTS = ((0, -1), (1, 0), (0, 1), (-1, 0))

Tile = tuple[int, int]  # column, row


def read_tiles(name: str, text: str) -> Layout:
    drawing = _Drawing(text)
    floor = drawing.find(_FLOOR)
    if len(floor) * STEPS_PER_TILE > MOST_NODES:
        raise PacmanError(f"a maze has at most {MOST_NODES // STEPS_PER_TILE} tiles of floor")
    start, ghost_start = drawing.only("P"), drawing.only("G")
    for tile in floor:
        if sum(drawing[drawing.beside(tile, move)] in _FLOOR for move in range(4)) < 2:
            raise PacmanError(
                f"{drawing.place(tile)}: a dead end, where a ghost could not turn "
                "(a tunnel needs an opening on both sides)"
            )
    node_at = {tile: node for node, tile in enumerate(floor)}
    points, neighbours = _join(drawing, node_at)
    try:
        return Layout(
            name,
            [*points, _lair_centre(drawing, ghost_start)],
            [*neighbours, [NOBODY] * 4],
            pills=[node_at[tile] for tile in drawing.find(".")],
            power_pills=[node_at[tile] for tile in drawing.find("o")],
            start=node_at[start],
            ghost_start=node_at[ghost_start],
            lair=len(points),
        )
    except CutOff as error:
        raise PacmanError(f"{drawing.place(floor[error.node])} cannot be reached from P") from None


class _Drawing:
    def __init__(self, text: str) -> None:
        lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1)]
        lines = [(number, line) for number, line in lines if line and not line.startswith(";")]
        if lines and (words := lines[0][1].lower().split())[0] == "version":
            if words[1:] != [str(VERSION)]:
                raise PacmanError(f"line {lines[0][0]}: only version {VERSION} can be read")
            del lines[0]
        if not lines:
            raise PacmanError("there is no maze in it")
        self._numbers = [number for number, _ in lines]
        self._rows = [line.upper().replace("O", "o") for _, line in lines]
        self._width = len(self._rows[0])
        for row, line in enumerate(self._rows):
            if odd := set(line) - set(_FLOOR + "#="):
                column = min(map(line.index, odd))
                raise PacmanError(f"{self.place((column, row))}: a tile is one of {_LEGEND}")
            if len(line) != self._width:
                raise PacmanError(
                    f"line {self._numbers[row]} has {len(line)} tiles, the first row {self._width}"
                )

    def __getitem__(self, tile: Tile) -> str:
        return self._rows[tile[1]][tile[0]]

    def place(self, tile: Tile) -> str:
        return f"line {self._numbers[tile[1]]}, column {tile[0] + 1}"

    def beside(self, tile: Tile, move: int) -> Tile:
        across, down = _SHIFTS[move]
        return (tile[0] + across) % self._width, (tile[1] + down) % len(self._rows)

    def find(self, symbols: str) -> list[Tile]:
        return [
            (column, row)
            for row, line in enumerate(self._rows)
            for column, symbol in enumerate(line)
            if symbol in symbols
        ]

    def only(self, symbol: str) -> Tile:
        found = self.find(symbol)
        if len(found) != 1:
            raise PacmanError(f"a maze has one {symbol}, and this has {len(found)} ({_LEGEND})")
        return found[0]


def _join(drawing: _Drawing, node_at: dict[Tile, int]) -> tuple[list[Tile], list[list[int]]]:
    """Put nodes between adjacent tiles. A tunnel joins its two mouths in a single step."""
    points = [(column * STEPS_PER_TILE, row * STEPS_PER_TILE) for column, row in node_at]
    neighbours = [[NOBODY] * 4 for _ in points]
    for (tile, node), move in itertools.product(node_at.items(), (RIGHT, DOWN)):
        other = drawing.beside(tile, move)
        if other not in node_at:
            continue
        (x, y), (across, down) = points[node], _SHIFTS[move]
        chain = [node]
        for step in range(1, STEPS_PER_TILE if other > tile else 1):
            chain.append(len(points))
            points.append((x + across * step, y + down * step))
            neighbours.append([NOBODY] * 4)
        for here, there in itertools.pairwise([*chain, node_at[other]]):
            neighbours[here][move], neighbours[there][OPPOSITE[move]] = there, here
    return points, neighbours


def _lair_centre(drawing: _Drawing, ghost_start: Tile) -> Tile:
    tiles = drawing.find("=") or [ghost_start]
    x, y = (sum(values) * STEPS_PER_TILE // len(tiles) for values in zip(*tiles, strict=True))
    return x, y
