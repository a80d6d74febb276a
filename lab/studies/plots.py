"""A study's figures: how the runs went, and how their champions scored."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evarium.evolution.records import Generation
from evarium.lab.studies.groups import Group
from evarium.protocols.text import one_line

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_DASHES = ("-", "--", ":", "-.")
_DECADES_FOR_LOG = 3


def curves(groups: Sequence[Group]) -> "Figure":
    """The median run of each group, in a band that holds the middle half of its runs."""
    rows = (len(groups) + 2) // 3
    figure = _figure(9, 6 + 0.25 * rows)
    (fitness, solved), (size, diversity) = figure.subplots(2, 2, sharex=True)
    for index, group in enumerate(groups):
        draw_curve(fitness, group, attrgetter("fitness"), index)
        draw_curve(size, group, attrgetter("mean_size"), index)
        draw_curve(diversity, group, attrgetter("diversity"), index)
        if any(run.result.solved for each in groups for run in each.runs):
            share = 100 * series(group, attrgetter("solved")).mean(axis=0)
            solved.plot(share, **_style(index))
            solved.set(ylabel="runs solved (%)", ylim=(-3, 103))
        else:
            draw_curve(solved, group, attrgetter("size"), index)
            solved.set_ylabel("size of the best")
    fitness.set_ylabel(_literal(f"best {groups[0].objective} in training"))
    size.set(ylabel="mean size", xlabel="generation")
    diversity.set(ylabel="diversity", xlabel="generation")
    diversity.locator_params(axis="x", integer=True)
    _scale(fitness.set_yscale, np.concatenate([line.get_ydata() for line in fitness.lines]))
    names = [_literal(group.name) for group in groups]
    columns = 3 if max(map(len, names)) < 32 else 1
    figure.legend(fitness.lines, names, loc="outside upper center", ncols=columns, frameon=False)
    return _tidied(figure)


def scores(groups: Sequence[Group]) -> "Figure":
    """A box for each group, with a dot for each of its runs."""
    figure = _figure(8, 1.2 + 0.45 * len(groups))
    axes = figure.subplots()
    samples = [group.scores() for group in groups]
    for index, sample in enumerate(samples):
        low, middle, high = np.percentile(sample, [25, 50, 75])
        colour = _style(index)["color"]
        axes.barh(index, high - low, 0.6, low, color=colour, alpha=0.2)
        axes.vlines(middle, index - 0.3, index + 0.3, color="black")
        spread = np.linspace(-0.2, 0.2, len(sample) + 2)[1:-1]
        axes.scatter(sample, index + spread, s=12, color=colour, zorder=3)
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(groups)), [_literal(group.name) for group in groups])
    axes.invert_yaxis()
    where = "held out" if groups[0].is_held_out else "in training"
    axes.set_xlabel(_literal(f"champion's {groups[0].objective}, {where}"))
    _scale(axes.set_xscale, np.concatenate(samples))
    return _tidied(figure)


def series(group: Group, measure: Callable[[Generation], float]) -> NDArray[np.float64]:
    """A row for each run. One that was solved early keeps its last value, and so still counts."""
    rows = [np.array([measure(each) for each in run.generations], float) for run in group.runs]
    length = max(map(len, rows))
    return np.array([np.pad(row, (0, length - len(row)), mode="edge") for row in rows])


def draw_curve(
    axes: "Axes", group: Group, measure: Callable[[Generation], float], index: int
) -> None:
    low, middle, high = np.percentile(series(group, measure), [25, 50, 75], axis=0)
    style = _style(index)
    axes.plot(middle, label=_literal(group.name), **style)
    axes.fill_between(range(len(middle)), low, high, color=style["color"], alpha=0.15, linewidth=0)


def save(figure: "Figure", stem: Path) -> list[Path]:
    import matplotlib

    files = [stem.with_name(f"{stem.name}.{suffix}") for suffix in ("png", "pdf")]
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # publishers refuse the default, Type 3
        for file in files:
            figure.savefig(file, dpi=150)
    return files


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def _style(index: int) -> dict[str, Any]:
    lap, place = divmod(index, len(_COLOURS))
    return {"color": _COLOURS[place], "linestyle": _DASHES[lap % len(_DASHES)]}


def _scale(set_scale: Callable[..., None], values: NDArray[Any]) -> None:
    """Logarithmic if a few large values would flatten the rest; rounding errors count as 0."""
    clear = values[values > 1e-9]
    if values.min() >= 0 and len(clear) and clear.max() > 10**_DECADES_FOR_LOG * clear.min():
        set_scale("symlog", linthresh=10 ** np.floor(np.log10(clear.min())))


def _tidied(figure: "Figure") -> "Figure":
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    return figure


def _literal(text: str) -> str:
    """Matplotlib reads `$...$` as mathematics."""
    return one_line(text)[:70].replace("$", r"\$")
