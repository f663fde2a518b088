"""The panel that writes out the last update, and says how each learner stands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from pygame import Rect

from algorithms.learning import q_learning, sarsa
from algorithms.learning.shared.exploration import DRIVEN
from algorithms.update import Backup
from simulator.explain.numbers import brief, count, place
from simulator.explain.update import (
    backup_in_symbols,
    backup_lines,
    rule_in_numbers,
    rule_in_symbols,
    step_in_words,
    written,
)
from simulator.explain.verdict import path_text, prediction_line, verdict_line
from simulator.judging.targets import policy_name
from simulator.judging.verdicts import Verdict
from simulator.session.learner import Learner
from simulator.session.planner import Planner
from simulator.session.runner import Runner
from simulator.ui.board.display import names
from simulator.ui.drawing.widgets import Line, Ui, take_bottom, take_left, take_top

if TYPE_CHECKING:
    from simulator.ui.state.app import App

FORMULA, WORDS, SUM, ASIDE = 16.5, 14, 14.5, 13  # type sizes
STANDING_HEIGHT = 19
POINT_AT_A_CELL = "Point at a cell to see its sum over outcomes."


class Row(NamedTuple):
    line: Line
    size: float


def standing(runner: Runner, verdict: Verdict | None) -> str:
    """How good its policy is, and how far it has come."""
    if not runner.counters.steps:
        return "not begun"
    result = _result(runner, verdict).replace("-", "−").replace("inf", "∞")
    if isinstance(runner, Planner):
        sweeps = _counted(runner.counters.episodes, "sweep")
        progress = (
            f"settled in {sweeps}" if runner.stopped else f"{sweeps}, change {brief(runner.counters.last_change, 2)}"
        )
        return f"{result}; {progress}"
    assert isinstance(runner, Learner)
    episodes = _counted(runner.counters.episodes, "episode")
    if runner.stopped:
        return f"diverged after {episodes}"
    return f"{result}; " + f"{_counted(runner.counters.falls, 'fall')} in " * bool(runner.counters.falls) + episodes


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
        lines: list[Line]
        heading, lines = (
            "BACKING UP",
            [[(backup_in_symbols(runner.method.formula), "ink")], [(POINT_AT_A_CELL, "quiet")]],
        )
        if backup := _backup_to_explain(app, runner):
            heading, lines = (
                f"{backup.doing.upper()} {place(runner.level.cell(backup.s))}",
                backup_lines(runner.level, backup),
            )
        rows = [Row(lines[0], FORMULA), *(Row(each, SUM) for each in lines[1:])]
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


def _backup_to_explain(app: "App", planner: Planner) -> Backup | None:
    """For the cell under the pointer, or else the last one."""
    if app.pointed and planner.mdp.acts_in(s := planner.level.state_at(app.pointed)):
        return planner.backup_at(s)
    return planner.last_update()


def _learning_rows(app: "App", learner: Learner) -> list[Row]:
    update, held, level = learner.last_update(), learner.held_step(), learner.level
    words = "The level has just changed." if learner.counters.steps else "Nothing has moved yet."
    aside: Line = [(update.remark if update else "", "quiet")]
    if held:
        words = step_in_words(level, held, DRIVEN).replace(".", "; it waits for A′.")
        aside = [("This update is for an earlier move." * bool(update), "quiet")]
    elif update:
        words = step_in_words(level, update.step, update.how, update.a_next)
    behind = 1 - app.display.shown
    other = app.session.runners[behind]
    if app.mode and app.mode.holds_run and isinstance(other, Learner) and not held:
        if (theirs := other.last_update()) and theirs.write:
            late = ", a move behind" * bool(other.held_step())
            aside = [(f"{names(app.session.runners)[behind]}{late}:  ", "quiet"), *rule_in_numbers(theirs)[-1]]
    elif app.pace.paused and not held:
        aside = _other_rule(learner) or aside
    numbers, *outcome = rule_in_numbers(update) if update else [[]]
    return [
        Row([(words, "ink")], WORDS),
        Row(rule_in_symbols(update.formula if update else learner.method.formula), FORMULA),
        Row(numbers, FORMULA),
        *(Row(each, WORDS) for each in outcome),
        Row(aside, ASIDE),
    ]


def _other_rule(learner: Learner) -> Line:
    """What SARSA would have made of Q-learning's step, or Q-learning of another's."""
    method = learner.method
    other = sarsa.METHOD if method is q_learning.METHOD else q_learning.METHOD
    one_step = method.table == "Q" and not method.memory and not learner.batch.form.linear and learner.has_episodes
    if not one_step or not (update := learner.update_under(other)) or not update.write:
        return []
    draws = other is sarsa.METHOD and not update.step.done
    who = f"SARSA, with {learner.level.actions[update.a_next].name} next," if draws else other.title
    future, new = written(update, update.future), written(update, update.write.new)
    return [(f"{who} would use ", "quiet"), (future, "accent"), (" and get ", "quiet"), (new, "result")]
