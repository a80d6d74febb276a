"""The files in stored/ are from release 0.1.0. They are never made again."""

import json
import math
from pathlib import Path

import pytest
import shapely

from evarium.lab.explore.examples import collect_examples
from evarium.lab.explore.training import error_rate
from evarium.navigation.geojson import encode_map, load_map
from evarium.navigation.network import load_network
from evarium.sim_bridge.world import Door, load_world

STORED = Path(__file__).with_name("stored")


def test_a_world_file():
    world = load_world(STORED / "flat.world")
    assert (len(world.walls), world.bounds, world.solid.area) == (12, (0, 0, 9, 5), 1)
    assert (world.start, world.places) == ((1.5, 1.2, math.pi / 2), {"pantry": (8.2, 4.2)})
    assert world.doors == {
        "Salle à manger": Door((4, 1, 4, 2)),
        "cupboard": Door((1, 4, 1, 5), starts_open=False),
    }


@pytest.mark.parametrize("path", sorted(STORED.rglob("*.geojson")), ids=lambda path: path.name)
def test_a_map(path):
    atlas = load_map(path)
    assert atlas.square_metres == pytest.approx(43) and not atlas.open_points()
    stored, read = (
        [each for each in json.loads(text)["features"] if each["properties"]["kind"] != "link"]
        for text in (path.read_bytes(), encode_map(atlas))
    )
    for one, other in zip(stored, read, strict=True):
        assert one["properties"].items() <= other["properties"].items()
        shapes = (shapely.geometry.shape(each["geometry"]) for each in (one, other))
        assert shapely.hausdorff_distance(*shapes) < 0.005


def test_a_trained_detector():
    network = load_network(STORED / "network.json")
    stored = json.loads((STORED / "network.json").read_text())["layers"]
    assert [layer.tolist() for layer in network.layers] == stored
    assert error_rate(network, collect_examples([1003])) < 0.02
