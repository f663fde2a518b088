"""Many small cells at once, as one image. Numbers give way to colour."""

from functools import lru_cache

import numpy as np
import pygame
from numpy.typing import NDArray

from simulator.ui.board.camera import View
from simulator.ui.board.cells import TERMINAL_LOOKS, UNSHADED, best_shades, shades_of
from simulator.ui.board.grid import Grid, parts
from simulator.ui.board.labels import Label, draw_labels
from simulator.ui.board.overlays import Overlay, shown_entries
from simulator.ui.board.scale import Scale, stakes_of
from simulator.ui.board.scenery import Pen, draw_scenery
from simulator.ui.board.terrain import Ground, grounds_in_view, is_plain, tile_grounds, tiles_in_view
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import PixelCanvas, Point
from simulator.ui.drawing.theme import Colour, mix
from simulator.world.level import Level
from simulator.world.world import Action

SMALLEST_SCENERY = 8  # cell size, in pixels
MAX_GROUND_COLOURS = 200
ARROW_OPACITY = 130  # of 255; hundreds of black arrows would drown the colours
MAX_LANDMARKS, LANDMARK = 12, 7  # of one kind; and the radius of each, in pixels
_DOTS = {
    "start": theme.WHITE,
    "rock": mix(theme.ROCK, theme.MAP_INK, 0.55),
    "door": theme.WOOD,
    "jump": theme.WATER,
    "hole": theme.WATER,
}
_DOTS |= dict.fromkeys(("item", "key", "chest"), theme.GOAL)

Bytes = NDArray[np.uint8]


def draw_raster(
    surface: pygame.Surface, level: Level, grid: Grid, holding: int, overlay: Overlay | None, scale: Scale | None
) -> None:
    view = grid.view
    colours, grounds, open_ground = _floor(level, view, holding)
    entries = grounds[..., None]
    if overlay is not None and scale is not None:
        shades = shades_of(overlay, scale)
        if overlay.only_best:
            dangers = shown_entries(overlay, scale.fence, stakes_of(level))[1]
            shades = np.where(dangers, shades, best_shades(overlay, shades)[:, None])
        shades = shades.reshape(*grounds.shape, -1)
        entries = np.where((shades != UNSHADED) & open_ground[..., None], shades + np.uint8(len(colours)), entries)
        colours += scale.colours

    left, top = view.corner(view.rows.start * level.columns + view.columns.start)
    extent = (max(1, round(len(view.columns) * view.size)), max(1, round(len(view.rows) * view.size)))
    if entries.shape[2] > 1:
        pixels = entries[:, :, _parts(int(view.size), grid.actions)].transpose(0, 2, 1, 3).reshape(extent[::-1])
    else:
        pixels = entries[..., 0]
    image = pygame.image.frombuffer(np.ascontiguousarray(pixels).data, pixels.shape[::-1], "P")
    image.set_palette(colours)
    surface.blit(
        image if image.get_size() == extent else pygame.transform.scale(image, extent), (round(left), round(top))
    )

    if view.size >= SMALLEST_SCENERY:
        surface.blit(_scenery(level, view, holding), (0, 0))
    else:
        for cell, colour in _landmarks(level):
            _draw_landmark(PixelCanvas(surface), view.centre(cell), colour)
    if overlay is not None and overlay.best is not None:
        sets = (overlay.best @ (1 << np.arange(len(grid.actions)))) * open_ground.ravel()
        down, across = np.divmod(np.flatnonzero(sets), grounds.shape[1])
        places = zip((left + across * view.size).tolist(), (top + down * view.size).tolist(), strict=True)
        sprites = {each: _arrows(int(view.size), grid.actions, each) for each in np.unique(sets).tolist()}
        surface.blits([(sprites[each], at) for each, at in zip(sets[sets > 0].tolist(), places, strict=True)], False)


def _draw_landmark(canvas: PixelCanvas, centre: Point, colour: Colour) -> None:
    """One at the edge of the map moves in until it is whole."""
    sight, rim = canvas.surface.get_rect(), LANDMARK + 2
    if sight.collidepoint(centre):
        at = pygame.Rect(centre, (0, 0)).inflate(2 * rim, 2 * rim).clamp(sight).center
        canvas.disc(theme.MAP_INK, at, rim)
        canvas.disc(colour, at, LANDMARK)


@lru_cache(maxsize=2)
def _landmarks(level: Level) -> list[tuple[int, Colour]]:
    """The cells of the starts and goals, unless there are many. A tiny cell alone could not be found."""
    found = []
    for look, colour in (("start", theme.WHITE), ("goal", theme.GOAL)):
        cells = np.flatnonzero(np.array([each.look == look for each in tile_grounds(level)])[level.cells])
        found += [(cell, colour) for cell in cells.tolist()] if len(cells) <= MAX_LANDMARKS else []
    return found


@lru_cache(maxsize=4)
def _floor(level: Level, view: View, holding: int) -> tuple[tuple[Colour, ...], Bytes, NDArray[np.bool_]]:
    """The colours of the ground, each cell's place among them, and the cells that may be shaded."""
    dots, grounds = _DOTS if view.size < SMALLEST_SCENERY else {}, tile_grounds(level)
    of_tiles = [dots.get(ground.look, ground.colour) for ground in grounds]
    places = {colour: at % MAX_GROUND_COLOURS for at, colour in enumerate(dict.fromkeys(of_tiles))}
    shaded = np.array([each.look not in TERMINAL_LOOKS and each.look not in dots for each in grounds])
    tiles = tiles_in_view(level, view, holding)
    return tuple(places)[:MAX_GROUND_COLOURS], np.array([places[c] for c in of_tiles], np.uint8)[tiles], shaded[tiles]


@lru_cache(maxsize=2)
def _scenery(level: Level, view: View, holding: int) -> pygame.Surface:
    layer = pygame.Surface((view.width, view.height), pygame.SRCALPHA)
    grounds, places = grounds_in_view(level, view, holding)
    sprites = [_sprite(ground, int(view.size)) for ground in grounds]
    cells = zip(view.states().ravel().tolist(), places, strict=True)
    layer.blits([(sprite, view.corner(cell)) for cell, place in cells if (sprite := sprites[place])], False)
    return layer


@lru_cache(maxsize=512)
def _sprite(ground: Ground, size: int) -> pygame.Surface | None:
    """Drawn large and scaled down."""
    if is_plain(ground) and ground.look != "start" and not ground.wind:
        return None
    sheet = pygame.Surface((64, 64), pygame.SRCALPHA)
    sheet.fill((*ground.colour, 0))
    if ground.look == "rock":  # shade makes a row of small rocks read as a wall
        sheet.fill(mix(ground.colour, theme.MAP_INK, 0.7))
    pen = Pen(PixelCanvas(sheet), (32, 32), 64)
    draw_scenery(pen, ground)
    if ground.look == "start":
        pen.oval(theme.WHITE, 0, 0, 0.36, 0.36)
        pen.oval(theme.MAP_INK, 0, 0, 0.24, 0.24)
    return pygame.transform.smoothscale(sheet, (size, size))


@lru_cache(maxsize=4)
def _parts(size: int, actions: tuple[Action, ...]) -> NDArray[np.intp]:
    """[y, x]: the action to whose part each pixel of a cell belongs."""
    sheet = pygame.Surface((size, size), depth=32)
    for a, part in enumerate(parts(actions)):
        pygame.draw.polygon(sheet, (a, 0, 0), [((x + 0.5) * (size - 1), (y + 0.5) * (size - 1)) for x, y in part])
    return pygame.surfarray.array_red(sheet).T.astype(np.intp)


@lru_cache(maxsize=512)
def _arrows(size: int, actions: tuple[Action, ...], chosen: int) -> pygame.Surface:
    """`chosen` has a bit for each action."""
    sprite, alone = pygame.Surface((size, size), pygame.SRCALPHA), chosen.bit_count() == 1
    reach, width = (0, round(0.46 * size)) if alone else (0.24 * size, round(0.32 * size))
    for down, right in (action.direction for a, action in enumerate(actions) if chosen >> a & 1):
        rect = sprite.get_rect().move(round(reach * right), round(reach * down))
        draw_labels(PixelCanvas(sprite), [Label(rect, "", width, theme.MAP_INK, arrow=(down, right))])
    sprite.fill((255, 255, 255, ARROW_OPACITY), special_flags=pygame.BLEND_RGBA_MULT)
    return sprite
