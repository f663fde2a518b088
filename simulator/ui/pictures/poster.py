"""The map as a picture on its own, for slides and GIFs."""

from collections.abc import Sequence

import numpy as np
import pygame
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.explain.names import names
from simulator.explain.standing import standing
from simulator.judging.answers import ExactAnswer
from simulator.judging.verdicts import Verdict, verdict_on
from simulator.session.runner import Runner
from simulator.ui.board.board import Board, Scene
from simulator.ui.board.camera import Camera, View
from simulator.ui.board.creatures import colours_of
from simulator.ui.board.display import Display
from simulator.ui.board.overlays import MAX_DETAILED_CELLS, SMALLEST_DETAIL, is_detailed
from simulator.ui.board.rulers import draw_rulers
from simulator.ui.drawing.canvas import Canvas, PixelCanvas
from simulator.ui.drawing.fonts import shortened
from simulator.ui.drawing.svg import SvgCanvas
from simulator.ui.drawing.theme import THEMES
from simulator.world.level import Level

Pixels = NDArray[np.uint8]  # [y, x, red green blue]
Verdicts = Sequence[Verdict | None]


def pixels_of(surface: pygame.Surface) -> Pixels:
    width, height = surface.get_size()
    return np.frombuffer(bytearray(pygame.image.tobytes(surface, "RGB")), np.uint8).reshape(height, width, 3)


class Poster:
    """One board with a title above and each learner's standing below."""

    def __init__(self, level: Level, display: Display, width: int, captions: int) -> None:
        self.display, self.board = display, Board()
        self.line = max(18, round(width / 42))
        self.margin = self.line + 8
        self.view = Camera().view(level.cells.shape, width - 2 * self.margin, round(0.75 * width))
        self.size = (
            max(self.view.width, width * 5 // 8) + 2 * self.margin,
            self.view.height + (captions + 3) * self.line + self.line // 2,
        )
        self.corner = ((self.size[0] - self.view.width) // 2, 5 * self.line // 2)

    def surface(self, runners: Sequence[Runner], answer: ExactAnswer | None) -> pygame.Surface:
        surface, verdicts = pygame.Surface(self.size), [*map(verdict_on, runners)]
        self._draw_around(PixelCanvas(surface), runners, verdicts, answer)
        self.board.show(self._scene(runners, verdicts, answer, self.view), self.view)
        surface.blit(self.board.picture(), self.corner)
        return surface

    def check_svg(self) -> None:
        if not is_detailed(self.view):
            limit = f"{MAX_DETAILED_CELLS} cells, of {SMALLEST_DETAIL} pixels or more"
            raise InputError(f"an SVG holds up to {limit}; raise --width, or write a PNG")

    def svg(self, runners: Sequence[Runner], answer: ExactAnswer | None) -> bytes:
        canvas, (x, y) = SvgCanvas(*self.size), self.corner
        view = self.view._replace(x=x, y=y, width=self.view.width + x, height=self.view.height + y)
        verdicts = [*map(verdict_on, runners)]
        scene = self._scene(runners, verdicts, answer, view)
        self._draw_around(canvas, runners, verdicts, answer)
        self.board.draw_shapes(canvas, scene, view)
        return canvas.document()

    def _scene(self, runners: Sequence[Runner], verdicts: Verdicts, answer: ExactAnswer | None, view: View) -> Scene:
        return self.display.scenes(runners, view, [answer] * len(runners), verdicts=verdicts)[0]

    def _draw_around(
        self, canvas: Canvas, runners: Sequence[Runner], verdicts: Verdicts, answer: ExactAnswer | None
    ) -> None:
        theme, line, room = THEMES[self.display.theme], self.line, self.size[0] - 2 * self.margin
        canvas.box(theme.page, (0, 0, *self.size))
        board = pygame.Rect(self.corner, (self.view.width, self.view.height))
        draw_rulers(canvas, self.view, board, max(13, round(0.45 * line)), theme.quiet)
        size = round(line * 0.72)
        title = shortened(f"{runners[0].level.title}: {names(runners)[self.display.shown]}", size, room, True)
        canvas.text(title, (self.margin, line), size, theme.ink, bold=True, anchor="left")
        captions = [
            (f"{name}: {standing(runner, verdicts[slot])}", theme.legible(colours_of(runners)[slot]))
            for slot, (name, runner) in enumerate(zip(names(runners), runners, strict=True))
        ]
        captions += [(f"Exact, dotted: {answer.description}", theme.quiet)] if answer else []
        for index, (text, colour) in enumerate(captions):
            size = round(line * 0.55)
            text = shortened(text, size, room)
            y = self.corner[1] + self.view.height + line * (index + 1)
            canvas.text(text, (self.margin, y), size, colour, anchor="left")
