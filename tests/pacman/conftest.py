import pytest

from evarium.sim_bridge.pacman.game import Arena
from evarium.sim_bridge.pacman.tables import build_mazes


@pytest.fixture(scope="session")
def arena():
    return Arena(build_mazes())
