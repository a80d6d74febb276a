"""A spoilt file is a sound world, or is refused with a WorldError."""

import io
from contextlib import suppress

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from evarium.sim_bridge.world import WorldError, load_world
from evarium.sim_bridge.world.crowd import Crowd
from evarium.sim_bridge.world.moving_ai import load_scenarios
from evarium.sim_bridge.world.raycast import RayCaster
from support.fuzzing import seeded
from support.mutations import spoilt_bytes, spoilt_text
from support.reference import REPOSITORY

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

MAP = "type octile\nheight 3\nwidth 5\nmap\n.@..G\n.TS.W\n@@...\n"
SCENARIOS = "version 1\n0\ta.map\t5\t3\t2\t0\t4\t2\t3.414\n"
BOX = trimesh.Scene([trimesh.creation.box(bounds=[(0, 0, 0), (5, 3, 4)])])
BOX.graph.update("moved", matrix=trimesh.transformations.translation_matrix((1, 0, 2)))
TEXTS = {
    "a.world": (REPOSITORY / "tests/navigation/stored/flat.world").read_text("utf-8"),
    "a.map": MAP,
    "a.yaml": "image: room.png\nresolution: 0.5\norigin: [10, 20, 0.5]\nnegate: 0\n"
    "occupied_thresh: 0.65\nfree_thresh: 0.25\nmode: trinary\n",
    "a.obj": "v 0 0 0\nv 0 0 6\nv 2 0 6\nv 2 0 2\nv 6 0 2\nv 6 0 0\nv 1 2 1\nv 1 0 4\n"
    "f 2 3 4 5 6 1\nf 1/1 7/1 -1/1\n",
    "a.gltf": BOX.export(file_type="gltf", embed_buffers=True)["model.gltf"].decode(),
}
YAML_WORDS = ["!!bool ", "!!int ", "!!timestamp ", "!!binary ", "2001-13-45", '"a\\0"', "<<: "]


def picture(form, mode):
    content = io.BytesIO()
    Image.fromarray(np.pad(np.full((14, 14), 255, np.uint8), 1)).convert(mode).save(content, form)
    return content.getvalue()


BINARIES = {
    "a.png": picture("PNG", "P"),
    "b.pgm": picture("PPM", "L"),
    "a.bmp": picture("BMP", "1"),
    "a.jpg": picture("JPEG", "L"),
    "a.tif": picture("TIFF", "RGB"),
    "a.gif": picture("GIF", "P"),
    "a.glb": BOX.export(file_type="glb"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spoilt")
    (folder / "room.png").write_bytes(BINARIES["a.png"])
    (folder / "sound.map").write_text(MAP)
    return folder


def walk_in(path, content):
    path.write_bytes(content)
    crowd = Crowd(load_world(path))
    crowd.spawn("walker")
    crowd.move("walker", 0.1, 0.1, 0)
    ranges, _ = RayCaster(crowd.walls).scan(crowd.poses, crowd.poses)
    assert np.isfinite(crowd.poses).all() and (ranges > 0).all()


@pytest.mark.parametrize("name", [*TEXTS, *BINARIES])
def test_the_files_are_sound_until_they_are_spoilt(folder, name):
    walk_in(folder / name, BINARIES.get(name) or TEXTS[name].encode())


@pytest.mark.parametrize("name", TEXTS)
@seeded(40)
@given(st.data())
def test_spoilt_text(folder, name, data):
    text = data.draw(spoilt_text(TEXTS[name], YAML_WORDS if name == "a.yaml" else ()))
    with suppress(WorldError):
        walk_in(folder / name, text.encode())


@pytest.mark.parametrize("name", BINARIES)
@seeded(15)
@given(st.data())
def test_spoilt_bytes(folder, name, data):
    with suppress(WorldError):
        walk_in(folder / name, data.draw(spoilt_bytes(BINARIES[name])))


@seeded(40)
@given(spoilt_text(SCENARIOS))
def test_spoilt_scenarios(folder, text):
    (folder / "a.scen").write_bytes(text.encode())
    with suppress(WorldError):
        for start, goal, _ in load_scenarios(folder / "a.scen", load_world(folder / "sound.map")):
            assert all(0 < x < 5 and 0 < y < 3 for x, y in (start, goal))
