"""The map as a picture on its own, with a title, coordinates, a colour bar and captions."""

import io
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pygame
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.explain.numbers import count
from simulator.ui.board.board import Board, Scene
from simulator.ui.board.camera import LARGEST_CELL, View
from simulator.ui.board.overlays import MAX_DETAILED_CELLS, SMALLEST_DETAIL, is_detailed
from simulator.ui.board.rulers import draw_rulers
from simulator.ui.board.scale import Scale
from simulator.ui.drawing.canvas import Canvas, PixelCanvas
from simulator.ui.drawing.fonts import shortened, text_width, wrapped
from simulator.ui.drawing.svg import SvgCanvas
from simulator.ui.drawing.theme import THEMES, Colour
from simulator.world.level import Level

Pixels = NDArray[np.uint8]  # [y, x, red green blue]
Caption = tuple[str, Colour | None]  # with the colour of the path that it is about

USUAL_WIDTH = 1280
MAX_LINES = 3  # of the title, and of a caption


class Sheet(NamedTuple):
    """What a poster shows."""

    title: str
    scene: Scene
    captions: Sequence[Caption] = ()


class _Line(NamedTuple):
    text: str
    x: float
    y: float
    size: int
    colour: Colour
    bold: bool


class _Page(NamedTuple):
    size: tuple[int, int]
    board: pygame.Rect
    lines: list[_Line]


def pixels_of(surface: pygame.Surface) -> Pixels:
    width, height = surface.get_size()
    return np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8).reshape(height, width, 3)


def png_of(surface: pygame.Surface) -> bytes:
    pygame.image.save(surface, file := io.BytesIO(), "png")
    return file.getvalue()


def check_holding(level: Level, holding: int) -> None:
    if holding >= level.layers:
        some = ", ".join(f"{each} ({level.holdings.name(each)})" for each in range(min(level.layers, 8)))
        raise InputError(f"there is no holding {holding}; this level has {some}{', …' * (level.layers > 8)}")


class Poster:
    def __init__(self, level: Level, theme: str, width: int, wraps: bool = True) -> None:
        """Unless it `wraps`, long lines are cut short, so that all the frames of a film have one size."""
        self.theme, self.wraps, self.board = THEMES[theme], wraps, Board()
        self.type = max(10, round(5 + width / 100), round(width / 72))  # the size of the captions
        self.margin = round(1.4 * self.type + text_width(str(level.rows - 1), self.type))
        largest = LARGEST_CELL * max(1.0, width / USUAL_WIDTH)
        cell = min((width - 2 * self.margin) / level.columns, 0.75 * width / level.rows, largest)
        cell = int(cell) if cell >= 6 else cell
        across, down = (max(1, round(cell * cells)) for cells in (level.columns, level.rows))
        self.view = View(level.cells.shape, across, down, float(cell))
        self.width = min(width, max(across + 2 * self.margin, 42 * self.type))

    def check(self, kind: str) -> None:
        """`kind` is a file's suffix."""
        if kind in (".svg", ".pdf") and not is_detailed(self.view):
            limit = f"{MAX_DETAILED_CELLS} cells, of {SMALLEST_DETAIL} pixels or more"
            raise InputError(f"an SVG or a PDF holds up to {limit}; raise --width, or write a PNG")

    def document(self, sheet: Sheet, kind: str) -> bytes:
        if kind == ".png":
            return png_of(self.surface(sheet))
        self.check(kind)
        page = self._page(sheet)
        if kind == ".pdf":
            from simulator.ui.pictures.pdf import PdfCanvas
        canvas = SvgCanvas(*page.size) if kind == ".svg" else PdfCanvas(*page.size)
        self._draw_around(canvas, sheet, page)
        view = self.view._replace(x=page.board.x, y=page.board.y, width=page.board.right, height=page.board.bottom)
        self.board.draw_shapes(canvas, sheet.scene, view)
        return canvas.document()

    def surface(self, sheet: Sheet) -> pygame.Surface:
        page = self._page(sheet)
        surface = pygame.Surface(page.size)
        self._draw_around(PixelCanvas(surface), sheet, page)
        self.board.show(sheet.scene, self.view)
        surface.blit(self.board.picture(), page.board)
        return surface

    def _page(self, sheet: Sheet) -> _Page:
        em, theme, room, lines = self.type, self.theme, self.width - 2 * self.margin, list[_Line]()

        def write(text: str, top: float, size: int, colour: Colour, bold: bool = False) -> float:
            """Returns the top of what follows."""
            parts, most = wrapped(text, size, room, bold) if text else (), MAX_LINES if self.wraps else 1
            for part in filter(None, (*parts[: most - 1], " ".join(parts[most - 1 :]))):
                line = _Line(shortened(part, size, room, bold), self.margin, top + 0.7 * size, size, colour, bold)
                lines.append(line)
                top += 1.4 * size
            return top

        y = write(sheet.title, 0.8 * em, round(1.3 * em), theme.ink, bold=True) + 1.7 * em
        board = pygame.Rect((self.width - self.view.width) // 2, round(y), self.view.width, self.view.height)
        y, scale = board.bottom + 0.7 * em, sheet.scene.scale
        if scale and (scale.ramp or scale.has_dangers or (scale.meaning != "policy" and not self.wraps)):
            y += 4.1 * em
        for text, colour in sheet.captions:
            y = write(text, y, em, theme.legible(colour) if colour else theme.quiet) + 0.15 * em
        return _Page((self.width, round(y + 0.7 * em)), board, lines)

    def _draw_around(self, canvas: Canvas, sheet: Sheet, page: _Page) -> None:
        canvas.box(self.theme.page, (0, 0, *page.size))
        for text, x, y, size, colour, bold in page.lines:
            canvas.text(text, (x, y), size, colour, bold, "left")
        draw_rulers(canvas, self.view, page.board, max(10, round(0.85 * self.type)), self.theme.quiet)
        if (scale := sheet.scene.scale) and (scale.ramp or scale.has_dangers):
            self._draw_colour_bar(canvas, scale, page.board.bottom + 2.1 * self.type)

    def _draw_colour_bar(self, canvas: Canvas, scale: Scale, top: float) -> None:
        """The ramp with its numbers, and then each colour that lies outside it."""
        em, legend, size = self.type, scale.legend, max(10, round(0.85 * self.type))
        write = partial(canvas.text, size=size, colour=self.theme.quiet)
        x, height, room = float(self.margin), 0.8 * em, self.width - 2 * self.margin
        write(shortened(legend.meaning, size, room), (x, top - 0.75 * em), anchor="left")
        swatches = [(text, colour, text_width(text, size) + em) for text, colour in legend.swatches]
        width, below = min(22 * em, max(room - sum(each[2] for each in swatches), 0.4 * room)), top + 1.55 * em
        if legend.ramp:
            for place, colour in enumerate(legend.ramp):  # each lies over the last, which leaves no seams
                left = width * place / len(legend.ramp)
                canvas.box(colour, (x + left, top, width - left, height))
            write(legend.ends[0], (x, below), anchor="left")
            write(legend.ends[1], (x + width, below), anchor="right")
            if width > 12 * em:
                share = (np.sqrt(1 + scale.bend) - 1) / scale.bend if scale.bend else 0.5
                middle = scale.low + share * (scale.high - scale.low)
                write(count(float(f"{middle:.{2 if scale.bend else 6}g}")), (x + width / 2, below))
            x += width + em
        for text, colour, taken in swatches:
            if x + taken - em <= self.width:
                canvas.box(colour, (x, top, taken - em, height))
                write(text, (x, below), anchor="left")
            x += taken
