from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evarium.cli.assignments import SetOption, parse_assignments
from evarium.cli.evolving import SchedulerOption, WorkersOption
from evarium.cli.output import JsonOption, fail, print_json, print_table, print_text

if TYPE_CHECKING:
    from evarium.lab.reproductions.claims import Claim


def command(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None,
    seeds: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Runs of each configuration.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="The first of their seeds.")] = 0,
    generations: Annotated[
        int | None, typer.Option(min=1, help="Fewer than published, for a quick look.")
    ] = None,
    assignments: SetOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The study's folder.  [default: runs/NAME]")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Rerun a published experiment, and compare. It continues where it stopped."""
    from evarium.cli.studying import fail_if_runs_failed, run_showing_progress
    from evarium.lab import studies
    from evarium.lab.reproductions import checking, find_reproduction

    if name is None:
        _list(json=json)
        return
    reproduction, out = find_reproduction(name), out or Path("runs", name)
    changes = parse_assignments(assignments) | ({"generations": generations} if generations else {})
    study = studies.load_study(reproduction.study, changes)
    study = replace(study, seeds=range(seed, seed + (seeds or len(study.seeds))))
    outcome = run_showing_progress(study, out, workers, scheduler)
    fail_if_runs_failed(outcome)
    if not outcome.is_complete:
        fail(
            f"stopped after {outcome.finished} of {outcome.runs} runs; run it again to go on",
            status=1,
        )
    claims, files = checking.check(reproduction, out, workers)
    caveat = reproduction.caveat
    if generations:
        caveat += f" These runs had {generations} generations, so the verdicts mean little."
    if assignments:
        caveat += f" Set for these runs: {', '.join(assignments)}."
    if json:
        about = {"name": name, "title": reproduction.title, "caveat": caveat, "study": str(out)}
        rows = [checking.row(claim) for claim in claims]
        print_json(
            {**about, "seeds": len(study.seeds), "claims": rows, "files": [*map(str, files)]}
        )
        return
    print_text(f"{reproduction.title}, {len(study.seeds)} seeds\n")
    print_table(["claim", "published", "ours [95%]", "verdict"], [_cells(c) for c in claims])
    missed = sum(claim.verdict in ("differs", "not shown", "reversed") for claim in claims)
    judged = sum(claim.verdict not in ("", "too few runs") for claim in claims)
    print_text(f"\n{missed} of {judged} claims do not reproduce. {caveat.strip()}")
    print_text(f"tables and plots: {files[-1].parent}")


def _list(*, json: bool) -> None:
    from evarium.lab.reproductions import REPRODUCTIONS, find_reproduction

    titles = {name: find_reproduction(name).title for name in REPRODUCTIONS}
    if json:
        print_json({"experiments": titles})
    else:
        print_table(["name", "experiment"], [[name, title] for name, title in titles.items()])


def _cells(claim: "Claim") -> list[object]:
    def number(value: float) -> str:
        return f"{value:,.0f}" if abs(value) >= 100 or claim.unit == "%" else f"{value:.3g}"

    ours = "" if claim.p is None else f"p = {claim.p:.2g}"
    if claim.ours:
        value, low, high = claim.ours
        interval = "" if low is None or high is None else f" [{number(low)}, {number(high)}]"
        ours = number(value) + claim.unit + interval
    published = "" if claim.published is None else number(claim.published) + claim.unit
    return [claim.what, published, ours, claim.verdict]
