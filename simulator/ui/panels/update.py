"""The panel that writes out an update, in a tall rectangle or a wide one."""

from collections.abc import Callable, Sequence

from pygame import Rect

from algorithms.update import Backup, Update
from simulator.explain.backup import backup_in_symbols, backup_in_words
from simulator.explain.update import (
    Line,
    Working,
    latest_step,
    other_rule,
    rivals_update,
    target_in_symbols,
    travelled,
    update_in_words,
    update_to_show,
    value_on_the_way,
    working_of,
)
from simulator.ui.drawing.widgets import SMALLEST_TYPE, Ui, take_bottom, take_right, take_top
from simulator.ui.panels.backup import draw_backup
from simulator.ui.panels.data import PanelData
from simulator.ui.panels.equations import draw_equation, draw_text
from simulator.ui.panels.slider import draw_slider, slider_height
from simulator.world.world import Cell, World

TYPE_SIZES = (15, 28)  # the least and the most, for the equation
Slide = Callable[[float], Rect]  # draws the slider again at another phase, and returns where
POINT_AT_A_CELL = "Point at a cell to see its sum over outcomes."


def draw_update(
    world: World,
    update: Update | Backup,
    ui: Ui,
    rect: Rect,
    phase: float = 1.0,
    hidden: bool = False,
    aside: Line | None = None,
    words: tuple[str, str] | None = None,
) -> Slide | None:
    """`hidden` keeps the answer back. `aside` is a further sentence, and `words` replace those that tell the step."""
    room = ui.panel(rect)
    size, wide = _setting(ui, room)
    if isinstance(update, Backup):
        _draw_words(ui, backup_in_words(world, update, hidden), room, size, wide)
        draw_backup(ui, world, update, room, size, wide, hidden)
        return None
    working = working_of(update, hidden)
    notes = list(working.notes)
    notes.insert(1 if len(update.reads) > 1 else 0, aside or [])  # the sum behind the value that was read comes first
    _draw_words(ui, words or update_in_words(world, update), room, size, wide)
    place = _draw_working(ui, working, notes, room, size, wide)
    if not (move := working.move):
        return None

    def slide(phase: float) -> Rect:
        ui.fill(ui.theme.panel, place, 0)
        now = move.new if hidden else value_on_the_way(update, phase)
        draw_slider(ui, move, travelled(phase), now, place.copy(), size)
        return place

    slide(phase)
    return slide


def draw_last_update(
    data: PanelData, pointed: Cell | None, paused: bool, driving: bool, phase: float, ui: Ui, rect: Rect
) -> Slide | None:
    """That of the runner in front, or a planner's backup of the cell under the pointer."""
    runner, behind = data.runner, 1 - data.display.shown
    s = runner.world.state_at(pointed, data.display.holding_for(runner)) if pointed else None
    rival, update = data.session.runners[behind], update_to_show(runner, s)
    aside = rivals_update(rival, data.names[behind]) if driving else other_rule(runner) if paused else []
    if update:
        words = ("This update is for the move before.", latest_step(runner)[0]) if runner.held_step() else None
        return draw_update(runner.world, update, ui, rect, phase, aside=aside, words=words)
    room, formula = ui.panel(rect), runner.method.formula
    size, wide = _setting(ui, room)
    _draw_words(ui, (POINT_AT_A_CELL, "") if runner.method.plans else latest_step(runner), room, size, wide)
    if runner.method.plans:
        draw_text(ui, backup_in_symbols(formula), room, 0.9 * size)
    elif formula.rewards:
        draw_equation(ui, "target", [target_in_symbols(formula)], room, size)
    take_top(room, ui.px(size / 2))
    draw_text(ui, aside, room, 0.75 * size)
    return None


def _setting(ui: Ui, room: Rect) -> tuple[float, bool]:
    """The type size, and whether things go side by side. Both follow from the room alone, so they hold still."""
    width, height = room.width / ui.unit, room.height / ui.unit
    tall, wide = min(width / 16, height / 16), min(width / 31, height / 7.8)
    return min(max(tall, wide, TYPE_SIZES[0]), TYPE_SIZES[1]), wide > tall


def _draw_words(ui: Ui, words: tuple[str, str], room: Rect, size: float, wide: bool) -> None:
    headline: Line = [(words[0], "written")]
    size *= 0.95
    head = take_top(room, ui.line_height(size) * (1 if wide else 2), ui.px(0.2 * size if wide else 0.4 * size))
    if wide and draw_text(ui, [*headline, (f"  {words[1]}", "quiet")], head, size):
        return
    if any(draw_text(ui, headline, head, each) for each in (size, 0.85 * size, SMALLEST_TYPE)):
        draw_text(ui, [(words[1], "quiet")], head, 0.85 * size)


def _draw_working(ui: Ui, working: Working, notes: Sequence[Line], room: Rect, size: float, wide: bool) -> Rect:
    """Returns the place that it has left for the slider."""
    small, gap, height = 0.75 * size, ui.px(0.5 * size), slider_height(ui, size)
    slider = Rect(0, 0, 0, 0)
    if not working.move:
        draw_equation(ui, working.name, working.steps, room, size)
        take_top(room, gap)
        small = 0.9 * size
    elif wide:
        body = take_top(room, max(height, room.height - ui.line_height(small) * _note_lines(ui, room, size)))
        slider = take_right(body, body.width * 9 // 20 if working.steps else body.width, 2 * gap)
        slider = take_top(slider, height)
        draw_equation(ui, working.name, working.steps, body, size)
    else:
        below = take_bottom(room, height + gap).height
        draw_equation(ui, working.name, working.steps, room, size)
        room.height += below
        take_top(room, gap)
        slider = take_top(room, height, gap)
    for note in filter(None, notes):
        if draw_text(ui, note, room, small) or draw_text(ui, note, room, SMALLEST_TYPE):
            take_top(room, ui.px(3) * (not wide))
    return slider


def _note_lines(ui: Ui, room: Rect, size: float) -> int:
    return min(3, (room.height - slider_height(ui, size)) // ui.line_height(0.75 * size))
