from pathlib import Path
from typing import Annotated, Any

import typer

from evarium.cli.evolving import Progress, WorkersOption, cancel_on_signals, print_result
from evarium.cli.output import JsonOption, fail

RUNS = Path("runs")


def command(
    problem: Annotated[str, typer.Argument(help="A built-in problem, or a Python file.")],
    generations: Annotated[int | None, typer.Option(min=0, help="Generations to breed.")] = None,
    population: Annotated[int | None, typer.Option(min=2, help="Individuals kept.")] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any other setting.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Seed of every random draw.")] = None,
    workers: WorkersOption = None,
    out: Annotated[
        Path | None, typer.Option(help="A new folder for the run.  [default: runs/PROBLEM-N]")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Evolve a program, and keep the run in a folder."""
    from evarium.evolution.experiment import Experiment, read_inputs
    from evarium.evolution.run import evolve
    from evarium.evolution.store import new_folder

    options = {"generations": generations, "population": population, "seed": seed}
    values = _parse(assignments or []) | {k: v for k, v in options.items() if v is not None}
    experiment = Experiment(*read_inputs(problem, values), allow_code=True)
    out = out or new_folder(RUNS, Path(problem).name.removesuffix(".py"))
    with cancel_on_signals() as cancel, Progress() as progress:
        result = evolve(experiment, out=out, workers=workers, on_generation=progress, cancel=cancel)
    print_result(result, json=json)


def _parse(assignments: list[str]) -> dict[str, Any]:
    values = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            fail(f"--set {assignment}: expected KEY=VALUE", status=2)
        values[key.strip().replace("-", "_")] = value.strip()
    return values
