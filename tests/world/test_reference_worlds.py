import contextlib
import math

import numpy as np
import pytest
import shapely

from evarium.agents.body import whole_geometry
from evarium.sim_bridge.world import load_world, reachable_floor
from evarium.sim_bridge.world.moving_ai import load_scenarios
from evarium.sim_bridge.world.raycast import RayCaster
from support.needs import needs_opengl
from support.reference import reference_files, reference_path

pytestmark = pytest.mark.reference
WORLDS = [f"worlds/**/*.{kind}" for kind in ("map", "yaml", "png", "obj", "gltf", "glb")]


@pytest.mark.parametrize("path", reference_files(*WORLDS))
@needs_opengl
async def test_an_avatar_walks_and_sees_in_the_live_world(society, path):
    world = load_world(path)
    await society.start("world", world=path)
    await society.start("renderer", backend="opengl")
    ann, oracle = await society.client("ann", avatar="cat"), RayCaster(world.walls)
    assert np.array_equal((await whole_geometry(ann)).walls, world.walls)
    errors = []
    async with contextlib.aclosing(ann.body.scanlines()) as scanlines:
        for _ in range(36):
            assert not (await ann.body.forward(0.02, turn=math.radians(10))).collided
            seen = await anext(scanlines)
            assert seen.ranges.max() < seen.far
            errors.append(np.abs(seen.ranges - oracle.scan([*seen.pose], [])[0]))
    assert np.percentile(errors, 99) < 0.01
    assert reachable_floor(world).contains(shapely.Point(ann.body.pose.x, ann.body.pose.y))


@pytest.mark.parametrize(
    ("file", "free_cells", "cell_size"),
    [
        ("worlds/movingai/room-32-32-4.map", 682, 1),
        ("worlds/movingai/arena.map", 2054, 1),
        ("worlds/ros/depot.yaml", 179_481 - 8_894, 0.05),  # its grey is not floor
        ("worlds/ros/small_house/map.yaml", 63_021, 0.05),
    ],
)
def test_the_floor_is_the_known_number_of_free_cells(file, free_cells, cell_size):
    world = load_world(reference_path(file))
    floor = shapely.box(*world.bounds).area - world.solid.area
    assert floor == pytest.approx(free_cells * cell_size**2)


@pytest.mark.parametrize("path", reference_files("worlds/**/*.scen"))
def test_every_scenario_lies_on_the_floor_of_its_map(path):
    world = load_world(path.with_suffix(""))
    scenarios, floor = load_scenarios(path, world), reachable_floor(world)
    assert len(scenarios) == len(path.read_text().strip().splitlines()) - 1
    for start, goal, optimal in scenarios:
        assert floor.contains(shapely.MultiPoint([start, goal]))
        assert math.dist(start, goal) <= optimal + 1e-4


@pytest.mark.parametrize("file", ["worlds/mesh/dungeon.obj"])
def test_the_dungeon_opens_on_its_main_storey_and_has_others(file):
    path = reference_path(file)
    main = reachable_floor(load_world(path)).area
    assert main == pytest.approx(reachable_floor(load_world(path, floor=10)).area, rel=0.01)
    for floor in (0, 5, 15):
        assert 20 < reachable_floor(load_world(path, floor=floor)).area < main / 2
