"""A whole map. Its ground is kept as pixels between frames, and only the cells that change are drawn again."""

from collections.abc import Sequence
from typing import NamedTuple

import pygame
from pygame import Rect

from simulator.ui.board.camera import View
from simulator.ui.board.cells import CellStyle, cell_styles, draw_cell
from simulator.ui.board.grid import Grid, Marks
from simulator.ui.board.labels import CellLabels, Label, chasm_labels, draw_labels, entries_of
from simulator.ui.board.overlays import Overlay, is_detailed
from simulator.ui.board.raster import draw_raster
from simulator.ui.board.routes import (
    Line,
    Route,
    Traffic,
    blocks_of,
    draw_lines,
    draw_traffic,
    fixture_lines,
    route_lines,
    tile_lines,
)
from simulator.ui.board.scale import Scale, stakes_of
from simulator.ui.board.terrain import grounds_in_view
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
    holding: int = 0
    opened: tuple[int, ...] = ()  # the states that show all their entries
    followed: frozenset[int] = frozenset()  # the states whose best action is shown by a path


class Board:
    def __init__(self) -> None:
        self._cells = pygame.Surface((1, 1))
        self.image = self._cells  # the cells and the lines over them, with no labels
        self.labels: list[Label] = []
        self._rects: list[Rect] = []  # of the labels
        self._grid: Grid | None = None
        self._styles: dict[int, CellStyle] = {}
        self._placed: dict[int, tuple[object, list[Label]]] = {}  # by cell: all that its labels depend on, and those
        self._above: object = None  # what was last drawn over the cells
        self._blocks: list[Rect] = []  # where that lies, for labels to keep clear of

    def show(self, scene: Scene, view: View, unit: float = 1.0, standing: Sequence[Rect] = ()) -> None:
        """Bring `image` and `labels` up to date. The labels make room for whatever is `standing` on the map."""
        grid = Grid(view, scene.level.actions, unit)
        if self.image.get_size() != (view.width, view.height):
            self.image, self._cells = (pygame.Surface((view.width, view.height)) for _ in range(2))
        if grid != self._grid:
            self._grid, self._styles, self._placed, self._above = grid, {}, {}, None
        lines = _lines(scene, view)
        if not is_detailed(view):
            draw_raster(self.image, scene.level, grid, scene.holding, scene.overlay, scene.scale)
            _draw_above_cells(PixelCanvas(self.image), scene, grid, lines)
            self.labels, self._rects = [], []
            return
        styles, canvas = _styles(scene, view), PixelCanvas(self._cells)
        changed = [cell for cell, style in styles.items() if self._styles.get(cell) != style]
        for cell in changed:
            self._cells.set_clip(grid.box(cell))
            draw_cell(canvas, grid, cell, styles[cell])
        above = (lines, scene.outlined, object() if scene.traffic else None)
        if changed or above != self._above:
            self.image.blit(self._cells, (0, 0))
            self._blocks = _draw_above_cells(PixelCanvas(self.image), scene, grid, lines) + blocks_of(lines, view)
        self._styles, self._above = styles, above
        self._place_labels(scene, grid, [*self._blocks, *standing])

    def paint(self, canvas: PixelCanvas, part: Rect, covers: Sequence[Rect] = (), marks: Marks | None = None) -> None:
        """Draw a part of the map, without the labels that touch any of the `covers`."""
        canvas.surface.set_clip(part)
        canvas.surface.blit(self.image, part, part)
        if marks and marks.paint_under:
            marks.paint_under(canvas)
        near = part.inflate(16, 16).collidelistall(self._rects)  # the ink of a label may pass its rectangle
        draw_labels(canvas, [self.labels[at] for at in near if self._rects[at].collidelist(covers) < 0])

    def with_labels(self, part: Rect) -> Rect:
        """Widened to hold each label that it touches, since one is hidden or shown whole."""
        return part.unionall([self._rects[at].inflate(8, 12) for at in part.collidelistall(self._rects)])

    def picture(self) -> pygame.Surface:
        surface = pygame.Surface(self.image.get_size())
        self.paint(PixelCanvas(surface), surface.get_rect())
        return surface

    def draw_shapes(self, canvas: Canvas, scene: Scene, view: View) -> None:
        """The same picture on any canvas, for a view that `is_detailed`."""
        grid, lines = Grid(view, scene.level.actions), _lines(scene, view)
        self._styles, self._placed = _styles(scene, view), {}
        for cell, style in self._styles.items():
            draw_cell(canvas, grid, cell, style)
        self._place_labels(scene, grid, _draw_above_cells(canvas, scene, grid, lines) + blocks_of(lines, view))
        draw_labels(canvas, self.labels)
        self._grid = None

    def _place_labels(self, scene: Scene, grid: Grid, taken: list[Rect]) -> None:
        overlay, scale, first = scene.overlay, scene.scale, scene.level.state_at((0, 0), scene.holding)
        rows = (
            entries_of(overlay, scale, _opened(scene, grid.view)) if overlay and scale else [None] * len(self._styles)
        )
        self.labels = list(chasm_labels(scene.level, grid, self._blocks))
        for (cell, style), entries in zip(self._styles.items(), rows, strict=True):
            box = Rect(grid.box(cell))
            inside = (taken[at].clip(box).move(-box.x, -box.y) for at in box.collidelistall(taken))
            blocks = tuple((each.x, each.y, each.w, each.h) for each in inside)
            followed = first + cell in scene.followed
            needs = style, entries, blocks, followed
            if cell not in self._placed or self._placed[cell][0] != needs:
                self._placed[cell] = needs, CellLabels(grid, cell, style, blocks).of(entries, followed)
            self.labels += self._placed[cell][1]
        self._rects = [each.rect for each in self.labels]


def _opened(scene: Scene, view: View) -> list[int]:
    """The places of the opened states among the cells in view."""
    rows, columns = view.rows, view.columns
    cells = (cell for cell in map(scene.level.cell, scene.opened) if cell[0] in rows and cell[1] in columns)
    return [rows.index(row) * len(columns) + columns.index(column) for row, column in cells]


def _styles(scene: Scene, view: View) -> dict[int, CellStyle]:
    grounds, places = grounds_in_view(scene.level, view, scene.holding)
    each = [grounds[place] for place in places]
    styles = cell_styles(each, scene.overlay, scene.scale, stakes_of(scene.level), _opened(scene, view))
    return dict(zip(view.states().ravel().tolist(), styles, strict=True))


def _lines(scene: Scene, view: View) -> list[Line]:
    overlay = scene.overlay
    crowded = overlay is not None and overlay.has_several_numbers
    tiles = tile_lines(view, overlay.tiles if overlay else ())
    return [*tiles, *fixture_lines(scene.level, view), *route_lines(scene.level, view, scene.routes, crowded)]


def _draw_above_cells(canvas: Canvas, scene: Scene, grid: Grid, lines: Sequence[Line]) -> list[Rect]:
    """Returns the places where it has written."""
    view = grid.view
    for state, colour in scene.outlined:
        size = max(view.size, 3)
        frame(canvas, theme.MAP_INK, (*view.corner(state), size, size), max(1, round(size * 0.025)) + 1)
        frame(canvas, colour, (*view.corner(state), size, size), max(1, round(size * 0.025)))
    draw_lines(canvas, grid, lines)
    return draw_traffic(canvas, grid, scene.traffic)
