"""Finds the place in a tree where an operator cuts, in time proportional to its depth."""

from random import Random

from evarium.evolution.gp.dag import Node, Path
from evarium.evolution.gp.primitives import CENSUS_BITS, PrimitiveSet

_COUNT = (1 << CENSUS_BITS) - 1


def locate(node: Node, index: int) -> tuple[Node, Path]:
    """The subtree at `index` in prefix order, and the path to it."""
    path = []
    while index:
        index -= 1
        position = 0
        for child in node.children:
            size = child.size
            if index < size:
                break
            index -= size
            position += 1
        path.append((node, position))
        node = child
    return node, path


def slot_at(path: Path, primitives: PrimitiveSet) -> str:
    """The type that the end of `path` must have."""
    if not path:
        return primitives.root
    parent, position = path[-1]
    return parent.primitive.arguments[position]


def slot_counts(root: Node, primitives: PrimitiveSet) -> list[int]:
    """How many slots of each of the `slot_types` the tree has; the root fills one too."""
    census = root.census + 1
    return [census >> CENSUS_BITS * n & _COUNT for n in range(len(primitives.slot_types))]


def random_slot(
    root: Node, kind: str, primitives: PrimitiveSet, rng: Random
) -> tuple[Node, Path] | None:
    """The subtree in a random slot of that type, if the tree has one."""
    if not primitives.typed:
        return locate(root, int(rng.random() * root.size))
    shift = CENSUS_BITS * primitives.slot_types.index(kind)
    count = (root.census + 1) >> shift & _COUNT
    if not count:
        return None
    index = int(rng.random() * count)
    node, slot = root, primitives.root
    path: Path = []
    while index or slot != kind:
        index -= slot == kind
        for position, child in enumerate(node.children):
            slot = node.primitive.arguments[position]
            within = (child.census >> shift & _COUNT) + (slot == kind)
            if index < within:
                break
            index -= within
        path.append((node, position))
        node = child
    return node, path
