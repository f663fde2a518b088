"""The learning curves of the run. A click on them goes back to that episode."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from pygame import Rect

from simulator.explain.charts import CHARTS, chart_after, chart_title, curve, offered_charts
from simulator.judging.answers import ExactAnswer
from simulator.session.history import History
from simulator.ui.board.creatures import colours_of
from simulator.ui.drawing.widgets import Ui
from simulator.ui.panels.chart import Series, draw_chart, draw_heading, draw_marks
from simulator.ui.panels.data import PanelData


def draw_curves(
    data: PanelData, targets: Sequence[ExactAnswer | None], go_to_episode: Callable[[int], object], ui: Ui, rect: Rect
) -> None:
    """Errors are measured against `targets`."""
    session, display, front, inside = data.session, data.display, data.runner, ui.panel(rect)
    offered = offered_charts(front, display.exact)
    name, series, answers = chart_after(offered, display.chart, 0), [], []
    chart, history = CHARTS[name], session.whole_history(display.shown)
    counter, colours = "steps" if chart.by_steps else "episodes", colours_of(session.runners)
    for slot in (1 - display.shown, display.shown):
        runner = session.runners[slot]
        has_chart = name == "value" or name in offered_charts(runner, display.exact)
        if display.alone and not display.side_by_side and runner is not front:
            continue
        if has_chart and runner.unit == front.unit:  # sweeps and episodes share no axis
            x, y = curve(name, runner, session.whole_history(slot), targets[slot])
            present = getattr(runner.counters, counter) if session.in_the_past else math.inf
            series.append(Series(data.names[slot], ui.theme.legible(colours[slot]), x, y, faint_after=present))
            answers.append(targets[slot])
    draw_heading(ui, inside, chart_title(name, front, answers), offered, name, partial(setattr, display, "chart"))
    axes = draw_chart(ui, inside, series, "steps" if chart.by_steps else f"{front.unit}s", chart)
    if axes is None:
        return

    def go_there() -> None:
        go_to_episode(round(_converted(history, axes.value_at(ui.pointer[0]), counter, "episodes")))

    ui.clickable(axes.rect, go_there, f"Click to go to that {front.unit}")
    draw_marks(ui, axes, sorted(_changes(data, history, counter)))
    if session.in_the_past:
        now = min(float(axes.across(np.array(getattr(front.counters, counter), float))), axes.rect.right)
        ui.canvas.line(ui.theme.ink, (now, axes.rect.top), (now, axes.rect.bottom), ui.px(2))


def _changes(data: PanelData, history: History, counter: str) -> list[tuple[float, str]]:
    """Where the user changed the run, and where the map changed by itself."""
    session, slot, front = data.session, data.display.shown, data.runner
    changes = [
        (float(note.tick - session.born[slot] if counter == "steps" else note.episodes[slot]), note.label)
        for note in session.notes
        if note.tick >= session.born[slot] and note.episodes[slot]
    ]
    stages = front.full_world.stages[: front.stage]
    return changes + [(_converted(history, each.count, each.unit, counter), "new map") for each in stages]


def _converted(history: History, amount: float, unit: str, wanted: str) -> float:
    """From steps to episodes, or the other way."""
    return amount if unit == wanted else float(np.interp(amount, history.column(unit), history.column(wanted)))
