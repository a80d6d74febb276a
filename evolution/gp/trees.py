"""Typed trees as the run loop sees them, and the base of the problems that evolve them."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from random import Random
from typing import Annotated, Any, Literal

import numpy as np

from evarium.evolution.gp import diversity, text
from evarium.evolution.gp.creation import Creator
from evarium.evolution.gp.dag import Dag, Node, fold, reachable
from evarium.evolution.gp.primitives import PrimitiveSet
from evarium.evolution.gp.variation import Variation
from evarium.evolution.individual import Individual
from evarium.evolution.problem import Problem
from evarium.evolution.representation import Breeding, Parents, Representation
from evarium.evolution.settings import Settings, about, share

SPARE_NODES = 10_000  # dead nodes that the DAG may hold before they are swept


class TreeSettings(Settings, frozen=True, kw_only=True):
    creation: Annotated[
        Literal["sized", "grow", "full", "ramped"], about("How the first trees are made.")
    ] = "sized"
    initial_size: Annotated[int, about("Sized: their most nodes.", ge=1, le=1_000_000)] = 20
    min_depth: Annotated[int, about("Ramped: their least depth.", ge=0, le=10_000)] = 2
    max_depth: Annotated[int, about("Grow, full, ramped: their depth.", ge=0, le=10_000)] = 4
    crossover: Annotated[float, share("Share of children made by crossover.")] = 0.7
    combination: Annotated[
        float, share("Share made by joining others under a new root. The rest are mutants.")
    ] = 0.2
    mutation: Annotated[float, share("Chance that a child of those two is mutated too.")] = 0.02
    mutations: Annotated[
        tuple[Literal["node", "subtree", "headless"], ...],
        about("The kinds of mutation, which are equally likely.", min_length=1),
    ] = ("node", "subtree")
    mutation_size: Annotated[int, about("Most nodes in a new subtree.", ge=1, le=1_000_000)] = 7


class Trees(Representation[Node]):
    Settings = TreeSettings
    settings: TreeSettings

    def __init__(self, problem: "TreeProblem", settings: TreeSettings) -> None:
        super().__init__(problem, settings)
        self.dag = Dag(problem.primitives)
        self._creator = Creator(self.dag)
        self._sweep_at = SPARE_NODES

    def create(self, rng: Random, max_size: int) -> Iterator[Node]:
        settings, root = self.settings, self.dag.primitives.root
        if settings.creation == "sized":
            while True:
                size = rng.randint(1, min(settings.initial_size, max_size))
                yield self._creator.sized(root, size, rng)
        shapes = [(settings.max_depth, settings.creation == "full")]
        if settings.creation == "ramped":
            depths = range(min(settings.min_depth, settings.max_depth), settings.max_depth + 1)
            shapes = [(depth, full) for depth in depths for full in (False, True)]
        for depth, full in cycle(shapes):
            yield self._creator.deep(root, depth, rng, full=full, max_size=max_size)

    def offspring(self, breeding: Breeding) -> Iterator[tuple[Node, Parents]]:
        settings, select, random = self.settings, breeding.select, breeding.rng.random
        vary = Variation(self.dag, self._creator, breeding.rng, breeding.max_size)

        def mutate(tree: Node) -> Node:
            kind = settings.mutations[int(random() * len(settings.mutations))]
            if kind == "subtree":
                return vary.subtree_mutation(tree, settings.mutation_size)
            return vary.node_mutation(tree) if kind == "node" else vary.headless_chicken(tree)

        def donor() -> Node:
            return select().genome

        # A crossover makes two children, so it is drawn half as often as its share.
        crossing = settings.crossover / 2
        combining = crossing + settings.combination
        total = combining + max(0.0, 1 - settings.crossover - settings.combination)
        mutation = settings.mutation
        while True:
            draw, mother = random() * total, select()
            if draw < crossing:
                parents = mother, select()
                for child in vary.crossover(mother.genome, parents[1].genome):
                    yield mutate(child) if random() < mutation else child, parents
            elif draw < combining:
                child = vary.combination(mother.genome, donor)
                yield mutate(child) if random() < mutation else child, (mother,)
            else:
                yield mutate(mother.genome), (mother,)

    def size(self, genome: Node) -> int:
        return genome.size

    def text(self, genome: Node) -> str:
        return text.to_text(genome)

    def from_text(self, source: str) -> Node:
        return text.parse(source, self.dag)

    def programs(self, genomes: Sequence[Node]) -> Sequence[Node]:
        return genomes

    def dump(self, genomes: Sequence[Node]) -> Any:
        """The DAG: each node once, children first, naming its primitive and its children's rows."""
        rows: list[list[Any]] = []

        def add(node: Node, children: list[int]) -> int:
            rows.append([node.primitive.name, node.primitive.returns, node.constant, *children])
            return len(rows) - 1

        known: dict[Node, int] = {}
        return {"roots": [fold(genome, add, known) for genome in genomes], "nodes": rows}

    @np.errstate(all="ignore")
    def load(self, data: Any) -> list[Node]:
        named = {(p.name, p.returns): p for p in self.dag.primitives.primitives}
        nodes: list[Node] = []
        for name, returns, constant, *rows in data["nodes"]:
            if constant is None:
                nodes.append(self.dag.node(named[name, returns], tuple(nodes[r] for r in rows)))
            else:
                nodes.append(self.dag.constant(named[name, returns], constant))
        return [nodes[row] for row in data["roots"]]

    def diversity(self, population: Sequence[Individual]) -> float:
        """Distinct subtrees over all nodes."""
        distinct = reachable([each.genome for each in population])
        return len(distinct) / sum([each.size for each in population])

    def prune(self, ranked: list[Individual], exponent: float) -> list[Individual]:
        return diversity.prune(ranked, exponent)

    def release(self, living: Sequence[Individual]) -> None:
        if len(self.dag) > self._sweep_at:
            self.dag.keep_only([each.genome for each in living])
            self._sweep_at = 2 * len(self.dag) + SPARE_NODES


class TreeProblem(Problem[Node]):
    """Set `primitives`. `evaluate` gets the root `Node`; `gp.flat.flatten` makes arrays of it."""

    Representation = Trees
    primitives: PrimitiveSet

    def parse(self, source: str) -> Node:
        return text.parse(source, Dag(self.primitives))

    def pretty(self, source: str) -> str:
        return text.pretty(self.parse(source))
