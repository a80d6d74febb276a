"""Random trees: bounded by size, or by depth (grow and full).

Only primitives that can be completed within the bound are drawn, so a type needs neither a
terminal nor a function of its own.
"""

import math
from functools import cache
from random import Random

from evarium.evolution.gp.dag import Dag, Node
from evarium.evolution.gp.primitives import Primitive

LEAF_BUDGET = 3  # a slot with more room than this gets a function, if one fits
# A primitive, the type and least size of each argument, and its own least size.
Option = tuple[Primitive, list[tuple[str, int]], int]


class Creator:
    def __init__(self, dag: Dag) -> None:
        self._dag = dag
        self._set = dag.primitives
        self._within_size = cache(self._find_within_size)
        self._within_depth = cache(self._find_within_depth)
        self._reaches = cache(self._find_reaches)

    def leaf(self, primitive: Primitive, rng: Random) -> Node:
        if primitive.draw:
            drawn = primitive.draw(rng)
            return self._dag.constant(primitive, drawn if type(drawn) is int else float(drawn))
        if primitive.choices:
            return self._dag.constant(primitive, rng.choice(primitive.choices))
        return self._dag.node(primitive)

    def sized(self, slot: str, size: int, rng: Random) -> Node:
        """At most `size` nodes, or the type's smallest tree: spare nodes are shared out at random.

        Functions are preferred while they fit, or most trees would be single terminals.
        """
        random, drawn = rng.random, []
        open_slots = [(slot, max(size, int(self._set.min_size[slot])))]
        while open_slots:
            kind, budget = open_slots.pop()
            options = self._within_size(kind, budget)
            primitive, needs, least = options[int(random() * len(options))]
            drawn.append(primitive)
            spare, left = budget - least, len(needs)
            for argument, need in needs:
                left -= 1
                share = int((spare + 1) * (1 - random() ** (1 / left))) if left else spare
                spare -= share
                open_slots.append((argument, need + share))
        return self._assemble(drawn, rng)

    def deep(self, slot: str, depth: int, rng: Random, *, full: bool, max_size: int) -> Node:
        """A tree of exactly `depth`, where the types allow it and `max_size` is not passed.

        In a full tree every branch is that deep; in a grown one, at least one.
        """
        for levels in range(depth + 1):  # bottom up, so that `_reaches` never recurses far
            for kind in self._set.slot_types:
                self._reaches(kind, levels)
        drawn: list[Primitive] = []
        open_slots = [(slot, depth + 1, True)]  # the levels left, and whether to use them all
        while open_slots:
            kind, levels, deepest = open_slots.pop()
            levels = max(levels if len(drawn) < max_size else 0, int(self._set.min_depth[kind]))
            primitive = rng.choice(self._within_depth(kind, levels, deepest))
            drawn.append(primitive)
            reach = [self._reaches(argument, levels - 1) for argument in primitive.arguments]
            spine = rng.choice([n for n, r in enumerate(reach) if r == max(reach)] or [0])
            for position, argument in enumerate(primitive.arguments):
                open_slots.append((argument, levels - 1, full or (deepest and position == spine)))
        return self._assemble(drawn, rng)

    def _assemble(self, drawn: list[Primitive], rng: Random) -> Node:
        """`drawn` has each parent before its children, and the last child first."""
        built: list[Node] = []
        node = self._dag.node
        for primitive in reversed(drawn):
            if arity := len(primitive.arguments):
                built[-arity:] = [node(primitive, tuple(built[-arity:]))]
            else:
                built.append(self.leaf(primitive, rng))
        return built[0]

    def _find_within_size(self, kind: str, budget: int) -> list[Option]:
        options = []
        for primitive in self._set.fitting(kind):
            needs = [(argument, self._set.min_size[argument]) for argument in primitive.arguments]
            if (least := 1 + sum(need for _, need in needs)) <= budget:
                options.append((primitive, [(kind, int(need)) for kind, need in needs], int(least)))
        functions = [option for option in options if option[0].arguments]
        return functions if functions and budget > LEAF_BUDGET else options

    def _find_within_depth(self, kind: str, levels: int, deepest: bool) -> list[Primitive]:
        least = self._set.min_depth
        options = [
            p for p in self._set.fitting(kind) if all(least[t] < levels for t in p.arguments)
        ]
        if not deepest:
            return options
        return [p for p in options if self._reach(p, levels) == self._reaches(kind, levels)]

    def _find_reaches(self, kind: str, levels: int) -> float:
        """The most levels, up to `levels`, that a tree of this type can have."""
        if self._set.min_depth[kind] > levels:
            return -math.inf
        return max(self._reach(p, levels) for p in self._within_depth(kind, levels, False))

    def _reach(self, primitive: Primitive, levels: int) -> float:
        return 1 + max((self._reaches(t, levels - 1) for t in primitive.arguments), default=0)
