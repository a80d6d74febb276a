"""The ball and the other players: updated when seen, predicted when not."""

import math

from evarium.sim_bridge.soccer.geometry import (
    capped,
    clamp,
    dot,
    in_view,
    length,
    relative,
    squared,
    whole_heading,
    within,
)
from evarium.sim_bridge.soccer.interface import OURS, UNKNOWN_TEAM, Call
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.pitch import BALL_DECAY, BALL_SPEED, PLAYER_DECAY, TEAM_SIZE
from evarium.sim_bridge.soccer.player.mind import BALL_MEMORY, NEVER, PLAYER_MEMORY, knows

_DISTANCE_ERROR = 0.051  # half a step of the server's logarithmic scale
_PERSISTENCE = 0.8  # how much of his pace an unseen runner is taken to keep each cycle


@routine
def predict(mind: Record, senses: Record, elapsed: int) -> None:
    if senses.kicks != mind.kicks:
        mind.kicks = senses.kicks
        mind.ball_velocity = capped(mind.ball_velocity + mind.expected_kick, BALL_SPEED)
    for _ in range(elapsed):
        mind.ball += mind.ball_velocity
        mind.ball_velocity *= BALL_DECAY
    if senses.hit_ball:
        mind.ball_velocity *= -0.1
    if within(mind.ball_velocity, 1e-3):
        mind.ball_velocity = 0j


@routine
def _velocity(mind: Record, seen: Record, sight_line: complex) -> complex:
    across = math.radians(seen.direction_change) * seen.distance
    return mind.velocity + sight_line * complex(seen.distance_change, across)


@routine
def _note_ball(mind: Record, seen: Record, face: complex) -> None:
    sight_line, age = face * whole_heading(seen.direction), mind.step - mind.ball_seen
    distance = seen.distance
    if age <= 3:  # the prediction may be finer than the reading, where it agrees with it
        slack = distance * _DISTANCE_ERROR
        expected = dot(mind.ball - mind.position, sight_line)
        distance = 0.25 * distance + 0.75 * clamp(expected, distance - slack, distance + slack)
    position = mind.position + sight_line * distance
    surprise = position - mind.ball
    if seen.detailed:
        mind.ball_velocity = _velocity(mind, seen, sight_line)
    elif age > 3:
        mind.ball_velocity = 0j
    elif not within(surprise, 0.3 + 0.03 * distance):
        mind.ball_velocity = capped(mind.ball_velocity + surprise * (0.7 / max(age, 1)), 2.5)
    mind.ball, mind.ball_seen = position, mind.step


@routine
def _likeliest_track(mind: Record, seen: Record, position: complex) -> int:
    """Who a player without a readable number is: the nearest track, else a forgotten one."""
    first = 0 if seen.team == OURS or seen.team == UNKNOWN_TEAM else TEAM_SIZE
    last = mind.team_size if seen.team == OURS else 2 * TEAM_SIZE
    best, least = -1, 1e9
    for index in range(first, last):
        track = mind.tracks[index]
        cost = squared(track.position - position)
        if mind.step - track.seen > PLAYER_MEMORY:
            cost = 100.0 + 0.01 * cost
        if track.seen == mind.step or index == mind.me:
            cost = 1e9
        if cost < least:
            best, least = index, cost
    if seen.team == UNKNOWN_TEAM and least > 9.0:  # a stranger at his back: fear the worst
        return 2 * TEAM_SIZE - 1
    return best


@routine
def _note_player(mind: Record, seen: Record, face: complex) -> None:
    sight_line = face * whole_heading(seen.direction)
    position = mind.position + sight_line * seen.distance
    if 1 <= seen.number <= TEAM_SIZE:
        index = seen.number - 1 + (0 if seen.team == OURS else TEAM_SIZE)
    else:
        index = _likeliest_track(mind, seen, position)
    if index < 0 or index == mind.me or mind.team_size <= index < TEAM_SIZE:
        return
    track = mind.tracks[index]
    track.position, track.seen = position, mind.step
    track.velocity = _velocity(mind, seen, sight_line) * (1 / PLAYER_DECAY) if seen.detailed else 0j
    if seen.kicked and within(position - mind.ball, 5.0):
        mind.barred_until = NEVER
    if seen.kicked or (seen.team != UNKNOWN_TEAM and within(position - mind.ball, 0.8)):
        mind.ours_last = seen.team == OURS


@routine
def _carry_tracks_forward(mind: Record) -> None:
    """Tracks move on only at a look; until the next they are a cycle or two old."""
    cycles = min(mind.step - mind.looked, 3)
    lasting = _PERSISTENCE if cycles == 1 else _PERSISTENCE**2 if cycles == 2 else _PERSISTENCE**3
    for index in range(2 * TEAM_SIZE):
        track = mind.tracks[index]
        track.position += track.velocity * cycles
        track.velocity *= lasting if mind.step - track.seen < 10 else 0.0


@routine
def _forget_the_absent(mind: Record, face: complex) -> None:
    """What should be well inside his view, and is not, has gone elsewhere."""
    edge = whole_heading(mind.width // 2 - 12)
    for index in range(2 * TEAM_SIZE):
        track = mind.tracks[index]
        absent = in_view(relative(track.position - mind.position, face), edge)
        track.seen = NEVER if absent & (track.seen != mind.step) else track.seen
    offset = mind.ball - mind.position
    if mind.ball_seen != mind.step and (in_view(relative(offset, face), edge) or within(offset, 2)):
        mind.ball_seen = min(mind.ball_seen, mind.step - BALL_MEMORY - 1)


@routine
def _estimate_offside_line(mind: Record) -> float:
    last = second = 0.0
    for index in range(TEAM_SIZE, 2 * TEAM_SIZE):
        x = mind.tracks[index].position.real if knows(mind, index) else 0.0
        last, second = max(last, x), max(second, min(last, x))
    keeper_seen = last > 43.0
    return max(second if keeper_seen else last, mind.ball.real)


@routine
def remember(mind: Record, senses: Record, face: complex) -> None:
    """Take in a look."""
    _carry_tracks_forward(mind)
    mind.looked = mind.step
    mind.looks += 1
    if senses.ball_seen:
        _note_ball(mind, senses.ball, face)
    for numbered in (True, False):  # those who are certain claim their tracks first
        for index in range(senses.player_count):
            if senses.players[index].detailed == numbered:
                _note_player(mind, senses.players[index], face)
    _forget_the_absent(mind, face)
    mind.offside_line = _estimate_offside_line(mind)
    if mind.mode != Call.PLAY_ON and mind.mode != Call.GOAL_KICK:
        mind.ball_velocity = 0j


@routine
def nearest(mind: Record, opponents: bool, point: complex) -> tuple[int, float]:
    """The known opponent or outfield team-mate nearest to `point`, or -1, and how far he is."""
    first = TEAM_SIZE if opponents else 0 if mind.keeper or mind.roles[0] else 1
    best, least = -1, 1e6
    for index in range(first, 2 * TEAM_SIZE if opponents else mind.team_size):
        cost = squared(mind.tracks[index].position - point) if knows(mind, index) else 1e6
        if cost < least:
            best, least = index, cost
    return best, math.sqrt(least)


@routine
def someone_closer(mind: Record, opponents: bool) -> bool:
    """Whether another is nearer to where the ball is going. In doubt, he thinks not."""
    spot = mind.ball + mind.ball_velocity * 5.0
    return nearest(mind, opponents, spot)[1] < 0.95 * length(spot - mind.position) - 0.3
