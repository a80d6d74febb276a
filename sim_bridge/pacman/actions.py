"""The move that each of a bot's actions makes. With no target, it is NEUTRAL."""

from evarium.sim_bridge.pacman.chance import any_forward_move, any_move
from evarium.sim_bridge.pacman.names import INFINITE, NEUTRAL, NOBODY, Action
from evarium.sim_bridge.pacman.paths import (
    distance,
    distance_onward,
    is_open,
    neighbour,
    opposite,
    steer,
)
from evarium.sim_bridge.pacman.records import Maze, State, lean_kernel
from evarium.sim_bridge.pacman.safety import safest_move
from evarium.sim_bridge.pacman.targets import (
    distance_to,
    is_threat,
    nearest_edible,
    nearest_pill,
    nearest_power_pill,
    nearest_threat,
)

_STARTER_ALARM = 20
_TOWARDS, _AWAY = 1, -1


@lean_kernel
def act(state: State, maze: Maze, action: int) -> int:
    if action <= Action.TO_EDIBLE:
        return head_for(state, maze, action)
    if action == Action.SAFEST:
        return safest_move(state, maze)
    if action == Action.RANDOM:
        return any_move(state)
    if action == Action.RANDOM_FORWARD:
        return any_forward_move(state, maze, state.node, state.move)
    if action == Action.HUNT:
        return _hunt(state, maze)
    if action == Action.FLEE and maze.nodes[state.node].exits > 2:
        return _flee_from_junction(state, maze)
    target, sign = _choose_target(state, maze, action)
    return steer(maze, state.node, NEUTRAL, target, sign)


@lean_kernel
def head_for(state: State, maze: Maze, aim: int) -> int:
    """The actions that a query can also look along."""
    if aim <= Action.KEEP_GOING:
        return aim
    if aim == Action.TO_PILL:
        target = nearest_pill(state, maze)
    elif aim == Action.TO_POWER_PILL:
        target = nearest_power_pill(state, maze)
    else:
        target = nearest_edible(state, maze)
    return steer(maze, state.node, NEUTRAL, target, _TOWARDS)


@lean_kernel
def _choose_target(state: State, maze: Maze, action: int) -> tuple[int, int]:
    if action == Action.STARTER:
        return _starter_target(state, maze)
    if action == Action.TO_FOOD:
        return _nearest_food(state, maze), _TOWARDS
    if action == Action.ATTACK:
        return _if_safe(state, maze, nearest_edible(state, maze)), _TOWARDS
    if action == Action.SEEK_FOOD:
        if state.pills_left == 0:
            return nearest_power_pill(state, maze), _TOWARDS
        return _if_safe(state, maze, nearest_pill(state, maze)), _TOWARDS
    if action == Action.ESCAPE:
        refuge = _if_safe(state, maze, nearest_power_pill(state, maze))
        if refuge != NOBODY:
            return refuge, _TOWARDS
    return nearest_threat(state, maze), _AWAY


@lean_kernel
def _if_safe(state: State, maze: Maze, target: int) -> int:
    """The target, unless a threat is nearer to it than she is."""
    if target != NOBODY:
        hers = distance(maze, target, state.node)
        for ghost in state.ghosts:
            if is_threat(ghost) and distance(maze, target, ghost.node) < hers:
                return NOBODY
    return target


@lean_kernel
def _nearest_food(state: State, maze: Maze) -> int:
    pill, power_pill = nearest_pill(state, maze), nearest_power_pill(state, maze)
    nearer = distance_to(state, maze, power_pill) < distance_to(state, maze, pill)
    return power_pill if nearer else pill


@lean_kernel
def _starter_target(state: State, maze: Maze) -> tuple[int, int]:
    for ghost in state.ghosts:
        if is_threat(ghost) and distance(maze, state.node, ghost.node) < _STARTER_ALARM:
            return ghost.node, _AWAY
    prey = nearest_edible(state, maze)
    return (_nearest_food(state, maze) if prey == NOBODY else prey), _TOWARDS


# The last two belong to sequence bots.


@lean_kernel
def _hunt(state: State, maze: Maze) -> int:
    prey = nearest_edible(state, maze)
    best, least = NEUTRAL, INFINITE
    for move in range(4):
        if prey != NOBODY and is_open(maze, state.node, move) and move != opposite(state.move):
            there = neighbour(maze, state.node, move)
            steps = distance_onward(maze, there, state.move, prey, state.quirks)
            if steps < least:
                best, least = move, steps
    return best


@lean_kernel
def _flee_from_junction(state: State, maze: Maze) -> int:
    best, most = NEUTRAL, -1
    for move in range(4):
        there, room = neighbour(maze, state.node, move), INFINITE
        for ghost in state.ghosts:
            if there != NOBODY and is_threat(ghost):
                room = min(room, distance_onward(maze, there, move, ghost.node, state.quirks))
        if most < room < INFINITE:
            best, most = move, room
    return best
