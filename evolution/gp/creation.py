"""Random trees: bounded by size, or by depth (grow and full).

Only primitives that can be completed within the bound are drawn, so a type needs neither a
terminal nor a function of its own.
"""

import math
from collections.abc import Callable
from functools import cache
from random import Random

from evarium.evolution.gp.dag import Dag, Node
from evarium.evolution.gp.primitives import MAX_NODES, Primitive

# From a slot's type and its bound to a primitive, and the bounds of its arguments.
Choose = Callable[[str, int], tuple[Primitive, list[int]]]


class Creator:
    def __init__(self, dag: Dag) -> None:
        self._dag = dag
        self._set = dag.primitives
        self._within_size = cache(self._find_within_size)
        self._within_depth = cache(self._find_within_depth)
        self._reaches = cache(self._find_reaches)
        self._least = [
            [self._set.min_size[kind] for kind in each.arguments] for each in self._set.primitives
        ]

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
        random = rng.random

        def choose(kind: str, budget: int) -> tuple[Primitive, list[int]]:
            options = self._within_size(kind, budget)
            primitive = options[int(random() * len(options))]
            least = self._least[primitive.index]
            if not least:
                return primitive, []
            shares = [random() + 1e-9 for _ in least]
            scale = (budget - 1 - sum(least)) / sum(shares)
            return primitive, [int(n + s * scale) for n, s in zip(least, shares, strict=True)]

        return self._build(slot, max(size, int(self._set.min_size[slot])), choose, rng)

    def deep(self, slot: str, depth: int, rng: Random, *, full: bool, max_size: int) -> Node:
        """A tree of exactly `depth`, where the types allow it and `max_size` is not passed.

        In a full tree every branch is that deep; in a grown one, at least one.
        """
        made = 0

        # A bound counts levels; it is negative on the branches that need not use them all.
        def choose(kind: str, bound: int) -> tuple[Primitive, list[int]]:
            nonlocal made
            made += 1
            levels = abs(bound) if made < min(max_size, MAX_NODES) else 0
            levels = max(levels, int(self._set.min_depth[kind]))
            primitive = rng.choice(self._within_depth(kind, levels, bound > 0))
            bounds = [levels - 1 if full else 1 - levels for _ in primitive.arguments]
            if bound > 0 and not full and bounds:
                reach = [self._reaches(each, levels - 1) for each in primitive.arguments]
                deepest = [index for index, each in enumerate(reach) if each == max(reach)]
                bounds[rng.choice(deepest)] = levels - 1
            return primitive, bounds

        for levels in range(depth + 1):  # bottom up, so that `_reaches` never recurses far
            for kind in self._set.slot_types:
                self._reaches(kind, levels)
        return self._build(slot, depth + 1, choose, rng)

    def _build(self, slot: str, bound: int, choose: Choose, rng: Random) -> Node:
        drawn = []
        open_slots = [(slot, bound)]
        while open_slots:
            primitive, bounds = choose(*open_slots.pop())
            drawn.append(primitive)
            open_slots += zip(primitive.arguments, bounds, strict=True)
        built: list[Node] = []
        for primitive in reversed(drawn):
            if arity := len(primitive.arguments):
                built[-arity:] = [self._dag.node(primitive, tuple(built[-arity:]))]
            else:
                built.append(self.leaf(primitive, rng))
        return built[0]

    def _find_within_size(self, kind: str, budget: int) -> list[Primitive]:
        options = [p for p in self._set.fitting(kind) if 1 + sum(self._least[p.index]) <= budget]
        return [each for each in options if each.arguments] * (budget > 3) or options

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
