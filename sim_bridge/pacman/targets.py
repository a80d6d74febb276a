"""The nearest of each kind of thing to Ms. Pac-Man, as a node, or NOBODY."""

from evarium.sim_bridge.pacman.names import INFINITE, NOBODY
from evarium.sim_bridge.pacman.paths import distance
from evarium.sim_bridge.pacman.records import Ghost, Maze, State, lean_kernel


@lean_kernel
def is_threat(ghost: Ghost) -> bool:
    return ghost.edible == 0 and ghost.lair == 0


@lean_kernel
def distance_to(state: State, maze: Maze, target: int) -> int:
    return INFINITE if target == NOBODY else distance(maze, state.node, target)


@lean_kernel
def nearest_threat(state: State, maze: Maze) -> int:
    nearest, least = NOBODY, INFINITE
    for ghost in state.ghosts:
        if is_threat(ghost) and distance(maze, state.node, ghost.node) < least:
            nearest, least = ghost.node, distance(maze, state.node, ghost.node)
    return nearest


@lean_kernel
def nearest_edible(state: State, maze: Maze) -> int:
    nearest, least = NOBODY, INFINITE
    for ghost in state.ghosts:
        if ghost.edible > 0 and distance(maze, state.node, ghost.node) < least:
            nearest, least = ghost.node, distance(maze, state.node, ghost.node)
    return nearest


@lean_kernel
def nearest_power_pill(state: State, maze: Maze) -> int:
    nearest, least = NOBODY, INFINITE
    for pill in range(maze.power_pill_count):
        node = maze.power_pill_node[pill]
        if state.has_power_pill[pill] and distance(maze, node, state.node) < least:
            nearest, least = node, distance(maze, node, state.node)
    return nearest


@lean_kernel
def nearest_pill(state: State, maze: Maze) -> int:
    # A pill stays the nearest for as long as every step goes towards it.
    if state.known_pill != NOBODY and state.has_pill[state.known_pill]:
        node = maze.pill_node[state.known_pill]
        if state.time + distance(maze, node, state.node) == state.known_pill_due:
            return node
    if state.pills_left == 0:
        return NOBODY
    rank = 0
    while not state.has_pill[maze.pills_by_distance[state.node, rank]]:
        rank += 1
    state.known_pill = maze.pills_by_distance[state.node, rank]
    node = maze.pill_node[state.known_pill]
    state.known_pill_due = state.time + distance(maze, node, state.node)
    return node
