"""`--set KEY=VALUE`, for the commands that take a problem's settings."""

from typing import Annotated, Any

import typer

from evarium.cli.output import fail

SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any other setting.")
]


def parse_assignments(assignments: list[str] | None) -> dict[str, Any]:
    values = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            fail(f"--set {assignment}: expected KEY=VALUE", status=2)
        values[key.strip().replace("-", "_")] = value.strip()
    return values
