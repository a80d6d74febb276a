"""One tick of the game, once Ms. Pac-Man has chosen her move and the ghosts have their orders."""

from evarium.sim_bridge.pacman.chance import any_forward_move
from evarium.sim_bridge.pacman.names import LEFT, NEUTRAL, NOBODY
from evarium.sim_bridge.pacman.paths import distance, is_open, neighbour, opposite
from evarium.sim_bridge.pacman.records import (
    Ghost,
    Maze,
    Records,
    State,
    inlined_kernel,
    lean_kernel,
)

LIVES = 3
GAME_TICKS = 24_000
LEVEL_TICKS = 4_000
REVERSAL_CHANCE = 0.0015
CONTACT_DISTANCE = 2

PILL_POINTS = 10
POWER_PILL_POINTS = 50
GHOST_POINTS = 200
SPARE_LIFE_POINTS = 800
EXTRA_LIFE_SCORE = 10_000

# By level, round and round. An eaten ghost waits in the lair as long as the first does.
EDIBLE_TICKS = (200, 179, 161, 145, 131, 118)
LAIR_TICKS = (
    (40, 60, 80, 100),
    (35, 53, 71, 89),
    (32, 48, 64, 80),
    (29, 43, 58, 72),
    (26, 39, 52, 65),
    (23, 35, 47, 59),
)


@lean_kernel
def begin(state: State, mazes: Records, seed: int) -> None:
    """Start a game. The state keeps its `team` and `quirks`."""
    state.time = state.level = state.score = state.over = state.had_extra_life = 0
    state.pills_eaten = state.power_pills_eaten = state.ghosts_eaten = state.cursor = 0
    state.lives, state.random, state.safety_time = LIVES, seed, -1
    _begin_level(state, mazes)


@lean_kernel
def advance(state: State, mazes: Records, move: int, random_reversal: bool) -> None:
    maze = mazes[state.maze]
    _move_pacman(state, maze, move)
    empowered = _eat(state, maze)
    if not ((empowered or random_reversal) and _reverse_ghosts(state, maze)):
        _move_ghosts(state, maze)
    _meet_ghosts(state, maze)
    _release_ghosts(state, maze)
    _keep_time(state, mazes)


@inlined_kernel
def will_move(ghost: Ghost) -> bool:
    """An edible ghost moves every other tick."""
    return ghost.lair == 0 and (ghost.edible == 0 or ghost.edible & 1 == 1)


@lean_kernel
def _begin_level(state: State, mazes: Records) -> None:
    state.maze, state.level_time = state.level % len(mazes), 0
    maze = mazes[state.maze]
    state.pills_left, state.power_pills_left = maze.pill_count, maze.power_pill_count
    for pill in range(len(state.has_pill)):
        state.has_pill[pill] = pill < maze.pill_count
    for pill in range(len(state.has_power_pill)):
        state.has_power_pill[pill] = pill < maze.power_pill_count
    _reset(state, maze)


@lean_kernel
def _reset(state: State, maze: Maze) -> None:
    state.node, state.move, state.ghost_value = maze.start, LEFT, GHOST_POINTS
    state.known_pill = NOBODY
    for number in range(4):
        _send_to_lair(state.ghosts[number], maze, LAIR_TICKS[state.level % 6][number])


@lean_kernel
def _send_to_lair(ghost: Ghost, maze: Maze, ticks: int) -> None:
    ghost.node, ghost.move, ghost.edible, ghost.lair = maze.lair, NEUTRAL, 0, ticks
    ghost.apart_until = 0


@inlined_kernel
def _move_pacman(state: State, maze: Maze, move: int) -> None:
    if is_open(maze, state.node, move):
        state.move = move
    if is_open(maze, state.node, state.move):
        state.node = neighbour(maze, state.node, state.move)
    else:
        state.move = NEUTRAL


@inlined_kernel
def _eat(state: State, maze: Maze) -> bool:
    """Whether she ate a power pill."""
    here = maze.nodes[state.node]
    if here.pill != NOBODY and state.has_pill[here.pill]:
        state.has_pill[here.pill] = False
        state.pills_left -= 1
        state.pills_eaten += 1
        state.score += PILL_POINTS
    if here.power_pill == NOBODY or not state.has_power_pill[here.power_pill]:
        return False
    state.has_power_pill[here.power_pill] = False
    state.power_pills_left -= 1
    state.power_pills_eaten += 1
    state.score += POWER_PILL_POINTS
    state.ghost_value = GHOST_POINTS
    for ghost in state.ghosts:
        if ghost.lair == 0:
            ghost.edible = EDIBLE_TICKS[state.level % 6]
    return True


@lean_kernel
def _reverse_ghosts(state: State, maze: Maze) -> bool:
    """Whether any turned."""
    turned = False
    for ghost in state.ghosts:
        if ghost.lair == 0 and ghost.move != NEUTRAL:
            ghost.move = opposite(ghost.move)
            ghost.node = neighbour(maze, ghost.node, ghost.move)
            turned = True
    return turned


@lean_kernel
def _move_ghosts(state: State, maze: Maze) -> None:
    for ghost in state.ghosts:
        if not will_move(ghost):
            continue
        order = ghost.order
        if order != NEUTRAL and order != opposite(ghost.move) and is_open(maze, ghost.node, order):
            ghost.move = order
        elif not is_open(maze, ghost.node, ghost.move):
            ghost.move = any_forward_move(state, maze, ghost.node, ghost.move)
        ghost.node = neighbour(maze, ghost.node, ghost.move)


@lean_kernel
def _meet_ghosts(state: State, maze: Maze) -> None:
    for ghost in state.ghosts:
        if ghost.lair > 0 or state.time < ghost.apart_until:
            continue
        gap = distance(maze, state.node, ghost.node) - CONTACT_DISTANCE
        if gap > 0:
            ghost.apart_until = state.time + gap // 2  # it closes by two steps a tick at most
            continue
        if ghost.edible == 0:
            state.lives -= 1
            if state.lives == 0:
                state.over = True
            else:
                _reset(state, maze)
            return
        state.score += state.ghost_value
        state.ghost_value *= 2
        state.ghosts_eaten += 1
        _send_to_lair(ghost, maze, LAIR_TICKS[state.level % 6][0])
    for ghost in state.ghosts:
        ghost.edible = max(ghost.edible - 1, 0)


@lean_kernel
def _release_ghosts(state: State, maze: Maze) -> None:
    for ghost in state.ghosts:
        if ghost.lair > 0:
            ghost.lair -= 1
            if ghost.lair == 0:
                ghost.node = maze.ghost_start


@lean_kernel
def _keep_time(state: State, mazes: Records) -> None:
    if state.score >= EXTRA_LIFE_SCORE and not state.had_extra_life:
        state.had_extra_life = True
        state.lives += 1
    state.time += 1
    state.level_time += 1
    if state.time >= GAME_TICKS:
        state.over = True
        state.score += SPARE_LIFE_POINTS * state.lives
    elif state.pills_left + state.power_pills_left == 0 or state.level_time >= LEVEL_TICKS:
        state.level += 1
        _begin_level(state, mazes)
