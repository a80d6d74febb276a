"""Champions that are data: a network's weights, other vectors, and the text of a user's grammar."""

from collections import defaultdict
from functools import partial, reduce
from random import Random
from typing import Any

from evarium.evolution.export.terms import VECTORS, Term, Translation, Vector, constant, op
from evarium.evolution.problem import Problem
from evarium.evolution.vectors import VectorProblem


def text(problem: Problem[Any], program: str) -> Translation:
    usage = "`program()` gives the text that the grammar derived, as your `fitness` was given it."
    return Translation(usage, [], constant(program), lambda: [Vector([], program)])


def vector(problem: VectorProblem, program: str) -> Translation:
    genes = list(problem.parse(program))
    if problem.bits:
        usage = "`program()` gives the bits."
        return Translation(usage, [], constant(genes), lambda: [Vector([], genes)])
    weights = {weight.name: gene for weight, gene in zip(problem.weights, genes, strict=True)}
    body = Term("op", "record", tuple(map(constant, genes)), list(weights))
    usage = "`program()` gives the weights by name."
    return Translation(usage, [], body, lambda: [Vector([], weights)])


def network(problem: VectorProblem, program: str) -> Translation:
    from evarium.sim_bridge.soccer.player.network import LINKS, Sensor

    sensors = [sensor.name for sensor in Sensor]
    links = defaultdict(list)
    for link, weight in zip(LINKS, problem.parse(program), strict=True):
        links[link.behaviour.name].append((link.sensor.name, link.sign * weight))

    def urge(inputs: list[tuple[str, float]]) -> Term:
        products = (op("*", constant(weight), Term("input", name)) for name, weight in inputs)
        return reduce(partial(op, "+"), products)

    def case(rng: Random) -> Vector:
        sensed = {name: round(rng.random(), 2) for name in sensors}
        urges = {b: sum(w * sensed[name] for name, w in inputs) for b, inputs in links.items()}
        return Vector(list(sensed.values()), urges)

    usage = (
        "`program` takes each sensor's value, and gives how strongly each behaviour is urged."
        " The player does the most urgent of those that are open to it."
    )
    body = Term("op", "record", tuple(map(urge, links.values())), list(links))
    return Translation(usage, sensors, body, lambda: [case(Random(n)) for n in range(VECTORS)])
