"""The panel that writes out the last update, and says how each learner stands."""

from typing import NamedTuple

from pygame import Rect

from algorithms.update import Backup
from simulator.explain.numbers import place
from simulator.explain.standing import standing
from simulator.explain.update import (
    Line,
    backup_in_symbols,
    backup_lines,
    last_step_in_words,
    other_rule,
    rivals_update,
    rule_in_numbers,
    rule_in_symbols,
)
from simulator.session.runner import Runner
from simulator.ui.drawing.widgets import Ui, take_bottom, take_left, take_top
from simulator.ui.panels.data import PanelData
from simulator.world.world import Cell

FORMULA, WORDS, SUM, ASIDE = 16.5, 14, 14.5, 13  # type sizes
STANDING_HEIGHT = 19
POINT_AT_A_CELL = "Point at a cell to see its sum over outcomes."


class Row(NamedTuple):
    line: Line
    size: float


def draw_update(data: PanelData, pointed: Cell | None, paused: bool, driving: bool, ui: Ui, rect: Rect) -> None:
    if data.runner.method.plans:
        heading, rows = _planning_rows(data.runner, pointed)
    else:
        heading, rows = "THIS UPDATE", _learning_rows(data, paused, driving)
    inside = ui.panel(rect, heading)
    _draw_standings(data, ui, take_bottom(inside, ui.px(STANDING_HEIGHT) * len(data.session.runners), ui.px(3)))

    spacing = min(2.2, inside.height / ui.unit / sum(row.size for row in rows))  # a row's height, in type sizes
    growth = min(spacing / 1.2, max(1.0, spacing / 1.75))
    for row in rows:
        alike = [each.line for each in rows if each.size == row.size]
        pixels = ui.steady_size(alike, row.size * growth, inside.width)
        ui.spans(row.line, take_top(inside, ui.px(row.size * spacing)).midleft, pixels)


def _draw_standings(data: PanelData, ui: Ui, rect: Rect) -> None:
    """How each runner stands, beside a sample of its path's line."""
    samples = take_left(rect, ui.px(26), ui.px(8))
    lines: list[Line] = [
        [(f"{name}: {standing(each, verdict)}", "ink")]
        for name, each, verdict in zip(data.names, data.session.runners, data.verdicts, strict=True)
    ]
    pixels = ui.steady_size(lines, 13, rect.width)
    for slot, line in enumerate(lines):
        x, y = take_top(rect, ui.px(STANDING_HEIGHT)).midleft
        solid = slot == data.display.shown or data.display.side_by_side
        for dash in [(0.0, 1.0)] if solid else [(0.0, 0.4), (0.6, 1.0)]:
            start, end = ((samples.left + samples.width * share, y) for share in dash)
            ui.canvas.line(ui.theme.learners[slot], start, end, ui.px(4))
        ui.spans(line, (x, y), pixels)


def _planning_rows(planner: Runner, pointed: Cell | None) -> tuple[str, list[Row]]:
    """A heading and the backup of the cell under the pointer, or else the last backup."""
    s = planner.level.state_at(pointed) if pointed else None
    backup = planner.backup_at(s) if s is not None and planner.mdp.acts_in(s) else planner.last_update()
    if not isinstance(backup, Backup):
        formula = backup_in_symbols(planner.method.formula)
        return "BACKING UP", [Row([(formula, "ink")], FORMULA), Row([(POINT_AT_A_CELL, "quiet")], SUM)]
    first, *sums = backup_lines(planner.world, backup)
    heading = f"{backup.doing.upper()} {place(planner.world.cell(backup.s))}"
    return heading, [Row(first, FORMULA), *(Row(each, SUM) for each in sums)]


def _learning_rows(data: PanelData, paused: bool, driving: bool) -> list[Row]:
    learner, behind, update = data.runner, 1 - data.display.shown, data.runner.last_update()
    assert not isinstance(update, Backup)
    aside: Line = []
    if learner.held_step():
        aside = [("This update is for an earlier move." if update else "", "quiet")]
    elif driving and not data.session.runners[behind].method.plans:
        aside = rivals_update(data.session.runners[behind], data.names[behind])
    elif paused:
        aside = other_rule(learner)
    numbers, *outcome = rule_in_numbers(update) if update else [[]]
    return [
        Row([(last_step_in_words(learner, update), "ink")], WORDS),
        Row(rule_in_symbols(update.formula if update else learner.method.formula), FORMULA),
        Row(numbers, FORMULA),
        *(Row(each, WORDS) for each in outcome),
        Row(aside or [(update.remark if update else "", "quiet")], ASIDE),
    ]
