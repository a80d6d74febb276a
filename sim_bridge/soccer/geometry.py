"""Plane geometry. A vector is a complex number x + iy, and angles are in degrees."""

import cmath
import math

import numpy as np

from evarium.sim_bridge.soccer.jit import routine

_HALF_TABLE = 512  # no angle here is more than a turn and a quarter
_WHOLE_DEGREES = np.array(
    [cmath.rect(1.0, math.radians(angle)) for angle in range(-_HALF_TABLE, _HALF_TABLE)]
)


@routine
def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


@routine
def wrap(angle: float) -> float:
    """The same direction, within ±180."""
    return angle - 360.0 * round(angle * (1 / 360))


@routine
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@routine
def squared(vector: complex) -> float:
    return vector.real * vector.real + vector.imag * vector.imag


@routine
def length(vector: complex) -> float:
    return math.sqrt(vector.real * vector.real + vector.imag * vector.imag)


@routine
def within(vector: complex, reach: float) -> bool:
    return vector.real * vector.real + vector.imag * vector.imag <= reach * reach


@routine
def resized(vector: complex, size: float) -> complex:
    """`vector` at another length. One without a direction points along x."""
    old = length(vector)
    return vector * (size / old) if old > 1e-12 else complex(size, 0.0)


@routine
def capped(vector: complex, limit: float) -> complex:
    return vector if within(vector, limit) else resized(vector, limit)


@routine
def boxed(point: complex, half_length: float, half_width: float) -> complex:
    """The nearest point of a rectangle around the origin."""
    x = clamp(point.real, -half_length, half_length)
    return complex(x, clamp(point.imag, -half_width, half_width))


@routine
def relative(vector: complex, axis: complex) -> complex:
    """`vector` as (along, across) the unit vector `axis`."""
    return vector * complex(axis.real, -axis.imag)


@routine
def whole_heading(angle: int) -> complex:
    return _WHOLE_DEGREES[(angle + _HALF_TABLE) & (2 * _HALF_TABLE - 1)]


@routine
def heading(angle: float) -> complex:
    """The unit vector: that of the nearest whole degree, turned on by a short Taylor series."""
    whole = round(angle)
    rest = (angle - whole) * (math.pi / 180)
    square = rest * rest
    turn = complex(1.0 - square * (0.5 - square * (1 / 24)), rest * (1.0 - square * (1 / 6)))
    return whole_heading(whole) * turn


@routine
def bearing(vector: complex) -> float:
    """The direction of `vector` to two millionths of a degree, several times faster than atan2.

    The polynomial is formula 4.4.49 of Abramowitz and Stegun.
    """
    x, y = abs(vector.real), abs(vector.imag)
    slope = (y if y < x else x) / ((x if y < x else y) + 1e-300)
    s2 = slope * slope
    s4 = s2 * s2
    low = 1.0 - 0.3333314528 * s2 + s4 * (0.1999355085 - 0.1420889944 * s2)
    high = 0.1065626393 - 0.07528964 * s2 + s4 * (0.0429096138 - 0.0161657367 * s2)
    angle = slope * (180 / math.pi) * (low + s4 * s4 * (high + 0.0028662257 * s4 * s4))
    angle = angle if y <= x else 90.0 - angle
    angle = angle if vector.real >= 0.0 else 180.0 - angle
    return math.copysign(angle, vector.imag)


@routine
def nearest_on_segment(point: complex, start: complex, end: complex) -> complex:
    span = end - start
    return start + span * clamp(dot(point - start, span) / (squared(span) + 1e-12), 0.0, 1.0)


@routine
def in_view(local: complex, edge: complex) -> bool:
    """Whether a point, relative to the face, is inside the cone whose edge points along `edge`."""
    return abs(local.imag) * edge.real < local.real * edge.imag
