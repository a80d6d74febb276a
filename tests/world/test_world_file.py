import math

import numpy as np
import pytest

from evarium.sim_bridge.world import (
    BUILT_IN,
    Door,
    WorldError,
    load_world,
    reachable_floor,
    start_pose,
)
from support.reference import REPOSITORY

FLAT = """evarium world 1
# two rooms
room 0,0 10,0 10,6 0,6
wall 4,0 4,2   # beside the door
wall 4,3 4,6
closed door 4,2 4,3 Front door
block 7,1 8,1 8,2 7,2
start 1,1 facing 90
place 6,4 Salle à manger
"""


def load(tmp_path, content):
    path = tmp_path / "flat.world"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_world(path)


def test_every_statement_is_read(tmp_path):
    world = load(tmp_path, FLAT)
    assert (world.name, len(world.walls), world.solid.area) == ("flat", 10, 1)
    assert world.start == (1, 1, math.pi / 2)
    assert world.places == {"Salle à manger": (6, 4)}
    assert world.doors == {"Front door": Door((4, 2, 4, 3), starts_open=False)}
    assert reachable_floor(world).area == pytest.approx(59, abs=0.2)


def test_a_file_saved_another_way_reads_the_same(tmp_path):
    typed = "\ufeff\n" + FLAT.replace("wall", "\tWALL ").replace(",", ", ").replace(
        "\n", " \r\n\r\n"
    )
    clean, other = load(tmp_path, FLAT), load(tmp_path, typed)
    assert np.array_equal(clean.walls, other.walls)
    assert (clean.places, clean.doors, clean.start) == (other.places, other.doors, other.start)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "begins with the line 'evarium world 1'"),
        ("evarium world 2", "version 1, not 2"),
        ("evarium world 1", "no walls"),
        ("evarium world 1\nwall 0,0 5,0", "enclose no floor"),
        (FLAT + "wall 1,1", "line 10: expected 'wall X,Y X,Y ...'"),
        (FLAT + "wall 1,5,2,5 3,5,4,5", "line 10: expected"),
        (FLAT + "window 1,1 2,2", "'window' is not one of"),
        (FLAT + "wall 0,0 1e9,0", "limit of 10,000 m"),
        (FLAT + "door 1,1 1,1 flap", "no width"),
        (FLAT + "door 1,1 1,2 front DOOR", "already a door"),
        (FLAT + "place 7.5,1.5 vault", "nobody can walk from the start to 'vault'"),
        (FLAT.replace("start 1,1", "start 7.5,1.5"), "7.5,1.5 is inside a wall"),
        (FLAT.encode("utf-16"), "save it as UTF-8"),
    ],
)
def test_a_bad_file_gets_one_line_with_its_cause(tmp_path, content, cause):
    with pytest.raises(WorldError) as error:
        load(tmp_path, content)
    assert cause in str(error.value)
    assert "flat.world" in str(error.value) and "\n" not in str(error.value)


def test_the_example_in_the_manual_is_a_world(tmp_path):
    manual = (REPOSITORY / "docs/worlds.md").read_text(encoding="utf-8")
    world = load(tmp_path, manual.split("```world\n")[1].partition("```")[0])
    assert (list(world.places), list(world.doors)) == (["living room"], ["kitchen", "pantry"])


def test_an_unknown_name_lists_the_built_in_worlds():
    with pytest.raises(WorldError, match="courtyard, office, maze"):
        load_world("cortyard")


def test_the_default_start_is_in_the_largest_region(tmp_path):
    world = load(tmp_path, "evarium world 1\nroom 0,0 10,0 10,6 0,6\nwall 4,0 4,6")
    assert start_pose(world)[:2] == pytest.approx((7, 3), abs=0.1)


def test_the_courtyard_is_the_size_of_the_thesis_world():
    world = load_world("courtyard")
    assert (world.bounds, len(world.walls)) == ((0, 0, 25, 25), 23)


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_world_shuts_off_none_of_its_floor(name):
    world = load_world(name)
    whole = reachable_floor(world).convex_hull.area - world.solid.area
    assert reachable_floor(world).area > 0.99 * whole
