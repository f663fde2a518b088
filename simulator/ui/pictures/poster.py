"""The map as a picture on its own, with a title, coordinates, a colour bar and captions."""

import io
import math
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
from simulator.ui.drawing.theme import DANGER, PLUMS, THEMES, Colour
from simulator.world.level import Level
from simulator.world.world import World

Pixels = NDArray[np.uint8]  # [y, x, red green blue]
Caption = tuple[str, Colour | None]  # with the colour of the path that it is about

USUAL_WIDTH = 1280
MAX_LINES = 3  # of the title, and of a caption


class Sheet(NamedTuple):
    """What a poster shows."""

    title: str
    scene: Scene
    captions: Sequence[Caption] = ()

    @property
    def board(self) -> Scene:
        """A picture of the policy has every arrow, even where a path shows the way."""
        overlay = self.scene.overlay
        return self.scene._replace(followed=frozenset()) if overlay and overlay.holds == "arrows" else self.scene


class _Line(NamedTuple):
    text: str
    x: float
    y: float
    size: int
    colour: Colour
    bold: bool


class _Bar(NamedTuple):
    colours: Sequence[Colour]
    width: int  # in ems; less where there is no room
    numbers: tuple[str, str, str]  # under its left end, its middle and its right end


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


def stage_captions(whole: World, stage: int) -> list[Caption]:
    """Which map is drawn, if there are several. `stage` counts from 0."""
    return [(f"Shown on map {stage + 1} of {len(whole.stages) + 1}.", None)] * bool(whole.stages)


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
        self.board.draw_shapes(canvas, sheet.board, view)
        return canvas.document()

    def surface(self, sheet: Sheet) -> pygame.Surface:
        page = self._page(sheet)
        surface = pygame.Surface(page.size)
        self._draw_around(PixelCanvas(surface), sheet, page)
        self.board.show(sheet.board, self.view)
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
        scene = sheet.scene
        y = board.bottom + (4.8 if _bars(scene.scale) or not self.wraps else 0.7) * em
        held = [(f"Shown holding {scene.level.holdings.name(scene.holding)}.", None)] * (scene.level.layers > 1)
        for text, colour in (*sheet.captions, *held):
            y = write(text, y, em, theme.legible(colour) if colour else theme.quiet) + 0.15 * em
        return _Page((self.width, round(y + 0.7 * em)), board, lines)

    def _draw_around(self, canvas: Canvas, sheet: Sheet, page: _Page) -> None:
        canvas.box(self.theme.page, (0, 0, *page.size))
        for text, x, y, size, colour, bold in page.lines:
            canvas.text(text, (x, y), size, colour, bold, "left")
        draw_rulers(canvas, self.view, page.board, max(10, round(0.85 * self.type)), self.theme.quiet)
        if (scale := sheet.scene.scale) and _bars(scale):
            self._draw_colour_bars(canvas, scale, page.board.bottom + 2.1 * self.type)

    def _draw_colour_bars(self, canvas: Canvas, scale: Scale, top: float) -> None:
        em, size, room = self.type, max(10, round(0.85 * self.type)), self.width - 2 * self.margin
        write, bars = partial(canvas.text, size=size, colour=self.theme.quiet), _bars(scale)
        x, unit = float(self.margin), min(em, room / sum(bar.width + 1 for bar in bars))
        write(shortened(scale.meaning, size, room), (x, top - 0.75 * em), anchor="left")
        for colours, ems, (first, middle, last) in bars:
            width, y = ems * unit, top + 1.55 * em
            for place, colour in enumerate(colours):  # each lies over the last, which leaves no seams
                left = width * place / len(colours)
                canvas.box(colour, (x + left, top, width - left, 0.8 * em))
            write(first, (x, y), anchor="left")
            write(middle * (width > 12 * em), (x + width / 2, y))
            write(last, (x + width, y), anchor="right")
            x += width + unit


def _bars(scale: Scale | None) -> list[_Bar]:
    """The scale's colours, from the lowest numbers to the highest."""
    if scale is None:
        return []
    share = (math.sqrt(1 + scale.bend) - 1) / scale.bend if scale.bend else 0.5
    middle = float(f"{scale.low + share * (scale.high - scale.low):.{2 if scale.bend else 6}g}")
    bars = [_Bar([DANGER], 6, (f"< {count(float(f'{scale.fence:.3g}'))}", "", ""))] if scale.has_dangers else []
    bars += [_Bar(PLUMS[::-1], 8, (count(scale.lowest), "", "0"))] * bool(scale.lowest)
    low, high = scale.legend.ends
    return bars + [_Bar(scale.ramp, 22, (low, "50%" if scale.in_percent else count(middle), high))] * bool(scale.ramp)
