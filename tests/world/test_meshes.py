import numpy as np
import pytest
import shapely
import trimesh

from evarium.agents.renderer.backends import open_backend
from evarium.agents.renderer.scene import Scene
from evarium.sim_bridge.world import (
    Camera,
    WorldError,
    check_on_floor,
    load_world,
    reachable_floor,
)
from evarium.sim_bridge.world.raycast import RayCaster
from support.needs import needs_opengl

TERRACE = "v 0 0 0\nv 0 0 4\nv 6 0 4\nv 6 0 0\nf 1 2 3\nf 1 3 4\n"


def box(low, high):
    return trimesh.creation.box(bounds=[low, high])


def walls(base=0):
    """Round the floor from 0,0 to 10,6, with a pillar of one square metre."""
    sides = [(-1, -1, 11, 0), (-1, 6, 11, 7), (-1, 0, 0, 6), (10, 0, 11, 6), (2, 1, 3, 2)]
    return [box((x1, base, z1), (x2, base + 2.8, z2)) for x1, z1, x2, z2 in sides]


def slab(top):
    return box((-1, top - 0.2, -1), (11, top, 7))


def saved(folder, parts, name="house.obj"):
    trimesh.Scene(parts).export(folder / name)
    return folder / name


def written(folder, text):
    (folder / "terrace.obj").write_bytes(text.encode())
    return folder / "terrace.obj"


@pytest.mark.parametrize("name", ["house.obj", "house.glb", "house.gltf"])
def test_each_storey_of_a_house_is_a_world(tmp_path, name):
    wardrobe = box((8, 4, 0), (10, 6, 2))
    path = saved(tmp_path, [slab(1), *walls(1), slab(4), *walls(4), wardrobe, slab(7)], name)
    ground, upstairs = load_world(path), load_world(path, floor=4)
    assert reachable_floor(ground).area == pytest.approx(59, abs=0.1)
    assert reachable_floor(ground).bounds == pytest.approx((0, 0, 10, 6), abs=0.01)
    assert reachable_floor(upstairs).area == pytest.approx(55, abs=0.1)
    with pytest.raises(WorldError, match="inside a wall"):
        check_on_floor(ground, 2.5, 1.5)
    with pytest.raises(WorldError, match=r"at height 20; most of its floor is at 1$"):
        load_world(path, floor=20)


def test_the_parts_of_a_gltf_scene_are_put_in_their_places(tmp_path):
    scene, mirror = trimesh.Scene([slab(0), *walls()]), np.diag([-1.0, 1, 1, 1])
    mirror[:3, 3] = 8, 0, 3
    scene.add_geometry(box((0, 0, 0), (2, 2, 1)), transform=mirror)
    scene.export(tmp_path / "house.glb")
    assert load_world(tmp_path / "house.glb").solid.contains(shapely.box(6.1, 3.1, 7.9, 3.9))


@pytest.mark.parametrize(
    ("parts", "area"),
    [
        (walls(), 59),
        ([box((0, 0, 0), (5, 3, 4))], 20),
        ([slab(0), box((2, 0, 2), (4, 0.1, 4))], 96),
        ([slab(0), box((11, -3.2, -1), (15, -3, 7))], 96),
    ],
    ids=["walls with no floor", "a box seen from outside", "a low step", "a drop"],
)
def test_open_edges_are_closed_and_only_they(tmp_path, parts, area):
    assert reachable_floor(load_world(saved(tmp_path, parts))).area == pytest.approx(area, abs=0.1)


@pytest.mark.parametrize(
    "text",
    [
        TERRACE,
        "\ufeff" + TERRACE.replace(" ", "\t").replace("\n", " # note\r\n\r\n  "),
        "mtllib gone.mtl\n" + TERRACE.replace("f 1 2 3\nf 1 3 4", "f -4/1 -3/1 -2/1 -1/1\nv 9 9 9"),
    ],
)
def test_an_obj_file_reads_the_same_however_it_is_written(tmp_path, text):
    floor = reachable_floor(load_world(written(tmp_path, text)))
    assert floor.area == pytest.approx(24, abs=0.05)
    assert floor.bounds == pytest.approx((0, 0, 6, 4), abs=1e-3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TERRACE[:-3], "line 6 is cut short"),
        (TERRACE[:32], "no triangles"),
        (TERRACE + "f 1 2 9", "damaged"),
        (TERRACE.replace("6 0 4", "nan 0 4"), "not a number"),
        (TERRACE.replace("0 4", "0 0.1"), "is it in metres"),
        ("v 0 0 0" + "\nf 1 1 1" * 2_000_001, "limit of 2 million triangles"),
    ],
    ids=lambda text: text[-12:],
)
def test_a_bad_obj_file_names_its_cause(tmp_path, text, cause):
    with pytest.raises(WorldError, match=cause):
        load_world(written(tmp_path, text))


def test_a_gltf_file_that_is_not_whole_names_its_cause(tmp_path):
    binary, text = saved(tmp_path, walls(), "a.glb"), saved(tmp_path, walls(), "a.gltf")
    binary.write_bytes(binary.read_bytes()[:-100])
    next(tmp_path.glob("*.bin")).unlink()
    with pytest.raises(WorldError, match="cut short"):
        load_world(binary)
    with pytest.raises(WorldError, match=r"missing.*\.bin"):
        load_world(text)
    text.write_bytes(text.read_bytes()[:-100])
    with pytest.raises(WorldError, match="cut short"):
        load_world(text)


@needs_opengl
async def test_opengl_draws_the_mesh_itself_as_the_ray_caster_sees_its_slice(tmp_path):
    cone = trimesh.creation.cone(1, 2).apply_transform(np.eye(4)[[1, 2, 0, 3]])
    world = load_world(saved(tmp_path, [slab(0), *walls()[1:], cone.apply_translation((6, 0, 3))]))
    poses = np.random.default_rng(0).uniform((3.3, 0.3, -4), (4.7, 5.7, 4), (100, 3))
    hidden = world.walls.copy()
    hidden[: world.mesh.cut_walls] = 0
    scene = Scene(hidden, mesh=world.mesh.triangles, cut_walls=world.mesh.cut_walls)
    opengl = await open_backend("opengl", scene, Camera())
    ranges, _ = opengl.scan(poses, [])
    opengl.close()
    errors = np.abs(ranges - RayCaster(world.walls).scan(poses, [])[0])
    assert np.percentile(errors, 99) < 0.005
    assert (errors > 0.05).mean() < 0.002
