"""Cliffwalk for scripts and notebooks. Importing it opens no window.

A level is a `Level`, a path or a shipped level's name. Settings are keywords named like the flags, with underscores:
`initial_q=0`, `lambda_=0.9`, `slip=0.2`. Bad input raises `InputError`, and notices are warnings.
"""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from simulator.errors import InputError
from simulator.experiments import training
from simulator.experiments.comparison import DEFAULT_RUNS, Comparison
from simulator.experiments.planning import solve_by
from simulator.experiments.results import Training
from simulator.judging.solving import Solved
from simulator.reports.look import Look
from simulator.reports.saving import save_comparison
from simulator.session.choices import configure, idle_notices, parse_choice, parse_choices, parse_count, parse_lists
from simulator.settings import RULE_SETTINGS, Value
from simulator.world import loading
from simulator.world.format.parse import parse_level
from simulator.world.level import Level

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = [
    "Comparison",
    "InputError",
    "Level",
    "Look",
    "Solved",
    "Training",
    "compare",
    "load_level",
    "parse_level",
    "plot",
    "save",
    "solve",
    "train",
]

LevelLike = Level | str | Path
T = TypeVar("T")


def load_level(level: LevelLike, legend: Sequence[str] = (), **rules: Value) -> Level:
    """A level, with any of step, pit, terminal, slip and payout overruled.

    `legend` explains the symbols of a file, in lines such as "0: grass".
    """
    if unknown := [name for name in rules if name not in RULE_SETTINGS]:
        raise InputError(f"{unknown[0]} is not one of a level's rules, which are {', '.join(RULE_SETTINGS)}")
    if isinstance(level, Level) and legend:
        raise InputError("a legend explains the symbols of a file, and this level has been read already")
    if not isinstance(level, Level):
        level = loading.load_level(level, [legend] if isinstance(legend, str) else legend)
        _warn(level.notices)
    return level.changed(parse_choices(rules)) if rules else level


def train(
    level: LevelLike,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    runs: int = 1,
    jobs: int | None = None,
    curves: bool = True,
    tables: bool = True,
    legend: Sequence[str] = (),
    **settings: Value,
) -> Training:
    """Learn for 500 episodes, or more while unfinished; or plan until settled.

    `steps` is a budget in place of episodes. Run i has seed + i. Leave out curves or tables to save memory.
    """
    given = parse_choices(_as_typed(settings))
    ruled, chosen = configure(load_level(level, legend), given)
    counts = _count("episodes", episodes), parse_count("runs", runs)
    result = training.train(
        ruled, chosen, *counts, steps=_count("steps", steps), jobs=jobs, curves=curves, tables=tables
    )
    _warn([*idle_notices(given, [chosen]), *result.notices])
    return result


def solve(
    level: LevelLike,
    *,
    gamma: float | None = None,
    epsilon: float = 0.0,
    method: str = "fastest",
    policy: str = "optimal",
    tolerance: Value = "auto",
    legend: Sequence[str] = (),
    **rules: Value,
) -> Solved:
    """The exact values of the optimal policy, the best ε-greedy one, or with policy="random" the random one."""
    level = load_level(level, legend, **rules)
    discount = parse_choice("gamma", level.settings.gamma if gamma is None else gamma)
    exploring = float(parse_choice("epsilon", epsilon))
    return solve_by(level, float(discount), exploring, method, policy, parse_choice("tolerance", tolerance))


def compare(
    level: LevelLike,
    *,
    episodes: int | None = None,
    steps: int | None = None,
    runs: int = DEFAULT_RUNS,
    jobs: int | None = None,
    metric: str | None = None,
    last: int | None = None,
    legend: Sequence[str] = (),
    **settings: Value | Iterable[Value],
) -> Comparison:
    """Run every combination of the settings, each of which may be a list, over the same seeds."""
    lists = {
        name: list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        for name, values in _as_typed(settings).items()
    }
    counts = parse_count("runs", runs), _count("episodes", episodes)
    comparison = Comparison(
        load_level(level, legend), parse_lists(lists), *counts, metric, _count("last", last), _count("steps", steps)
    )
    comparison.run(jobs)
    _warn(comparison.notices)
    return comparison


def plot(comparison: Comparison, look: Look | None = None) -> "Figure":
    """A Matplotlib figure, to show in a notebook or to restyle."""
    from simulator.reports.figures import draw

    return draw(comparison, look or Look())


def save(comparison: Comparison, path: str | Path, look: Look | None = None, per: str = "episode") -> None:
    """Write .csv (a row `per` episode or run), .json, .png, .svg or .pdf."""
    save_comparison(comparison, Path(path), look or Look(), per)


def _count(name: str, given: int | None) -> int | None:
    return None if given is None else parse_count(name, given)


def _as_typed(settings: Mapping[str, T]) -> dict[str, T]:
    return {name.strip("_").replace("_", "-"): value for name, value in settings.items()}


def _warn(notices: Iterable[str]) -> None:
    for line in notices:
        warnings.warn(line, stacklevel=3)
