"""What the cells of the scratch grid hold. Lengths here are in cells."""

import numpy as np
from numpy.typing import NDArray

Clearances = NDArray[np.float32]
"""The exact distance from each cell's centre to the nearest border, up to `ROOMY`."""
Marks = NDArray[np.uint8]

BODY = 2.0
"""The body's radius."""
SAFE = 1.2 * BODY
ROOMY = 2.5 * BODY
WALL = 0.501
"""Of two neighbouring cells with a border between them, one is at most this far from it."""

FLOOR = 1
OPEN = 2
"""Floor that touches unseen space, along a stretch that is worth a visit."""
RETIRED = 4
POSTPONED = 8
TRODDEN = 16
