"""Checks a reproduction's claims on its finished study, and writes them down."""

from pathlib import Path

from evarium.lab import studies
from evarium.lab.reproductions.claims import Claim, Evidence, Reproduction
from evarium.lab.studies.layout import REPORT
from evarium.lab.studies.tables import Row, write_csv


def check(
    reproduction: Reproduction, folder: Path, workers: int | None
) -> tuple[list[Claim], list[Path]]:
    """The claims, and the files written."""
    groups, out = studies.gather([folder]), folder / REPORT
    files = [Path(file) for file in studies.write_report(groups, out).files]
    evidence = Evidence({group.name: group for group in groups}, out, workers, files)
    claims = list(reproduction.claims(evidence))
    files.append(write_csv(out / "claims.csv", [row(claim) for claim in claims]))
    return claims, files


def row(claim: Claim) -> Row:
    ours, low, high = claim.ours or (None, None, None)
    return {
        "claim": claim.what,
        "published": claim.published,
        "ours": ours,
        "low": low,
        "high": high,
        "unit": claim.unit,
        "p": claim.p,
        "verdict": claim.verdict,
    }
