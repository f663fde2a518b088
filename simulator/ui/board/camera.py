"""Which part of the map is in view, and where each cell falls on the screen."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from algorithms.mdp import Indices
from simulator.ui.drawing.canvas import Point
from simulator.world.world import Cell

LARGEST_CELL = 260
MAX_SAMPLES = 170_000


class View(NamedTuple):
    """The map through a frame of width × height, with its top left corner at (x, y)."""

    shape: tuple[int, ...]
    width: int
    height: int
    size: float  # of a cell; whole, unless it is tiny
    x: int = 0
    y: int = 0

    def _span(self, offset: int, extent: int, count: int) -> range:
        return range(max(0, int(-offset / self.size)), min(count, math.ceil((extent - offset) / self.size)))

    @property
    def rows(self) -> range:
        return self._span(self.y, self.height, self.shape[0])

    @property
    def columns(self) -> range:
        return self._span(self.x, self.width, self.shape[1])

    def states(self) -> Indices:
        """[row, column]: the states in view, or an even sample of them where there are too many to show."""
        rows, columns = self.rows, self.columns
        share = min(1.0, self.size, math.sqrt(MAX_SAMPLES / max(1, len(rows) * len(columns))))
        down, across = (
            np.linspace(span.start, span.stop - 1, math.ceil(len(span) * share)).round().astype(np.uint32)
            for span in (rows, columns)
        )
        return down[:, None] * np.uint32(self.shape[1]) + across

    def corner(self, state: int) -> Point:
        """Of its cell, whatever the agent holds in that state."""
        row, column = divmod(int(state) % (self.shape[0] * self.shape[1]), self.shape[1])
        return self.x + column * self.size, self.y + row * self.size

    def centre(self, state: int) -> Point:
        x, y = self.corner(state)
        return x + self.size / 2, y + self.size / 2

    def cell_at(self, point: Point) -> Cell | None:
        row, column = math.floor((point[1] - self.y) / self.size), math.floor((point[0] - self.x) / self.size)
        return (row, column) if row in self.rows and column in self.columns else None

    def side_at(self, point: Point) -> Cell:
        """The direction from the middle of a point's cell to the nearest of its edges."""
        down, right = ((point[1] - self.y) / self.size % 1 - 0.5, (point[0] - self.x) / self.size % 1 - 0.5)
        return (1 if down > 0 else -1, 0) if abs(down) > abs(right) else (0, 1 if right > 0 else -1)


def fitting_size(shape: tuple[int, ...], width: float, height: float) -> float:
    return _tidy(min(max(width, 1) / shape[1], max(height, 1) / shape[0], LARGEST_CELL))


def _tidy(size: float) -> float:
    return float(int(size)) if size >= 6 else size


@dataclass
class Camera:
    zoom: float = 1.0  # 1 shows the whole map
    row: float = 0.0  # in the middle of the view
    column: float = 0.0
    follows: bool = False

    def view(self, shape: tuple[int, ...], width: int, height: int) -> View:
        """The view in so much room. It also keeps the camera on the map."""
        whole = fitting_size(shape, width, height)
        self.zoom = min(max(self.zoom, 1.0), max(LARGEST_CELL / whole, 1.0))
        size = _tidy(whole * self.zoom)
        width, height = (
            max(1, min(room, round(size * cells))) for room, cells in ((width, shape[1]), (height, shape[0]))
        )
        half_across, half_down = width / size / 2, height / size / 2
        self.column = min(max(self.column, half_across), shape[1] - half_across)
        self.row = min(max(self.row, half_down), shape[0] - half_down)
        x, y = round(width / 2 - self.column * size), round(height / 2 - self.row * size)
        return View(shape, width, height, size, min(x, 0), min(y, 0))

    def pan(self, view: View, right: float, down: float) -> None:
        """Move over the map by so many pixels."""
        self.column += right / view.size
        self.row += down / view.size
        self.follows = False

    def magnify(self, view: View, factor: float, about: Point | None = None) -> None:
        """Zoom, keeping a point of the view where it is."""
        factor = min(max(factor, 1 / self.zoom), max(LARGEST_CELL / view.size, 1.0))
        self.zoom *= factor
        if about:
            self.column += (about[0] - view.width / 2) / view.size * (1 - 1 / factor)
            self.row += (about[1] - view.height / 2) / view.size * (1 - 1 / factor)

    def keep_in_sight(self, view: View, cell: Cell) -> None:
        """Jump to a cell once it nears the edge of the view."""
        row, column = cell[0] + 0.5, cell[1] + 0.5
        if abs(row - self.row) * view.size > 0.38 * view.height:
            self.row = row
        if abs(column - self.column) * view.size > 0.38 * view.width:
            self.column = column
