"""Runs a program's move tree or kick tree on what the player believes."""

from evarium.sim_bridge.soccer.geometry import (
    length,
    nearest_on_segment,
    resized,
    squared,
    within,
)
from evarium.sim_bridge.soccer.jit import Record, Records, routine
from evarium.sim_bridge.soccer.noise import uniform
from evarium.sim_bridge.soccer.pitch import TEAM_SIZE
from evarium.sim_bridge.soccer.player.chances import best_shot, furthest_mate, pass_chance
from evarium.sim_bridge.soccer.player.formation import home
from evarium.sim_bridge.soccer.player.kicking import NO_RECEIVER
from evarium.sim_bridge.soccer.player.memory import nearest, someone_closer
from evarium.sim_bridge.soccer.player.mind import OUR_GOAL, THEIR_GOAL, knows
from evarium.sim_bridge.soccer.player.team import Op
from evarium.sim_bridge.soccer.player.vision_buffer import safest_clearance, safest_pass

# What an Int i from 0 to 9 stands for: (i + 1) times these, in metres.
_OF_ME, _OF_HOME, _OF_GOAL, _OPPONENT_CLOSE, _MATE_DISTANCE = 3.0, 3.0, 5.0, 1.0, 4.0
_AWAY = 10.0  # the length of AwayMates and AwayOpps
_ANY_ROLE = -1


@routine
def _holds(mind: Record, op: int, number: float) -> bool:
    if op == Op.SQUAD_1:
        return mind.me == 0 or mind.roles[mind.me - 1] != mind.roles[mind.me]
    if op == Op.OPPONENT_CLOSER or op == Op.MATE_CLOSER:
        return someone_closer(mind, op == Op.OPPONENT_CLOSER)
    if op == Op.OF_ME:
        return within(mind.ball - mind.position, (number + 1) * _OF_ME)
    if op == Op.OF_HOME:
        return within(mind.ball - home(mind, mind.me), (number + 1) * _OF_HOME)
    if op == Op.OF_GOAL:
        return within(mind.ball - THEIR_GOAL, (number + 1) * _OF_GOAL)
    if op == Op.OPPONENT_CLOSE:
        return nearest(mind, True, mind.position)[1] < (number + 1) * _OPPONENT_CLOSE
    return mind.roles[mind.me] == number


@routine
def _pick_mate(mind: Record, role: int, distance: float, otherwise: int) -> int:
    """The known team-mate in this role whose distance is nearest to `distance`."""
    best, least = otherwise, 1e9
    for mate in range(mind.team_size):
        if knows(mind, mate) and (role == _ANY_ROLE or mind.roles[mate] == role):
            misfit = abs(length(mind.tracks[mate].position - mind.position) - distance)
            if misfit < least:
                best, least = mate, misfit
    return best


@routine
def _mate(mind: Record, op: int, number: float, otherwise: int) -> int:
    role = int(number) if op == Op.NEAREST_MATE_TYPE else _ANY_ROLE
    distance = (number + 1) * _MATE_DISTANCE if op == Op.NEAREST_MATE_DIST else 0.0
    return _pick_mate(mind, role, distance, mind.me if op == Op.NEAREST_MATE else otherwise)


@routine
def away_from(mind: Record, opponents: bool) -> complex:
    first, push = TEAM_SIZE if opponents else 0, 0j
    for index in range(first, first + TEAM_SIZE):
        offset = mind.position - mind.tracks[index].position
        push += offset * (knows(mind, index) / (squared(offset) + 0.1))
    return resized(push, _AWAY) if squared(push) > 0.0 else 0j


@routine
def _move(mind: Record, op: int, a: complex, b: complex, c: complex) -> complex:
    here = mind.position
    if op == Op.BALL:
        return mind.meeting - here
    if op == Op.HOME or op == Op.HOME_OF:
        return home(mind, mind.me if op == Op.HOME else int(a.real)) - here
    if op == Op.WEIGHT:
        return (b * a.real + c * (9.0 - a.real)) * (1 / 9)
    if op == Op.BLOCK_GOAL:
        return nearest_on_segment(here, mind.ball, OUR_GOAL) - here
    if op == Op.MATE:
        return mind.tracks[int(a.real)].position - here if knows(mind, int(a.real)) else b
    if op == Op.BLOCK_NEAR_OPP:
        opponent = nearest(mind, True, here)[0]
        if opponent < 0:
            return a
        return nearest_on_segment(here, mind.ball, mind.tracks[opponent].position) - here
    return away_from(mind, op == Op.AWAY_OPPS)


@routine
def _copy(source: Record, node: Record) -> None:
    node.value, node.receiver, node.touch = source.value, source.receiver, source.touch


@routine
def _kick(mind: Record, node: Record, a: Record, b: Record, c: Record) -> None:
    op, mate, least_chance = node.op, NO_RECEIVER, (a.value.real + 1) / 10
    node.receiver, node.touch = NO_RECEIVER, 0
    if op == Op.DRIBBLE:
        node.value, node.touch = b.value, int(a.value.real) + 1
    elif op == Op.KICK_GOAL or op == Op.SHOOT_GOAL:
        target, chance = best_shot(mind)
        node.value = target - mind.position
        if op == Op.SHOOT_GOAL and chance < least_chance:
            _copy(b, node)
    elif op == Op.PASS_MATE:
        _copy(c, node)
        if pass_chance(mind, int(a.value.real)) >= (b.value.real + 1) / 10:
            mate = int(a.value.real)
    else:
        if op != Op.KICK_CLEAR:
            mate = furthest_mate(mind, least_chance if op == Op.PASS_FAR_MATE else 1e-9)
        if op == Op.PASS_FAR_MATE:
            _copy(b, node)
        elif mate < 0:
            node.value = safest_clearance(mind) - mind.position
    if mate >= 0:
        node.value, node.receiver, node.touch = safest_pass(mind, mate) - mind.position, mate, 0


@routine
def _keepaway(mind: Record, op: int, a: complex, b: complex, c: complex, d: complex) -> complex:
    if op == Op.DEFENDER:
        opponent = nearest(mind, True, mind.position)[0]
        return mind.tracks[opponent].position - mind.position if opponent >= 0 else 0j
    if op == Op.MATE_1 or op == Op.MATE_2:
        one = mind.tracks[(mind.me + 1) % 3].position - mind.position
        other = mind.tracks[(mind.me + 2) % 3].position - mind.position
        return one if (squared(one) <= squared(other)) == (op == Op.MATE_1) else other
    if op == Op.IF_SHORTER:
        return c if squared(a) < squared(b) else d
    if op == Op.ROTATE_90:
        return a * -1j
    if op == Op.RANDOM:
        return a * uniform(mind.dice, 0.0, 1.0)
    if op == Op.NEGATE or op == Op.HALVE:
        return a * (-1.0 if op == Op.NEGATE else 0.5)
    total = a + (a if op == Op.DOUBLE else b if op == Op.ADD else -b)
    return total if within(total, 1e6) else resized(total, 1e6)  # or deep trees would overflow


@routine
def run_tree(mind: Record, nodes: Records, kicking: bool) -> int:
    """Evaluate one tree from its leaves up, and return the index of its root."""
    kick_root = nodes[0].children[1]
    root, end = (kick_root, len(nodes)) if kicking else (1, kick_root)
    for index in range(end - 1, root - 1, -1):
        node = nodes[index]
        op, children = node.op, node.children
        a, b, c = nodes[children[0]], nodes[children[1]], nodes[children[2]]
        if op == Op.NUMBER:
            continue
        if op == Op.IF:
            _copy(b if a.value.real else c, node)
        elif op <= Op.MY_TYPE.value:
            node.value = 1.0 if _holds(mind, op, a.value.real) else 0.0
        elif op <= Op.NEAREST_MATE_DIST.value:
            node.value = _mate(mind, op, a.value.real, int(b.value.real))
        elif op <= Op.WEIGHT.value:
            node.value = _move(mind, op, a.value, b.value, c.value)
        elif op <= Op.DRIBBLE.value:
            _kick(mind, node, a, b, c)
        else:
            node.value = _keepaway(mind, op, a.value, b.value, c.value, nodes[children[3]].value)
    return root
