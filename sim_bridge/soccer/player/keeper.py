"""Goalkeeping. Every team's keeper moves and catches alike; its program decides his kicks."""

from evarium.sim_bridge.soccer import pitch
from evarium.sim_bridge.soccer.geometry import bearing, clamp, length, resized, within, wrap
from evarium.sim_bridge.soccer.interface import Action
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.player.memory import nearest
from evarium.sim_bridge.soccer.player.mind import OUR_GOAL
from evarium.sim_bridge.soccer.player.running import dash, face, intercept, sprint_to

_STANDS_OUT = 2.5
_TOO_FAST_TO_TRAP = 1.5


@routine
def _well_inside_area(point: complex) -> bool:
    return point.real < -pitch.PENALTY_X - 1.0 and abs(point.imag) < pitch.PENALTY_Y - 1.0


@routine
def try_catch(mind: Record, command: Record) -> bool:
    offset = mind.ball - mind.position
    angle = wrap(bearing(offset) - mind.body)
    back_pass = mind.ours_last and within(mind.ball_velocity, _TOO_FAST_TO_TRAP)
    if back_pass or abs(angle) > 110.0 or not within(offset, pitch.CATCH_LENGTH - 0.03):
        return False
    if _well_inside_area(mind.ball):
        command.action, command.direction = Action.CATCH.value, clamp(angle, -90.0, 90.0)
    return _well_inside_area(mind.ball)


@routine
def guard_goal(mind: Record, command: Record) -> None:
    """Stand in the ball's way, and shuffle rather than turn his back on it."""
    sight = resized(mind.ball - OUR_GOAL, _STANDS_OUT)
    post = OUR_GOAL + complex(max(sight.real, 1.0), 1.8 * sight.imag)
    offset = post - mind.position - mind.velocity
    if not within(offset, 2.5):
        sprint_to(mind, command, post)
    elif not face(mind, command, mind.ball, 25.0) and not within(offset, 0.5):
        dash(mind, command, 80.0, wrap(bearing(offset) - mind.body))


@routine
def keep_goal(mind: Record, command: Record) -> None:
    velocity, depth = mind.ball_velocity, mind.ball.real - OUR_GOAL.real
    reaches_line = depth + velocity.real / (1.0 - pitch.BALL_DECAY) < 0.0 < depth
    crossing = mind.ball.imag - velocity.imag * depth / min(velocity.real, -0.01)
    on_target = reaches_line and abs(crossing) < pitch.GOAL_Y + 1.5
    first = length(mind.meeting - mind.position) < nearest(mind, True, mind.meeting)[1]
    if on_target and mind.meeting.real < OUR_GOAL.real:
        sprint_to(mind, command, complex(OUR_GOAL.real + 0.5, crossing))
    elif _well_inside_area(mind.meeting) and mind.meeting.real > OUR_GOAL.real:
        if on_target or first or mind.meeting_cycles <= 3:
            intercept(mind, command)
        else:
            guard_goal(mind, command)
    else:
        guard_goal(mind, command)
