"""How likely a pass or a shot is to get past the opponents that he knows of."""

import math

from evarium.sim_bridge.soccer import pitch
from evarium.sim_bridge.soccer.geometry import clamp, length, relative, resized, within
from evarium.sim_bridge.soccer.jit import Record, routine
from evarium.sim_bridge.soccer.pitch import BALL_DECAY, TEAM_SIZE
from evarium.sim_bridge.soccer.player.formation import Role
from evarium.sim_bridge.soccer.player.mind import THEIR_GOAL, knows

HARDEST = pitch.BALL_SPEED
_TYPICAL_SHOT = 2.6
_SHORTEST_PASS, _LONGEST_PASS = 4.0, 32.0


@routine
def pass_speed(distance: float) -> float:
    """So that the ball arrives briskly, but can be trapped."""
    return min(_TYPICAL_SHOT, 1.1 + (1.0 - BALL_DECAY) * distance)


@routine
def _beats(start: complex, target: complex, speed: float, opponent: complex) -> float:
    local = relative(opponent - start, resized(target - start, 1.0))
    along = clamp(local.real, 0.0, length(target - start))
    remaining = 1.0 - along * (1.0 - BALL_DECAY) / speed
    if remaining <= 0.01:
        return 0.0
    cycles = math.log(remaining) / math.log(BALL_DECAY)
    margin = length(local - along) - 1.1 - 0.75 * max(0.0, cycles - 2.0)
    return 1.0 / (1.0 + math.exp(clamp(-margin * 4.0 / (1.0 + 0.25 * cycles), -30.0, 30.0)))


@routine
def _beats_everyone(mind: Record, target: complex, speed: float) -> float:
    chance = 1.0
    for index in range(TEAM_SIZE, 2 * TEAM_SIZE):
        if knows(mind, index):
            chance *= _beats(mind.ball, target, speed, mind.tracks[index].position)
    return chance


@routine
def pass_chance(mind: Record, mate: int) -> float:
    """0 for one who is unknown, offside, in goal, too near or too far."""
    track = mind.tracks[mate]
    distance = length(track.position - mind.ball)
    eligible = knows(mind, mate) and mind.roles[mate] != Role.GOALIE
    onside = track.position.real <= mind.offside_line
    if not (eligible and onside and _SHORTEST_PASS <= distance <= _LONGEST_PASS):
        return 0.0
    freshness = 1.0 - 0.02 * (mind.step - track.seen)
    return freshness * _beats_everyone(mind, track.position, pass_speed(distance))


@routine
def furthest_mate(mind: Record, least_chance: float) -> int:
    """The team-mate nearest their goal among those whom a pass is this likely to reach, or -1."""
    best, least = -1, 1e9
    for mate in range(mind.team_size):
        to_goal = length(THEIR_GOAL - mind.tracks[mate].position)
        if to_goal < least and pass_chance(mind, mate) >= least_chance:
            best, least = mate, to_goal
    return best


@routine
def best_shot(mind: Record) -> tuple[complex, float]:
    """Where in the goal to aim, and the chance. A keeper out of sight is taken to be in goal."""
    keeper_known = False
    for index in range(TEAM_SIZE, 2 * TEAM_SIZE):
        keeper_known |= knows(mind, index) and within(mind.tracks[index].position - THEIR_GOAL, 15)
    widest = max(0.0, pitch.GOAL_Y - 0.5 - 0.07 * length(THEIR_GOAL - mind.ball))
    best, highest = THEIR_GOAL, 0.0
    for place in range(-2, 3):
        target = THEIR_GOAL + 0.5j * place * widest
        chance = _beats_everyone(mind, target, _TYPICAL_SHOT)
        if not keeper_known:
            chance *= _beats(mind.ball, target, _TYPICAL_SHOT, THEIR_GOAL - 2.0)
        if chance > highest:
            best, highest = target, chance
    return best, highest
