"""Every combination of some settings' values, each over the same seeds."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.mdp import Floats
from simulator.errors import InputError
from simulator.experiments.budget import DEFAULT_EPISODES
from simulator.experiments.experiment import MAX_KEPT_NUMBERS, Experiment
from simulator.experiments.results import Training
from simulator.experiments.statistics import Estimate, estimate
from simulator.experiments.training import OnProgress, keeps_tables, silent, teacher_for, train_experiments
from simulator.judging.targets import differ, exact_state_values, target_of
from simulator.session.choices import configure, idle_notices, readable, rule_values, values_in_effect
from simulator.session.create_runner import given_policy, start
from simulator.settings import Settings, Value
from simulator.world.world import World

MAX_VARIANTS = 200
MAX_RUNS_IN_ALL = 200_000
MAX_CELLS_IN_ALL = 20_000_000  # variants × cells
DEFAULT_RUNS, DEFAULT_LAST = 100, 100
METRICS = {"return": "return", "steps": "steps", "error": "RMS error"}


@dataclass(frozen=True, eq=False)
class Variant:
    """One combination of values, and its runs."""

    training: Training
    swept: Sequence[str]  # the settings that were given several values, the algorithm aside
    target: str = ""  # what its error is measured against, if it is measured

    @cached_property
    def values(self) -> dict[str, Value]:
        return values_in_effect(self.training.world, self.training.settings)

    @property
    def varied(self) -> dict[str, Value]:
        return {name: self.values[name] for name in self.swept if name in self.values}

    def label(self, without: str = "") -> str:
        listed = [f"{name} {readable(value)}" for name, value in self.varied.items() if name != without]
        return ", ".join([self.training.settings.method.title, *listed])

    def curves(self, metric: str) -> Floats:
        """[run, episode], without the runs that diverged."""
        training = self.training
        curves: Floats = getattr(training, {"return": "returns", "steps": "lengths", "error": "errors"}[metric])
        return curves[[not run.diverged for run in training.runs]]

    def score(self, metric: str, episodes: slice) -> Estimate:
        """Of each run's mean over some episodes."""
        return estimate(self.curves(metric)[:, episodes].mean(axis=1))


class Comparison:
    """Checked and set up when made; `run` does the work. After Ctrl+C it holds the runs that finished."""

    def __init__(
        self,
        world: World,
        choices: Mapping[str, Sequence[Value]],
        runs: int,
        episodes: int | None,
        metric: str | None = None,
        last: int = DEFAULT_LAST,
    ) -> None:
        self.world, self.runs, self._scored = world, runs, last
        lists = {name: list(dict.fromkeys(values)) for name, values in choices.items()}
        named = {name: values[0] for name, values in lists.items() if name == "versus" and values}
        self.lists = {"algorithm": _default_pair(world.settings.changed(named)), **lists}
        setups = _combinations(world, self.lists)
        used = {name for setup in setups for name in values_in_effect(*setup)} - {"algorithm"}
        self.swept = [name for name, values in lists.items() if len(values) > 1 and name in used]
        _check_size(world, len(setups), runs, episodes or DEFAULT_EPISODES)
        evaluates = all(settings.method.target == "policy" for _, settings in setups)
        self.metric = metric or ("error" if evaluates else "return")
        if self.metric not in METRICS:
            raise InputError(f"metric must be one of {', '.join(METRICS)}, not {metric!r}")
        self.metrics = [name for name in METRICS if name != "error" or self.metric == "error"]
        self._idle = idle_notices(choices, [settings for _, settings in setups])
        self._targets: dict[Experiment, str] = {}  # what errors are measured against, if they are
        self._experiments = [self._experiment(*setup, episodes) for setup in setups]

    def run(self, jobs: int | None = None, progress: OnProgress = silent) -> None:
        train_experiments(self._experiments, jobs, progress)

    @property
    def episodes(self) -> int:
        """Of every run. If no number was given, it is known only after the work."""
        return self._experiments[0].episodes

    @property
    def last(self) -> slice:
        """The episodes that a score covers."""
        return slice(max(0, self.episodes - self._scored), self.episodes)

    @cached_property
    def variants(self) -> list[Variant]:
        """Those with a finished run, in the order of the lists."""
        return [
            Variant(training, self.swept, self._targets.get(each, ""))
            for each in self._experiments
            if (training := each.training()).runs
        ]

    @property
    def targets_differ(self) -> bool:
        """Whether the variants' errors are measured against different values."""
        return differ([each.exact for each in self._experiments if each.exact is not None])

    @property
    def complete(self) -> bool:
        return sum(len(each.training.runs) for each in self.variants) == self.runs * len(self._experiments)

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys([*self._idle, *(line for each in self.variants for line in each.training.notices)]))

    def _experiment(self, world: World, settings: Settings, episodes: int | None) -> Experiment:
        teacher = teacher_for(world, settings)
        tables = not settings.method.built_in and keeps_tables(world, settings, self.runs)
        policy = given_policy(world, settings, teacher)
        experiment = Experiment(world, settings, self.runs, episodes, curves=True, tables=tables, policy=policy)
        if self.metric == "error":
            target = target_of(start(world, settings, teacher))
            experiment.exact = exact_state_values(settings.method, target.solution())
            self._targets[experiment] = target.description
            if not np.isfinite(experiment.exact).any():
                raise InputError("no cell has a finite exact value, so there is no error to measure; lower gamma")
        return experiment


def _default_pair(settings: Settings) -> list[Value]:
    """The learners that the window would show."""
    first = Settings() if settings.method.plans else settings
    return [each.algorithm for each in (first, first.rival()) if not each.method.plans]


def _combinations(world: World, lists: Mapping[str, Sequence[Value]]) -> list[tuple[World, Settings]]:
    """Those that differ in effect."""
    count = math.prod(map(len, lists.values()))
    if not 0 < count <= MAX_VARIANTS:
        raise InputError(f"these lists make {count:,} combinations; there must be from 1 to {MAX_VARIANTS}")
    worlds, setups = {tuple(rule_values(world).values()): world}, {}
    for combination in itertools.product(*lists.values()):
        values = dict(zip(lists, combination, strict=True))
        ruled, settings = configure(world, values)
        setup = worlds.setdefault(tuple(rule_values(ruled).values()), ruled), settings
        setups[tuple(values_in_effect(*setup).items())] = setup
    return list(setups.values())


def _check_size(world: World, variants: int, runs: int, episodes: int) -> None:
    for what, size, limit in (
        ("runs", runs, MAX_RUNS_IN_ALL),
        ("runs × episodes", runs * episodes, MAX_KEPT_NUMBERS),
        ("cells", world.mdp.size, MAX_CELLS_IN_ALL),
    ):
        if variants * size > limit:
            raise InputError(f"combinations × {what} is {variants * size:,}; the limit is {limit:,}")
