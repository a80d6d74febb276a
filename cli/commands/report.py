from pathlib import Path
from typing import Annotated

import typer

from evarium.cli.output import JsonOption


def command(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Runs, studies, or folders of them.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="Where to write.  [default: report, within a study]")
    ] = None,
    json: JsonOption = False,
) -> None:
    """Compare runs: tables with intervals and rank tests, CSV files and plots."""
    from evarium.cli.studying import report_on

    report_on(folders, out, json=json)
