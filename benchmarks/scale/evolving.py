"""Evolving, and reporting on or exporting what was evolved."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from benchmarks.scale.job import Job

_WORDS = """
grammar = "<word> ::= a | b | <word><word>"

def fitness(word):
    return abs(len(word) - 30) + word.count("aa")
"""


def _evolve(problem: str, population: int, generations: int, *settings: str) -> list[str]:
    sizes = [f"--population={max(10, population)}", f"--generations={generations}"]
    chosen = (f"--set={each}" for each in ("stop_when_solved=no", *settings))
    return ["evolve", problem, *sizes, *chosen, "--workers=1", "--out=run"]


def _finished(folder: Path, arguments: list[str]) -> str:
    command = [sys.executable, "-m", "evarium.cli", *arguments]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return "run"


def _regression(folder: Path, rows: int, columns: int) -> list[str]:
    table = np.random.default_rng(0).uniform(1, 9, (max(10, rows), max(3, columns)))
    table[:, -1] += table[:, 0] * table[:, 1]
    np.savetxt(folder / "data.csv", table, "%.4f", ",")
    return _evolve("regression", 50, 2, "data=data.csv")


def _grammar(folder: Path, multiple: int) -> list[str]:
    (folder / "words.py").write_text(_WORDS)
    return _evolve("words.py", 300 * multiple, 5)


def _known_program(folder: Path, multiple: int) -> list[str]:
    """A solution under a chain of negations, so that it is the champion."""
    depth = 20_000 * multiple
    solution = "(if a0 (if a1 d3 d1) (if a1 d2 d0))"
    (folder / "known.txt").write_text("(not " * depth + solution + ")" * depth)
    return _evolve("mux6", 10, 0, "programs=known.txt")


def _study(folder: Path, multiple: int) -> list[str]:
    study = f'problem = "mux6"\nseeds = {2 + 30 * multiple}\npopulation = 20\ngenerations = 5\n'
    (folder / "study.toml").write_text(study)
    return ["evolve", "study.toml", "--workers=1"]


JOBS = [
    Job("population", "2,000 trees, 10 generations", lambda _, n: _evolve("mux6", 2000 * n, 10)),
    Job("generations", "100, of 200 trees", lambda _, n: _evolve("mux6", 200, 100 * n)),
    Job(
        "pareto",
        "2,000 trees by NSGA-II, 3 generations",
        # Larger first trees, since there are not 20,000 small ones.
        lambda _, n: _evolve("quintic", 2000 * n, 3, "algorithm=nsga2", "initial_size=40"),
    ),
    Job("lexicase", "1,000 trees, 3 generations", lambda _, n: _evolve("mux11", 1000 * n, 3)),
    Job("grammar", "300 genomes, 5 generations", _grammar),
    Job("rows", "50,000 of 10 columns", lambda folder, n: _regression(folder, 50_000 * n, 10)),
    Job("columns", "300 of 500 rows", lambda folder, n: _regression(folder, 500, 300 * n)),
    Job("study", "30 short runs", _study),
    Job(
        "report",
        "a run of 2,000 generations",
        lambda folder, n: ["report", _finished(folder, _evolve("mux6", 10, 2000 * n))],
    ),
    Job(
        "export",
        "a program 20,000 deep",
        lambda folder, n: ["export", _finished(folder, _known_program(folder, n)), "--out=best.py"],
    ),
]
