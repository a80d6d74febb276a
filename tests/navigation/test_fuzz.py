"""A spoilt file can be used, or is refused with a MapError."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given

from evarium.navigation.area import MapError
from evarium.navigation.geojson import encode_map, load_map
from evarium.navigation.network import load_network
from evarium.navigation.planning import NoRoute, find_route, find_visit
from support.fuzzing import seeded
from support.mutations import spoilt_text

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

STORED = Path(__file__).with_name("stored")
(MAP,) = (STORED / "maps").iterdir()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("spoilt") / "file"


@seeded(50)
@given(spoilt_text(MAP.read_text(), ["null", "true", "[" * 3000]))
def test_spoilt_maps(path, text):
    path.write_bytes(text.encode())
    try:
        atlas = load_map(path)
    except MapError:
        return
    find_visit(atlas.grid, (1.5, 1.2))
    with suppress(NoRoute):
        find_route(atlas.grid, (1.5, 1.2), (8, 4), into_unseen=True)
    path.write_bytes(encode_map(atlas))
    assert list(load_map(path).areas) == list(atlas.areas)


@seeded(25)
@given(spoilt_text((STORED / "network.json").read_text()))
def test_spoilt_networks(path, text):
    path.write_bytes(text.encode())
    with suppress(MapError):
        assert load_network(path)(np.array([1, 3j, -9, -1j]), 0.2).shape == (4,)
