"""Chapter 6 of the 2002 thesis: removing inactive code, hill climbing and the dynamic limit."""

from pathlib import Path

from evarium.lab.reproductions import measures
from evarium.lab.reproductions.claims import (
    Claim,
    Evidence,
    Reproduction,
    figure,
    greater,
    more_often,
    rate,
)
from evarium.lab.reproductions.measures import peak_of_each, solved

CAVEAT = (
    "The thesis gives neither its selection method nor its sample points: these runs use roulette"
    " selection and 20 evenly spaced points. Sizes are means over the runs still unsolved."
)

# For each configuration: the percentage solved, and the highest mean size. None: not given.
Published = dict[str, tuple[float | None, float | None]]
_SECTION_3_5: Published = {
    "mux6": (72, 677),
    "mux6, edited": (94, 194),
    "binary": (83, 870),
    "binary, edited at 0.01": (72, 1144),
    "binary, edited at 0.05": (66, 851),
    "unary": (38, 916),
    "unary, edited at 0.01": (35, 674),
    "unary, edited at 0.05": (31, 564),
}
_SECTION_4_4: Published = {
    "no control": (74, 650),
    "editing": (74, 625),
    "hill climbing": (70, 90),
    "hill climbing and editing": (54, 60),
    "size limit": (100, 32),
    "size limit and hill climbing": (70, 17),
    "size limit and editing": (98, 28),
    "all three": (None, None),
}


def _figures(evidence: Evidence, published: Published, runs: int) -> list[Claim]:
    rates, sizes = [], []
    for name, (percent, size) in published.items():
        group = evidence.groups[name]
        rates.append(rate(f"{name}: solved", percent, runs, solved(group)))
        sizes.append(figure(f"{name}: peak mean size", size, measures.sizes_at_peak(group)))
    return rates + sizes


def _inactive_code(evidence: Evidence) -> list[Claim]:
    groups = evidence.groups
    for family in ("mux6", "binary", "unary"):
        measures.draw(evidence, family, {n: g for n, g in groups.items() if n.startswith(family)})
    plain, edited = groups["mux6"], groups["mux6, edited"]
    return [
        *_figures(evidence, _SECTION_3_5, runs=100),
        more_often("editing solves mux6 more often", solved(edited), solved(plain)),
        greater("editing keeps mux6 smaller", peak_of_each(plain), peak_of_each(edited)),
        more_often(
            "editing solves the quintic less often",
            solved(groups["binary"]),
            solved(groups["binary, edited at 0.05"]),
        ),
        more_often(
            "unary operators make it harder", solved(groups["binary"]), solved(groups["unary"])
        ),
    ]


def _code_growth(evidence: Evidence) -> list[Claim]:
    measures.draw(evidence, "growth", evidence.groups)
    free, climbing, limited, both = (
        evidence.groups[name]
        for name in ("no control", "hill climbing", "size limit", "size limit and hill climbing")
    )
    return [
        *_figures(evidence, _SECTION_4_4, runs=50),
        greater("hill climbing curbs growth", peak_of_each(free), peak_of_each(climbing)),
        greater("the limit curbs it more", peak_of_each(climbing), peak_of_each(limited)),
        more_often("the limit solves more runs than no control", solved(limited), solved(free)),
        more_often("hill climbing costs the limit solutions", solved(limited), solved(both)),
    ]


INACTIVE_CODE = Reproduction(
    "Removing inactive code (2002 thesis, chapter 6, section 3.5)",
    Path(__file__).with_name("inactive-code.toml"),
    _inactive_code,
    CAVEAT,
)
CODE_GROWTH = Reproduction(
    "Three ways to limit code growth (2002 thesis, chapter 6, section 4.4)",
    Path(__file__).with_name("code-growth.toml"),
    _code_growth,
    CAVEAT,
)
