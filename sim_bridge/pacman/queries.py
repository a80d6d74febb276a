"""The number that each of a bot's queries gives. The least of nothing is INFINITE.

With `state.quirks`, some are as broken as in the original game; docs/pacman.md lists them.
"""

from evarium.sim_bridge.pacman.actions import head_for
from evarium.sim_bridge.pacman.names import HOPELESS, INFINITE, NEUTRAL, NOBODY, Query
from evarium.sim_bridge.pacman.paths import (
    distance,
    distance_along,
    distance_onward,
    end_of,
    is_open,
)
from evarium.sim_bridge.pacman.records import Maze, State, lean_kernel
from evarium.sim_bridge.pacman.safety import lead, safety
from evarium.sim_bridge.pacman.targets import (
    distance_to,
    is_threat,
    nearest_edible,
    nearest_pill,
    nearest_power_pill,
    nearest_threat,
)


@lean_kernel
def ask(state: State, maze: Maze, query: int, aim: int) -> int:
    if query >= Query.JUNCTION_LEAD:
        return _margin(state, maze, query, head_for(state, maze, aim))
    if query == Query.PILL and state.quirks:
        return _confused_pill(state, maze, aim)
    if query == Query.POWER_PILL and state.quirks:
        return INFINITE
    if aim == NEUTRAL:
        return _all_around(state, maze, query)
    if query >= Query.JUNCTION_EXITS:
        return _about_junction(state, maze, query, aim)
    if query in (Query.THREAT, Query.EDIBLE):
        return _ghost_ahead(state, maze, query == Query.EDIBLE, aim)
    return _food_ahead(state, maze, query == Query.POWER_PILL, aim)


@lean_kernel
def _all_around(state: State, maze: Maze, query: int) -> int:
    if query == Query.THREAT:
        return _threat_to(state, maze, state.node)
    if query == Query.POWER_PILLS_LEFT:
        return state.power_pills_left
    if query in (Query.MEAN_THREAT, Query.MEAN_EDIBLE):
        return _mean_distance(state, maze, query == Query.MEAN_EDIBLE)
    if query in (Query.EDIBLE_TIME, Query.GHOSTS_IN_LAIR):
        edible_time = in_lair = 0
        for ghost in state.ghosts:
            edible_time = max(edible_time, ghost.edible)
            in_lair += ghost.lair > 0
        return edible_time if query == Query.EDIBLE_TIME else in_lair
    if query == Query.EDIBLE:
        target = nearest_edible(state, maze)
    elif query == Query.PILL:
        target = nearest_pill(state, maze)
    elif query == Query.POWER_PILL:
        target = nearest_power_pill(state, maze)
    else:
        target = nearest_threat(state, maze)
    return distance_to(state, maze, target)


@lean_kernel
def _threat_to(state: State, maze: Maze, node: int) -> int:
    least = INFINITE
    for ghost in state.ghosts:
        if is_threat(ghost):
            least = min(least, distance_onward(maze, ghost.node, ghost.move, node, state.quirks))
    return least


@lean_kernel
def _mean_distance(state: State, maze: Maze, edible: bool) -> int:
    product, count = 1, 0
    for ghost in state.ghosts:
        if ghost.edible > 0 if edible else is_threat(ghost):
            product *= distance(maze, state.node, ghost.node)
            count += 1
    if count <= 1:
        return product if count else INFINITE
    return 1 if state.quirks else int(product ** (1 / count) + 0.5)


@lean_kernel
def _ghost_ahead(state: State, maze: Maze, edible: bool, move: int) -> int:
    least = INFINITE
    if state.quirks or is_open(maze, state.node, move):
        way = maze.coasting[state.node, move] if state.quirks else maze.leaving[state.node, move]
        for ghost in state.ghosts:
            if ghost.edible > 0 if edible else is_threat(ghost):
                least = min(least, distance_along(maze, way, ghost.node, state.quirks))
    return least


@lean_kernel
def _food_ahead(state: State, maze: Maze, power: bool, move: int) -> int:
    if not is_open(maze, state.node, move):
        return INFINITE
    way, least = maze.leaving[state.node, move], INFINITE
    for rank in range(maze.power_pill_count if power else maze.pill_count):
        pill = rank if power else maze.pills_by_distance[state.node, rank]
        if state.has_power_pill[pill] if power else state.has_pill[pill]:
            node = maze.power_pill_node[pill] if power else maze.pill_node[pill]
            if not power and distance(maze, state.node, node) >= least:
                break
            least = min(least, distance_along(maze, way, node, state.quirks))
    return least


@lean_kernel
def _confused_pill(state: State, maze: Maze, aim: int) -> int:
    """The original takes a pill's node for its number when it asks whether it is eaten."""
    least = INFINITE
    for index in range(maze.confused_count):
        node = maze.confused_node[index]
        if state.has_pill[node] and distance(maze, state.node, node) < least:
            for move in range(4):
                if aim in (move, NEUTRAL):
                    way = maze.coasting[state.node, move]
                    least = min(least, distance_along(maze, way, node, state.quirks))
    return least


@lean_kernel
def _about_junction(state: State, maze: Maze, query: int, move: int) -> int:
    walled = not is_open(maze, state.node, move)
    way = maze.leaving[state.node, move]
    if query == Query.JUNCTION_EXITS:
        return 0 if walled else maze.nodes[end_of(way)].exits
    if query == Query.JUNCTION:
        return INFINITE if walled else way.steps
    if query == Query.THREAT_TO_JUNCTION:
        return NOBODY if walled else _threat_to(state, maze, end_of(way))
    least = INFINITE
    for ghost in state.ghosts:
        if ghost.edible > 0 and not walled:
            least = min(least, distance(maze, end_of(way), ghost.node))
    return least


@lean_kernel
def _margin(state: State, maze: Maze, query: int, move: int) -> int:
    if not is_open(maze, state.node, move):
        return 0 if query == Query.SAFETY else HOPELESS
    if query == Query.SAFETY:
        return safety(state, maze, move)
    return max(lead(state, maze, maze.leaving[state.node, move], 0), HOPELESS)
