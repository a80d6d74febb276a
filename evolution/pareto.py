"""NSGA-II's ordering: fronts of non-domination, and crowding within each front."""

from bisect import bisect_right
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evarium.evolution.individual import Individual, Objective, best_first

Points = NDArray[np.float64]


def crowded_order(
    individuals: Sequence[Individual], objectives: Sequence[Objective]
) -> list[Individual]:
    """Best first. Those that only repeat a smaller one's objectives follow all distinct ones."""
    distinct, rest = _distinct(individuals)
    points = _points(distinct, objectives)
    order = []
    for front in fronts(points):
        order += [distinct[i] for i in front[np.argsort(-crowding(points[front]), kind="stable")]]
    return order + rest


def first_front(
    individuals: Sequence[Individual], objectives: Sequence[Objective]
) -> list[Individual]:
    """One individual for each point that no other dominates."""
    distinct, _ = _distinct(individuals)
    layers = fronts(_points(distinct, objectives))
    return [distinct[index] for index in layers[0]] if layers else []


def fronts(points: Points) -> list[NDArray[np.intp]]:
    """The indices in each front, of distinct points whose coordinates are all to be minimised."""
    if not len(points):
        return []
    # In lexicographic order only an earlier point can dominate, so one pass ranks them all.
    order = np.lexsort(points.T[::-1])
    ranks = _ranks_of_pairs(points[order]) if points.shape[1] <= 2 else _ranks(points[order])
    return np.split(order[np.argsort(ranks, kind="stable")], np.bincount(ranks).cumsum()[:-1])


def _ranks(ordered: Points) -> NDArray[np.intp]:
    columns = np.ascontiguousarray(ordered.T[1:])
    ranks = np.zeros(len(ordered), dtype=np.intp)
    for index in range(1, len(ordered)):
        dominating = (columns[:, :index] <= columns[:, index, None]).all(axis=0)
        ranks[index] = ranks[:index].max(initial=-1, where=dominating) + 1
    return ranks


def _ranks_of_pairs(ordered: Points) -> NDArray[np.intp]:
    """In n log n time: a front dominates a point if its least last coordinate is no greater."""
    least: list[float] = []
    ranks = []
    for value in ordered[:, -1].tolist():
        ranks.append(rank := bisect_right(least, value))
        least[rank : rank + 1] = [value]
    return np.array(ranks, dtype=np.intp)


def crowding(points: Points) -> Points:
    distances = np.zeros(len(points))
    for column in points.T:
        order = np.argsort(column, kind="stable")
        if span := column[order[-1]] - column[order[0]]:
            distances[order[1:-1]] += (column[order[2:]] - column[order[:-2]]) / span
            distances[order[[0, -1]]] = np.inf
    return distances


def _distinct(individuals: Sequence[Individual]) -> tuple[list[Individual], list[Individual]]:
    distinct: dict[tuple[float, ...], Individual] = {}
    rest = []
    for each in sorted(individuals, key=best_first):
        if not each.score.values or distinct.setdefault(each.score.values, each) is not each:
            rest.append(each)
    return list(distinct.values()), rest


def _points(individuals: Sequence[Individual], objectives: Sequence[Objective]) -> Points:
    values = np.array([each.score.values for each in individuals], dtype=np.float64)
    return values.reshape(-1, len(objectives)) * [-1 if o.maximise else 1 for o in objectives]
