"""The thesis's symbolic regression task."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evarium.evolution.gp.dag import Node
from evarium.evolution.gp.primitives import PrimitiveSet
from evarium.evolution.gp.trees import TreeProblem
from evarium.evolution.individual import Score
from evarium.evolution.problems.arithmetic import FUNCTIONS, REAL, variable

TOLERANCE = 1e-6


class Quintic(TreeProblem):
    """Find x^5 - 2x^3 + x from 20 points, with x, +, -, * and /."""

    in_process = True
    defaults = {"size_limit": True, "selection": "roulette"}

    def __init__(self, settings: Any) -> None:
        super().__init__(settings)
        x = np.linspace(-1, 1, 20)
        self.targets = x**5 - 2 * x**3 + x
        functions = [FUNCTIONS[name] for name in "+-*/"]
        self.primitives = PrimitiveSet([*functions, variable("x", x)], REAL, cached=True)

    def evaluate(self, program: Node, seeds: Sequence[int]) -> Score:
        error = float(np.abs(program.value - self.targets).sum())
        return Score((error,), error < TOLERANCE)
