"""Gives individuals their scores. A failure costs only the individual that caused it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import mul
from typing import Any

from evarium.evolution.individual import UNSCORED, Individual, Score
from evarium.evolution.problem import Context, Problem
from evarium.evolution.representation import Representation
from evarium.evolution.tasks import Failure, attempt


class Scorer:
    def __init__(self, problem: Problem[Any], representation: Representation[Any]) -> None:
        self._problem = problem
        self._representation = representation
        self._weights = [-o.weight if o.maximise else o.weight for o in problem.objectives]

    def score(
        self, individuals: Sequence[Individual], known: Sequence[Individual], context: Context
    ) -> tuple[int, list[str]]:
        """Returns the number of evaluations, and the errors. Twins of `known` copy their score."""
        problem, text = self._problem, self._representation.text
        if not problem.noisy:  # every generation faces the same trials, so scores stay comparable
            context = replace(context, generation=0)
        scores: dict[Any, Score]
        if self._representation.redundant:
            keys = [text(each.genome) for each in individuals]
            scores = {None: UNSCORED} | {text(each.genome): each.score for each in known}
        else:
            keys = [each.genome for each in individuals]
            scores = {each.genome: each.score for each in known}
        new = {k: each.genome for k, each in zip(keys, individuals, strict=True) if k not in scores}
        fresh = self._checked(self._evaluate(list(new.values()), context)) if new else []
        scores.update(zip(new, fresh, strict=True))
        weights, first = self._weights, self._weights[0]
        for key, each in zip(keys, individuals, strict=True):
            each.score = scores[key]
            values = each.score.values
            if len(values) == 1:
                each.loss = first * values[0]
            else:
                each.loss = sum(map(mul, weights, values)) if values else math.inf
        return len(new), [score.error for score in fresh if score.error]

    def _evaluate(self, genomes: list[Any], context: Context) -> list[Score]:
        problem, representation = self._problem, self._representation
        if not problem.in_process:
            return problem.score([representation.text(g) or "" for g in genomes], context)
        programs, seeds = representation.programs(genomes), context.trial_seeds()
        scores = attempt(problem.evaluate_all, programs, seeds)
        if isinstance(scores, Failure):
            results = [attempt(problem.evaluate, program, seeds) for program in programs]
            return [Score.failed(r.error) if isinstance(r, Failure) else r for r in results]
        return scores

    def _checked(self, scores: list[Score]) -> list[Score]:
        """NaN compares as neither better nor worse, so it could otherwise become the champion."""
        if math.isfinite(sum([sum(score.values) for score in scores])):
            return scores
        return [
            score
            if all(map(math.isfinite, score.values))
            else Score.failed(f"the fitness is {', '.join(map(str, score.values))}")
            for score in scores
        ]
