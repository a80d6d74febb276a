"""What kernels work on: a maze's tables, a game's state and a bot's instructions.

Each is a numpy record of fixed size. A record passes between kernels as one pointer with no
reference counting, which is what lets the game be written as many small functions.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evarium.sim_bridge.kernel import kernel
from evarium.sim_bridge.pacman.layout import (
    MOST_JUNCTIONS,
    MOST_NODES,
    MOST_PILLS,
    MOST_POWER_PILLS,
)

# For kernels that allocate nothing and never divide by zero.
lean_kernel = kernel(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)
inlined_kernel = kernel(_nrt=False, error_model="numpy", no_cfunc_wrapper=True, forceinline=True)

# Type checkers cannot see a record's fields.
Way: TypeAlias = Any
Maze: TypeAlias = Any
Ghost: TypeAlias = Any
State: TypeAlias = Any
Records: TypeAlias = NDArray[Any]


def _record(integers: str, *others: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype([*((name, np.int64) for name in integers.split()), *others], align=True)


# The walk from a node to the next junction.
WAY = np.dtype(
    [
        ("end", np.int16),  # the junction's node
        ("heading", np.int16),  # on arrival
        ("arrival", np.int16),  # both together, as a row of `onward`
        ("steps", np.int16),
        ("corridor", np.int16),
        ("offset", np.int16),  # where along the corridor it starts
        ("sign", np.int16),  # whether offsets rise or fall from there
    ],
    align=True,
)

# Small, so that a maze's nodes stay in the processor's cache.
NODE = np.dtype(
    [
        *((name, np.int16) for name in ["x", "y", "exits", "pill", "power_pill"]),
        ("corridor", np.int16),
        ("offset", np.int16),
        ("neighbour", np.int16, 5),  # by move
    ],
    align=True,
)

MAZE = _record(
    "start ghost_start lair pill_count power_pill_count confused_count",
    ("nodes", NODE, MOST_NODES),
    ("leaving", WAY, (MOST_NODES, 4)),  # by the first move
    ("coasting", WAY, (MOST_NODES, 5)),  # by the last move, which may not be undone
    ("pill_node", np.int64, MOST_PILLS),
    ("power_pill_node", np.int64, MOST_POWER_PILLS),
    ("confused_node", np.int64, MOST_PILLS),  # pill nodes whose number is also a pill's
    ("pills_by_distance", np.int16, (MOST_NODES, MOST_PILLS)),
    ("distance", np.int16, (MOST_NODES, MOST_NODES)),
    # No-reversal distances from a junction: [quirks, arrival, target].
    ("onward", np.int16, (2, MOST_JUNCTIONS * 5, MOST_NODES)),
)

GHOST = _record(
    "node move edible lair order apart_until"  # the time before which it cannot touch Ms. Pac-Man
)

# One corridor of a route that the search for safety has yet to try.
LEG = _record("node move begun")
MOST_LEGS = 64  # tried in one search; each adds at most three

STATE = _record(
    "time level_time level score lives ghost_value node move "
    "maze team quirks over had_extra_life pills_left power_pills_left "
    "pills_eaten power_pills_eaten ghosts_eaten "
    "cursor "  # the bot's next instruction
    "known_pill known_pill_due safety_time",  # answers that are kept for later
    ("safety", np.int64, 4),
    ("random", np.uint64),
    ("ghosts", GHOST, 4),
    ("legs", LEG, 3 * MOST_LEGS),
    ("has_power_pill", np.uint8, MOST_POWER_PILLS),
    ("has_pill", np.uint8, MOST_PILLS),
)

OPERAND = _record("query aim constant")

# A test goes on at `then` or `otherwise`. An action ends the tick, and the next starts at `then`.
INSTRUCTION = _record(
    "action then otherwise relation",  # bits: it holds if less, if equal, if greater
    ("left", OPERAND),
    ("right", OPERAND),
)

OUTCOME = _record("score level time ghosts_eaten pills_eaten power_pills_eaten")
