"""The Pac-Man thesis: its table of champions, its three grammars, and one objective or two."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from evarium.lab.reproductions.claims import Claim, Evidence, Reproduction, Verdict, figure, greater
from evarium.lab.studies import statistics

TEAMS = ("Legacy", "Random")
TABLE_9_3 = {
    "medium, Random": 48_558,
    "medium, Random, two objectives": 46_922,
    "high, Random": 32_704,
    "high, Random, two objectives": 32_441,
    "medium, Legacy": 6_358,
    "medium, Legacy, two objectives": 6_229,
    "high, Legacy": 5_972,
    "high, Legacy, two objectives": 5_972,
}
EARLY = 5  # the generation by which the high grammar should lead


def _table(evidence: Evidence) -> Iterator[Claim]:
    for name, published in TABLE_9_3.items():
        yield figure(f"{name}: score", published, evidence.groups[name].scores())


def _grammars(evidence: Evidence) -> Iterator[Claim]:
    for team in TEAMS:
        low, medium, high = (evidence.groups[f"{g}, {team}"] for g in ("low", "medium", "high"))
        yield figure(f"low, {team}: score", None, low.scores())
        yield greater(f"{team}: high beats low", high.scores(), low.scores())
        yield greater(f"{team}: medium beats high in the end", medium.scores(), high.scores())
        early = [
            [run.generations[: EARLY + 1][-1].objectives["score"].mean for run in group.runs]
            for group in (high, medium)
        ]
        yield greater(f"{team}: high's population leads at generation {EARLY}", *early)


def _objectives(evidence: Evidence) -> Iterator[Claim]:
    groups = evidence.groups
    for name in (name for name in TABLE_9_3 if not name.endswith("objectives")):
        both, one = groups[f"{name}, two objectives"].scores(), groups[name].scores()
        yield _no_better(f"{name}: two objectives score no more", both, one)
    levels = [run.result.held_out["level"] for run in groups["medium, Legacy, two objectives"].runs]
    alone = groups["medium, Legacy, level alone"].scores()
    yield _no_better("medium, Legacy: two objectives get no farther", levels, alone)


def _no_better(what: str, first: Sequence[float], second: Sequence[float]) -> Claim:
    """The runs can contradict this, but few of them agree with almost anything."""
    test = greater(what, first, second)
    ratio = statistics.mean([value / (sum(second) / len(second) or 1) for value in first])
    verdict: Verdict = "differs" if test.verdict == "holds" else "agrees"
    return Claim(what, None, ratio, verdict if len(first) >= 4 else "too few runs", "×", test.p)


PACMAN = Reproduction(
    "Ms. Pac-Man: champions, grammars and objectives (Pac-Man thesis, Table 9.3, 6.2.5, 7.5.3)",
    Path(__file__).with_name("pacman.toml"),
    lambda evidence: [*_table(evidence), *_grammars(evidence), *_objectives(evidence)],
    "Unless they are set, these runs are far shorter than the thesis's and use the built-in mazes:"
    " its scores compare only with --set mazes=DIR, a folder of the competition's node files.",
)
