"""Skills without the ball: turning, moving, intercepting and marking."""

from evarium.sim_bridge.soccer import pitch
from evarium.sim_bridge.soccer.geometry import bearing, boxed, clamp, length, resized, within, wrap
from evarium.sim_bridge.soccer.interface import Action
from evarium.sim_bridge.soccer.jit import Record, routine

_COASTING = 1 / (1 - pitch.PLAYER_DECAY)  # times his velocity: how far he slides without dashing
_RESERVE = pitch.TIRED + 150.0  # below TIRED he would lose recovery for the rest of the half
_HORIZON = 50


@routine
def turn_by(mind: Record, command: Record, angle: float) -> None:
    sluggishness = 1.0 + pitch.INERTIA * length(mind.velocity)
    command.action = Action.TURN.value
    command.direction = clamp(angle * sluggishness, -180.0, 180.0)
    mind.expected_turn = command.direction / sluggishness


@routine
def face(mind: Record, command: Record, point: complex, tolerance: float) -> bool:
    """Turn towards `point`; False if there is no need."""
    angle = wrap(bearing(point - mind.position - mind.velocity) - mind.body)
    if abs(angle) > tolerance:
        turn_by(mind, command, angle)
    return abs(angle) > tolerance


@routine
def dash(mind: Record, command: Record, power: float, direction: float) -> None:
    spare = mind.stamina - (_RESERVE if mind.capacity > 0.0 else 0.0)
    command.action, command.direction = Action.DASH.value, direction
    command.power = clamp(spare, 0.0, power)


@routine
def _go(mind: Record, command: Record, target: complex, tolerance: float, power: float) -> None:
    """Run until he would come to rest within `tolerance` of the target, then watch the ball."""
    offset = target - mind.position - mind.velocity * _COASTING
    distance = length(offset)
    if distance <= tolerance:
        face(mind, command, mind.ball, 20.0)
        return
    angle = wrap(bearing(offset) - mind.body)
    power = min(power, 30.0 + 100.0 * distance)
    if abs(angle) <= clamp(50.0 * tolerance / distance, 14.0, 40.0):
        dash(mind, command, power, 0.0)
    elif distance < tolerance + 0.6:  # a side step is quicker than a turn and a dash
        dash(mind, command, power, angle)
    else:
        turn_by(mind, command, angle)


@routine
def sprint_to(mind: Record, command: Record, target: complex) -> None:
    _go(mind, command, target, 0.45, 100.0)


@routine
def move_to(mind: Record, command: Record, target: complex) -> None:
    """At a pace that leaves stamina for the ball."""
    target = boxed(target, pitch.HALF_LENGTH, pitch.HALF_WIDTH)
    _go(mind, command, target, 1.5, clamp((mind.stamina - 3000.0) / 30, 35.0, 100.0))


@routine
def find_meeting(mind: Record) -> None:
    """The first place on the ball's path that he can reach in time."""
    offset, velocity, cycles = mind.ball - mind.position, mind.ball_velocity, 0
    while cycles < _HORIZON and not within(velocity, 0.08):
        cycles += 1
        offset += velocity
        velocity *= pitch.BALL_DECAY
        if within(offset - mind.velocity, 0.75 + 0.9 * max(0.0, cycles - 1.5)):
            break
    else:
        cycles = max(cycles, int(length(offset)))
    mind.meeting, mind.meeting_cycles = mind.position + offset, cycles


@routine
def intercept(mind: Record, command: Record) -> None:
    sprint_to(mind, command, mind.meeting)


@routine
def mark(mind: Record, command: Record, opponent: int) -> None:
    """Stand between him and the ball."""
    position = mind.tracks[opponent].position
    move_to(mind, command, position + resized(mind.ball - position, 2.0))


@routine
def look_for_ball(mind: Record, command: Record) -> None:
    if mind.looked == mind.step:  # turning between looks would skip part of the pitch
        turn_by(mind, command, mind.width - 10.0)
