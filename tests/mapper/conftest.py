import pytest

from evarium.protocols import world

FLAT = """evarium world 1
room 0,0 9,0 9,5 0,5
wall 4,0 4,1
wall 4,2 4,3.5
wall 4,4.5 4,5
door 4,1 4,2 south
door 4,3.5 4,4.5 north
block 6.5,2 7.5,2 7.5,3 6.5,3
start 1.5,1.2
place 8.2,4.2 pantry
"""


@pytest.fixture(autouse=True)
def quick_clock(monkeypatch):
    """The world runs in the test's process, at five times its usual pace."""
    monkeypatch.setattr(world, "TICKS_PER_SECOND", 150)


@pytest.fixture
def flat(tmp_path):
    (tmp_path / "flat.world").write_text(FLAT)
    return tmp_path / "flat.world"
