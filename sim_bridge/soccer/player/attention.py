"""Where to look: at the ball, but from the edge of the eye, so as to see the pitch around it."""

from evarium.sim_bridge.soccer.geometry import bearing, clamp, within, wrap
from evarium.sim_bridge.soccer.interface import NARROW, NORMAL, WIDE, Action, Call
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.player.mind import is_lost

_CLOSE, _KEEPER_CLOSE, _FAR = 4.0, 22.0, 30.0
_AT_HIS_FEET = 1.5  # he feels it there without looking
_EDGE = 22.0  # how far inside his view he keeps the ball


@routine
def aim_eyes(mind: Record, command: Record) -> None:
    body = mind.body + (mind.expected_turn if command.action == Action.TURN else 0.0)
    pushed = mind.expected_kick if command.action == Action.KICK else 0j
    offset = mind.ball + mind.ball_velocity + pushed - mind.position - mind.velocity
    angle, swing = wrap(bearing(offset) - body), 1.0 if mind.looks % 2 else -1.0
    in_play = mind.mode == Call.PLAY_ON
    if is_lost(mind):
        width, angle = NORMAL, 0.0
    elif within(offset, _AT_HIS_FEET) and (mind.ours_last or not in_play):
        width, angle = NORMAL, wrap(-body) + swing * 50.0
    elif in_play and within(offset, _KEEPER_CLOSE if mind.keeper else _CLOSE) and abs(angle) < 110:
        width = NARROW
    else:
        width = NORMAL if abs(angle) < 130.0 and within(offset, _FAR) else WIDE
        angle += swing * (width / 2 - _EDGE)
    command.neck = float(round(clamp(angle, -90.0, 90.0))) - mind.neck
    command.width = width if width != mind.width else 0
