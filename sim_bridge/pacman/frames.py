"""A game as plain data that anything can draw. x grows to the right and y downwards, in steps."""

from typing import TYPE_CHECKING, Any

from evarium.sim_bridge.pacman.layout import Layout
from evarium.sim_bridge.pacman.names import DOWN, MOVE_LETTERS, NOBODY, OPPOSITE, RIGHT

if TYPE_CHECKING:
    from evarium.sim_bridge.pacman.game import Game

TICKS_PER_SECOND = 25
_DIGITS = bytes.maketrans(b"\0\1", b"01")


def drawing(layout: Layout) -> dict[str, Any]:
    """`corridors` are the centre lines of the floor, each [x1, y1, x2, y2]."""
    xs, ys = zip(*layout.points, strict=True)
    return {
        "name": layout.name,
        "bounds": [min(xs), min(ys), max(xs), max(ys)],
        "corridors": [*_straight_runs(layout, RIGHT), *_straight_runs(layout, DOWN)],
        "tunnels": _tunnels(layout),
        "pills": [list(layout.points[node]) for node in layout.pills],
        "power_pills": [list(layout.points[node]) for node in layout.power_pills],
        "lair": list(layout.points[layout.lair]),
    }


def frame(game: "Game") -> dict[str, Any]:
    """Whole in itself, so that frames may be skipped. A pill's digit is 1 until it is eaten."""
    state, layout = game.state, game.layout

    def actor(node: int, move: int) -> dict[str, Any]:
        x, y = layout.points[node]
        return {"x": x, "y": y, "move": MOVE_LETTERS[move]}

    def digits(field: str, count: int) -> str:
        return state[field][:count].tobytes().translate(_DIGITS).decode()

    return {
        "tick": int(state["time"]),
        **{name: int(state[name]) for name in ("level", "maze", "score", "lives")},
        "over": game.over,
        "pacman": actor(state["node"], state["move"]),
        "ghosts": [
            {**actor(node, move), "edible": edible, "lair": lair}
            for node, move, edible, lair, *_ in state["ghosts"].tolist()
        ],
        "pills": digits("has_pill", len(layout.pills)),
        "power_pills": digits("has_power_pill", len(layout.power_pills)),
    }


def _is_step(layout: Layout, node: int, move: int) -> bool:
    """Whether `move` leads to an adjacent point, and not through a wall or a tunnel."""
    other = layout.neighbours[node][move]
    (x, y), (other_x, other_y) = layout.points[node], layout.points[other]
    return other != NOBODY and abs(x - other_x) + abs(y - other_y) == 1


def _straight_runs(layout: Layout, move: int) -> list[list[int]]:
    runs = []
    for first in range(len(layout.points)):
        if _is_step(layout, first, move) and not _is_step(layout, first, OPPOSITE[move]):
            last = first
            while _is_step(layout, last, move):
                last = layout.neighbours[last][move]
            runs.append([*layout.points[first], *layout.points[last]])
    return runs


def _tunnels(layout: Layout) -> list[list[int]]:
    """The two mouths of each."""
    return [
        [*layout.points[node], *layout.points[around[move]]]
        for node, around in enumerate(layout.neighbours)
        for move in (RIGHT, DOWN)
        if around[move] != NOBODY and not _is_step(layout, node, move)
    ]
