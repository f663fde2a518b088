"""The learning curves of the run. A click on them goes back to that episode."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from pygame import Rect

from simulator.explain.charts import CHARTS, chart_after, chart_title, curve, offered_charts
from simulator.session.timeline import Session
from simulator.ui.board.display import Display
from simulator.ui.drawing.widgets import Ui, take_right, take_top
from simulator.ui.panels.chart import Axes, Series, draw_chart
from simulator.ui.panels.data import PanelData


def draw_curves(data: PanelData, go_to_episode: Callable[[int], object], ui: Ui, rect: Rect) -> None:
    session, display, front, inside = data.session, data.display, data.runner, ui.panel(rect)
    offered = offered_charts(front, display.exact)
    chart, series, answers = chart_after(offered, display.chart, 0), [], []
    for slot in (1 - display.shown, display.shown):
        runner = session.runners[slot]
        has_chart = chart == "value" or chart in offered_charts(runner, display.exact)
        if has_chart and runner.unit == front.unit:  # sweeps and episodes share no axis
            x, y = curve(chart, session.whole_history(slot), data.answers[slot])
            present = runner.counters.episodes if session.in_the_past else math.inf
            series.append(Series(data.names[slot], ui.theme.learners[slot], x, y, faint_after=present))
            answers.append(data.answers[slot])
    _draw_heading(display, offered, chart_title(chart, front, answers), ui, take_top(inside, ui.px(22), ui.px(2)))
    if axes := draw_chart(ui, inside, series, f"{front.unit}s", chart in ("falls", "steps", "error")):
        _draw_notes(session, display.shown, ui, axes)
        ui.clickable(
            axes.rect,
            lambda: go_to_episode(round((ui.pointer[0] - axes.rect.left) / axes.rect.width * axes.end)),
            "Click to go to that episode",
        )


def _draw_heading(display: Display, offered: list[str], heading: str, ui: Ui, line: Rect) -> None:
    """The chart's name and a tab for each chart or, where they do not fit, one button for the next."""
    chart = chart_after(offered, display.chart, 0)
    roomy = ui.width(heading, 12, True) + sum(ui.width(name, 12) + ui.px(14) for name in offered) <= line.width
    tabs = {name: name for name in reversed(offered)} if roomy else {"next": chart_after(offered, chart)}
    for text, name in tabs.items():
        tab, choose = take_right(line, ui.width(text, 12) + ui.px(14)), partial(setattr, display, "chart", name)
        ground = ui.theme.raised if name == chart or not roomy else ui.theme.panel
        ui.button(tab, text, choose, f"{CHARTS[name].capitalize()} (G)", size=12, ground=ground)
    ui.label(heading, line.midleft, 12, ui.theme.quiet, room=line.width - ui.px(4), bold=True)


def _draw_notes(session: Session, slot: int, ui: Ui, axes: Axes) -> None:
    """Mark each change to the run, and the present after a rewind. Where labels crowd, the latest is kept."""
    rect = axes.rect
    notes = [note for note in session.notes if note.tick >= session.born[slot] and note.episodes[slot]]
    places = np.minimum(axes.across(np.array([note.episodes[slot] for note in notes], float)), rect.right).tolist()
    for x in places:
        ui.canvas.line(ui.theme.quiet, (x, rect.top), (x, rect.bottom), 1)
    free = float(rect.right)
    for note, x in zip(reversed(notes), reversed(places), strict=True):
        width = ui.width(note.label, 11) + ui.px(6)
        left = x + 1 if x + width < free else x - width
        if rect.left <= left and left + width <= free:
            tag = Rect(left, rect.bottom - ui.px(16), width, ui.px(15))
            ui.fill(ui.theme.raised, tag, 3)
            ui.label(note.label, tag.center, 11, anchor="centre")
            free = left - 2
    if session.in_the_past:
        x = min(float(axes.across(np.array(session.runners[slot].counters.episodes, float))), rect.right)
        ui.canvas.line(ui.theme.result, (x, rect.top), (x, rect.bottom), ui.px(2))
