"""What the server would tell each player after a cycle."""

import math

import numpy as np
from numpy.typing import NDArray

from evarium.sim_bridge.soccer import pitch
from evarium.sim_bridge.soccer.geometry import (
    bearing,
    heading,
    in_view,
    length,
    relative,
    whole_heading,
    within,
    wrap,
)
from evarium.sim_bridge.soccer.interface import MESSAGE_LENGTH, NARROW, OURS, THEIRS, UNKNOWN_TEAM
from evarium.sim_bridge.soccer.jit import Record, Records, entry, routine
from evarium.sim_bridge.soccer.noise import uniform
from evarium.sim_bridge.soccer.pitch import FEELING_DISTANCE, LANDMARKS
from evarium.sim_bridge.soccer.state import SHIRTS

_CLEAR_DISTANCE = 20.0  # details fade between this and twice as far
_CELLS_PER_METRE, _FURTHEST = 16, 145


def _blur_table(coarseness: float) -> NDArray[np.float64]:
    """The server rounds a distance's logarithm, then the result; here that is a look-up.

    A row covers a sixteenth of a metre, in which the reading changes at most once. It holds the
    reading before that change, the reading after it, and the distance at which it happens.
    """
    rungs = np.arange(round(-4 / coarseness), round(5.5 / coarseness))
    readings = np.round(np.exp(rungs * coarseness), 1)
    changes = np.flatnonzero(np.diff(readings))
    edges = np.exp((rungs[changes] + 0.5) * coarseness)
    upcoming = np.searchsorted(edges, np.arange(_FURTHEST * _CELLS_PER_METRE) / _CELLS_PER_METRE)
    rung = changes[upcoming]
    return np.column_stack([readings[rung], readings[rung + 1], edges[upcoming]])


_LANDMARK_BLUR, _MOVER_BLUR = _blur_table(0.01), _blur_table(0.1)


@routine
def blurred(distance: float, table: NDArray[np.float64]) -> float:
    row = min(int(distance * _CELLS_PER_METRE), len(table) - 1)
    return table[row, int(distance >= table[row, 2])]


@routine
def _see_landmarks(viewer: Record, face: complex, edge: complex, senses: Record) -> None:
    # Two loops, because a branch on visibility is mispredicted too often.
    count = 0
    for which in range(len(LANDMARKS)):
        senses.landmarks[count].which = which
        count += in_view(relative(LANDMARKS[which] - viewer.position, face), edge)
    senses.landmark_count = count
    for index in range(count):
        mark = senses.landmarks[index]
        local = relative(LANDMARKS[mark.which] - viewer.position, face)
        mark.distance = blurred(length(local), _LANDMARK_BLUR)
        mark.direction = round(bearing(local))


@routine
def _see_lines(viewer: Record, face: complex, senses: Record) -> None:
    senses.line_count = 0
    for which in range(4):
        outwards = whole_heading(90 * which)
        start, ray = relative(viewer.position, outwards), relative(face, outwards)
        depth = pitch.HALF_WIDTH if which % 2 else pitch.HALF_LENGTH
        half_span = pitch.HALF_LENGTH if which % 2 else pitch.HALF_WIDTH
        if (depth - start.real) * ray.real <= 1e-9:
            continue
        distance = (depth - start.real) / ray.real
        if abs(start.imag + distance * ray.imag) <= half_span:
            askew = wrap(90.0 * which - viewer.body - viewer.neck + (0 if ray.real > 0.0 else 180))
            mark = senses.lines[senses.line_count]
            mark.which, mark.distance = which, blurred(distance, _LANDMARK_BLUR)
            mark.direction = round(askew - 90.0 if askew > 0.0 else askew + 90.0)
            senses.line_count += 1


@routine
def _sight(dice: Record, local: complex, motion: complex, visible: bool, seen: Record) -> None:
    """Report a place and a velocity that are both relative to the viewer's face."""
    distance = length(local) + 1e-12
    seen.distance, seen.direction = blurred(distance, _MOVER_BLUR), round(bearing(local))
    seen.detailed = visible and seen.distance <= uniform(dice, 1.0, 2.0) * _CLEAR_DISTANCE
    seen.team, seen.number, seen.kicked, seen.goalie = UNKNOWN_TEAM, 0, False, False
    seen.distance_change = seen.direction_change = 0.0
    seen.body = seen.face = 0
    if seen.detailed:
        change = relative(motion, local) * (1.0 / (distance * distance))
        seen.distance_change = seen.distance * round(change.real * 50) * 0.02
        seen.direction_change = round(math.degrees(change.imag) * 10) * 0.1


@routine
def _see_players(match: Record, shirt: int, face: complex, edge: complex, senses: Record) -> None:
    viewer = match.players[shirt]
    count = 0
    for index in range(SHIRTS):
        other = match.players[index]
        local = relative(other.position - viewer.position, face)
        noticed = in_view(local, edge) | within(local, FEELING_DISTANCE)
        senses.players[count].number = index
        count += noticed & other.present & (index != shirt)
    senses.player_count = count
    for index in range(count):
        seen = senses.players[index]
        other = match.players[seen.number]
        local = relative(other.position - viewer.position, face)
        visible = in_view(local, edge)
        _sight(match.dice, local, relative(other.velocity - viewer.velocity, face), visible, seen)
        if visible:
            seen.team = OURS if other.side == viewer.side else THEIRS
        if seen.detailed:
            seen.number, seen.kicked, seen.goalie = other.number, other.kicked, other.goalie
            body = other.body - viewer.body - viewer.neck
            seen.body, seen.face = round(wrap(body)), round(wrap(body + other.neck))


@routine
def _see(match: Record, shirt: int, senses: Record) -> None:
    viewer = match.players[shirt]
    face, edge = heading(viewer.body + viewer.neck), whole_heading(viewer.width // 2)
    _see_landmarks(viewer, face, edge, senses)
    _see_lines(viewer, face, senses)
    _see_players(match, shirt, face, edge, senses)
    local = relative(match.ball.position - viewer.position, face)
    visible = in_view(local, edge)
    senses.ball_seen = visible or within(local, FEELING_DISTANCE)
    if senses.ball_seen:
        motion = relative(match.ball.velocity - viewer.velocity, face)
        _sight(match.dice, local, motion, visible, senses.ball)


@routine
def _hear_team(match: Record, shirt: int, side: int, heard: Record) -> None:
    """One message, drawn from those that `side` said within earshot."""
    listener = match.players[shirt]
    heard.message.length = candidates = 0
    for index in range(match.speaker_count):
        speaker = match.players[match.speakers[index]]
        offset = speaker.position - listener.position
        audible = match.speakers[index] != shirt and within(offset, pitch.HEARING_DISTANCE)
        if audible and speaker.side == side:
            candidates += 1
            if uniform(match.dice, 0.0, float(candidates)) < 1.0:
                heard.number = speaker.number if side == listener.side else 0
                heard.direction = round(wrap(bearing(offset) - listener.body))
                heard.message.length = speaker.said.length
                for letter in range(MESSAGE_LENGTH):
                    heard.message.letters[letter] = speaker.said.letters[letter]


@routine
def _feel(player: Record, senses: Record) -> None:
    senses.width, senses.neck = player.width, int(player.neck)
    senses.stamina, senses.effort, senses.capacity = player.stamina, player.effort, player.capacity
    senses.speed = round(length(player.velocity) * 100) * 0.01
    senses.speed_direction = int(wrap(bearing(player.velocity) - player.body - player.neck))
    senses.kicks, senses.turns = player.kicks, player.turns
    senses.hit_ball, senses.hit_player = player.hit_ball, player.hit_player


@entry
def sense(match: Record, everyone: Records) -> None:
    for shirt in range(SHIRTS):
        player, senses = match.players[shirt], everyone[shirt]
        if not player.present:
            continue
        senses.step, senses.time = match.step, match.time
        _feel(player, senses)
        senses.looked = (match.step - player.looked_at) * NARROW >= player.width
        if senses.looked:
            player.looked_at = match.step
            _see(match, shirt, senses)
        _hear_team(match, shirt, player.side, senses.from_mate)
        _hear_team(match, shirt, 1 - player.side, senses.from_opponent)
        senses.call_count = match.call_count
        for index in range(match.call_count):
            senses.calls[index].call = match.calls[index].call
            senses.calls[index].side = match.calls[index].side
