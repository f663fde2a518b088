"""Training to the end, with no window: many seeds of a learner, a planner, or one runner that goes on."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.mdp import ACTIONS, Floats
from simulator.settings import Settings
from simulator.training.agents import mdp_of
from simulator.training.caveats import caveat, unsuited, untouched, why_diverged
from simulator.training.engine import Engine, Stride
from simulator.training.experiment import PLAIN_SECONDS, Experiment, Run, carry_out, check_size
from simulator.training.learner import Learner
from simulator.training.reported import ReportedPolicy
from simulator.training.runner import Runner
from simulator.training.starting import given_policy, optimum, start
from simulator.world.level import Level

USUAL_EPISODES = 500

# Is told the episodes done, and the episodes in all.
Progress = Callable[[int, int], None]


def silent(done: int, total: int) -> None:
    """Progress that goes nowhere."""


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """The runs of one algorithm. Its arrays have a first axis of runs, and NaN where a cell has no values."""

    level: Level
    settings: Settings
    runs: list[Run]
    notices: list[str]

    @property
    def q(self) -> Floats:
        """[run, row, column, action], for a method that keeps action values."""
        if self.settings.method.has_state_values:
            raise AttributeError(f"{self.settings.method.title} keeps state values alone; use v")
        return self._tables

    @property
    def v(self) -> Floats:
        """[run, row, column]: V, or the largest Q."""
        values: Floats = self._tables.max(axis=-1)
        return values

    @property
    def returns(self) -> Floats:
        """[run, episode], undiscounted."""
        return np.array([run.returns for run in self.runs])

    @property
    def lengths(self) -> Floats:
        """[run, episode], in steps."""
        return np.where(np.isnan(self.returns), np.nan, [run.lengths for run in self.runs])

    @property
    def errors(self) -> Floats:
        """[run, episode]: the root mean square error of `v` against the exact answer, if that was asked for."""
        return np.array([run.errors for run in self.runs])

    @cached_property
    def best_value(self) -> float:
        """The exact value of the start under an optimal policy; NaN if it cannot be computed."""
        try:
            v = optimum(self.level, self.settings.gamma, 0.0).v
        except OverflowError:
            return math.nan
        return sum(v[mdp_of(self.level).starts].tolist()) / len(mdp_of(self.level).starts)

    @property
    def _tables(self) -> Floats:
        if not all(run.table.size for run in self.runs):
            raise AttributeError("the tables of these runs were not kept")
        return np.array([run.table for run in self.runs]).reshape(len(self.runs), *self.level.cells.shape, -1)

    def __repr__(self) -> str:
        return f"<Training: {self.settings.method.title} on {self.level.title}, {len(self.runs):,} runs>"


def train(
    level: Level,
    settings: Settings,
    episodes: int | None = None,
    runs: int = 1,
    *,
    jobs: int | None = None,
    curves: bool = False,
    tables: bool = False,
    progress: Progress = silent,
) -> Training:
    """Run i has seed + i. A planner's episodes are sweeps, and by default it goes on until it settles."""
    plans = settings.method.plans
    check_size(level, runs, episodes or USUAL_EPISODES, curves and not plans, tables or plans)
    teacher = teacher_for(level, settings, episodes)
    if plans:
        planners = (start(level, replace(settings, seed=settings.seed + i), teacher) for i in range(runs))
        each = [go_on(planner, episodes, progress) for planner in planners]
        return Training(level, settings, [training.runs[0] for training in each], each[0].notices)
    policy, tables = given_policy(level, settings, teacher), tables or keeps_tables(level, settings, runs)
    experiment = Experiment(
        level, settings, runs, episodes or USUAL_EPISODES, curves=curves, tables=tables, policy=policy
    )
    conduct([experiment], jobs, progress)
    return outcome(experiment)


def keeps_tables(level: Level, settings: Settings, runs: int) -> bool:
    """The notices about a user's rule look at its table, and a predictor's table is its result."""
    wanted = not settings.method.built_in or settings.method.has_state_values
    return wanted and (runs == 1 or runs * level.cells.size <= 200_000)


def teacher_for(level: Level, settings: Settings, episodes: int | None) -> Runner | None:
    """The second algorithm, trained, if these settings evaluate its policy."""
    if settings.in_effect.policy != "learner":
        return None
    teacher = start(level, settings.rival())
    go_on(teacher, episodes)
    return teacher


def conduct(experiments: Sequence[Experiment], jobs: int | None, progress: Progress) -> None:
    total = sum(each.runs * each.episodes for each in experiments)
    carry_out(experiments, jobs, on_progress=lambda: progress(sum(each.episodes_done for each in experiments), total))


def outcome(experiment: Experiment) -> Training:
    """The runs finished so far."""
    level, settings, runs = experiment.level, experiment.settings, experiment.results
    notices = [_slowness(settings, experiment.engine), unsuited(level, settings)]
    if diverged := [run for run in runs if run.diverged]:
        first = diverged[0]
        undefined = bool(first.table.size and np.isnan(first.table[mdp_of(level).states]).any())
        which = f"{len(diverged):,} of {len(runs):,} runs diverged. With seed {first.seed}, " * (len(runs) > 1)
        notices.append(which + why_diverged(settings, first.steps, undefined))
    elif runs and runs[0].table.size and runs[0].final_return:
        notices.append(untouched(level, settings, runs[0].table))
    return Training(level, settings, runs, [*filter(None, notices)])


def go_on(runner: Runner, episodes: int | None, progress: Progress = silent) -> Training:
    """Advance a runner by so many more episodes. It stays plain Python if the work is short."""
    now, plans = runner.now, runner.method.plans
    usual = max(10_000, 10**7 // len(runner.mdp.states)) if plans else USUAL_EPISODES
    first, wanted = now.episodes, episodes or usual
    check_size(runner.level, 1, wanted)

    def report() -> None:
        progress(now.episodes - first, wanted if episodes or not plans else 0)

    stride, hurry_after = Stride(0.05), time.perf_counter() + PLAIN_SECONDS
    while now.episodes < first + wanted and not runner.stopped:
        if time.perf_counter() > hurry_after:
            _hurry(runner, report)
            hurry_after = math.inf
        began = time.perf_counter()
        stride.took(runner.advance(stride.steps, first + wanted), time.perf_counter() - began)
        report()
    notices = [_slowness(runner.settings, runner.engine), caveat(runner)]
    if plans and not runner.stopped and episodes is None:
        notices.append(f"{runner.method.title} had not settled after {wanted:,} sweeps; solve gives the exact answer")
    return Training(runner.level, runner.settings, [_as_run(runner)], [*filter(None, notices)])


def _hurry(runner: Runner, meanwhile: Callable[[], None]) -> None:
    """Compile on another thread, so that this one sees Ctrl+C."""
    compiling = threading.Thread(target=runner.hurry, daemon=True)
    compiling.start()
    while compiling.is_alive():
        compiling.join(0.1)
        meanwhile()


def _slowness(settings: Settings, engine: Engine) -> str:
    own = "" if settings.method.built_in else f"{settings.method.title}: "
    return f"{own}{engine.failure}, so it runs as plain Python, which is slower" if engine.failure else ""


def _as_run(runner: Runner) -> Run:
    states, now = runner.mdp.states, runner.now
    table = np.full((runner.level.cells.size, 1 if runner.method.has_state_values else ACTIONS), np.nan)
    table[states] = runner.state_values(states)[:, None] if table.shape[1] == 1 else runner.action_values(states)
    tally = (0, 0, False, math.nan)
    if isinstance(runner, Learner):
        tally = (runner.now.falls, runner.now.capped, runner.stopped, runner.final_return)
    no_curves = np.zeros(0), np.zeros(0, np.int64)
    policy = ReportedPolicy(runner.mdp, runner.settings.gamma, runner.reported_policy())
    return Run(runner.settings.seed, now.steps, now.episodes, *tally, runner.greedy_path(), policy, *no_curves, table)
