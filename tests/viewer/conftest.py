"""A screen of its own for each viewer, worked by real keys and clicks and read by its pixels."""

import asyncio
import os
import subprocess

import numpy as np
import pytest
from PIL import ImageGrab
from scipy import ndimage

from evarium.agents.testing import eventually
from evarium.protocols import world
from support.needs import need_programs

SIZE = 720, 480
# Typing a character that no key has would remap one for a moment, and a slow viewer would miss it.
EXTRA_KEYS = "éя漢😀"


class Screen:
    def __init__(self, scale, options):
        need_programs("Xvfb", "xdotool", "xrdb")
        self.scale = scale
        depth = f"{SIZE[0] * scale}x{SIZE[1] * scale}x24"
        command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", depth, *options]
        self.server = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.display = f":{self.server.stdout.readline().strip()}"
        self.env = os.environ | {"DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        self.env.pop("WAYLAND_DISPLAY", None)
        self.tool("xrdb", "-nocpp", input=f"Xft.dpi: {96 * scale}\n")
        keys = (
            f"keycode {200 + n} = U{ord(c):04X} U{ord(c):04X}\n" for n, c in enumerate(EXTRA_KEYS)
        )
        self.tool("xmodmap", "-", input="".join(keys))

    def tool(self, *command, **options):
        words = [*map(str, command)]
        return subprocess.run(words, env=self.env, capture_output=True, text=True, **options).stdout

    async def do(self, *arguments):
        return await asyncio.to_thread(self.tool, "xdotool", *arguments)

    async def open(self, society, *arguments):
        size = "x".join(map(str, SIZE))
        options = {"env": self.env, "stderr": subprocess.PIPE, "text": True}
        self.viewer = society.spawn("view", "--size", size, "--fps", 12, *arguments, **options)
        await self.until_title(" - Evarium")
        await self.do("search", "--name", "Evarium", "windowmove", 0, 0, "windowfocus")
        await self.do("mousemove", 0, 0)

    async def until_title(self, pattern):
        async def is_there():
            assert self.viewer.poll() is None, self.viewer.stderr.read()
            await asyncio.sleep(0.1)
            return await self.do("search", "--name", pattern)

        await eventually(is_there)

    async def click(self, point):
        await self.do("mousemove", *(round(each * self.scale) for each in point), "click", 1)

    async def find(self, colour, *, lit=False, least=100):
        """The middle, in points, of the largest patch of a colour, once there is one."""

        async def seen():
            assert self.viewer.poll() is None, self.viewer.stderr.read()
            return await self.patch(colour, lit=lit, least=least)

        return await eventually(seen)

    async def until_gone(self, colour, **options):
        async def is_gone():
            return not await self.patch(colour, **options)

        await eventually(is_gone)

    async def patch(self, colour, *, lit=False, least=100):
        """What is `lit` may be brighter or darker than its colour."""
        await asyncio.sleep(0.1)
        picture = ImageGrab.grab(xdisplay=self.display)
        pixels = np.asarray(picture, np.float32)[:: self.scale, :: self.scale] / 255
        wanted = np.array(colour[:3], np.float32)
        if lit:
            pixels, wanted = pixels / (pixels.max(axis=2)[..., None] + 1e-6), wanted / wanted.max()
        patches, _ = ndimage.label(np.abs(pixels - wanted).max(axis=2) < (0.09 if lit else 0.006))
        sizes = np.bincount(patches.ravel(), minlength=2)[1:]
        if sizes.max() < least:
            return None
        rows, columns = np.nonzero(patches == sizes.argmax() + 1)
        return columns.mean(), rows.mean()


@pytest.fixture
def screens(society, tmp_path):
    made = []

    def make(scale=1, options=()):
        made.append(Screen(scale, options))
        return made[-1]

    yield make
    for number, screen in enumerate(made):
        ImageGrab.grab(xdisplay=screen.display).save(tmp_path / f"last{number}.png")
        screen.server.terminate()
        screen.server.communicate()


@pytest.fixture
def start_world(society, tmp_path):
    async def start(*lines):
        file = tmp_path / "test.world"
        file.write_text("\n".join(["evarium world 1", *lines]))
        return await society.start("world", world=file)

    return start


@pytest.fixture
def reserve(society):
    """The world gives a name its last pose back, which lets a test place whoever comes next."""

    async def stand(name, *pose):
        stand_in = await society.client(name)
        await stand_in.request("world", world.Enter(pose=world.Pose(*pose)))
        await society.remove(stand_in)

    return stand
