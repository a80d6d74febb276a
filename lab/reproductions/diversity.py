"""Chapter 7 of the 2002 thesis: pruning individuals that add too little to the population."""

from pathlib import Path
from statistics import fmean

from evarium.lab.reproductions import measures
from evarium.lab.reproductions.claims import Claim, Evidence, Reproduction, figure, greater, rate
from evarium.lab.reproductions.measures import generations_needed, solved

PUBLISHED_RUNS = 100
EARLY = slice(1, 6)  # the thesis says only "early generations"


def _claims(evidence: Evidence) -> list[Claim]:
    groups = evidence.groups
    for family in ("quintic", "briefcase"):
        measures.draw(evidence, family, {n: g for n, g in groups.items() if n.startswith(family)})
    plain, pruned = groups["quintic"], groups["quintic, pruned"]
    early = [run.generations[EARLY] for run in pruned.runs]
    survivors = [fmean(record.population for record in records) for records in early if records]
    return [
        rate("quintic: solved by generation 21", 56, PUBLISHED_RUNS, solved(plain, 21)),
        rate("quintic, pruned: solved by generation 21", 77, PUBLISHED_RUNS, solved(pruned, 21)),
        rate("quintic: solved", 97, PUBLISHED_RUNS, solved(plain)),
        rate("quintic, pruned: solved", 97, PUBLISHED_RUNS, solved(pruned)),
        figure("quintic, pruned: early survivors (5 to 10)", 7.5, survivors),
        rate("briefcase: solved", 72, PUBLISHED_RUNS, solved(groups["briefcase"])),
        rate("briefcase, pruned: solved", 100, PUBLISHED_RUNS, solved(groups["briefcase, pruned"])),
        *(
            greater(
                f"pruning solves the {name} sooner",
                generations_needed(groups[name]),
                generations_needed(groups[f"{name}, pruned"]),
            )
            for name in ("quintic", "briefcase")
        ),
    ]


DIVERSITY = Reproduction(
    "Keeping a population diverse (2002 thesis, chapter 7, section 6)",
    Path(__file__).with_name("diversity.toml"),
    _claims,
    "The thesis gives no selection method, sample points or briefcase layout: these runs use"
    " roulette selection, 20 evenly spaced points, and objects that must each move two places on.",
)
