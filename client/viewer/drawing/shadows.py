"""The walls' shadows on the floor: drawn once into a texture, and again after a long walk."""

import math
from collections.abc import Callable

import numpy as np
from OpenGL import GL
from PIL import Image, ImageFilter, ImageOps

from evarium.client.viewer.drawing import shaders
from evarium.client.viewer.drawing.gpu import Batch, Program, Texture
from evarium.client.viewer.drawing.masonry import SUN
from evarium.client.viewer.site import WALL_HEIGHT, Site
from evarium.navigation.motion import Floats

CUTAWAY = WALL_HEIGHT + 0.3
"""Above this a mesh casts no shadow and is not drawn from overhead, or roofs would hide all."""

_PIXELS = 1024
_WIDEST = 96.0
_MARGIN = 3.0


class Shadows:
    """The texture's red is the sun's shadow, and its green the gloom at the foot of a wall."""

    def __init__(self) -> None:
        self.texture = Texture()
        self.lit = (0.0, 0.0, 0.0, 0.0)
        self._program = Program(*shaders.SHADOW)
        self._framebuffer = GL.glGenFramebuffers(1)
        self._made_for: tuple[Site, Floats] | None = None

    def cover(
        self, site: Site, spot: Floats, batches_near: Callable[[Floats, float], list[Batch]]
    ) -> None:
        left, bottom, right, top = site.geometry.bounds
        side = max(right - left, top - bottom) + 2 * _MARGIN
        centre, side = (site.centre, side) if side <= _WIDEST else (spot, _WIDEST)
        made = self._made_for
        if made and made[0] is site and math.dist(made[1], centre) < _WIDEST / 5:
            return
        self._made_for = site, centre
        x, y = centre - site.centre - side / 2
        self.lit = (x, y, 1 / side, 1 / side)
        batches, metre = batches_near(centre, side * 0.75), _PIXELS / side
        cast = self._silhouette(batches, -SUN[:2] / SUN[2])
        footprint = self._silhouette(batches, np.zeros(2))
        cast = cast.filter(ImageFilter.GaussianBlur(max(0.05 * metre, 1)))
        gloom = footprint.filter(ImageFilter.GaussianBlur(0.22 * metre))
        gloom = gloom.point([round(70 * (1 - math.exp(-level / 60))) for level in range(256)])
        # The texture's rim stands for everything beyond it.
        rimmed = ImageOps.expand(ImageOps.crop(Image.merge("RGB", (cast, gloom, gloom)), 1), 1)
        self.texture.load(rimmed)

    def _silhouette(self, batches: list[Batch], slant: Floats) -> Image.Image:
        self.texture.load(Image.new("RGBA", (_PIXELS, _PIXELS)))
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._framebuffer)
        GL.glFramebufferTexture(GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, self.texture.id, 0)
        GL.glViewport(0, 0, _PIXELS, _PIXELS)
        GL.glDisable(GL.GL_CULL_FACE)
        self._program.use(lit=self.lit, slant=slant, ceiling=CUTAWAY)
        for plane in (GL.GL_CLIP_DISTANCE0, GL.GL_CLIP_DISTANCE1):
            GL.glEnable(plane)
        for batch in batches:
            batch.draw()
        for plane in (GL.GL_CLIP_DISTANCE0, GL.GL_CLIP_DISTANCE1):
            GL.glDisable(plane)
        pixels = GL.glReadPixels(0, 0, _PIXELS, _PIXELS, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, 0)
        return Image.frombytes("RGBA", (_PIXELS, _PIXELS), pixels).getchannel("R")
