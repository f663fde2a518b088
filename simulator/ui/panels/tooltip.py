"""The card beside the cell under the pointer."""

from pygame import Rect, Surface

from simulator.explain.cell import Facts
from simulator.ui.drawing.widgets import Ui


class Tooltip:
    """Floats over the window, and puts back what it covered."""

    def __init__(self) -> None:
        self._covered: tuple[Surface, Rect] | None = None
        self._shown: object = None
        self._card = Surface((1, 1))

    def erase(self, ui: Ui) -> None:
        if self._covered:
            ui.canvas.surface.blit(*self._covered)

    def draw(self, ui: Ui, facts: Facts | None, beside: Rect, edge: int) -> list[Rect]:
        """Keeps left of `edge` if it can. Returns the parts of the window that have changed."""
        surface, before = ui.canvas.surface, [self._covered[1]] if self._covered else []
        if facts is None:
            self._covered = self._shown = None
            return before
        shown = (facts, beside, edge, ui.theme, ui.unit)
        same, self._shown = shown == self._shown, shown
        self._card = self._card if same else _card(ui, facts)
        place = self._card.get_rect(midleft=(beside.right + ui.px(8), beside.centery))
        if place.right > (edge if beside.left > place.width else surface.get_width()):
            place.right = beside.left - ui.px(8)
        place = place.clamp(surface.get_rect()).clip(surface.get_rect())
        self._covered = surface.subsurface(place).copy(), place
        surface.blit(self._card, place)
        return [] if same else [*before, place]


def _card(window_ui: Ui, facts: Facts) -> Surface:
    (heading, table), line, pad = facts, window_ui.px(18), window_ui.px(9)
    widths = [max(window_ui.width(text, 12.5) for text in column) + window_ui.px(12) for column in table]
    across = max(sum(widths), window_ui.width(heading, 12.5, True))
    card = Surface((across + 2 * pad, line * (6 if table else 1) + 2 * pad))
    ui = Ui(card, window_ui.theme, window_ui.unit)
    card.fill(ui.theme.quiet)
    card.fill(ui.theme.page, card.get_rect().inflate(-2, -2))
    ui.label(heading, (pad, pad + line / 2), 12.5, bold=True)
    left = pad
    for index, (column, width) in enumerate(zip(table, widths, strict=True)):
        for row, text in enumerate(column):
            at = (left + width if index else left, pad + line * (row + 1.5))
            ui.label(text, at, 12.5, None if row and index else ui.theme.quiet, anchor="right" if index else "left")
        left += width
    return card
