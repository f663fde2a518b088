"""The panel that writes out the last update, and says how each learner stands."""

from typing import TYPE_CHECKING

from pygame import Rect

from simulator.training.learner import Learner
from simulator.training.planner import Planner
from simulator.training.runner import Runner
from simulator.ui.display import names
from simulator.ui.drawing.numbers import brief, count
from simulator.ui.drawing.widgets import Ui, take_bottom, take_left, take_top
from simulator.ui.panels.backup import backup_heading, backup_lines
from simulator.ui.panels.explanation import Line, afterthought, other_rule, step_in_words, update_in_symbols

if TYPE_CHECKING:
    from simulator.ui.app import App


def standing(runner: Runner) -> str:
    """Its greedy path, and how far it has come."""
    if not runner.now.steps:
        return "not begun"
    path = str(runner.greedy_path()).replace("-", "−") + " if it never slips" * (runner.level.rules.slip > 0)
    if isinstance(runner, Planner):
        sweeps = _counted(runner.now.episodes, "sweep")
        return (
            f"{path}; settled in {sweeps}"
            if runner.stopped
            else f"{path}; {sweeps}, change {brief(runner.now.last_change, 2)}"
        )
    assert isinstance(runner, Learner)
    episodes = _counted(runner.now.episodes, "episode")
    if runner.stopped:
        return f"diverged after {episodes}"
    return f"{path}; {_counted(runner.now.falls, 'fall')} in {episodes}" if runner.now.falls else f"{path}; {episodes}"


def _counted(amount: int, noun: str) -> str:
    return f"{count(amount) if amount >= 1e5 else format(amount, ',')} {noun}{'s' * (amount != 1)}"


def draw_update(app: "App", ui: Ui, rect: Rect) -> None:
    runner, runners = app.runner, app.session.runners
    lines: list[tuple[Line, float]]
    if isinstance(runner, Planner):
        pointed = None if app.pointed is None else app.pointed[0] * runner.level.columns + app.pointed[1]
        last = runner.now.last_s if runner.now.last_s >= 0 else None
        state = pointed if pointed is not None and pointed in runner.mdp.states else last
        heading = backup_heading(runner, state)
        lines = [(line, 13 if index else 16) for index, line in enumerate(backup_lines(runner, state))]
    else:
        assert isinstance(runner, Learner)
        heading, lines = "THIS UPDATE", _learning_lines(app, runner)
    inside = ui.panel(rect, heading)

    for slot in reversed(range(len(runners))):
        line = take_bottom(inside, ui.px(19))
        swatch = take_left(line, ui.px(26), ui.px(8))
        pieces = ((0, 1),) if slot == app.display.shown or app.display.side_by_side else ((0, 0.4), (0.6, 1))
        for begin, end in pieces:
            ends = [(swatch.left + swatch.width * share, swatch.centery) for share in (begin, end)]
            ui.canvas.line(ui.theme.learners[slot], ends[0], ends[1], ui.px(4))
        ui.label(f"{names(runners)[slot]}: {standing(runners[slot])}", line.midleft, 13, room=line.width)

    spacing = min(2.0 * ui.unit, (inside.height - ui.px(3)) / sum(size for _, size in lines))
    for spans, size in lines:
        ui.spans(
            spans,
            take_top(inside, round(size * spacing)).midleft,
            min(size, size * spacing / ui.unit / 1.2),
            inside.width,
        )


def _learning_lines(app: "App", learner: Learner) -> list[tuple[Line, float]]:
    rule, numbers, *outcome = update_in_symbols(learner)
    last: Line = [(afterthought(learner), "quiet")]
    other = app.session.runners[1 - app.display.shown]
    if app.mode and app.mode.holds_run and isinstance(other, Learner) and other.now.last_s >= 0:
        spans = update_in_symbols(other)[-1] or [("waits for your next move", "quiet")]
        last = [(f"{names(app.session.runners)[1 - app.display.shown]}:  ", "quiet"), *spans]
    elif app.pace.paused:
        last = other_rule(learner) or last
    return [
        ([(step_in_words(learner), "ink")], 14),
        (rule, 16.5),
        (numbers, 16.5),
        *((line, 14) for line in outcome),
        (last, 13),
    ]
