"""How a runner stands: in one line, or as a headline with the facts behind it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from algorithms.mdp import FALL
from simulator.explain.names import names
from simulator.explain.numbers import brief, count
from simulator.explain.task import goal_name, has_lesser_exits, has_pits, terminal_name
from simulator.explain.verdict import effort, is_best, path_text, verdict_line
from simulator.formatting import counted, percent
from simulator.judging.targets import policy_name
from simulator.judging.verdicts import Verdict
from simulator.session.paths import is_only_path, mostly_slips
from simulator.session.runner import Runner
from simulator.world.tiles import TERMINAL

ON_THE_EDGE = 1 / 3  # of a path's cells


class Summary(NamedTuple):
    headline: str
    facts: list[str]  # sentences, the weightiest first


def standing(runner: Runner, verdict: Verdict | None) -> str:
    """How good its policy is, and how far it has come."""
    counters = runner.counters
    if not counters.steps:
        return "not begun"
    result, done = _typeset(_result(runner, verdict)), _counted(counters.episodes, runner.unit)
    if runner.method.plans:
        return f"{result}; {'settled in ' * runner.stopped}{done}"
    if runner.stopped:
        return f"diverged after {done}"
    return f"{result}; {_counted(counters.falls, 'fall')} in {done}" if counters.falls else f"{result}; {done}"


def summaries(runners: Sequence[Runner], verdicts: Sequence[Verdict | None]) -> list[Summary]:
    found = [_summary(runner, verdict) for runner, verdict in zip(runners, verdicts, strict=True)]
    return [
        Summary(f"{name} {_typeset(deed)}", [*map(_typeset, facts)])
        for name, (deed, facts) in zip(names(runners), found, strict=True)
    ]


def edge_share(runner: Runner) -> float | None:
    """How much of its greedy path, the start aside, is one move from a fall. None unless the path finishes."""
    path = runner.greedy_path()
    if not path.reaches_terminal or path.steps < 2 or not has_pits(runner.level):
        return None
    return float((runner.mdp.event[path.states[1:-1]] == FALL).any(axis=1).mean())


def _summary(runner: Runner, verdict: Verdict | None) -> Summary:
    """With a headline that lacks the name."""
    level, progress = runner.level, _progress(runner)
    if not runner.counters.steps:
        return Summary("has not begun", [])
    if runner.stopped and not runner.method.plans:
        return Summary("has diverged", [progress])
    if runner.method.target == "policy":
        exact = [f"The exact value is {_value(runner, verdict.outcome.value)}."] if verdict else []
        return Summary(f"values the start at {_value(runner, _start_value(runner))}", [*exact, progress])
    if _is_lost(runner, verdict):
        misses = ["Its greedy moves do not get there."] * (runner.has_episodes and runner.counters.episodes > 0)
        return Summary(f"has no path to {goal_name(level) or 'the end'} yet", [progress, *misses])
    if verdict is None:
        return Summary("has a path", [f"Greedy path: {path_text(level, runner.greedy_path())}.", progress])

    found, share = verdict.outcome, None if verdict.stream else edge_share(runner)
    best, worth = is_best(found.value, verdict.best_value), _worth(runner, verdict)
    if not found.ends:
        return Summary("earns the most there is" if best else "could earn more", [worth, progress])
    if math.isinf(found.steps) or (has_lesser_exits(level) and not (is_only_path(level) and best)):
        deed = _chances(runner, verdict)
    elif share is not None and (share >= ON_THE_EDGE or share == 0):
        deed = "takes the edge" if share else "keeps its distance"
    else:
        way = "path" if is_only_path(level) else "policy"
        deed = f"finds the best {way}" if best else "finds a way"
    if is_only_path(level):
        length = f"Greedy path: {counted(runner.greedy_path().steps, 'step')}."
        return Summary(deed, [length, progress, *[worth] * (not best)])
    return Summary(deed, [worth, progress, *[f"An episode averages {effort(found, 3)}."] * math.isfinite(found.steps)])


def _worth(runner: Runner, verdict: Verdict) -> str:
    value, best = _value(runner, verdict.outcome.value), _value(runner, verdict.best_value)
    if verdict.outcome.value == -math.inf:
        return "It may lose reward for ever."
    if is_best(verdict.outcome.value, verdict.best_value):
        return f"Worth {value}, the best possible."
    if math.isnan(verdict.best_value):
        return f"Worth {value}."
    return f"Worth {value}, a hair below the best." if value == best else f"Worth {value}; the best is {best}."


def _value(runner: Runner, value: float) -> str:
    """Without the solver's rounding error, which would show in a value of 0. Only discounting makes one so tiny."""
    is_tiny = abs(value) < 1e-12 * runner.world.reward_scale
    is_noise = is_tiny and (runner.settings.gamma == 1 or runner.mdp.reward.min() < 0)
    return brief(0.0 if is_noise else value, 3)


def _chances(runner: Runner, verdict: Verdict) -> str:
    """How often it ends at the terminals that pay most."""
    level, goal = runner.level, goal_name(runner.level)
    tiles = {s: level.tiles[level.cells[level.cell(s)]] for s in verdict.outcome.ends}
    if any(tile.kind != TERMINAL for tile in tiles.values()):
        return f"finishes {percent(verdict.outcome.finishes)} of the time"
    chance = sum(verdict.outcome.ends[s] for s, tile in tiles.items() if terminal_name(level, tile) == goal)
    return f"reaches {goal} {percent(chance)} of the time" if chance else f"does not reach {goal}"


def _is_lost(runner: Runner, verdict: Verdict | None) -> bool:
    """Whether it has yet to learn a way to the end. Slips may get it there all the same, but that is only luck."""
    if not (goal_name(runner.level) or runner.level.rules.ends == "items"):
        return False
    if verdict and is_best(verdict.outcome.value, verdict.best_value):
        return False
    if verdict and not verdict.outcome.ends:
        return True
    if verdict and mostly_slips(runner.mdp):
        return bool(runner.best_actions(runner.mdp.starts).all())
    return not runner.greedy_path().reaches_terminal


def _progress(runner: Runner) -> str:
    counters = runner.counters
    done = _counted(counters.episodes, runner.unit)
    if runner.method.plans:
        return f"Settled in {done}." if runner.stopped else f"Now in sweep {counters.episodes + 1:,}."
    if counters.falls:
        times = {1: "once", 2: "twice"}.get(counters.falls) or _counted(counters.falls, "time")
        return f"While exploring it fell {times}."
    return f"{done if counters.episodes else _counted(counters.steps, 'step')} so far."


def _result(runner: Runner, verdict: Verdict | None) -> str:
    if verdict and runner.method.target == "policy":
        estimate, exact = _value(runner, _start_value(runner)), _value(runner, verdict.outcome.value)
        return f"start {estimate}, exactly {exact} for {policy_name(runner.settings)}"
    if _is_lost(runner, verdict):
        return "no path yet"
    if verdict is None:
        return path_text(runner.level, runner.greedy_path())
    if verdict.outcome.value == -math.inf:
        return "may lose reward for ever"
    return verdict_line(runner.level, runner.greedy_path(), verdict.outcome, verdict.best_value)


def _start_value(runner: Runner) -> float:
    estimates: list[float] = runner.state_values(runner.mdp.starts).tolist()
    return sum(estimates) / len(estimates)


def _typeset(text: str) -> str:
    return text.replace("-", "−").replace("inf", "∞")


def _counted(amount: int, noun: str) -> str:
    return f"{count(amount)} {noun}s" if amount >= 1e5 else counted(amount, noun)
