"""Makes a champion easier to read, by trying smaller trees that do as well."""

from collections.abc import Callable, Iterator
from itertools import combinations

from evarium.evolution.gp.dag import Dag, Node, prefix
from evarium.evolution.gp.points import locate, slot_at

MAX_TRIES = 5_000
MAX_SIZE = 2_000  # a larger tree is past reading anyway


def shrink(root: Node, dag: Dag, as_good: Callable[[Node], bool]) -> Node:
    """Replace subtrees by parts of themselves, from the top down, until none can be."""
    if root.size > MAX_SIZE:
        return root
    tried: set[Node] = set()
    index, unchanged = 0, 0
    while unchanged < root.size and len(tried) < MAX_TRIES:
        node, path = locate(root, index % root.size)
        for part in _smaller(node, slot_at(path, dag.primitives), dag):
            candidate = dag.graft(path, part)
            if candidate not in tried and as_good(candidate):
                root, unchanged = candidate, 0
                break
            tried.add(candidate)
        else:
            index, unchanged = (index + 1) % root.size, unchanged + 1
    return root


def _smaller(node: Node, slot: str, dag: Dag) -> Iterator[Node]:
    parts = [*node.children, *(part for child in node.children for part in child.children)]
    if node.size <= 20:
        parts = list(prefix(node))[1:]
    for part in sorted(dict.fromkeys(parts), key=lambda each: each.size):
        if dag.primitives.accepts(slot, part.primitive.returns):
            yield part
    if node.primitive.role == "sequence":
        for shorter in dag.primitives.fitting(slot):
            if shorter.role == "sequence" and len(shorter.arguments) == len(node.children) - 1:
                for children in combinations(node.children, len(shorter.arguments)):
                    yield dag.node(shorter, children)
