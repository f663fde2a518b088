"""A whole map. Cells are kept as pixels between frames, and only those that change are drawn again."""

from typing import NamedTuple

import pygame

from simulator.ui.board.camera import View
from simulator.ui.board.cell_style import CellStyle, cell_styles, shows_numbers
from simulator.ui.board.cells import draw_cell
from simulator.ui.board.overlays import Overlay, Scale, is_detailed
from simulator.ui.board.raster import draw_raster
from simulator.ui.board.routes import Route, Traffic, draw_route, draw_traffic
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, PixelCanvas, frame
from simulator.ui.drawing.theme import Colour
from simulator.world.level import Level


class Scene(NamedTuple):
    level: Level
    overlay: Overlay | None = None
    scale: Scale | None = None
    routes: tuple[Route, ...] = ()
    traffic: tuple[Traffic, ...] = ()
    outlined: tuple[tuple[int, Colour], ...] = ()  # states


class Board:
    def __init__(self) -> None:
        self.image = self._cells = pygame.Surface((1, 1))
        self.numbers = 0  # in each cell
        self._view: View | None = None
        self._styles: dict[int, CellStyle] = {}

    def show(self, scene: Scene, view: View) -> None:
        """Bring `image` up to date."""
        if self.image.get_size() != (view.width, view.height):
            self.image, self._cells = (pygame.Surface((view.width, view.height)) for _ in range(2))
        if view != self._view:
            self._view, self._styles = view, {}
        if is_detailed(view):
            canvas = PixelCanvas(self._cells)
            for state, style in cell_styles(scene.level, view, scene.overlay, scene.scale):
                if self._styles.get(state) != style:
                    self._styles[state] = style
                    draw_cell(canvas, view.corner(state), view.size, style)
            self.image.blit(self._cells, (0, 0))
        else:
            draw_raster(self.image, scene.level, view, scene.overlay, scene.scale)
        self.numbers = numbers_in(scene, view)
        draw_above_cells(PixelCanvas(self.image), scene, view)


def numbers_in(scene: Scene, view: View) -> int:
    return shows_numbers(view, scene.overlay) if is_detailed(view) else 0


def draw_above_cells(canvas: Canvas, scene: Scene, view: View) -> None:
    for state, colour in scene.outlined:
        size = max(view.size, 3)
        frame(canvas, theme.MAP_INK, (*view.corner(state), size, size), max(1, round(size * 0.025)) + 1)
        frame(canvas, colour, (*view.corner(state), size, size), max(1, round(size * 0.025)))
    for traffic in scene.traffic:
        draw_traffic(canvas, view, traffic)
    for route in scene.routes:
        draw_route(canvas, view, route, numbers_in(scene, view))
