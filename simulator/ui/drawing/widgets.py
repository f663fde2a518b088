"""Labels, buttons and panels. Sizes are given as for a 1280 × 720 window, and scaled.

Text is never made smaller to fit. It is wrapped, left out or, as a last resort, cut short.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pygame import Rect, Surface

from simulator.explain.update import Line
from simulator.ui.drawing.canvas import Anchor, PixelCanvas, Point, arrowhead, scaled
from simulator.ui.drawing.fonts import shortened, text_width, wrapped
from simulator.ui.drawing.theme import Colour, Theme, ink_on, mix

Action = Callable[[], object]
Painter = Callable[["Ui", Rect], object]

SMALLEST_TYPE = 13
LEADING = 1.35  # a line's height, in type sizes

BOLD_ROLES = ("accent", "reward", "read", "chance", "written")
_BAR = ((-0.5, -0.5), (-0.22, -0.5), (-0.22, 0.5), (-0.5, 0.5))
_RIGHT_BAR = tuple((-x, y) for x, y in _BAR)
_PLAY = ((-0.4, -0.52), (0.52, 0), (-0.4, 0.52))
_STEP = (((-0.55, -0.5), (0.2, 0), (-0.55, 0.5)), _RIGHT_BAR)
_TURNS = [math.radians(degrees) for degrees in range(-135, 166, 20)]
_RING = [(r * math.cos(t), r * math.sin(t)) for r, turns in ((0.58, _TURNS), (0.38, _TURNS[::-1])) for t in turns]
ICONS: dict[str, Sequence[Sequence[Point]]] = {
    ":restart": (_RING, ((-0.66, -0.66), (-0.66, -0.08), (-0.08, -0.08))),
    ":play": (_PLAY,),
    ":pause": (_BAR, _RIGHT_BAR),
    ":step": _STEP,
    ":back": tuple(tuple((-x, y) for x, y in part) for part in _STEP),
    ":finish": (
        ((-0.75, -0.5), (-0.1, 0), (-0.75, 0.5)),
        ((-0.15, -0.5), (0.5, 0), (-0.15, 0.5)),
        tuple((x + 0.25, y) for x, y in _RIGHT_BAR),
    ),
    **{arrow: (arrowhead(action, 0.8),) for action, arrow in enumerate("↑→↓←")},
}


class Hit(NamedTuple):
    """Somewhere to click."""

    rect: Rect
    action: Action
    hint: str = ""


class Key(NamedTuple):
    """One row gives a key its handler, its button in the footer and its line in the help."""

    cap: str
    names: str  # as `keyboard.key_name` spells them, with spaces between
    label: str  # for the footer; empty to leave it out
    action: Action
    repeats: bool = False  # while held down
    help: str = ""
    lit: bool = False


class Ui:
    def __init__(self, surface: Surface, theme: Theme, unit: float) -> None:
        self.canvas, self.theme, self.unit = PixelCanvas(surface), theme, unit
        self.pointer = (-1, -1)
        self.hits: list[Hit] = []

    def px(self, size: float) -> int:
        return round(size * self.unit)

    def type_px(self, size: float) -> int:
        return self.px(max(size, SMALLEST_TYPE))

    def line_height(self, size: float) -> int:
        return round(self.type_px(size) * LEADING)

    def width(self, text: str, size: float, bold: bool = False) -> int:
        return text_width(text, self.type_px(size), bold)

    def first_fitting(self, texts: Sequence[str], size: float, room: float, bold: bool = False) -> str:
        """The first of these wordings that fits on a line, or nothing."""
        return next((text for text in texts if self.width(text, size, bold) <= room), "")

    def label(
        self,
        text: str,
        at: Point,
        size: float,
        colour: Colour | None = None,
        *,
        room: float = 1e5,
        bold: bool = False,
        anchor: Anchor = "left",
    ) -> int:
        """One line that never takes more than its room. Returns its width."""
        pixels = self.type_px(size)
        text = shortened(text, pixels, int(room), bold)
        self.canvas.text(text, at, pixels, colour or self.theme.ink, bold, anchor)
        return text_width(text, pixels, bold)

    def spans(self, line: Line, at: Point, pixels: int) -> None:
        """One line in several colours."""
        x = at[0]
        for text, role in line:
            self.canvas.text(text, (x, at[1]), pixels, getattr(self.theme, role), role in BOLD_ROLES, "left")
            x += text_width(text, pixels, role in BOLD_ROLES)

    def paragraph(self, text: str, rect: Rect, size: float, colour: Colour | None = None, bold: bool = False) -> int:
        """Wrapped text, as many lines as there is room for. Returns the y below it."""
        height, lines = self.line_height(size), wrapped(text, self.type_px(size), rect.width, bold)
        room = max(0, rect.height // height)
        for index, line in enumerate(lines[:room]):
            more = "…" * (index == room - 1 < len(lines) - 1)
            self.label(
                line + more, (rect.left, rect.top + height * (index + 0.5)), size, colour, room=rect.width, bold=bold
            )
        return rect.top + height * min(room, len(lines))

    def paragraph_height(self, text: str, size: float, width: int, bold: bool = False) -> int:
        return len(wrapped(text, self.type_px(size), width, bold)) * self.line_height(size)

    def fill(self, colour: Colour, rect: Rect, radius: float = 7) -> None:
        self.canvas.box(colour, (rect.x, rect.y, rect.width, rect.height), self.px(radius))

    def panel(self, rect: Rect, heading: str = "") -> Rect:
        """Returns the room inside, below the heading."""
        self.fill(self.theme.panel, rect, 12)
        inside = rect.inflate(-self.px(32), -self.px(18))
        if heading:
            line = take_top(inside, self.px(22))
            self.label(heading, line.midleft, 14, self.theme.quiet, room=line.width)
        return inside

    def clickable(self, rect: Rect, action: Action, hint: str = "") -> bool:
        """Returns whether the pointer is on it."""
        self.hits.append(Hit(rect.copy(), action, hint))
        return bool(rect.collidepoint(self.pointer))

    def button(
        self,
        rect: Rect,
        text: str,
        action: Action,
        hint: str = "",
        *,
        size: float = 14,
        ground: Colour | None = None,
        chosen: Colour | None = None,
    ) -> None:
        colour = chosen or ground or self.theme.raised
        self.fill(mix(colour, self.theme.ink, 0.15) if self.clickable(rect, action, hint) else colour, rect)
        self.caption(text, rect, size, ink_on(chosen) if chosen else self.theme.ink, bold=bool(chosen))

    def caption(self, text: str, rect: Rect, size: float, colour: Colour, bold: bool = False) -> None:
        """Text or an icon in the middle of a rectangle."""
        if text not in ICONS:
            self.label(text, rect.center, size, colour, room=rect.width - self.px(6), bold=bold, anchor="centre")
        for part in ICONS.get(text, ()):
            self.canvas.shape(colour, rect.center, scaled(part, self.px(size * 0.9)))

    def stepper(
        self, rect: Rect, text: str, step: Callable[[int], object], hint: str = "", edit: Action | None = None
    ) -> None:
        """A value between a − button and a + button."""
        middle = rect.copy()
        self.fill(self.theme.panel, rect)
        for sign, by, take in (("−", -1, take_left), ("+", 1, take_right)):
            end = take(middle, min(rect.height, self.px(28)))
            self.button(end, sign, partial(step, by), hint, size=15, ground=self.theme.panel)
        if edit:
            self.button(middle, text, edit, hint, ground=self.theme.panel)
        else:
            self.caption(text, middle, 14, self.theme.ink)

    def cap_width(self, cap: str) -> int:
        return self.px(24) if cap in ICONS else max(self.px(24), self.width(cap, 13, True) + self.px(14))

    def key_cap(self, cap: str, at: Point, lit: bool = False) -> Rect:
        rect = Rect(at[0], at[1] - self.px(11), self.cap_width(cap), self.px(22))
        self.fill(self.theme.ink if lit else self.theme.raised, rect, 5)
        self.caption(cap, rect, 13, self.theme.page if lit else self.theme.ink, bold=True)
        return rect


def take_top(rect: Rect, height: int, gap: int = 0) -> Rect:
    """Cut a strip off a rectangle, which shrinks, and return the strip."""
    strip = Rect(rect.left, rect.top, rect.width, max(0, min(height, rect.height)))
    rect.update(rect.left, strip.bottom + gap, rect.width, max(0, rect.height - height - gap))
    return strip


def take_bottom(rect: Rect, height: int, gap: int = 0) -> Rect:
    height = max(0, min(height, rect.height))
    strip = Rect(rect.left, rect.bottom - height, rect.width, height)
    rect.height = max(0, rect.height - height - gap)
    return strip


def take_left(rect: Rect, width: int, gap: int = 0) -> Rect:
    strip = Rect(rect.left, rect.top, max(0, min(width, rect.width)), rect.height)
    rect.update(strip.right + gap, rect.top, max(0, rect.width - width - gap), rect.height)
    return strip


def take_right(rect: Rect, width: int, gap: int = 0) -> Rect:
    width = max(0, min(width, rect.width))
    strip = Rect(rect.right - width, rect.top, width, rect.height)
    rect.width = max(0, rect.width - width - gap)
    return strip


def columns(rect: Rect, shares: Sequence[float], gap: int) -> list[Rect]:
    rest, room = rect.copy(), rect.width - gap * (len(shares) - 1)
    return [take_left(rest, round(room * share / sum(shares)), gap) for share in shares[:-1]] + [rest]


def rows(rect: Rect, shares: Sequence[float], gap: int) -> list[Rect]:
    rest, room = rect.copy(), rect.height - gap * (len(shares) - 1)
    return [take_top(rest, round(room * share / sum(shares)), gap) for share in shares[:-1]] + [rest]
