"""Many small cells at once, as one image. Numbers give way to colour."""

from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import NDArray

from simulator.ui.board.camera import View
from simulator.ui.board.cell_style import tile_grounds
from simulator.ui.board.overlays import SMALLEST_ARROWS, Overlay, Scale
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import PixelCanvas, arrowhead
from simulator.world.dynamics import OFFSETS
from simulator.world.level import Level
from simulator.world.tiles import ROCK, START

Bytes = NDArray[np.uint8]


def draw_raster(
    surface: pygame.Surface, level: Level, view: View, overlay: Overlay | None, scale: Scale | None
) -> None:
    states = view.states()
    colours, ground_of_tile = _palette(level)
    grounds = ground_of_tile.take(level.cells.ravel().take(states))
    kinds = level.kinds.ravel().take(states)
    entries = grounds[..., None]
    if overlay is not None and scale is not None:
        shades = scale.shades(overlay.amounts).reshape(*states.shape, -1) + np.uint8(len(colours))
        shaded = kinds < START
        if scale.flipped:
            shaded &= (overlay.amounts @ np.ones(len(OFFSETS)) > 0).reshape(states.shape)
        entries, colours = np.where(shaded[..., None], shades, entries), (*colours, *scale.ramp)

    left, top = view.corner(view.rows.start * level.columns + view.columns.start)
    extent = (max(1, round(len(view.columns) * view.size)), max(1, round(len(view.rows) * view.size)))
    if entries.shape[2] == len(OFFSETS):
        pixels = entries[:, :, _triangles(int(view.size))].transpose(0, 2, 1, 3).reshape(extent[1], extent[0])
    else:
        pixels = entries[..., 0]
    image = pygame.image.frombuffer(np.ascontiguousarray(pixels).data, pixels.shape[::-1], "P")
    image.set_palette(colours)
    surface.blit(
        image if image.get_size() == extent else pygame.transform.scale(image, extent), (round(left), round(top))
    )

    if view.size >= SMALLEST_ARROWS and overlay is not None and overlay.best is not None and entries.shape[2] == 1:
        sets = (overlay.best @ (1 << np.arange(len(OFFSETS)))) * (kinds.ravel() <= START)
        sprites, drawn = _arrow_sprites(int(view.size)), np.flatnonzero((sets > 0) & (sets < 2 ** len(OFFSETS) - 1))
        down, across = np.divmod(drawn, states.shape[1])
        places = zip((left + across * view.size).tolist(), (top + down * view.size).tolist(), strict=True)
        surface.blits([(sprites[each], at) for each, at in zip(sets[drawn].tolist(), places, strict=True)], False)


@lru_cache(maxsize=2)
def _palette(level: Level) -> tuple[tuple[theme.Colour, ...], Bytes]:
    """The colours of the ground, and each tile's place among them."""
    of_tiles = [
        {START: theme.WHITE, ROCK: theme.ROCK}.get(ground.kind, ground.colour) for ground in tile_grounds(level)
    ]
    colours = tuple(set(of_tiles))
    return colours, np.array([colours.index(colour) for colour in of_tiles], np.uint8)


@lru_cache(maxsize=4)
def _triangles(size: int) -> NDArray[np.intp]:
    """[y, x]: the action to whose triangle each pixel of a cell belongs."""
    y, x = np.indices((size, size)) - (size - 1) / 2
    return np.where(np.abs(y) > np.abs(x), np.where(y < 0, 0, 2), np.where(x > 0, 1, 3))


@lru_cache(maxsize=4)
def _arrow_sprites(size: int) -> list[pygame.Surface]:
    """One for each set of actions."""
    sprites = [pygame.Surface((size, size), pygame.SRCALPHA) for _ in range(2 ** len(OFFSETS))]
    for actions, sprite in enumerate(sprites):
        for a in range(len(OFFSETS)):
            if actions >> a & 1:
                PixelCanvas(sprite).shape(theme.MAP_INK, (size / 2, size / 2), arrowhead(a, size * 0.28, 0.16 * size))
    return sprites
