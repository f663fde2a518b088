"""Which learning curves a run has, with their titles and points."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from algorithms.mdp import Floats
from simulator.explain.task import has_pits
from simulator.judging.answers import ExactAnswer
from simulator.judging.targets import differ, rms_error
from simulator.judging.verdicts import MAX_STATES_LIVE
from simulator.session.history import History
from simulator.session.paths import MOSTLY_SLIPS
from simulator.session.runner import Runner
from simulator.world.level import Level
from simulator.world.tiles import TERMINAL, having


class Chart(NamedTuple):
    title: str
    from_zero: bool = False
    logarithmic: bool = False
    by_steps: bool = False  # along the bottom, in place of episodes or sweeps


CHARTS = {
    "return": Chart("Return of an episode, while exploring"),
    "greedy": Chart("Return of the greedy path"),
    "falls": Chart("Falls in an episode", from_zero=True),
    "steps": Chart("Steps in an episode", logarithmic=True),
    "cumulative": Chart("Reward so far", by_steps=True),
    "change": Chart("Largest change in a sweep", logarithmic=True),
    "value": Chart("Mean value of a cell"),
    "error": Chart("RMS error of the values", logarithmic=True),
}
_TOTALS = {"return": "total_return", "falls": "falls", "steps": "steps"}


@lru_cache(maxsize=2)
def episode_charts(level: Level) -> list[str]:
    """Those that say something about a learner's episodes on this level, the most telling first."""
    ends = level.kinds == TERMINAL
    if not ends.any() and level.rules.ends != "items":
        return ["return", "cumulative", *["falls"] * has_pits(level)]
    on_the_way = np.unique(level.rewards[~ends & ~having("blocks", level.kinds)])
    only_length_counts = len(on_the_way) == len(np.unique(level.rewards[ends])) == 1 and level.bump is None
    charts = ["steps"] if only_length_counts else ["return", *["falls"] * has_pits(level), "steps"]
    if level.rules.slip < MOSTLY_SLIPS and (on_the_way.any() or not only_length_counts):
        charts.insert(1, "greedy")
    return ["cumulative"] * bool(level.later) + charts


def is_charted_against_exact(runner: Runner) -> bool:
    """A predictor is, whether or not the exact answer is asked for, unless that would slow the window."""
    return runner.method.target == "policy" and not runner.method.plans and len(runner.mdp.states) <= MAX_STATES_LIVE


def offered_charts(runner: Runner, exact: bool) -> list[str]:
    level, predicts = runner.full_world, runner.method.target == "policy"
    assert isinstance(level, Level)
    greedy = ["greedy"] * ("greedy" in episode_charts(level) and not predicts)
    if runner.method.plans:
        return ["error"] * exact + ["change", "value", *greedy]
    if predicts:
        return ["error"] * (exact or is_charted_against_exact(runner)) + ["value"]
    return ["error"] * exact + (episode_charts(level) if runner.has_episodes else ["value", *greedy])


def chart_after(offered: Sequence[str], chosen: str, by: int = 1) -> str:
    """The chart so many places after the chosen one, or after the first if that is not offered."""
    return offered[((offered.index(chosen) if chosen in offered else 0) + by) % len(offered)]


def curve(chart: str, runner: Runner, history: History, answer: ExactAnswer | None) -> tuple[Floats, Floats]:
    """After a rewind, `history` goes on past the runner's present."""
    episodes = history.column("episodes")
    if chart in _TOTALS:
        return episodes[1:], history.per_episode(_TOTALS[chart], max(1, len(episodes) // 16))
    if chart == "cumulative":
        steps, totals, now = history.column("steps"), history.column("total_return"), runner.counters
        if now.steps <= steps[-1]:
            return steps, totals
        return np.append(steps, now.steps), np.append(totals, now.total_return + now.episode_return)
    if chart == "change":
        return episodes[1:], history.column("change")[1:]
    if chart == "greedy":
        return episodes, history.column("greedy_return")
    if not runner.method.keeps_values:
        return episodes, episodes * math.nan
    if chart == "value":
        finite = np.isfinite(history.values).all(axis=0)
        return episodes, history.values[:, finite].sum(axis=1) / max(1, finite.sum())
    return episodes, rms_error(history.values, answer.v[history.probes]) if answer else episodes * math.nan


def chart_title(chart: str, runner: Runner, answers: Sequence[ExactAnswer | None]) -> str:
    title, probes = CHARTS[chart].title, runner.history.probes
    if chart == "error" and differ([answer.v[probes] for answer in answers if answer]):
        title = "RMS error, each from its own target"
    if chart == "greedy" and runner.level.rules.slip:
        title += ", no slips"
    return title + ", sampled" * (chart in ("value", "error") and len(probes) < len(runner.mdp.states))
