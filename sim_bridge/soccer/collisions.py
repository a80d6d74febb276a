"""Pushing apart whatever overlaps at the end of a cycle."""

from evarium.sim_bridge.soccer.geometry import heading, resized, squared
from evarium.sim_bridge.soccer.interface import Call
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.noise import uniform
from evarium.sim_bridge.soccer.pitch import PLAYER_RADIUS, TOUCHING
from evarium.sim_bridge.soccer.state import SHIRTS

_PASSES = 10
_REBOUND = -0.1
_SHOULDERS = 2 * PLAYER_RADIUS
_SLACK = 1e-10  # what was pushed apart must not overlap again by rounding


@routine
def _apart(match: Record, offset: complex, distance: float) -> complex:
    if squared(offset) == 0.0:
        offset = heading(uniform(match.dice, -180.0, 180.0))
    return resized(offset, distance)


@routine
def _propose(mover: Record, position: complex) -> None:
    mover.proposed += position
    mover.proposals += 1


@routine
def _settle(mover: Record) -> None:
    if mover.proposals:
        mover.position = mover.proposed * (1.0 / mover.proposals)
        mover.proposed, mover.proposals = 0j, 0


@routine
def _part_from_ball(match: Record, player: Record) -> None:
    ball = match.ball
    gap = _apart(match, player.position - ball.position, TOUCHING)
    player.hit_ball = ball.hit = True
    if match.mode == Call.PLAY_ON:
        middle = (player.position + ball.position) * 0.5
        _propose(player, middle + gap * 0.5)
        _propose(ball, middle - gap * 0.5)
    else:
        _propose(player, ball.position + gap)


@routine
def _part_players(match: Record, one: Record, other: Record) -> None:
    middle = (one.position + other.position) * 0.5
    half_gap = _apart(match, one.position - other.position, PLAYER_RADIUS)
    one.hit_player = other.hit_player = True
    _propose(one, middle + half_gap)
    _propose(other, middle - half_gap)


@routine
def _propose_all(match: Record) -> bool:
    overlap = False
    for shirt in range(SHIRTS):
        player = match.players[shirt]
        if not player.present:
            continue
        to_ball = squared(player.position - match.ball.position)
        if to_ball < TOUCHING**2 - _SLACK and shirt != match.holder:
            _part_from_ball(match, player)
            overlap = True
        for earlier in range(shirt):
            other = match.players[earlier]
            if squared(player.position - other.position) < _SHOULDERS**2 - _SLACK and other.present:
                _part_players(match, player, other)
                overlap = True
    return overlap


@routine
def collide(match: Record) -> None:
    match.ball.hit = False
    for _ in range(_PASSES):
        if not _propose_all(match):
            break
        _settle(match.ball)
        for shirt in range(SHIRTS):
            _settle(match.players[shirt])
    if match.ball.hit:
        match.ball.velocity *= _REBOUND
    for shirt in range(SHIRTS):
        player = match.players[shirt]
        if player.hit_ball or player.hit_player:
            player.velocity *= _REBOUND
