"""Races against the ghosts, who are assumed to take whichever way is worst for Ms. Pac-Man."""

from evarium.sim_bridge.pacman.names import INFINITE, SAFE
from evarium.sim_bridge.pacman.paths import (
    distance,
    distance_along,
    distance_onward,
    end_of,
    is_open,
    opposite,
)
from evarium.sim_bridge.pacman.records import (
    MOST_LEGS,
    Maze,
    State,
    Way,
    inlined_kernel,
    lean_kernel,
)
from evarium.sim_bridge.pacman.rules import CONTACT_DISTANCE

_UNKNOWN = -1


@lean_kernel
def lead(state: State, maze: Maze, way: Way, ticks_before: int) -> int:
    """Her lead at the end of `way`, which she begins after `ticks_before`; negative if she loses.

    A ghost that is still edible when she gets there does not race. One in the corridor itself
    counts as having passed the junction already.
    """
    end, her_ticks, least = end_of(way), ticks_before + way.steps, INFINITE
    for ghost in state.ghosts:
        if ghost.edible > her_ticks:
            continue
        if ghost.lair > 0:
            its_ticks = ghost.lair + distance(maze, maze.ghost_start, end)
        else:
            its_ticks = distance_along(maze, way, ghost.node, state.quirks) - way.steps
            if its_ticks > 0:
                its_ticks = distance_onward(maze, ghost.node, ghost.move, end, state.quirks)
        least = min(least, its_ticks - her_ticks)
    return least


@lean_kernel
def safety(state: State, maze: Maze, move: int) -> int:
    """How many steps she can run, beginning with `move`, before any threat could touch her.

    It is at most SAFE, which a route also earns by reaching a power pill in time.
    """
    if state.safety_time != state.time:
        state.safety_time = state.time
        for each in range(4):
            state.safety[each] = _UNKNOWN
    if state.safety[move] == _UNKNOWN:
        state.safety[move] = _longest_run(state, maze, move)
    return state.safety[move]


@lean_kernel
def safest_move(state: State, maze: Maze) -> int:
    """Of equally safe moves she keeps to her last, so as not to dither."""
    best, most = state.move, _UNKNOWN
    if is_open(maze, state.node, best):
        most = safety(state, maze, best)
    for move in range(4):
        if most < SAFE and is_open(maze, state.node, move) and safety(state, maze, move) > most:
            best, most = move, safety(state, maze, move)
    return best


@lean_kernel
def _longest_run(state: State, maze: Maze, first_move: int) -> int:
    """A depth-first search over routes that never turn back, from junction to junction."""
    pending, longest = _push(state, 0, state.node, first_move, 0), 0
    for _ in range(MOST_LEGS):
        pending -= 1
        leg = state.legs[pending]
        way, begun = maze.leaving[leg.node, leg.move], leg.begun
        margin = lead(state, maze, way, begun) - CONTACT_DISTANCE
        # A ghost that is first at the junction meets her halfway.
        reach = begun + way.steps + min(margin // 2, 0)
        if reach >= SAFE or _passes_power_pill(state, maze, way, reach - begun):
            return SAFE
        longest = max(longest, reach)
        for move in range(4):
            if margin > 0 and move != opposite(way.heading) and is_open(maze, end_of(way), move):
                pending = _push(state, pending, end_of(way), move, reach)
        if pending == 0:
            break
    return longest


@inlined_kernel
def _push(state: State, pending: int, node: int, move: int, begun: int) -> int:
    leg = state.legs[pending]
    leg.node, leg.move, leg.begun = node, move, begun
    return pending + 1


@inlined_kernel
def _passes_power_pill(state: State, maze: Maze, way: Way, within: int) -> bool:
    for pill in range(maze.power_pill_count):
        node = maze.power_pill_node[pill]
        on_the_way = maze.nodes[node].corridor == way.corridor or node == way.end
        if not (on_the_way and state.has_power_pill[pill]):
            continue
        if distance_along(maze, way, node, state.quirks) <= within:
            return True
    return False
