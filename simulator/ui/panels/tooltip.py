"""What floats over the window: the card and the frame of the cell under the pointer, and a message."""

from collections.abc import Hashable

from pygame import Rect, Surface

from simulator.explain.cell import Facts
from simulator.ui.drawing.canvas import frame
from simulator.ui.drawing.theme import BLACK, WHITE
from simulator.ui.drawing.widgets import Painter, Ui, take_left, take_top

SIZE, LINE, PAD, SPACE = 14, 21, 12, 16
MESSAGE, WIDEST_HINT = 15, 420


class Floating:
    """Is painted over the window, and puts back what it covered."""

    def __init__(self) -> None:
        self._covered: tuple[Surface, Rect] | None = None
        self._shown: Hashable = None

    def erase(self, ui: Ui) -> None:
        if self._covered:
            ui.canvas.surface.blit(*self._covered)

    def hide(self) -> list[Rect]:
        """Returns the parts of the window that have changed."""
        before, self._covered, self._shown = self._covered, None, None
        return [before[1]] if before else []

    def draw(self, ui: Ui, rect: Rect, paint: Painter, content: Hashable) -> list[Rect]:
        """`content` changes whenever the picture does. Returns the parts of the window that have changed."""
        surface, shown = ui.canvas.surface, (content, tuple(rect), ui.theme, ui.unit)
        same, before, visible = shown == self._shown, self.hide(), rect.clip(surface.get_rect())
        if not visible:
            return before
        self._covered, self._shown = (surface.subsurface(visible).copy(), visible), shown
        surface.set_clip(visible)
        paint(ui, rect.copy())
        surface.set_clip(None)
        return [] if same else [*before, visible]


def draw_cell_frame(ui: Ui, rect: Rect) -> None:
    width = max(1, min(ui.px(3), rect.width // 8))
    for colour, thickness in ((BLACK, width + 1), (WHITE, width)):
        frame(ui.canvas, colour, (rect.x, rect.y, rect.width, rect.height), thickness)


def place_facts(ui: Ui, facts: Facts, cell: Rect, edge: int) -> Rect:
    """Beside the cell, and left of `edge` if it can be."""
    window, lines = ui.canvas.surface.get_rect(), 1 + len(facts.remarks) + len(facts.table[0] if facts.table else ())
    words = [ui.width(facts.heading, SIZE, True), *(ui.width(each, SIZE) for each in facts.remarks)]
    width = max(sum(_column_widths(ui, facts)), *words)
    place = Rect(0, 0, width + 2 * ui.px(PAD), ui.px(LINE) * lines + ui.px(PAD + 4))
    place.midleft = cell.right + ui.px(8), cell.centery
    if place.right > (edge if cell.left > place.width else window.width):
        place.right = cell.left - ui.px(8)
    return place.clamp(window)


def _column_widths(ui: Ui, facts: Facts) -> list[int]:
    widths = [max(ui.width(text, SIZE, True) for text in column) for column in facts.table]
    return [width + ui.px(SPACE) * bool(index) for index, width in enumerate(widths)]


def draw_facts(facts: Facts, ui: Ui, rect: Rect) -> None:
    ui.fill(ui.theme.quiet, rect, 9)
    ui.fill(ui.theme.page, rect.inflate(-2, -2), 8)
    inside, line = rect.inflate(-2 * ui.px(PAD), -ui.px(PAD + 4)), ui.px(LINE)
    ui.label(facts.heading, take_top(inside, line).midleft, SIZE, bold=True)
    for remark in facts.remarks:
        ui.label(remark, take_top(inside, line).midleft, SIZE, ui.theme.quiet)
    for index, (column, width) in enumerate(zip(facts.table, _column_widths(ui, facts), strict=True)):
        room = take_left(inside, width)
        for row, text in enumerate(column):
            place, best = take_top(room, line), row - 1 in facts.best
            colour, at = None if best or (row and index) else ui.theme.quiet, place.midright if index else place.midleft
            ui.label(text, at, SIZE, colour, bold=best, anchor="right" if index else "left")


def place_message(ui: Ui, text: str, note: Rect) -> Rect:
    """Over the note, and as far down as it needs."""
    height = ui.paragraph_height(text, MESSAGE, note.width - 2 * ui.px(PAD)) + ui.px(8)
    return Rect(note.left, note.top + ui.px(1), note.width, max(height, note.height - ui.px(2)))


def place_hint(ui: Ui, text: str, control: Rect) -> Rect:
    """Below a control, or above it if there is no room."""
    window, width = ui.canvas.surface.get_rect(), min(ui.width(text, MESSAGE), ui.px(WIDEST_HINT))
    place = Rect(0, 0, width + 2 * ui.px(PAD), ui.paragraph_height(text, MESSAGE, width) + ui.px(10))
    place.midtop = control.centerx, control.bottom + ui.px(6)
    if control.height > 3 * place.height or place.bottom > window.bottom:  # a chart keeps its axis in sight
        place.bottom = control.top - ui.px(4)
    return place.clamp(window)


def draw_message(text: str, is_error: bool, ui: Ui, rect: Rect) -> None:
    colour = ui.theme.warning if is_error else ui.theme.ink
    ui.fill(ui.theme.warning if is_error else ui.theme.raised, rect, 9)
    ui.fill(ui.theme.panel, rect.inflate(-2, -2), 8)
    width = rect.width - 2 * ui.px(PAD)
    inside = Rect(0, 0, width, ui.paragraph_height(text, MESSAGE, width))
    inside.center = rect.center
    ui.paragraph(text, inside, MESSAGE, colour)
