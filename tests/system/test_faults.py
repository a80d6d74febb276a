import subprocess
import sys

import pytest

from support.network import HAS_NAMESPACES
from support.reference import REPOSITORY


@pytest.mark.skipif(not HAS_NAMESPACES, reason="network namespaces need root and iproute2")
@pytest.mark.timeout(500)
def test_one_round_of_faults_loses_nothing():
    soak = ["--faults=11", "--seed=2", "--longest-pause=1", "--generations=30"]
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.faults", *soak],
        cwd=REPOSITORY,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-4000:]
    assert "| broker | 1 |" in done.stdout
