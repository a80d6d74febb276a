"""Third-party files that `reference` tests read; they are not part of the project."""

import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
ROOT = Path(os.environ.get("EVARIUM_REFERENCE", REPOSITORY.parent / "shared"))
ABSENT = f"no reference files in {ROOT}; set EVARIUM_REFERENCE"


def reference_path(relative):
    """A file or folder of the reference material; skips the test where it is absent."""
    if not (ROOT / relative).exists():
        pytest.skip(ABSENT)
    return ROOT / relative


def reference_files(*patterns):
    """Parameters for every file that matches, each with its relative path as its id."""
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    if not paths:
        return [pytest.param(None, id=patterns[0], marks=pytest.mark.skip(reason=ABSENT))]
    return [pytest.param(path, id=path.relative_to(ROOT).as_posix()) for path in paths]
