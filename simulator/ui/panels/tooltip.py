"""All that a runner knows about the cell under the pointer."""

import numpy as np
from pygame import Rect, Surface

from simulator.explain.numbers import brief, count, number, place
from simulator.judging.answers import ExactAnswer
from simulator.session.runner import Runner
from simulator.ui.drawing.widgets import Ui
from simulator.world.dynamics import ACTION_NAMES
from simulator.world.tiles import KIND_NAMES, ROCK
from simulator.world.world import Cell

Facts = tuple[str, list[list[str]]]


def cell_facts(runner: Runner, answer: ExactAnswer | None, cell: Cell) -> Facts:
    """A heading, and columns with a row for each action."""
    level = runner.level
    s, kind = cell[0] * level.columns + cell[1], int(level.kinds[cell])
    heading, here = f"{place(cell)} {KIND_NAMES[kind]}", np.array([s], np.uint32)
    place_in_list = min(int(runner.mdp.states.searchsorted(here[0])), len(runner.mdp.states) - 1)
    if runner.mdp.states[place_in_list] != s:
        return heading + ("" if kind == ROCK else f", pays {brief(level.rewards[cell], 6, signed=True)}"), []

    def exactly(value: float) -> str:
        return number(value, 6) if 1e-3 <= abs(value) < 1e4 or not value else brief(value, 7)

    heading += f"   V {exactly(runner.state_values(here)[0])}" + (f", exact {exactly(answer.v[s])}" if answer else "")
    table = [["", *ACTION_NAMES], ["Q", *map(exactly, runner.action_values(here)[0].tolist())]]
    if answer:
        table.append(["exact", *map(exactly, answer.q[s].tolist())])
    if (visits := runner.visits(here)) is not None:
        table.append(["visits", *(f"{n:,}" if n < 1e7 else count(n) for n in visits[0].tolist())])
    if (chances := runner.action_chances(s)) is not None:
        table.append(["chance", *(f"{number(100 * chance, 1)}%" for chance in chances.tolist())])
    return heading, table


class Tooltip:
    """Floats over the window, and puts back what it covered."""

    def __init__(self) -> None:
        self._covered: tuple[Surface, Rect] | None = None
        self._shown: object = None
        self._card = Surface((1, 1))

    def lift(self, ui: Ui) -> None:
        if self._covered:
            ui.canvas.surface.blit(*self._covered)

    def lay(self, ui: Ui, facts: Facts | None, beside: Rect, edge: int) -> list[Rect]:
        """Keeps left of `edge` if it can. Returns the parts of the window that look different for it."""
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


def _card(usual: Ui, facts: Facts) -> Surface:
    (heading, table), line, pad = facts, usual.px(18), usual.px(9)
    widths = [max(usual.width(text, 12.5) for text in column) + usual.px(12) for column in table]
    card = Surface((max(sum(widths), usual.width(heading, 12.5, True)) + 2 * pad, line * (6 if table else 1) + 2 * pad))
    ui = Ui(card, usual.theme, usual.unit)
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
