"""A study's figures: how the runs went, and how their champions scored."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evarium.evolution.records import Generation
from evarium.lab.studies import charts
from evarium.lab.studies.groups import Group

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def curves(groups: Sequence[Group]) -> "Figure":
    """The median run of each group, in a band that holds the middle half of its runs."""
    figure, ((fitness, solved), (size, diversity)) = charts.panels(2, (g.name for g in groups))
    for index, group in enumerate(groups):
        draw_curve(fitness, group, attrgetter("fitness"), index)
        draw_curve(size, group, attrgetter("mean_size"), index)
        draw_curve(diversity, group, attrgetter("diversity"), index)
        if any(run.result.solved for each in groups for run in each.runs):
            share = 100 * series(group, attrgetter("solved")).mean(axis=0)
            solved.plot(share, **charts.style(index))
            solved.set(ylabel="runs solved (%)", ylim=(-3, 103))
        else:
            draw_curve(solved, group, attrgetter("size"), index)
            solved.set_ylabel("size of the best")
    fitness.set_ylabel(charts.literal(f"best {groups[0].objective} in training"))
    size.set_ylabel("mean size")
    diversity.set_ylabel("diversity")
    drawn = np.concatenate([line.get_ydata() for line in fitness.lines])
    charts.log_if_wide(fitness.set_yscale, drawn)
    return figure


def scores(groups: Sequence[Group]) -> "Figure":
    """A box for each group, with a dot for each of its runs."""
    figure = charts.sheet(8, 1.2 + 0.45 * len(groups))
    axes = figure.subplots()
    samples = [group.scores() for group in groups]
    for index, sample in enumerate(samples):
        low, middle, high = np.percentile(sample, [25, 50, 75])
        colour = charts.style(index)["color"]
        axes.barh(index, high - low, 0.6, low, color=colour, alpha=0.2)
        axes.vlines(middle, index - 0.3, index + 0.3, color="black")
        spread = np.linspace(-0.2, 0.2, len(sample) + 2)[1:-1]
        axes.scatter(sample, index + spread, s=12, color=colour, zorder=3)
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(groups)), [charts.literal(group.name) for group in groups])
    axes.invert_yaxis()
    where = "held out" if groups[0].is_held_out else "in training"
    axes.set_xlabel(charts.literal(f"champion's {groups[0].objective}, {where}"))
    charts.log_if_wide(axes.set_xscale, np.concatenate(samples))
    return figure


def series(group: Group, measure: Callable[[Generation], float]) -> NDArray[np.float64]:
    """A row for each run. One that was solved early keeps its last value, and so still counts."""
    rows = [np.array([measure(each) for each in run.generations], float) for run in group.runs]
    length = max(map(len, rows))
    return np.array([np.pad(row, (0, length - len(row)), mode="edge") for row in rows])


def draw_curve(
    axes: "Axes", group: Group, measure: Callable[[Generation], float], index: int
) -> None:
    low, middle, high = np.percentile(series(group, measure), [25, 50, 75], axis=0)
    style = charts.style(index)
    axes.plot(middle, **style)
    axes.fill_between(range(len(middle)), low, high, color=style["color"], alpha=0.15, linewidth=0)
