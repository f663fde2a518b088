"""The few shapes that everything is drawn with, and their smooth-edged form in pixels."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol

import numpy as np
import pygame

from algorithms.mdp import Floats
from simulator.ui.drawing.fonts import rendered, text_width
from simulator.ui.drawing.theme import Colour, ink_on

Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, top, width, height
Anchor = Literal["left", "centre", "right"]

_FINE = 4  # shapes are drawn this many times too large, then scaled down
_LARGEST_SPRITE = 40_000  # pixels; a stroke that covers more is drawn in parts


class Written(NamedTuple):
    """A text that was drawn, in the window's coordinates."""

    text: str
    rect: pygame.Rect  # of its ink
    clip: pygame.Rect
    size: int


class Canvas(Protocol):
    def box(self, colour: Colour, box: Box, radius: float = 0) -> None: ...

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        """With hard edges, so that neighbours meet exactly."""

    def shape(self, colour: Colour, centre: Point, outline: tuple[Point, ...]) -> None:
        """A small smooth polygon around a centre."""

    def fill(self, colour: Colour, points: Sequence[Point], opacity: float = 1) -> None:
        """A smooth polygon, up to a few cells large."""

    def stroke(self, colour: Colour, points: Sequence[Point], width: float, opacity: float = 1) -> None:
        """A smooth line through some points, with round ends and corners."""

    def disc(self, colour: Colour, centre: Point, radius: float, opacity: float = 1) -> None: ...

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None: ...

    def text(
        self, text: str, at: Point, size: float, colour: Colour, bold: bool = False, anchor: Anchor = "centre"
    ) -> None:
        """`at` is halfway up the line."""


class PixelCanvas:
    def __init__(self, surface: pygame.Surface, texts: list[Written] | None = None) -> None:
        """If `texts` is a list, every text that is drawn is added to it."""
        self.surface, self.texts = surface, texts

    def within(self, rect: pygame.Rect) -> "PixelCanvas":
        """A part of this canvas, with its own origin."""
        return PixelCanvas(self.surface.subsurface(rect), self.texts)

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
        sprite, left, top = _sprite(colour, outline, 0)
        self._paste(sprite, round(centre[0]) + left, round(centre[1]) + top)

    def fill(self, colour: Colour, points: Sequence[Point], opacity: float = 1) -> None:
        self._draw_sprite(colour, points, 0, opacity)

    def stroke(self, colour: Colour, points: Sequence[Point], width: float, opacity: float = 1) -> None:
        xs, ys = zip(*points, strict=True)
        left, top, across, down = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
        box = (left - width / 2, top - width / 2, across + width, down + width)
        if width <= 0 or not self.surface.get_clip().inflate(4, 4).colliderect(box):
            return
        if opacity == 1 and not (across and down):
            self.box(colour, (math.floor(box[0] + 0.5), math.floor(box[1] + 0.5), *box[2:]), width / 2)
        elif box[2] * box[3] <= _LARGEST_SPRITE or max(across, down) <= width:
            self._draw_sprite(colour, points, width, opacity)
        else:
            points = points if len(points) > 2 else (points[0], between(points[0], points[1], 0.5), points[1])
            for half in (points[: len(points) // 2 + 1], points[len(points) // 2 :]):
                self.stroke(colour, half, width, opacity)

    def _draw_sprite(self, colour: Colour, points: Sequence[Point], width: float, opacity: float) -> None:
        x0, y0 = math.floor(points[0][0]), math.floor(points[0][1])
        outline = tuple((round((x - x0) * _FINE) / _FINE, round((y - y0) * _FINE) / _FINE) for x, y in points)
        sprite, left, top = _sprite(colour, outline, width)
        self._paste(sprite, x0 + left, y0 + top, opacity)

    def _paste(self, sprite: pygame.Surface, x: int, y: int, opacity: float = 1) -> None:
        if opacity < 1:
            sprite = sprite.copy()
            sprite.set_alpha(round(255 * opacity))
        self.surface.blit(sprite, (x, y))

    def disc(self, colour: Colour, centre: Point, radius: float, opacity: float = 1) -> None:
        r = max(1, round(radius))
        self._paste(_disc(colour, 2 * r), round(centre[0]) - r, round(centre[1]) - r, opacity)

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None:
        (x0, y0), (x1, y1), width = start, end, max(1, round(width))
        if x0 == x1:
            self.box(colour, (round(x0 - width / 2), min(y0, y1), width, abs(y1 - y0)))
        elif y0 == y1:
            self.box(colour, (min(x0, x1), round(y0 - width / 2), abs(x1 - x0), width))
        else:
            corners = _band(start, end, width / 2)
            pygame.draw.polygon(self.surface, colour, corners)
            pygame.draw.aalines(self.surface, colour, True, corners)

    def curve(self, colour: Colour, points: Floats, width: int) -> None:
        """A smooth line through many points."""
        for shift in np.arange(width) - (width - 1) / 2:
            for way in np.eye(2):  # across and down, so that it is as thick at any slope
                pygame.draw.aalines(self.surface, colour, False, (points + shift * way).tolist())

    def text(
        self, text: str, at: Point, size: float, colour: Colour, bold: bool = False, anchor: Anchor = "centre"
    ) -> None:
        if text:
            image = rendered(text, round(size), colour, bold)
            width, height = image.get_size()
            x = at[0] - (0 if anchor == "left" else width if anchor == "right" else width / 2)
            corner = round(x), round(at[1] - height / 2)
            self.surface.blit(image, corner)
            if self.texts is not None and text.strip():
                origin = self.surface.get_abs_offset()
                ink, clip = image.get_bounding_rect().move(corner), self.surface.get_clip()
                self.texts.append(Written(text, ink.move(origin), clip.move(origin), round(size)))


def between(start: Point, end: Point, share: float) -> Point:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def arc(start: Point, end: Point, bend: float, pieces: int = 16) -> list[Point]:
    """Points on a curve that bulges to the left of its way by `bend` times its length."""
    (x, y), across, down = between(start, end, 0.5), end[0] - start[0], end[1] - start[1]
    pull, shares = (x + 2 * bend * down, y - 2 * bend * across), [step / pieces for step in range(pieces + 1)]
    return [between(between(start, pull, share), between(pull, end, share), share) for share in shares]


def arrow(canvas: Canvas, colour: Colour, points: Sequence[Point], width: float, opacity: float = 1) -> None:
    """A stroke with a head, whose tip is the last point. `arc` gives the points of a curved one."""
    shaft, tip, length = list(points), points[-1], 5 + 2 * width
    while len(shaft) > 1 and math.dist(shaft[-1], tip) < length:
        shaft.pop()
    if not (distance := math.dist(shaft[-1], tip)):
        return
    x, y = base = between(tip, shaft[-1], min(1.0, length / distance))
    dx, dy = 0.6 * (y - tip[1]), 0.6 * (tip[0] - x)
    canvas.stroke(colour, [*shaft, base], width, opacity)
    canvas.fill(colour, [tip, (x + dx, y + dy), (x - dx, y - dy)], opacity)


def pill_box(text: str, at: Point, size: float) -> Box:
    width, height = text_width(text, round(size), True) + 0.9 * size, 1.55 * size
    width = max(width, height)
    return at[0] - width / 2, at[1] - height / 2, width, height


def pill(canvas: Canvas, text: str, at: Point, size: float, colour: Colour) -> Box:
    """Bold text on a rounded plate of a colour. Returns the plate."""
    box = pill_box(text, at, size)
    canvas.box(colour, box, box[3] / 2)
    canvas.text(text, at, size, ink_on(colour), bold=True)
    return box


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


@lru_cache(maxsize=1024)
def _sprite(colour: Colour, points: tuple[Point, ...], width: float) -> tuple[pygame.Surface, int, int]:
    """A stroke, or a polygon if it has no width, and the place of its top left corner."""
    xs, ys = zip(*points, strict=True)
    left, top = math.floor(min(xs) - width / 2), math.floor(min(ys) - width / 2)
    size = math.ceil(max(xs) + width / 2) - left + 1, math.ceil(max(ys) + width / 2) - top + 1
    sheet, radius = _sheet(colour, *size), width * _FINE / 2
    fine = [((x - left) * _FINE, (y - top) * _FINE) for x, y in points]
    if width:
        for point in fine:
            pygame.draw.circle(sheet, colour, point, radius)
        for start, end in pairwise(fine):
            if start != end:
                pygame.draw.polygon(sheet, colour, _band(start, end, radius - 0.5))
    else:
        pygame.draw.polygon(sheet, colour, fine)
    return pygame.transform.smoothscale(sheet, size), left, top


def _band(start: Point, end: Point, radius: float) -> list[Point]:
    (x0, y0), (x1, y1), scale = start, end, radius / math.dist(start, end)
    dx, dy = (y0 - y1) * scale, (x1 - x0) * scale
    return [(x0 + dx, y0 + dy), (x1 + dx, y1 + dy), (x1 - dx, y1 - dy), (x0 - dx, y0 - dy)]
