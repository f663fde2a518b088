"""The panel that writes out the last update, and says how each learner stands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pygame import Rect

from algorithms.learning.agent import NONE
from simulator.explain.numbers import brief, count
from simulator.explain.verdict import path_text, prediction_line, verdict_line
from simulator.judging.targets import policy_name
from simulator.judging.verdicts import Verdict
from simulator.session.learner import Learner
from simulator.session.planner import Planner
from simulator.session.runner import Runner
from simulator.ui.display import names
from simulator.ui.drawing.widgets import Line, Ui, take_bottom, take_left, take_top
from simulator.ui.panels.backup import backup_heading, backup_lines
from simulator.ui.panels.explanation import afterthought, other_rule, step_in_words, update_in_symbols

if TYPE_CHECKING:
    from simulator.ui.app import App

FORMULA, WORDS, SUM, ASIDE = 16.5, 14, 14.5, 13  # type sizes
STANDING_HEIGHT = 19


class Row(NamedTuple):
    line: Line
    size: float


def standing(runner: Runner, verdict: Verdict | None) -> str:
    """How good its policy is, and how far it has come."""
    if not runner.now.steps:
        return "not begun"
    result = _result(runner, verdict).replace("-", "−").replace("inf", "∞")
    if isinstance(runner, Planner):
        sweeps = _counted(runner.now.episodes, "sweep")
        progress = f"settled in {sweeps}" if runner.stopped else f"{sweeps}, change {brief(runner.now.last_change, 2)}"
        return f"{result}; {progress}"
    assert isinstance(runner, Learner)
    episodes = _counted(runner.now.episodes, "episode")
    if runner.stopped:
        return f"diverged after {episodes}"
    return f"{result}; " + f"{_counted(runner.now.falls, 'fall')} in " * (runner.now.falls > 0) + episodes


def _result(runner: Runner, verdict: Verdict | None) -> str:
    if verdict is None:
        return path_text(runner.level, runner.greedy_path())
    if runner.method.target == "policy":
        estimates = runner.state_values(runner.mdp.starts).tolist()
        return prediction_line(policy_name(runner.settings), verdict.outcome, sum(estimates) / len(estimates))
    return verdict_line(runner.level, runner.greedy_path(), verdict.outcome, verdict.best_value)


def _counted(amount: int, noun: str) -> str:
    return f"{count(amount) if amount >= 1e5 else format(amount, ',')} {noun}{'s' * (amount != 1)}"


def draw_update(app: "App", verdicts: Sequence[Verdict | None], ui: Ui, rect: Rect) -> None:
    runner = app.runner
    if isinstance(runner, Planner):
        state = _state_to_explain(app, runner)
        rule, *sums = backup_lines(runner, state)
        heading, rows = backup_heading(runner, state), [Row(rule, FORMULA), *(Row(each, SUM) for each in sums)]
    else:
        assert isinstance(runner, Learner)
        heading, rows = "THIS UPDATE", _learning_rows(app, runner)
    inside = ui.panel(rect, heading)
    _draw_standings(app, verdicts, ui, take_bottom(inside, ui.px(STANDING_HEIGHT) * len(app.session.runners), ui.px(3)))

    spacing = min(2.2, inside.height / ui.unit / sum(row.size for row in rows))  # a row's height, in type sizes
    growth = min(spacing / 1.2, max(1.0, spacing / 1.75))
    for row in rows:
        alike = [each.line for each in rows if each.size == row.size]
        pixels = ui.steady_size(alike, row.size * growth, inside.width)
        ui.spans(row.line, take_top(inside, ui.px(row.size * spacing)).midleft, pixels)


def _draw_standings(app: "App", verdicts: Sequence[Verdict | None], ui: Ui, rect: Rect) -> None:
    """Each beside a sample of its path's line."""
    runners, samples = app.session.runners, take_left(rect, ui.px(26), ui.px(8))
    lines: list[Line] = [
        [(f"{name}: {standing(each, verdict)}", "ink")]
        for name, each, verdict in zip(names(runners), runners, verdicts, strict=True)
    ]
    pixels = ui.steady_size(lines, 13, rect.width)
    for slot, line in enumerate(lines):
        x, y = take_top(rect, ui.px(STANDING_HEIGHT)).midleft
        solid = slot == app.display.shown or app.display.side_by_side
        for dash in [(0.0, 1.0)] if solid else [(0.0, 0.4), (0.6, 1.0)]:
            start, end = ((samples.left + samples.width * share, y) for share in dash)
            ui.canvas.line(ui.theme.learners[slot], start, end, ui.px(4))
        ui.spans(line, (x, y), pixels)


def _state_to_explain(app: "App", planner: Planner) -> int | None:
    """The one under the pointer, or else the last that was backed up."""
    if app.pointed and (s := app.pointed[0] * planner.level.columns + app.pointed[1]) in planner.mdp.states:
        return s
    return planner.now.last_s if planner.now.last_s >= 0 else None


def _learning_rows(app: "App", learner: Learner) -> list[Row]:
    rule, numbers, *outcome = update_in_symbols(learner)
    aside: Line = [(afterthought(learner), "quiet")]
    behind = 1 - app.display.shown
    other = app.session.runners[behind]
    if app.mode and app.mode.holds_run and isinstance(other, Learner) and learner.now.held_move == NONE:
        name, update = names(app.session.runners)[behind], update_in_symbols(other)[-1]
        late = ", a move behind" * (other.now.held_move != NONE)
        aside = [(f"{name}{late}:  ", "quiet"), *update] if update else aside
    elif app.pace.paused:
        aside = other_rule(learner) or aside
    words: Line = [(step_in_words(learner), "ink")]
    return [
        Row(words, WORDS),
        Row(rule, FORMULA),
        Row(numbers, FORMULA),
        *(Row(each, WORDS) for each in outcome),
        Row(aside, ASIDE),
    ]
