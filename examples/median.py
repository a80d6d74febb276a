"""A problem of your own, the median of three: `evarium evolve examples/median.py`."""

from itertools import permutations

from evarium.evolution import if_else


def less(a: int, b: int) -> bool:
    return a < b


def fitness(program):
    return [abs(program(*numbers) - 2) for numbers in permutations([1, 2, 3])]


primitives = [less, if_else(int)]
inputs = {"a": int, "b": int, "c": int}
output = int
goal = 0
