"""Draws the parts of the editor's drawer."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from pygame import Rect

from simulator.ui.drawing.theme import ink_on
from simulator.ui.drawing.widgets import Action, Ui, columns, take_left, take_top
from simulator.ui.screens.editor.brushes import ADVICE, BASIC
from simulator.ui.screens.editor.pictures import picture_of
from simulator.ui.screens.editor.rows import Row
from simulator.ui.screens.options import ROW, setting_row, value_text

GAP, BUTTON, BRUSH, PICTURE = 6, 28, 42, 32
VALUE_WIDTH = 112  # between a row's − and +


def draw_buttons(ui: Ui, line: Rect, actions: Mapping[str, Action], chosen: str = "") -> None:
    for (name, action), place in zip(actions.items(), columns(line, [1] * len(actions), ui.px(GAP)), strict=True):
        ui.button(place, name, action, size=13, chosen=ui.theme.ink if name == chosen else None)


def draw_brushes(ui: Ui, room: Rect, brushes: Sequence[str], chosen: str, take: Callable[[str], object]) -> None:
    """In two lines, which are taken from the top of `room`."""
    gap, shares = ui.px(GAP), [1] * ((len(brushes) + 1) // 2)
    places = [place for _ in range(2) for place in columns(take_top(room, ui.px(BRUSH), gap), shares, gap)]
    for name, place in zip(brushes, places, strict=False):
        ground = ui.theme.ink if name == chosen else None
        ui.button(place, "", partial(take, name), ADVICE[name], chosen=ground)
        corner = take_left(place, ui.px(PICTURE + 5)).move(ui.px(5), ui.px((BRUSH - PICTURE) / 2))
        ui.canvas.surface.blit(picture_of(name, ui.px(PICTURE)), corner)
        label = f"{BASIC.index(name) + 1} {name}" if name in BASIC else name
        ui.label(label, place.center, 13, ink_on(ground) if ground else None, room=place.width, anchor="centre")


def draw_rows(ui: Ui, room: Rect, rows: Sequence[Row], focus: int | None, choose: Callable[[int], object]) -> None:
    """As many as fit, around the one in focus. They are taken from the top of `room`."""
    fit = max(1, room.height // ui.px(ROW))
    first = max(0, min((focus or 0) - fit + 2, focus or 0, len(rows) - fit))
    if fit < len(rows):
        bar = Rect(room.right + ui.px(5), room.top, ui.px(5), room.height * fit // len(rows))
        ui.fill(ui.theme.quiet, bar.move(0, room.height * first // len(rows)), 2)
    for index, row in list(enumerate(rows))[first : first + fit]:
        line = take_top(room, ui.px(ROW))
        if index == focus:
            ui.fill(ui.theme.raised, line)
        ui.clickable(line, partial(choose, index))
        if row.step:
            wordings = [value_text(row.value), "random"]
            value = ui.first_fitting(wordings, 14, ui.px(VALUE_WIDTH))
            setting_row(ui, line, row.label, value, row.step, row.enter, row.advice)
        else:
            chosen = ui.theme.ink if index == focus else None
            ui.button(line.inflate(0, -ui.px(3)), row.label, row.enter, row.advice, chosen=chosen)


def draw_advice(ui: Ui, room: Rect, text: str) -> None:
    """Left out where there is no room for all of it."""
    room = room.inflate(-ui.px(14), -ui.px(10))
    if ui.paragraph_height(text, 13, room.width) <= room.height:
        ui.paragraph(text, room, 13, ui.theme.quiet)
