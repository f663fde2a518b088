"""The numbers, letters and arrows on the map. They lie over the paths' layer, so that a creature can hide them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pygame import Rect

from simulator.explain.numbers import brief, count, number
from simulator.ui.board.cells import TERMINAL_LOOKS, CellStyle
from simulator.ui.board.grid import Grid
from simulator.ui.board.overlays import Overlay
from simulator.ui.board.placement import GAP, Block, free_spot
from simulator.ui.board.routes import direction
from simulator.ui.board.scale import Scale
from simulator.ui.board.scenery import PORTAL, room_taken
from simulator.ui.board.terrain import chasms, tile_grounds
from simulator.ui.drawing import theme
from simulator.ui.drawing.canvas import Canvas, Point, arrowhead
from simulator.ui.drawing.fonts import text_width
from simulator.ui.drawing.theme import Colour, ink_on, mix
from simulator.ui.drawing.widgets import SMALLEST_TYPE
from simulator.world.level import Level
from simulator.world.world import Cell

SMALLEST_FOR_TEXT = 30  # cell sizes, in pixels at the smallest type
SMALLEST_FOR_ALL = 50
SMALLEST_FOR_THREE_LINES = 62
SMALLEST_FOR_NINE = 110


class Label(NamedTuple):
    rect: Rect
    text: str
    size: int
    colour: Colour
    bold: bool = False
    plate: Colour | None = None
    arrow: Cell | None = None  # drawn in place of the text


class Entries(NamedTuple):
    """One cell's row of an overlay."""

    numbers: tuple[float, ...]
    known: tuple[bool, ...]
    best: tuple[bool, ...]
    wrong: tuple[bool, ...]
    exact: float | None
    only_best: bool
    writes_all: bool
    is_opened: bool  # it shows all its entries because the agent or the pointer is there
    holds: str
    decimals: int


def has_room(grid: Grid, smallest: int) -> bool:
    return grid.view.size >= smallest * grid.smallest_type / SMALLEST_TYPE


def draw_labels(canvas: Canvas, labels: Iterable[Label]) -> None:
    for rect, text, size, colour, bold, plate, arrow in labels:
        centre = rect.x + rect.width / 2, rect.y + rect.height / 2
        if plate:
            canvas.box(plate, (*rect.topleft, *rect.size), rect.height / 2)
        if arrow == (0, 0):
            canvas.disc(colour, centre, size * 0.36)
        elif arrow:
            canvas.shape(colour, centre, _pointer(arrow, size * (0.7 if plate else 1)))
        else:
            canvas.text(text, centre, size, colour, bold)


@lru_cache(maxsize=64)
def _pointer(direction: Cell, size: float) -> tuple[Point, ...]:
    down, right = (each / math.hypot(*direction) for each in direction)
    outline = ((0, 0.48), (0.48, -0.42), (0, -0.2), (-0.48, -0.42)) if all(direction) else arrowhead(2, 0.8, -0.08)
    return tuple(
        (size * (along * right - aside * down), size * (along * down + aside * right)) for aside, along in outline
    )


def entries_of(overlay: Overlay, scale: Scale, opened: Sequence[int]) -> Iterator[Entries | None]:
    blank = [()] * len(overlay.acts)
    best, wrong = (blank if each is None else each.tolist() for each in (overlay.best, overlay.wrong))
    numbers, known = overlay.numbers.tolist(), overlay.known.tolist()
    for i, acts in enumerate(overlay.acts.tolist()):
        exact, is_open = None if overlay.exact is None else overlay.exact.item(i), overlay.only_best and i in opened
        rows = tuple(numbers[i]), tuple(known[i]), tuple(best[i]), tuple(wrong[i])
        modes = overlay.only_best and not is_open, overlay.writes_all or is_open, is_open
        yield Entries(*rows, exact, *modes, overlay.holds, scale.decimals) if acts else None


def chasm_labels(level: Level, grid: Grid, taken: list[Rect]) -> Iterator[Label]:
    """One caption for each group of joined pits."""
    size, found = max(grid.smallest_type, round(0.92 * grid.type_size)), chasms(level, grid.view)
    for first, length in found if has_room(grid, SMALLEST_FOR_TEXT) else ():
        rewards = tile_grounds(level)[level.cells.item(first)].rewards
        name = "the cliff: " * (len(found) == 1)
        for text in (f"{name}{rewards[0]}, and back to S", f"{rewards[0]}, back to S", *rewards):
            rect = Rect(0, 0, text_width(text, size), size)
            x, y = grid.point(first, ((length - 1) / 2, 0.14))
            rect.center = round(x), round(y)
            if rect.width <= (length - 0.2) * grid.view.size and rect.collidelist(taken) < 0:
                yield Label(rect, text, size, theme.PIT_INK)
                break


class CellLabels:
    """Places one cell's labels, the most important first. What finds no room is left out."""

    def __init__(self, grid: Grid, state: int, style: CellStyle, taken: tuple[Block, ...]) -> None:
        self.grid, self.style, self.size = grid, style, int(grid.view.size)
        self.corner = grid.view.corner(state)
        self.taken = taken + tuple(
            (round((x + 0.5) * self.size), round((y + 0.5) * self.size), round(w * self.size), round(h * self.size))
            for x, y, w, h in room_taken(style.ground)
        )
        self.ink, self.labels = ink_on(style.base), list[Label]()
        self.small = max(grid.smallest_type, round(0.8 * grid.type_size))

    def of(self, entries: Entries | None, on_path: bool) -> list[Label]:
        """`on_path` says that a path already shows its best action."""
        ground, has_text = self.style.ground, has_room(self.grid, SMALLEST_FOR_TEXT)
        if ground.look in TERMINAL_LOOKS:
            if has_text:
                self._write_terminal(entries)
            return self.labels
        if ground.letter and has_room(self.grid, SMALLEST_FOR_ALL):
            self._badge(ground.letter, PORTAL, theme.WATER if ground.look == "jump" else theme.WHITE)
        if entries and has_text and entries.holds != "arrows":
            self._write_entries(entries)
        if ground.look == "start":
            self._mark_start((-0.36, 0.36) if self.labels or self.taken or (entries and any(entries.best)) else (0, 0))
        if ground.rewards and has_text and ground.look != "pit":
            self._write(ground.rewards, (0.2 * bool(entries), 0.36), self.small, theme.MAP_INK, plate=theme.REWARD)
        if entries and not (on_path and sum(entries.best) == 1 and not any(entries.wrong)):
            self._add_arrows(entries)
        return self.labels

    def _add(self, label: Label, wish: Point, side: Cell = (0, 0)) -> bool:
        if spot := free_spot(self.size, wish, label.rect.size, self.taken, side):
            self.taken += (spot,)
            self.labels.append(label._replace(rect=Rect(spot).move(self.corner)))
        return bool(spot)

    def _write(
        self,
        texts: Iterable[str],
        wish: Point,
        size: int,
        ink: Colour,
        bold: bool = True,
        side: Cell = (0, 0),
        plate: Colour | None = None,
    ) -> bool:
        """The first of the texts that fits, if need be in smaller type."""
        for text in texts:
            for each in sorted({size, min(size, self.small), self.grid.smallest_type}, reverse=True):
                for heavy in (True, False) if bold and each == self.grid.smallest_type else (bold,):
                    margin = round(0.55 * each) * bool(plate)
                    rect = Rect(0, 0, text_width(text, each, heavy) + margin, round(0.8 * each) + margin)
                    if self._add(Label(rect, text, each, ink, heavy, plate), wish, side):
                        return True
        return False

    def _badge(self, letter: str, at: Point, plate: Colour) -> None:
        width = max(round(0.27 * self.size), self.small + 4)
        spot = (
            max(1, round((at[0] + 0.5) * self.size - width / 2)),
            max(1, round((at[1] + 0.5) * self.size - width / 2)),
        )
        self.taken += ((*spot, width, width),)
        rect = Rect(*spot, width, width).move(self.corner)
        self.labels.append(Label(rect, letter, self.small, ink_on(plate), True, plate))

    def _mark_start(self, wish: Point) -> None:
        size = self.small if any(wish) else self.grid.type_size
        width = min(round(1.45 * size), self.size - 6)
        if not self._add(Label(Rect(0, 0, width, width), "S", size, theme.WHITE, True, theme.MAP_INK), wish):
            self._write(["S"], wish, self.small, self.ink)

    def _write_terminal(self, entries: Entries | None) -> None:
        """Where leaving it is a move of its own, it has a value too, which is written until it equals the reward."""
        ground = self.style.ground
        self._write(ground.rewards, (0, 0.32), round(1.1 * self.grid.type_size), self.ink)
        self._write([ground.letter] * bool(ground.letter), (-0.36, -0.36), self.small, self.ink)
        if entries and any(entries.known) and entries.holds == "values" and self.size >= 2 * SMALLEST_FOR_ALL:
            value = max(entries.numbers)
            if brief(value, 3, signed=True) in ground.rewards:
                return
            texts = [f"V {each}" for each in _ways_to_write(value, entries.decimals)]
            self._write(texts, (-0.3, 0.14), self.grid.smallest_type, self.ink, bold=False)

    def _write_entries(self, entries: Entries) -> None:
        numbers, known, decimals, large = entries.numbers, entries.known, entries.decimals, self.grid.type_size
        top = max(range(len(numbers)), key=lambda a: (numbers[a], known[a]))
        fits_all = has_room(self.grid, SMALLEST_FOR_ALL if len(numbers) <= 4 else SMALLEST_FOR_NINE)
        if entries.exact is not None:
            self._write_errors(numbers[0], entries.exact, decimals)
        elif len(numbers) > 1 and not entries.only_best and fits_all:
            for a in sorted(range(len(numbers)), key=lambda a: not self.grid.actions[a].direction[1]):
                if known[a] or entries.writes_all:
                    self._write_part(entries, a)
        elif entries.holds == "values" or len(numbers) == 1:
            for a in (a for a, _, is_danger in self.style.wedges if is_danger and len(numbers) <= 4):
                self._write_danger(numbers[a], 0 if abs(numbers[a]) >= 10 else decimals, a)
            if known[top]:
                texts = _ways_to_write(numbers[top], _decimals(numbers[top], decimals))
                self._write(self._narrow_enough(texts), self._main_place(texts[0]), large, self.ink)
            elif entries.writes_all and len(numbers) == 1:
                self._write([count(numbers[top])], (0, 0), large, _faint(self.style.base), bold=False)

    def _main_place(self, text: str) -> Point:
        """The middle or, if that is taken, a place over or under a creature that walks through."""
        rect = Rect(0, 0, text_width(text, self.grid.type_size, True), round(0.8 * self.grid.type_size))
        for y in (0, -0.345, 0.35):
            rect.center = self.size // 2, round((0.5 + y) * self.size)
            if rect.inflate(2 * GAP, 2 * GAP).collidelist(self.taken) < 0:
                return 0, y
        return 0, 0

    def _narrow_enough(self, texts: Sequence[str]) -> Sequence[str]:
        """Those that leave some room between neighbouring cells."""
        return [each for each in texts if text_width(each, self.small, True) < 0.84 * self.size] or texts[-1:]

    def _write_part(self, entries: Entries, a: int) -> None:
        """If it finds no room, it lies on the path, with a plate under it."""
        value, colour, side = entries.numbers[a], self.style.colours[a], self.grid.actions[a].direction
        size = max(self.grid.smallest_type, round(0.7 * self.grid.type_size))
        texts = _ways_to_write(value, _decimals(value, entries.decimals), entries.holds == "errors")
        texts, ink = (texts, ink_on(colour)) if entries.known[a] else ((count(round(value, 2)),), _faint(colour))
        if entries.holds == "chances":
            sign = "%" * (text_width("50%", size) < self.size / 3)
            texts = (f"{100 * value:.0f}{sign}",) if value >= 0.005 else ()
        wish, bold = (0.29 * side[1], 0.37 * side[0]), bool(entries.best and entries.best[a])
        if len(entries.numbers) > 4:
            wish = (side[1] / 3, side[0] / 3)
            texts = tuple(each for each in texts if text_width(each, size, bold) <= self.size / 3 - 6) or texts[-1:]
        elif side[1] and self._is_taken(wish, size):
            wish = wish[0], round(-0.06 - 0.85 * size / self.size, 2)
        elif self._is_taken(wish, size):  # it steps aside towards a shade like its own
            others = zip(self.grid.actions, self.style.colours, strict=True)
            wish = -0.3 * sum(it.direction[1] for it, shade in others if ink_on(shade) != ink_on(colour)), wish[1]
        if self._write(texts, wish, size, ink, bold, side):
            if entries.is_opened and self._lies_on_other_ink(self.labels[-1].rect, colour):
                self._add_plate(colour)
        elif not entries.is_opened:
            crowd, self.taken = self.taken, self.taken[len(self.taken) - len(self.labels) :]
            if self._write(texts, wish, self.grid.smallest_type, ink, False, side):
                self._add_plate(colour)
                crowd += self.taken[-1:]
            self.taken = crowd

    def _add_plate(self, colour: Colour) -> None:
        """Under the latest label."""
        self.labels[-1] = self.labels[-1]._replace(plate=colour, rect=self.labels[-1].rect.inflate(4, 4))

    def _lies_on_other_ink(self, rect: Rect, colour: Colour) -> bool:
        """Whether a label reaches into a part of the cell that is dark where its own is light, or the reverse."""
        inner, actions = rect.inflate(-4, -2).move(-self.corner[0], -self.corner[1]), self.grid.actions
        corners = (inner.topleft, inner.topright, inner.bottomleft, inner.bottomright)
        parts = {direction((self.size // 2, self.size // 2), (y, x), actions) for x, y in corners}
        return any(ink_on(self.style.colours[a]) != ink_on(colour) for a in parts)

    def _write_danger(self, value: float, decimals: int, a: int) -> None:
        """On its wedge or not at all. No other label may lie there."""
        (down, right), size = self.grid.actions[a].direction, self.size
        wish, ink, before = (0.37 * right, 0.39 * down), theme.WHITE, self.taken
        type_size = self.small if down else self.grid.smallest_type
        fitting = (
            each
            for each in _ways_to_write(value, decimals)
            if text_width(each, type_size) < size * (0.5 if down else 0.32)
        )
        if has_room(self.grid, SMALLEST_FOR_ALL) and self._write(fitting, wish, type_size, ink, False, (down, right)):
            x, y = (corner + (share + 0.5) * size for corner, share in zip(self.corner, wish, strict=True))
            if math.dist(self.labels[-1].rect.center, (x, y)) > 0.09 * size:
                self.taken, _ = before, self.labels.pop()
        for reach, wide in ((0.42, 0.55), (0.28, 0.22)):
            wedge = Rect((0, 0), (wide * size, 0.15 * size) if down else (0.15 * size, wide * size))
            wedge.center = round((0.5 + reach * right) * size), round((0.5 + reach * down) * size)
            self.taken += ((*wedge.topleft, *wedge.size),)

    def _write_errors(self, learned: float, exact: float, decimals: int) -> None:
        """The learned value in bold, the exact one under it, and the error with its sign."""
        decimals = _decimals(exact, decimals)
        error = _ways_to_write(learned - exact, decimals, True)
        if not has_room(self.grid, SMALLEST_FOR_THREE_LINES):
            self._write(error, (0, 0), self.small, self.ink)
            return
        line = (0.8 * self.small + 4) / self.size
        crossed = Rect(0, self.size // 2 - 1, self.size, 2).collidelist(self.taken) >= 0
        heights = (-0.43, line - 0.43, 0.32) if crossed else (-line, 0, line)
        lines = _ways_to_write(learned, decimals), _ways_to_write(exact, decimals), error
        x = 0.0
        for texts, y in zip(lines, heights, strict=True):
            if self._write(texts, (x, y), self.small, self.ink, bold=y == heights[0]):
                x = round((self.labels[-1].rect.centerx - self.corner[0]) / self.size - 0.5, 2)

    def _add_arrows(self, entries: Entries) -> None:
        """An arrow for each greedy action; that of a wrong one is circled."""
        written = sum(not each.plate for each in self.labels) if entries.holds != "arrows" else 0
        alone, among_all = sum(entries.best) == 1, written > 1 and not entries.only_best and len(entries.numbers) > 1
        if among_all:  # small, in the middle of the numbers of all the moves
            size, reach = round(0.1 * self.size + 2), 0 if alone else 0.12
        elif written:  # at the edge, clear of the cell's number
            size, reach = round(0.12 * self.size + 3), 0.37
        else:
            size, reach = (round(0.28 * self.size), 0) if alone else (round(0.19 * self.size), 0.26)
        for a in (a for a, best in enumerate(entries.best) if best):
            (down, right), wrong = self.grid.actions[a].direction, bool(entries.wrong and entries.wrong[a])
            width, ink = size + 4 * wrong, theme.WHITE if wrong else mix(self.ink, self.style.base, 0.15)
            label = Label(
                Rect(0, 0, width, width), "", width, ink, False, theme.WRONG if wrong else None, (down, right)
            )
            wish = (reach * right, reach * down)
            if alone and not among_all and self._is_taken(wish, width):  # it goes opposite the number
                above = not self._is_taken((0, 0.28), width) or self._is_taken((0, -0.28), width)
                wish = (0, 0.28 if above else -0.28) if self._is_taken((0, 0), width) else wish
            if not (among_all and len(entries.numbers) > 4 and self._is_taken(wish, width)):
                self._add(label, wish)

    def _is_taken(self, at: Point, width: int) -> bool:
        rect = Rect(0, 0, width + 2 * GAP, width + 2 * GAP)
        rect.center = round((at[0] + 0.5) * self.size), round((at[1] + 0.5) * self.size)
        return rect.collidelist(self.taken) >= 0


def _faint(ground: Colour) -> Colour:
    return mix(ground, theme.WHITE, 0.62)


def _decimals(value: float, usual: int) -> int:
    """No more than make three digits, and enough to tell a small number from zero."""
    size = abs(value)
    if not usual:
        return int(0.05 <= size < 0.95)
    if size < 0.5 * 10.0**-usual:
        return next((more for more in (usual + 1, usual + 2) if size >= 0.5 * 10.0**-more), usual)
    return min(usual, 0 if size >= 99.95 else 1 if size >= 9.995 else 2 if size >= 0.995 else usual)


@lru_cache(maxsize=4096)
def _ways_to_write(value: float, decimals: int, signed: bool = False) -> tuple[str, ...]:
    """Ever shorter. None rounds a small number to nothing, unless the first does."""
    texts = [number(value, each, signed) for each in range(decimals, max(decimals - 3, -1), -1)]
    texts += [count(float(f"{value:.{digits}g}")) for digits in (2, 1)]
    texts += [text.replace("0.", ".", 1) for text in texts if text.lstrip("+−").startswith("0.")]
    kept = [texts[0]]
    for text in sorted(texts, key=len, reverse=True):
        if len(text) < len(kept[-1]) and text.strip("+−0."):
            kept.append(text)
    return tuple(kept)
