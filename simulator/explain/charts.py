"""Which learning curves a run has, with their titles and points."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from algorithms.mdp import Floats
from simulator.judging.answers import ExactAnswer
from simulator.judging.targets import differ, rms_error
from simulator.session.history import History
from simulator.session.paths import MOSTLY_SLIPS
from simulator.session.runner import Runner
from simulator.world.level import Level
from simulator.world.tiles import ROCK, TERMINAL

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


def offered_charts(runner: Runner, exact: bool) -> list[str]:
    plays = runner.has_episodes
    played = ["return", "greedy", "falls", "steps"] if plays else ["greedy"]
    if runner.level.rules.slip >= MOSTLY_SLIPS:
        played.remove("greedy")
    if plays and _pays_alike(runner.level):
        played.insert(0, played.pop())
    return ["error"] * exact + (played if plays and runner.method.target != "policy" else ["value", *played])


def chart_after(offered: Sequence[str], chosen: str, by: int = 1) -> str:
    """The chart so many places after the chosen one, or after the first if that is not offered."""
    return offered[((offered.index(chosen) if chosen in offered else 0) + by) % len(offered)]


def curve(chart: str, history: History, answer: ExactAnswer | None) -> tuple[Floats, Floats]:
    episodes = history.column("episodes")
    if chart in _TOTALS:
        return episodes[1:], history.per_episode(_TOTALS[chart], max(1, len(episodes) // 16))
    if chart == "greedy":
        return episodes, history.column("greedy_return")
    if chart == "value":
        finite = np.isfinite(history.values).all(axis=0)
        return episodes, history.values[:, finite].sum(axis=1) / max(1, finite.sum())
    return episodes, rms_error(history.values, answer.v[history.probes]) if answer else episodes * math.nan


def chart_title(chart: str, runner: Runner, answers: Sequence[ExactAnswer | None]) -> str:
    title, probes = CHARTS[chart], runner.history.probes
    if chart == "error" and differ([answer.v[probes] for answer in answers if answer]):
        title = "RMS ERROR, EACH FROM ITS OWN TARGET"
    if chart == "greedy" and runner.level.rules.slip:
        title += ", NO SLIPS"
    return title + ", SAMPLED" * (chart in ("value", "error") and len(probes) < len(runner.mdp.states))
