"""Every combination of some settings' values, each over the same seeds."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.mdp import Floats
from algorithms.memory import Ints
from simulator.errors import InputError
from simulator.experiments.budget import DEFAULT_EPISODES
from simulator.experiments.experiment import MAX_KEPT_NUMBERS, MAX_STEP_CURVES, Experiment
from simulator.experiments.metrics import METRICS, choose_metric
from simulator.experiments.planning import PlannerExperiment
from simulator.experiments.results import Training
from simulator.experiments.statistics import Estimate, estimate, estimate_of_finite
from simulator.experiments.training import OnProgress, keeps_tables, silent, teacher_for, train_experiments
from simulator.explain.caveats import cause_of_divergence
from simulator.judging.targets import differ, exact_state_values, target_of
from simulator.session.choices import configure, idle_notices, readable, rule_values, values_in_effect
from simulator.session.create_runner import given_policy, start
from simulator.session.policy_files import policy_notice
from simulator.settings import Settings, Value
from simulator.world.world import World

MAX_VARIANTS = 200
MAX_RUNS_IN_ALL = 200_000
MAX_CELLS_IN_ALL = 20_000_000  # variants × cells
DEFAULT_RUNS, DEFAULT_LAST = 100, 100
SCORED_SHARE = 5  # under a budget of steps, a score covers the last fifth


@dataclass(frozen=True, eq=False)
class Variant:
    """One combination of values, and its runs."""

    training: Training
    swept: Sequence[str]  # the settings that were given several values, the algorithm aside
    target: str = ""  # what its error is measured against, if it is measured
    by_steps: bool = False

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
        """[run, mark], without the runs that diverged."""
        return self.training.curve(metric)[[not run.diverged for run in self.training.runs]]

    def is_total(self, metric: str) -> bool:
        return metric == "cumulative" or (metric == "falls" and self.by_steps)

    def blocks(self, metric: str, starts: Ints, stop: int) -> Floats:
        """[run, block]: means over blocks of marks. A running total and a planner's curve give their last value."""
        curves, ends = self.curves(metric)[:, :stop], np.append(starts[1:], stop) - 1
        if self.is_total(metric) or self.training.settings.method.plans:
            return curves[:, ends]
        if metric == "greedy":  # a policy that never finishes has no value to average
            weights = np.isfinite(curves) * 1.0
        else:
            per_episode = self.by_steps and metric in ("return", "steps")
            weights = self.curves("episodes")[:, :stop] if per_episode else np.ones(curves.shape)
        sums, counts = (
            np.add.reduceat(each, starts, axis=1) for each in (np.where(weights, curves, 0) * weights, weights)
        )
        return np.where(counts > 0, sums / np.maximum(counts, 1), curves[:, ends])

    def scores(self, metric: str, span: slice) -> Floats:
        """[run]: the mean over some marks. For `change`, it is the change in the last sweep that was made."""
        if metric == "change":
            curves = self.curves(metric)[:, span.stop - 1 :: -1]
            return np.take_along_axis(curves, np.isfinite(curves).argmax(axis=1)[:, None], axis=1)[:, 0]
        start, stop, _ = span.indices(len(self.training.marks))
        return self.blocks(metric, np.array([start]), stop)[:, 0]

    def score(self, metric: str, episodes: slice) -> Estimate:
        return mean_of(metric, self.scores(metric, episodes))


def mean_of(metric: str, samples: Floats) -> Estimate:
    """The mean over the runs. It leaves out greedy policies with no finite value, and planners that have stopped."""
    return estimate_of_finite(samples) if metric in ("greedy", "change") else estimate(samples)


class Comparison:
    """Checked and set up when made; `run` does the work. After Ctrl+C it holds the runs that finished."""

    def __init__(
        self,
        world: World,
        choices: Mapping[str, Sequence[Value]],
        runs: int,
        episodes: int | None,
        metric: str | None = None,
        last: int | None = None,
        steps: int | None = None,
    ) -> None:
        self.world, self.runs, self.steps, self._scored = world, runs, steps, last
        lists = {name: list(dict.fromkeys(values)) for name, values in choices.items()}
        named = {name: values[0] for name, values in lists.items() if name == "versus" and values}
        self.lists = {"algorithm": _default_pair(world.settings.changed(named)), **lists}
        setups = _combinations(world, self.lists)
        used = {name for setup in setups for name in values_in_effect(*setup)} - {"algorithm"}
        self.swept = [name for name, values in lists.items() if len(values) > 1 and name in used]
        methods = [settings.method for _, settings in setups]
        self.has_planners = any(each.plans for each in methods)
        self.has_learners = not all(each.plans for each in methods)
        _check_size(world, len(setups), sum(self._runs_of(settings) for _, settings in setups), episodes, steps)
        self.metric = choose_metric(metric, methods, bool(steps))
        usual = () if self.has_planners else ("return", "steps", *["cumulative"] * bool(steps))
        self.metrics = [name for name in METRICS if name in (*usual, self.metric)]
        self._idle = idle_notices(choices, [settings for _, settings in setups])
        self._idle += [policy_notice(*setup) for setup in setups]
        self._targets: dict[Experiment, str] = {}  # what errors are measured against, if they are
        self._experiments = [self._experiment(*setup, episodes) for setup in setups]

    def run(self, jobs: int | None = None, progress: OnProgress = silent) -> None:
        train_experiments(self._experiments, jobs, progress)

    @property
    def episodes(self) -> int | None:
        """Of every run, unless the budget is of steps. If no number was given, it is known only after the work."""
        return None if self.steps else self._experiments[0].episodes

    @property
    def marks(self) -> Ints:
        """The counts of episodes, or of steps, at which the curves have a point."""
        return self._experiments[0].marks

    @property
    def unit(self) -> str:
        """What the marks count."""
        learners, planners = ("step", "backup") if self.steps else ("episode", "sweep")
        return " or ".join([*[learners] * self.has_learners, *[planners] * self.has_planners])

    @property
    def last(self) -> slice:
        """The marks that a score covers."""
        marks = self.marks
        scored = self._scored or (max(1, self.steps // SCORED_SHARE) if self.steps else DEFAULT_LAST)
        return slice(int(marks.searchsorted(marks[-1] - scored, "right")), len(marks))

    def first(self, count: int) -> slice:
        """The marks of so many first episodes or steps."""
        return slice(0, max(1, int(self.marks.searchsorted(count, "right"))))

    def bounds(self, span: slice) -> tuple[int, int]:
        """The first and last episode or step that some marks cover."""
        marks = self.marks
        return int(marks[span.start - 1] + 1 if span.start else 1), int(marks[span.stop - 1])

    @cached_property
    def variants(self) -> list[Variant]:
        """Those with a finished run, in the order of the lists."""
        return [
            Variant(training, self.swept, self._targets.get(each, ""), bool(self.steps))
            for each in self._experiments
            if (training := each.training()).runs
        ]

    @property
    def targets_differ(self) -> bool:
        """Whether the variants' errors are measured against different values. A planner keeps to the first map."""
        measured = [(each.settings.method, each.exact) for each in self._experiments if each.exact is not None]
        return differ([exact[0 if method.plans else -1] for method, exact in measured])

    @property
    def complete(self) -> bool:
        return sum(len(each.training.runs) for each in self.variants) == sum(each.runs for each in self._experiments)

    @property
    def notices(self) -> list[str]:
        lines = (line for each in self.variants for line in each.training.notices if line != each.training.divergence)
        return [*filter(None, dict.fromkeys([*self._idle, *lines, self._divergence()]))]

    def _divergence(self) -> str:
        """Each variant that diverged, and then each cause once."""
        lost = {each: sum(run.diverged for run in each.training.runs) for each in self.variants}
        named = [f"{each.label()} ({n:,} of {len(each.training.runs):,} runs)" for each, n in lost.items() if n]
        causes = dict.fromkeys(
            cause_of_divergence(each.training.settings, each.training.wrote_nan) for each, n in lost.items() if n
        )
        return f"diverged, and left out: {'; '.join(named)}. {' '.join(causes)}" * bool(named)

    def _runs_of(self, settings: Settings) -> int:
        """A planner that draws nothing at random would only repeat itself."""
        return self.runs if "seed" in settings.applicable else 1

    def _experiment(self, world: World, settings: Settings, episodes: int | None) -> Experiment:
        teacher = teacher_for(world, settings)
        tables = not settings.method.built_in and keeps_tables(world, settings, self.runs)
        policy, runs = given_policy(world, settings, teacher), self._runs_of(settings)
        kind = PlannerExperiment if settings.method.plans else Experiment
        experiment = kind(world, settings, runs, episodes, True, tables, policy, self.steps, self.metric)
        if self.metric == "error":
            if not settings.method.keeps_values:
                raise InputError(f"{settings.method.title} keeps only a policy, so it has no error; use another metric")
            target = target_of(start(world, settings, teacher))
            stages = [world, *(stage.world for stage in world.stages)]
            exact = [exact_state_values(settings.method, target._replace(world=each).solution()) for each in stages]
            experiment.exact, self._targets[experiment] = np.array(exact), target.description
            if not np.isfinite(experiment.exact).any():
                raise InputError("no cell has a finite exact value, so there is no error to measure; lower gamma")
        return experiment


def _default_pair(settings: Settings) -> list[Value]:
    """The learners that the window would show."""
    first = Settings() if settings.method.plans else settings
    return [each.algorithm for each in (first, first.rival()) if not each.method.plans]


def _combinations(world: World, lists: Mapping[str, Sequence[Value]]) -> list[tuple[World, Settings]]:
    """Each combination of the values, once: two that differ only in a setting with no effect are the same."""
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


def _check_size(world: World, variants: int, runs: int, episodes: int | None, steps: int | None) -> None:
    """`runs` counts those of all the variants."""
    for what, size, limit in (
        ("runs", runs, MAX_STEP_CURVES if steps else MAX_RUNS_IN_ALL),
        ("runs × episodes", 0 if steps else runs * (episodes or DEFAULT_EPISODES), MAX_KEPT_NUMBERS),
        ("cells", variants * world.mdp.size, MAX_CELLS_IN_ALL),
    ):
        if size > limit:
            raise InputError(f"combinations × {what} is {size:,}; the limit is {limit:,}")
