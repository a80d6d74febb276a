"""Pure functions of numbers or of truth values. Their vectors come from the evolved tree itself."""

from collections.abc import Mapping
from random import Random
from typing import Any

import numpy as np

from evarium.evolution.export import terms
from evarium.evolution.export.terms import VECTORS, Term, Translation, Vector, constant, op
from evarium.evolution.gp.dag import Node
from evarium.evolution.gp.trees import TreeProblem
from evarium.evolution.problems.arithmetic import Column
from evarium.evolution.problems.regression.fitting import values

MOST_TRUTH_ROWS = 64

PROTECTED_DIVIDE = '''\
def divide(above, below):
    """Protected: 1 where the divisor is 0."""
    return above / below if below else 1.0'''

_PROTECTED = {
    "divide": PROTECTED_DIVIDE,
    "inv": "def inv(x):\n    return 1 / x if x else 1.0",
}
# Where `math` would raise, these give an infinity or NaN, as they did during evolution.
_UNPROTECTED = {
    "divide": "def divide(above, below):\n"
    "    return above / below if below else above * math.copysign(math.inf, below)",
    "square": "def square(x):\n    return x * x",
    "sqrt": "def sqrt(x):\n    return math.sqrt(x) if x >= 0 else math.nan",
    "exp": "def exp(x):\n    return math.inf if x > 709.782712893384 else math.exp(x)",
    "log": "def log(x):\n    return math.log(x) if x > 0 else -math.inf if x == 0 else math.nan",
    "sin": "def sin(x):\n    return math.sin(x) if math.isfinite(x) else math.nan",
    "cos": "def cos(x):\n    return math.cos(x) if math.isfinite(x) else math.nan",
    "tanh": "def tanh(x):\n    return math.tanh(x)",
}


def number_term(node: Node, children: list[Term], names: Mapping[str, str]) -> Term:
    """`names` gives each variable's name in the export."""
    name = node.primitive.name
    if node.constant is not None:
        return constant(node.constant)
    if not children:
        return Term("input", names[name])
    if name in ("+", "-", "*", "<", "neg", "if"):
        return op(name, *children)
    return Term("call", "divide" if name == "/" else name, tuple(children))


def arithmetic(problem: TreeProblem, text: str) -> Translation:
    return _formula(problem, text, _PROTECTED)


def regression(problem: Any, text: str) -> Translation:
    translation = _formula(problem, text, _UNPROTECTED)
    columns = zip(translation.inputs, problem.variables.values(), strict=True)
    listed = "\n".join(f"    {name}: the column {column!r}" for name, column in columns)
    translation.usage += f" It predicts {problem.details(text)['target']!r}.\n\n{listed}"
    return translation


def _formula(problem: TreeProblem, text: str, library: Mapping[str, str]) -> Translation:
    columns = {name: function() for name, function in _variables(problem).items()}
    names = terms.identifiers(columns, library)
    body, functions = terms.with_subroutines(
        problem, text, lambda node, children: number_term(node, children, names)
    )
    called = terms.names_in([body, *(each.body for each in functions)], "call")
    return Translation(
        f"Call `program({', '.join(names.values())})` with numbers.",
        list(names.values()),
        body,
        lambda: _number_vectors(problem.parse(text), columns),
        functions=functions,
        definitions=[source for name, source in library.items() if name in called],
    )


@np.errstate(all="ignore")
def _number_vectors(root: Node, columns: Mapping[str, Column]) -> list[Vector]:
    """Made-up points within the data's range, so that no row of a user's table is given away."""
    rng = Random(0)
    points = {
        name: np.array([float(f"{rng.uniform(*bounds):.4g}") for _ in range(10 * VECTORS)])
        for name, bounds in ((name, (c.min(), c.max())) for name, c in columns.items())
    }
    results = values(root, points)
    # Where a formula magnifies rounding errors, another machine would rightly give another result.
    nudged = values(root, {name: column * (1 + 1e-13) for name, column in points.items()})
    is_stable = np.isclose(results, nudged, rtol=1e-8, atol=1e-11, equal_nan=True)
    rows = sorted(np.flatnonzero(is_stable), key=lambda row: not np.isfinite(results[row]))
    return [
        Vector([float(column[row]) for column in points.values()], float(results[row]))
        for row in rows[:VECTORS]
    ]


def logic(problem: TreeProblem, text: str) -> Translation:
    tables = {name: function() for name, function in _variables(problem).items()}

    def convert(node: Node, children: list[Term]) -> Term:
        name = node.primitive.name
        if name in ("nand", "nor"):
            return op("not", op(name[1:], *children))
        return op(name, *children) if children else Term("input", name)

    def vectors() -> list[Vector]:
        results, count = problem.parse(text).value, 2 ** len(tables)
        return [
            Vector([bool(t >> case & 1) for t in tables.values()], bool(results >> case & 1))
            for case in sorted(Random(0).sample(range(count), min(count, MOST_TRUTH_ROWS)))
        ]

    body, functions = terms.with_subroutines(problem, text, convert)
    usage = f"Call `program({', '.join(tables)})` with truth values."
    return Translation(usage, list(tables), body, vectors, functions=functions)


def _variables(problem: TreeProblem) -> dict[str, Any]:
    leaves = (p for p in problem.primitives.primitives if not (p.arguments or p.is_family))
    return {leaf.name: leaf.function for leaf in leaves}
