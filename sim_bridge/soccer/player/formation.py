"""What a team agrees in the locker room: each player's role and home."""

from enum import IntEnum

import numpy as np

from evarium.sim_bridge.soccer.geometry import boxed, clamp
from evarium.sim_bridge.soccer.jit import Record, routine


class Role(IntEnum):
    GOALIE = 0
    DEFENDER = 1
    MIDFIELDER = 2
    FORWARD = 3


# For each size of team, how many play each role. Shirt numbers count from the goal outwards.
_LINES = {
    1: (0, 0, 0, 1),
    2: (1, 0, 0, 1),
    3: (1, 1, 0, 1),
    4: (1, 1, 1, 1),
    5: (1, 2, 1, 1),
    6: (1, 2, 2, 1),
    7: (1, 2, 2, 2),
    8: (1, 3, 2, 2),
    9: (1, 3, 3, 2),
    10: (1, 4, 3, 2),
    11: (1, 4, 4, 2),
}
_DEPTHS = (-49.5, -22.0, -5.0, 13.0)
_SPACINGS = (0.0, 12.0, 15.0, 16.0)
_KICK_OFF_DEPTHS = np.array([-49.5, -27.0, -16.0, -6.0])


def has_keeper(team_size: int) -> bool:
    return team_size > 1


def line_up(team_size: int) -> list[tuple[Role, complex]]:
    """Each player's role, and his home while the ball is on the centre spot."""
    return [
        (role, complex(_DEPTHS[role], _SPACINGS[role] * (place - (count - 1) / 2)))
        for role, count in zip(Role, _LINES[team_size], strict=True)
        for place in range(count)
    ]


@routine
def home(mind: Record, mate: int) -> complex:
    """The formation slides with the ball, and stays onside."""
    if mind.roles[mate] == Role.GOALIE:
        return mind.homes[mate]
    spot = mind.homes[mate] + complex(0.62 * mind.ball.real, 0.3 * mind.ball.imag)
    return boxed(complex(clamp(spot.real, -44.0, mind.offside_line - 1.5), spot.imag), 47.0, 31.0)


@routine
def kick_off_spot(mind: Record) -> complex:
    x, y = _KICK_OFF_DEPTHS[mind.roles[mind.me]], mind.homes[mind.me].imag
    return complex(x if abs(y) > 7.5 else min(x, -10.0), y)
