"""What a publication claims, beside what the runs show. Intervals and tests are at 95%."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from scipy import stats

from evarium.lab.studies import Group, statistics
from evarium.lab.studies.statistics import Estimate

SIGNIFICANCE = 1 - statistics.CONFIDENCE
FEWEST_RUNS = 5  # below this, a test can hardly find a difference, so there is no verdict
Verdict = Literal["agrees", "differs", "holds", "not shown", "reversed", "too few runs", ""]


class Claim(NamedTuple):
    what: str
    published: float | None = None
    ours: Estimate | None = None
    verdict: Verdict = ""
    unit: str = ""  # with "%", the numbers are percentages
    p: float | None = None


class Evidence(NamedTuple):
    groups: Mapping[str, Group]  # by configuration; each has at least one finished run
    folder: Path  # for figures of the reproduction's own: see `studies.charts.save`
    workers: int | None  # for any further evaluation, such as a closing tournament
    files: list[Path]  # add to it whatever is written


@dataclass(frozen=True)
class Reproduction:
    title: str  # with the section or table of the publication
    study: Path
    claims: Callable[[Evidence], Sequence[Claim]]
    caveat: str = ""  # where this differs from the published method


def figure(what: str, published: float | None, sample: Sequence[float], unit: str = "") -> Claim:
    """A published number agrees if it lies within the interval of our mean."""
    ours = statistics.mean(sample) if sample else None
    if unit == "%" and ours and ours.low is not None and ours.high is not None:
        ours = Estimate(ours.value, max(ours.low, 0), min(ours.high, 100))
    if published is None:
        return Claim(what, None, ours, "", unit)
    if len(sample) < 3 or ours is None or ours.low is None or ours.high is None:
        return Claim(what, published, ours, "too few runs", unit)
    return Claim(
        what, published, ours, "agrees" if ours.low <= published <= ours.high else "differs", unit
    )


def rate(what: str, percent: float | None, published_runs: int, outcomes: Sequence[bool]) -> Claim:
    """A published success rate is itself a sample: it agrees unless Fisher's test says not."""
    share = statistics.proportion(sum(outcomes), len(outcomes))
    ours = Estimate(100 * share.value, 100 * (share.low or 0), 100 * (share.high or 0))
    if percent is None:
        return Claim(what, None, ours, "", "%")
    if len(outcomes) < FEWEST_RUNS:
        return Claim(what, percent, ours, "too few runs", "%")
    theirs = round(percent / 100 * published_runs)
    p = _fisher(outcomes, [True] * theirs + [False] * (published_runs - theirs))
    return Claim(what, percent, ours, "differs" if p < SIGNIFICANCE else "agrees", "%", p)


def more_often(what: str, first: Sequence[bool], second: Sequence[bool]) -> Claim:
    """That `first` succeeds more often than `second`, by Fisher's test."""
    ahead = sum(first) / len(first) > sum(second) / len(second)
    return _effect(what, ahead, _fisher(first, second), min(len(first), len(second)))


def greater(what: str, first: Sequence[float], second: Sequence[float]) -> Claim:
    """That `first` tends to be greater than `second`, by the Mann-Whitney test."""
    (test,) = statistics.rank_tests({"first": first, "second": second})
    return _effect(what, test.a12 > 0.5, test.p, min(len(first), len(second)))


def _effect(what: str, as_claimed: bool, p: float, runs: int) -> Claim:
    if p >= SIGNIFICANCE:
        return Claim(what, verdict="too few runs" if runs < FEWEST_RUNS else "not shown", p=p)
    return Claim(what, verdict="holds" if as_claimed else "reversed", p=p)


def _fisher(first: Sequence[bool], second: Sequence[bool]) -> float:
    table = [[sum(each), len(each) - sum(each)] for each in (first, second)]
    return float(stats.fisher_exact(table).pvalue)
