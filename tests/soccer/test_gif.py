import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence

from evarium.lab.gif import save_gif


def changing_pictures(random, count):
    """Each differs from the last in a box, which may be empty, and at times in its palette."""
    indices, palette = np.zeros((20, 30), np.uint8), random.bytes(3 * 255)
    colours = random.choice([1, 2, 16, 128, 255])
    for _ in range(count):
        left, top = random.integers(25, size=2)
        box = indices[top : top + random.integers(9), left : left + random.integers(9)]
        box[:] = random.integers(colours, size=box.shape)
        palette = random.bytes(3 * 255) if random.random() < 0.2 else palette
        picture = Image.fromarray(indices.copy())
        picture.putpalette(palette[: 3 * colours])
        yield picture


@pytest.mark.parametrize("seed", range(12))
def test_a_film_shows_each_picture_exactly_and_for_its_time(tmp_path, seed):
    random = np.random.default_rng(seed)
    frames = [(each, 10 * int(random.integers(1, 99))) for each in changing_pictures(random, 20)]
    save_gif(tmp_path / "film.gif", frames)
    with Image.open(tmp_path / "film.gif") as film:
        assert film.info["loop"] == 0
        for shown, (picture, time) in zip(ImageSequence.Iterator(film), frames, strict=True):
            assert shown.convert("RGB").tobytes() == picture.convert("RGB").tobytes()
            assert shown.info["duration"] == time


def test_pictures_are_let_go_once_written(tmp_path):
    made = []

    def frames():
        for picture in changing_pictures(np.random.default_rng(0), 20):
            made.append(weakref.ref(picture))
            assert sum(each() is not None for each in made) <= 2
            yield picture, 10

    save_gif(tmp_path / "film.gif", frames())
    assert len(made) == 20
