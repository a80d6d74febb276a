"""A tree as arrays, for a compiled simulator to interpret.

Build them in the process that runs them, from parsed text: a kernel trusts its indices.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evarium.evolution.gp.dag import Node, prefix


class Flat(NamedTuple):
    """The nodes in prefix order.

    Node `i`'s first child is `i + 1`, and each next one starts at the `ends` of the one before.
    Read backwards, it is code for a stack machine that finds the first argument on top, and whose
    stack never holds more values than there are nodes.
    """

    codes: NDArray[np.int32]  # `Primitive.code`
    constants: NDArray[np.float64]  # a number; a word's place among its `choices`; otherwise 0
    ends: NDArray[np.int32]  # the index that follows this node's subtree


def flatten(root: Node) -> Flat:
    nodes = list(prefix(root))
    return Flat(
        np.array([node.primitive.code for node in nodes], dtype=np.int32),
        np.array([_number(node) for node in nodes], dtype=np.float64),
        np.array([index + node.size for index, node in enumerate(nodes)], dtype=np.int32),
    )


def _number(node: Node) -> float:
    if isinstance(node.constant, str):
        return node.primitive.choices.index(node.constant)
    return node.constant or 0
