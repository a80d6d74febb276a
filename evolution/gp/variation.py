"""The operators on trees. Each returns well-typed trees, and leaves the parents as they were."""

from collections.abc import Callable
from random import Random

from evarium.evolution.gp.creation import Creator
from evarium.evolution.gp.dag import Dag, Node, Path
from evarium.evolution.gp.points import locate, random_slot, slot_at, slot_counts

Point = tuple[Node, Path]


class Variation:
    def __init__(self, dag: Dag, creator: Creator, rng: Random, max_size: int) -> None:
        self._dag = dag
        self._set = dag.primitives
        self._creator = creator
        self._rng = rng
        self._random = rng.random
        self._max_size = max_size
        self._joiners = [
            each
            for each in self._set.fitting(self._set.root)
            if each.arguments and all(self._set.min_size[t] < max_size for t in each.arguments)
        ]
        # A root such as `SoccerPlayer` only holds the trees: swapping it would change nothing.
        self._fixed_root = all(self._set.root not in p.arguments for p in self._set.primitives)

    def crossover(self, mother: Node, father: Node) -> tuple[Node, Node]:
        """Swap two subtrees that fill slots of one type. An oversized child stays its parent."""
        if self._set.typed:
            (hers, her_path), (his, his_path) = self._typed_points(mother, father)
        else:
            hers, her_path = locate(mother, int(self._random() * mother.size))
            his, his_path = locate(father, int(self._random() * father.size))
        if hers is his:
            return mother, father
        growth, graft = his.size - hers.size, self._dag.graft
        return (
            graft(her_path, his) if mother.size + growth <= self._max_size else mother,
            graft(his_path, hers) if father.size - growth <= self._max_size else father,
        )

    def _typed_points(self, mother: Node, father: Node) -> tuple[Point, Point]:
        """The type is drawn by how often it occurs in the parent that has it less."""
        weights = list(map(min, slot_counts(mother, self._set), slot_counts(father, self._set)))
        if self._fixed_root and any(weights[1:]):
            weights[0] = 0
        (kind,) = self._rng.choices(self._set.slot_types, weights)
        hers = random_slot(mother, kind, self._set, self._rng)
        his = random_slot(father, kind, self._set, self._rng)
        assert hers and his
        return hers, his

    def combination(self, first: Node, donor: Callable[[], Node]) -> Node:
        """A new root over whole individuals, parts of them, or small new trees."""
        if not self._joiners:
            return first
        random = self._random
        joiner = self._joiners[int(random() * len(self._joiners))]
        typed = self._set.typed
        children: list[Node] = []
        size = 1
        for slot in joiner.arguments:
            child = donor() if children else first
            if random() < 0.5 or (typed and not self._set.accepts(slot, child.primitive.returns)):
                point = random_slot(child, slot, self._set, self._rng)
                child = point[0] if point else self._creator.sized(slot, 3, self._rng)
            children.append(child)
            size += child.size
        return self._dag.node(joiner, tuple(children)) if size <= self._max_size else first

    def node_mutation(self, root: Node) -> Node:
        """Give one node another primitive that fits both its slot and its children."""
        node, path = self._point(root)
        accepts, arity = self._set.accepts, len(node.children)
        options = [
            each
            for each in self._set.fitting(slot_at(path, self._set))
            if len(each.arguments) == arity
            and (each is not node.primitive or each.is_family)
            and all(map(accepts, each.arguments, [c.primitive.returns for c in node.children]))
        ]
        if not options:
            return root
        chosen = self._rng.choice(options)
        if arity:
            return self._dag.graft(path, self._dag.node(chosen, node.children))
        return self._dag.graft(path, self._creator.leaf(chosen, self._rng))

    def subtree_mutation(self, root: Node, max_size: int) -> Node:
        """Replace one subtree by a random one of up to `max_size` nodes."""
        node, path = self._point(root)
        room = min(max_size, self._max_size - root.size + node.size)
        size = 1 + int(self._random() * room)
        return self._dag.graft(path, self._creator.sized(slot_at(path, self._set), size, self._rng))

    def headless_chicken(self, root: Node) -> Node:
        """Cross with a random tree."""
        stranger = self._creator.sized(self._set.root, min(root.size, self._max_size), self._rng)
        return self.crossover(root, stranger)[0]

    def _point(self, root: Node) -> Point:
        return locate(root, int(self._random() * root.size))
