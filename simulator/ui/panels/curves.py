"""The learning curves of the run. A click on them goes back to that episode."""

import math
from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from pygame import Rect

from algorithms.mdp import Floats
from simulator.judging.targets import differ, rms_error
from simulator.session.history import History
from simulator.session.learner import Learner
from simulator.session.paths import MOSTLY_SLIPS
from simulator.session.runner import Runner
from simulator.ui.actions import playback as transport
from simulator.ui.board.display import names
from simulator.ui.drawing.widgets import Ui, take_right, take_top
from simulator.ui.panels.chart import Axes, Series, draw_chart
from simulator.world.level import Level
from simulator.world.tiles import ROCK, TERMINAL

if TYPE_CHECKING:
    from simulator.ui.state.app import App

CHARTS = {
    "return": "RETURN WHILE EXPLORING",
    "greedy": "RETURN OF THE GREEDY PATH",
    "falls": "FALLS PER EPISODE",
    "steps": "STEPS PER EPISODE",
    "value": "MEAN VALUE OF A CELL",
    "error": "RMS ERROR OF THE VALUES",
}
_TOTALS = {"return": "total_return", "falls": "falls", "steps": "steps"}


@lru_cache(maxsize=2)
def _pays_alike(level: Level) -> bool:
    """Whether every finished episode has the same return, so that only its steps show progress."""
    ends = level.kinds == TERMINAL
    return not level.rewards[~ends & (level.kinds != ROCK)].any() and len(set(level.rewards[ends].tolist())) == 1


def _charts_of(runner: Runner, exact: bool) -> list[str]:
    plays = isinstance(runner, Learner) and runner.has_episodes
    played = ["return", "greedy", "falls", "steps"] if plays else ["greedy"]
    if runner.level.rules.slip >= MOSTLY_SLIPS:
        played.remove("greedy")
    if plays and _pays_alike(runner.level):
        played.insert(0, played.pop())
    return ["error"] * exact + (played if plays and runner.method.target != "policy" else ["value", *played])


def offered_charts(app: "App") -> list[str]:
    return _charts_of(app.runner, app.display.exact)


def current_chart(app: "App") -> str:
    offered = offered_charts(app)
    return app.display.chart if app.display.chart in offered else offered[0]


def chart_after(app: "App") -> str:
    offered = offered_charts(app)
    return offered[(offered.index(current_chart(app)) + 1) % len(offered)]


def _curve(app: "App", slot: int, history: History, chart: str) -> tuple[Floats, Floats]:
    episodes, answer = history.column("episodes"), app.answers[slot]
    if chart in _TOTALS:
        return episodes[1:], history.per_episode(_TOTALS[chart], max(1, len(episodes) // 16))
    if chart == "greedy":
        return episodes, history.column("greedy_return")
    if chart == "value":
        finite = np.isfinite(history.values).all(axis=0)
        return episodes, history.values[:, finite].sum(axis=1) / max(1, finite.sum())
    return episodes, rms_error(history.values, answer.v[history.probes]) if answer else episodes * math.nan


def _title(app: "App", chart: str, slots: list[int]) -> str:
    title, probes = CHARTS[chart], app.runner.history.probes
    if chart == "error" and differ([answer.v[probes] for slot in slots if (answer := app.answers[slot])]):
        title = "RMS ERROR, EACH FROM ITS OWN TARGET"
    if chart == "greedy" and app.session.level.rules.slip:
        title += ", NO SLIPS"
    return title + ", SAMPLED" * (chart in ("value", "error") and len(probes) < len(app.runner.mdp.states))


def _draw_heading(app: "App", ui: Ui, line: Rect, heading: str) -> None:
    """The chart's name and a tab for each chart or, where they do not fit, one button for the next."""
    chart, offered = current_chart(app), offered_charts(app)
    roomy = ui.width(heading, 12, True) + sum(ui.width(name, 12) + ui.px(14) for name in offered) <= line.width
    tabs = {name: name for name in reversed(offered)} if roomy else {"next": chart_after(app)}
    for text, name in tabs.items():
        tab, choose = take_right(line, ui.width(text, 12) + ui.px(14)), partial(setattr, app.display, "chart", name)
        ground = ui.theme.raised if name == chart or not roomy else ui.theme.panel
        ui.button(tab, text, choose, f"{CHARTS[name].capitalize()} (G)", size=12, ground=ground)
    ui.label(heading, line.midleft, 12, ui.theme.quiet, room=line.width - ui.px(4), bold=True)


def draw_curves(app: "App", ui: Ui, rect: Rect) -> None:
    session, chart, inside = app.session, current_chart(app), ui.panel(rect)
    series, slots = [], []
    for slot in (1 - app.display.shown, app.display.shown):
        runner = session.runners[slot]
        has_chart = chart == "value" or chart in _charts_of(runner, app.display.exact)
        if has_chart and runner.method.plans == app.runner.method.plans:  # sweeps and episodes share no axis
            x, y = _curve(app, slot, session.whole_history(slot), chart)
            now = runner.counters.episodes if session.in_the_past else math.inf
            series.append(Series(names(session.runners)[slot], ui.theme.learners[slot], x, y, faint_after=now))
            slots.append(slot)
    _draw_heading(app, ui, take_top(inside, ui.px(22), ui.px(2)), _title(app, chart, slots))
    axes = draw_chart(
        ui, inside, series, "sweeps" if app.runner.method.plans else "episodes", chart in ("falls", "steps", "error")
    )
    if axes:
        _draw_notes(app, ui, axes)
        ui.clickable(
            axes.rect,
            lambda: transport.go_to_episode(app, round((ui.pointer[0] - axes.rect.left) / axes.rect.width * axes.end)),
            "Click to go to that episode",
        )


def _draw_notes(app: "App", ui: Ui, axes: Axes) -> None:
    """Changes, the latest label first where they crowd, and the present if the run has been rewound."""
    session, slot, rect = app.session, app.display.shown, axes.rect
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
        x = min(float(axes.across(np.array(app.runner.counters.episodes, float))), rect.right)
        ui.canvas.line(ui.theme.result, (x, rect.top), (x, rect.bottom), ui.px(2))
