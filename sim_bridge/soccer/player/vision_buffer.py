"""A ring of 5° segments around the ball, in which nearby players leave danger and safety."""

from evarium.sim_bridge.soccer.geometry import bearing, clamp, heading, length, resized
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.pitch import HALF_LENGTH, HALF_WIDTH, TEAM_SIZE
from evarium.sim_bridge.soccer.player.mind import SEGMENTS, knows

_SEGMENT = 360 / SEGMENTS
_LOOK_AHEAD = 11.0


@routine
def _spread(mind: Record, offset: complex, radius: float, peak: float) -> None:
    """Add a value that is highest in the player's own segment, and fades over `radius` metres."""
    centre = round(bearing(offset) / _SEGMENT)
    reach = int(clamp(57.3 * radius / (length(offset) + 0.1), 10.0, 75.0) / _SEGMENT)
    for away in range(-reach, reach + 1):
        mind.danger[(centre + away) % SEGMENTS] += peak * (1.0 - abs(away) / (reach + 1))


@routine
def _fill(mind: Record, reach: float, mate_danger: float) -> None:
    for segment in range(SEGMENTS):
        mind.danger[segment] = 0.0
    for index in range(2 * TEAM_SIZE):
        offset = mind.tracks[index].position - mind.ball
        if knows(mind, index) and length(offset) < reach:
            opponent = index >= TEAM_SIZE
            _spread(mind, offset, 5.0 if opponent else 2.0, 1.0 if opponent else mate_danger)


@routine
def _best(mind: Record, wanted: complex, span: int, ahead: float) -> tuple[complex, float]:
    """The least dangerous direction within `span` segments, the nearest to `wanted` if in doubt.

    One that leaves the pitch within `ahead` metres, other than into their goal, is dangerous too.
    """
    centre, straight = round(bearing(wanted) / _SEGMENT), resized(wanted, 1.0)
    best, least, danger_there = straight, 1e9, 0.0
    for away in range(-span, span + 1):
        direction = straight * heading(away * _SEGMENT)
        end, danger = mind.ball + direction * ahead, mind.danger[(centre + away) % SEGMENTS]
        wide_of_goal = end.real > HALF_LENGTH - 1.0 and abs(end.imag) > 6.0
        if wide_of_goal or abs(end.imag) > HALF_WIDTH - 1.0 or end.real < -HALF_LENGTH:
            danger += 2.0
        if danger + 0.025 * abs(away) < least:
            best, least, danger_there = direction, danger + 0.025 * abs(away), danger
    return best, danger_there


@routine
def safest_run(mind: Record, wanted: complex) -> tuple[complex, float]:
    """The direction in which to take the ball, and its danger."""
    _fill(mind, _LOOK_AHEAD, 0.3)
    return _best(mind, wanted, 16, 6.0)


@routine
def safest_pass(mind: Record, receiver: int) -> complex:
    """Where to pass: at the receiver, or beside him on the side away from opponents."""
    mate = mind.tracks[receiver]
    offset = mate.position + mate.velocity * 2.0 + 1.0 - mind.ball
    distance = length(offset)
    _fill(mind, distance + 4.0, 0.0)
    _spread(mind, offset, 5.0, -0.5)
    return mind.ball + _best(mind, offset, 3, distance)[0] * distance


@routine
def safest_clearance(mind: Record) -> complex:
    """Far up the pitch, away from opponents, and at least 135° from his own goal."""
    _fill(mind, 25.0, -0.3)
    return mind.ball + _best(mind, mind.ball + HALF_LENGTH, 9, 25.0)[0] * 35.0
