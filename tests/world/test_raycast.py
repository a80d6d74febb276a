import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import shapely

from evarium.sim_bridge.world import RADIUS, Camera, load_world
from evarium.sim_bridge.world.raycast import RayCaster

SQUARE = np.array([[0, 0, 10, 0], [10, 0, 10, 10], [10, 10, 0, 10], [0, 10, 0, 0]], float)
NOBODY = np.empty((0, 3))


@pytest.mark.parametrize("seed", range(4))
def test_ranges_agree_with_shapely_among_random_walls(seed):
    random, camera = np.random.default_rng(seed), Camera(width=32)
    begins = random.uniform(0, 10, (10 * 3**seed, 2))
    walls = np.vstack([SQUARE, np.hstack([begins, begins + random.normal(size=begins.shape)])])
    lines = shapely.multilinestrings(walls.reshape(-1, 2, 2))
    poses = random.uniform((0, 0, -4), (10, 10, 4), (5, 3))
    ranges, marks = RayCaster(walls, camera=camera).scan(poses, NOBODY)
    for (x, y, heading), row in zip(poses, ranges, strict=True):
        rays = [
            shapely.LineString([(x, y), (x + 20 * math.cos(angle), y + 20 * math.sin(angle))])
            for angle in heading + camera.bearings
        ]
        expected = shapely.distance(shapely.Point(x, y), shapely.intersection(rays, lines))
        assert row == pytest.approx(expected, abs=1e-5)
    assert not marks.any()


def test_an_avatar_to_the_left_is_marked_in_the_first_pixels():
    poses = [(2, 5, 0), (4, 5.7, 0)]
    (ranges,), (marks,) = RayCaster(SQUARE).scan(poses[:1], poses)
    assert marks[:64].any() and not marks[64:].any()
    assert ranges.min() == pytest.approx(math.hypot(2, 0.7) - RADIUS, abs=1e-3)


def test_avatars_cover_exactly_the_pixels_whose_rays_meet_them():
    random, camera = np.random.default_rng(0), Camera()
    caster, rays = RayCaster(SQUARE), np.exp(1j * camera.bearings)
    for distance, bearing in random.uniform((2 * RADIUS, -1.2), (4, 1.2), (300, 2)):
        centre = distance * np.exp(1j * bearing)
        _, (marks,) = caster.scan([(5, 5, 0)], [(5 + centre.real, 5 + centre.imag, 0)])
        assert (marks == (np.abs((centre / rays).imag) <= RADIUS)).all()


def test_a_wall_hides_an_avatar_until_it_is_taken_away():
    caster, poses = RayCaster(np.vstack([SQUARE, (3, 0, 3, 10)])), [(2, 5, 0), (4, 5, 0)]
    assert not caster.scan(poses[:1], poses)[1].any()
    caster.set_walls(SQUARE)
    assert caster.scan(poses[:1], poses)[1].any()


def test_no_ray_slips_between_walls_that_meet():
    camera = Camera(width=1)
    corners = [(5, 5, math.radians(45 + 90 * quarter)) for quarter in range(4)]
    ranges, _ = RayCaster(SQUARE, camera=camera).scan(corners, NOBODY)
    assert ranges == pytest.approx(np.full((4, 1), math.hypot(5, 5)))


def test_a_camera_far_outside_the_walls_sees_nothing():
    cameras = [(1e6, 1e6, 0), (-1e6, 3, math.pi), (3, -500, 1)]
    ranges, _ = RayCaster(load_world("maze").walls).scan(cameras, NOBODY)
    assert (ranges == Camera().far).all()


def test_the_kernels_pass_their_tests_with_bounds_checks():
    here = Path(__file__)
    files = [here, here.with_name("test_crowd.py")]
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-k", "not bounds_checks", *files],
        env={**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_OPT": "0"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout
