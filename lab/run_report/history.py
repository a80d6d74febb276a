"""Fitness, size and diversity over the generations, and the last Pareto front."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evarium.evolution.records import Generation
from evarium.lab.studies import charts
from evarium.lab.studies.charts import GREY, literal

BLUE, ORANGE = charts.COLOURS[:2]
MAX_OBJECTIVES = 4
_HIGHEST = 1e100  # a penalty near the largest float would overflow the axis


def history_figure(problem: str, records: Sequence[Generation]) -> Figure:
    objectives = list(records[-1].objectives)[:MAX_OBJECTIVES]
    has_front = len(objectives) > 1
    count = len(objectives) + 2 + has_front
    columns = 3 if count in (3, 5, 6) else 4
    rows = -(-count // columns)
    figure = charts.sheet(3.8 * columns, 3.2 * rows + 0.3)
    panels = [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
    for axes, name in zip(panels, objectives, strict=False):
        _objective(axes, name, [record for record in records if name in record.objectives])
    size, diversity = panels[len(objectives) : len(objectives) + 2]
    _line(size, records, [record.size for record in records], "of the best", BLUE)
    _line(size, records, [record.mean_size for record in records], "mean", ORANGE)
    _line(size, records, [record.max_size for record in records], "largest", GREY)
    size.set(ylabel="size", ylim=(0, None))
    size.legend(frameon=False)
    _line(diversity, records, [record.diversity for record in records], "", BLUE)
    diversity.set(ylabel="diversity", ylim=(0, None))
    if has_front:
        front = np.array(records[-1].front)
        panels[-1].scatter(front[:, 0], front[:, 1], color=BLUE, s=14)
        panels[-1].set_title("last Pareto front", fontsize=10)
        panels[-1].set_xlabel(literal(objectives[0]))
        panels[-1].set_ylabel(literal(objectives[1]))
    figure.suptitle(literal(problem))
    return figure


def _objective(axes: Axes, name: str, records: Sequence[Generation]) -> None:
    spreads = [record.objectives[name] for record in records]
    best, mean = np.clip([(each.best, each.mean) for each in spreads], -_HIGHEST, _HIGHEST).T
    _line(axes, records, best.tolist(), "best", BLUE)
    _line(axes, records, mean.tolist(), "mean", ORANGE)
    if charts.log_if_wide(axes.set_yscale, np.r_[best, mean], decades=2):
        axes.set_ylim(bottom=0)
    axes.set_ylabel(literal(name))
    axes.legend(frameon=False)


def _line(
    axes: Axes, records: Sequence[Generation], values: Sequence[float], label: str, colour: str
) -> None:
    numbers = [record.generation for record in records]
    axes.plot(numbers, values, label=label, color=colour, marker="." if len(values) < 20 else "")
    charts.by_generation(axes)
