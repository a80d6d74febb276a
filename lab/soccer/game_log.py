"""Writes a match as a game log (.rcg, version 6), which rcssmonitor replays."""

from typing import TextIO

from evarium.sim_bridge.rcss.commands import team_names
from evarium.sim_bridge.soccer.interface import Call, call_name
from evarium.sim_bridge.soccer.jit import Record
from evarium.sim_bridge.soccer.state import NOBODY

_STATE_BITS = {
    "present": 0x1,
    "kicked": 0x2,
    "goalie": 0x8,
    "caught": 0x10,
    "hit_ball": 0x400,
    "hit_player": 0x800,
}
_COUNTS = ("kicks", "dashes", "turns", "catches", "moves", "neck_turns", "view_changes", "says")


class GameLog:
    """Call `add` with `Match.state` after every step."""

    def __init__(self, file: TextIO, left: str, right: str) -> None:
        self._file = file
        self._names = " ".join(team_names(left, right))
        self._latest: dict[str, str] = {}
        file.write("ULG6\n")

    def add(self, state: Record) -> None:
        if state.time == 0:  # the server logs nothing before the first kick-off
            return
        mode = Call.GOALIE_CATCH_BALL if state.holder != NOBODY else state.mode
        self._write_if_new("playmode", state.time, call_name(mode, state.mode_side))
        self._write_if_new("team", state.time, f"{self._names} {state.score[0]} {state.score[1]}")
        ball = _numbers(*_parts(state.ball.position), *_parts(state.ball.velocity))
        fields = state.players.dtype.names
        # Absent players are listed too: the monitor drops a line with fewer than 22.
        players = (_player(dict(zip(fields, row, strict=True))) for row in state.players.tolist())
        self._file.write(f"(show {state.time} ((b) {ball}) {' '.join(players)})\n")

    def _write_if_new(self, kind: str, time: int, text: str) -> None:
        if self._latest.get(kind) != text:
            self._latest[kind] = text
            self._file.write(f"({kind} {time} {text})\n")


def _player(player: Record) -> str:
    bits = sum(bit for field, bit in _STATE_BITS.items() if player[field])
    motion = _numbers(*_parts(player["position"]), *_parts(player["velocity"]))
    angles = _numbers(player["body"], player["neck"])
    stamina = _numbers(*(player[field] for field in ("stamina", "effort", "recovery", "capacity")))
    counts = " ".join(str(player[field]) for field in _COUNTS)
    return (
        f"(({'lr'[player['side']]} {player['number']}) 0 {bits:#x} {motion} {angles} "
        f"(v h {player['width']}) (fp 0 0) (s {stamina}) (c {counts} 0 0 0 0))"
    )


def _parts(vector: complex) -> tuple[float, float]:
    return vector.real, vector.imag


def _numbers(*values: float) -> str:
    return " ".join([f"{value:.4f}".rstrip("0").rstrip(".") for value in values])
