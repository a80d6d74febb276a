"""The action selection network: sensor nodes urge behaviour nodes through weighted links.

Two switches come first. HasBall chooses between the behaviours with and without the ball, and
BallPosition, which is on while a team-mate has it, between supporting and defending. Of the
behaviours that are left, a mutex activates the most urgent.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from evarium.sim_bridge.soccer.geometry import clamp, length, resized, within
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.pitch import TEAM_SIZE
from evarium.sim_bridge.soccer.player.chances import best_shot, furthest_mate, pass_chance
from evarium.sim_bridge.soccer.player.formation import home
from evarium.sim_bridge.soccer.player.interpreter import away_from
from evarium.sim_bridge.soccer.player.kicking import NO_RECEIVER
from evarium.sim_bridge.soccer.player.memory import nearest
from evarium.sim_bridge.soccer.player.mind import BALL_MEMORY, PLACE_MEMORY, THEIR_GOAL, knows
from evarium.sim_bridge.soccer.player.running import face, intercept, look_for_ball, mark, move_to
from evarium.sim_bridge.soccer.player.vision_buffer import safest_pass, safest_run


class Sensor(IntEnum):
    Bias = 0
    BallMissing = 1
    PlayerMissing = 2
    BallDistance = 3
    PlayerPosition = 4
    Attacking = 5
    PlayerMarked = 6
    MoveToPass = 7
    MoveAway = 8
    MoveFree = 9
    GoalFree = 10
    GoalDistance = 11
    Threatened = 12
    VisionMove = 13
    VisionPass = 14


class Behaviour(IntEnum):
    LookForBall = 0
    Intercept = 1
    MoveBack = 2
    DoNothing = 3
    MarkPlayer = 4
    FindSpace = 5
    MoveWithBall = 6
    Strategy = 7
    LongPass = 8
    ShootToGoal = 9


class Link(NamedTuple):
    behaviour: Behaviour
    sensor: Sensor
    sign: int


def _links(behaviour: Behaviour, **signs: int) -> list[Link]:
    return [Link(behaviour, Sensor[name], sign) for name, sign in signs.items()]


LINKS = (
    *_links(Behaviour.LookForBall, BallMissing=1, PlayerMissing=1),
    *_links(Behaviour.Intercept, Bias=1, BallDistance=-1, PlayerPosition=1, Attacking=1),
    *_links(Behaviour.Intercept, MoveToPass=1, MoveAway=-1),
    *_links(Behaviour.MoveBack, Bias=1, PlayerPosition=-1, Attacking=-1),
    *_links(Behaviour.DoNothing, PlayerPosition=1, BallDistance=1),
    *_links(Behaviour.MarkPlayer, PlayerMarked=1, PlayerPosition=1),
    *_links(Behaviour.FindSpace, MoveAway=1, MoveFree=1),
    *_links(Behaviour.MoveWithBall, Bias=1, PlayerPosition=1, Threatened=-1, VisionMove=1),
    *_links(Behaviour.Strategy, Threatened=1, VisionPass=1, GoalDistance=-1),
    *_links(Behaviour.LongPass, Threatened=1, VisionPass=1),
    *_links(Behaviour.ShootToGoal, Bias=1, GoalFree=1, GoalDistance=-1),
)
_WIRING = np.array(LINKS, dtype=np.int64)
_AREA_RADIUS = 10.0


@routine
def _sense_self(mind: Record) -> None:
    sensed = mind.sensed
    sensed[Sensor.Bias.value] = 1.0
    inside = 1.0 - length(home(mind, mind.me) - mind.position) / _AREA_RADIUS
    sensed[Sensor.PlayerPosition.value] = max(inside, -1.0)
    sensed[Sensor.Attacking.value] = mind.step < mind.attacking_until


@routine
def _strongest(mind: Record, first: int, last: int, barred: int) -> int:
    for behaviour in range(first, last + 1):
        mind.urges[behaviour] = -1e9 if behaviour == barred else 0.0
    for link in range(len(_WIRING)):
        behaviour, sensor, sign = _WIRING[link, 0], _WIRING[link, 1], _WIRING[link, 2]
        if first <= behaviour <= last:
            mind.urges[behaviour] += sign * mind.weights[link] * mind.sensed[sensor]
    best = first
    for behaviour in range(first, last + 1):
        best = behaviour if mind.urges[behaviour] > mind.urges[best] else best
    return best


@routine
def network_move(mind: Record, command: Record) -> None:
    _sense_self(mind)
    sensed, here = mind.sensed, mind.position
    opponent, gap = nearest(mind, True, here)
    mate_to_ball, to_ball = nearest(mind, False, mind.ball)[1], length(mind.meeting - here)
    mate_has_ball = mate_to_ball < min(3.0, to_ball)
    unmarked = gap < 15.0 and nearest(mind, False, mind.tracks[opponent].position)[1] > gap
    sensed[Sensor.BallMissing.value] = clamp((mind.step - mind.ball_seen - 4) / BALL_MEMORY, 0, 9)
    sensed[Sensor.PlayerMissing.value] = mind.step - mind.located > PLACE_MEMORY // 2
    sensed[Sensor.BallDistance.value] = min(to_ball / 20.0, 2.0)
    sensed[Sensor.PlayerMarked.value] = unmarked
    sensed[Sensor.MoveToPass.value] = mind.step < mind.chasing_until
    sensed[Sensor.MoveAway.value] = mate_has_ball and to_ball < 8.0
    sensed[Sensor.MoveFree.value] = gap < 4.0
    off = Behaviour.FindSpace if opponent >= 0 and not mate_has_ball else Behaviour.MarkPlayer
    chosen = _strongest(mind, Behaviour.LookForBall.value, Behaviour.FindSpace.value, off.value)
    if chosen == Behaviour.LookForBall and mind.urges[chosen] > 0.0:
        look_for_ball(mind, command)
    elif chosen == Behaviour.Intercept:
        intercept(mind, command)
    elif chosen == Behaviour.MoveBack:
        move_to(mind, command, home(mind, mind.me))
    elif chosen == Behaviour.MarkPlayer:
        mark(mind, command, opponent)
    elif chosen == Behaviour.FindSpace:
        move_to(mind, command, here + away_from(mind, True) + resized(here - mind.ball, 5.0))
    else:
        face(mind, command, mind.ball, 20.0)


@routine
def network_kick(mind: Record) -> tuple[complex, int, int]:
    """The target, receiver and touch for `play_ball`."""
    _sense_self(mind)
    sensed, to_goal = mind.sensed, THEIR_GOAL - mind.ball
    target, chance = best_shot(mind)
    mate, threats = furthest_mate(mind, 0.5), 0
    for index in range(TEAM_SIZE, 2 * TEAM_SIZE):
        threats += knows(mind, index) and within(mind.tracks[index].position - mind.position, 5.0)
    sensed[Sensor.GoalFree.value] = chance
    sensed[Sensor.GoalDistance.value] = length(to_goal) / 30.0
    sensed[Sensor.Threatened.value] = min(threats, 3) / 2
    sensed[Sensor.VisionMove.value] = 1.0 - min(safest_run(mind, to_goal)[1], 1.0)
    sensed[Sensor.VisionPass.value] = pass_chance(mind, mate) if mate >= 0 else -1.0
    chosen = _strongest(mind, Behaviour.MoveWithBall.value, Behaviour.ShootToGoal.value, -1)
    if chosen == Behaviour.MoveWithBall:
        return THEIR_GOAL, NO_RECEIVER, 3
    if chosen == Behaviour.ShootToGoal or mate < 0:
        return target, NO_RECEIVER, 0
    if chosen == Behaviour.Strategy:  # a one-two: run on, to be the furthest man for the return
        mind.running_until, mind.run_to = mind.step + 15, mind.position + resized(to_goal, 14.0)
    return safest_pass(mind, mate), mate, 0
