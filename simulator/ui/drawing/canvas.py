"""The few shapes that everything is drawn with, and their smooth-edged form in pixels."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, Protocol

import numpy as np
import pygame

from algorithms.mdp import Floats
from simulator.ui.drawing.fonts import rendered
from simulator.ui.drawing.theme import Colour

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, width, height
Anchor = Literal["left", "centre", "right"]

_FINE = 4  # shapes are drawn this many times too large, then scaled down


class Canvas(Protocol):
    def box(self, colour: Colour, box: Box, radius: float = 0) -> None: ...

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        """With hard edges, so that neighbours meet exactly."""

    def shape(self, colour: Colour, centre: Point, outline: tuple[Point, ...]) -> None:
        """A small smooth polygon around a centre."""

    def disc(self, colour: Colour, centre: Point, radius: float) -> None: ...

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None: ...

    def text(
        self, text: str, at: Point, size: float, colour: Colour, bold: bool = False, anchor: Anchor = "centre"
    ) -> None:
        """`at` is halfway up the line."""


class PixelCanvas:
    def __init__(self, surface: pygame.Surface) -> None:
        self.surface = surface

    def box(self, colour: Colour, box: Box, radius: float = 0) -> None:
        x, y = round(box[0]), round(box[1])
        width, height = round(box[0] + box[2]) - x, round(box[1] + box[3]) - y
        r = int(min(radius, width / 2, height / 2))
        if width <= 0 or height <= 0:
            return
        if r < 2:
            pygame.draw.rect(self.surface, colour, (x, y, width, height))
            return
        disc = _disc(colour, 2 * r)
        for right, down in ((0, 0), (1, 0), (0, 1), (1, 1)):
            self.surface.blit(disc, (x + right * (width - r), y + down * (height - r)), (right * r, down * r, r, r))
        self.box(colour, (x + r, y, width - 2 * r, height))
        self.box(colour, (x, y + r, r, height - 2 * r))
        self.box(colour, (x + width - r, y + r, r, height - 2 * r))

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        pygame.draw.polygon(self.surface, colour, points)

    def shape(self, colour: Colour, centre: Point, outline: tuple[Point, ...]) -> None:
        sprite, left, top = _shape(colour, outline)
        self.surface.blit(sprite, (round(centre[0]) + left, round(centre[1]) + top))

    def disc(self, colour: Colour, centre: Point, radius: float) -> None:
        r = max(1, round(radius))
        self.surface.blit(_disc(colour, 2 * r), (round(centre[0]) - r, round(centre[1]) - r))

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None:
        (x0, y0), (x1, y1), width = start, end, max(1, round(width))
        if x0 == x1:
            self.box(colour, (round(x0 - width / 2), min(y0, y1), width, abs(y1 - y0)))
        elif y0 == y1:
            self.box(colour, (min(x0, x1), round(y0 - width / 2), abs(x1 - x0), width))
        else:
            scale = width / 2 / math.dist(start, end)
            dx, dy = (y0 - y1) * scale, (x1 - x0) * scale
            corners = [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)]
            pygame.draw.polygon(self.surface, colour, corners)
            pygame.draw.aalines(self.surface, colour, True, corners)

    def curve(self, colour: Colour, points: Floats, width: int) -> None:
        """A smooth line through many points."""
        for offset in range(width):
            shift = offset - (width - 1) / 2
            pygame.draw.aalines(self.surface, colour, False, (points + np.array([shift / 2, shift])).tolist())

    def text(
        self, text: str, at: Point, size: float, colour: Colour, bold: bool = False, anchor: Anchor = "centre"
    ) -> None:
        if text:
            image = rendered(text, round(size), colour, bold)
            width, height = image.get_size()
            x = at[0] - (0 if anchor == "left" else width if anchor == "right" else width / 2)
            self.surface.blit(image, (round(x), round(at[1] - height / 2)))


def frame(canvas: Canvas, colour: Colour, box: Box, width: float) -> None:
    x, y, across, down = box
    for side in ((x, y, across, width), (x, y + down - width, across, width)):
        canvas.box(colour, side)
    for side in ((x, y, width, down), (x + across - width, y, width, down)):
        canvas.box(colour, side)


@lru_cache(maxsize=256)
def arrowhead(action: int, size: float, offset: float = 0) -> tuple[Point, ...]:
    """The outline of a triangle that points up, right, down or left, `offset` from the centre."""
    outline = [(0.0, -offset - 0.6 * size), (0.65 * size, -offset + 0.4 * size), (-0.65 * size, -offset + 0.4 * size)]
    for _ in range(action):
        outline = [(-y, x) for x, y in outline]
    return tuple(outline)


def scaled(outline: Sequence[Point], size: float) -> tuple[Point, ...]:
    return tuple((x * size, y * size) for x, y in outline)


def _sheet(colour: Colour, width: int, height: int) -> pygame.Surface:
    sheet = pygame.Surface((width * _FINE, height * _FINE), pygame.SRCALPHA)
    sheet.fill((*colour, 0))
    return sheet


@lru_cache(maxsize=512)
def _disc(colour: Colour, diameter: int) -> pygame.Surface:
    sheet = _sheet(colour, diameter, diameter)
    pygame.draw.ellipse(sheet, colour, sheet.get_rect())
    return pygame.transform.smoothscale(sheet, (diameter, diameter))


@lru_cache(maxsize=512)
def _shape(colour: Colour, outline: tuple[Point, ...]) -> tuple[pygame.Surface, int, int]:
    xs, ys = zip(*outline, strict=True)
    left, top = math.floor(min(xs)), math.floor(min(ys))
    width, height = math.ceil(max(xs)) - left + 1, math.ceil(max(ys)) - top + 1
    sheet = _sheet(colour, width, height)
    pygame.draw.polygon(sheet, colour, [((x - left) * _FINE, (y - top) * _FINE) for x, y in outline])
    return pygame.transform.smoothscale(sheet, (width, height)), left, top
