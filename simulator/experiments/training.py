"""Training to the end, with no window: many seeds of a learner, a planner, or one runner that goes on."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.mdp import Floats
from simulator.background import wait_for
from simulator.experiments.budget import DEFAULT_EPISODES as DEFAULT_EPISODES
from simulator.experiments.budget import MAX_TRIAL_RUNS, Need, common_count, for_trial, learn_enough
from simulator.experiments.experiment import (
    MAX_EPISODES,
    MAX_KEPT_NUMBERS,
    PLAIN_SECONDS,
    Experiment,
    check_size,
    run_experiments,
)
from simulator.experiments.run import JUDGED_RUNS, Run, run_of
from simulator.explain.caveats import caveat, unsuited, untouched, why_diverged
from simulator.judging.finishing import FinishCheck
from simulator.judging.verdicts import best_value_of
from simulator.session.create_runner import given_policy, resume, start
from simulator.session.learner import Learner
from simulator.session.runner import Runner
from simulator.session.stride import Stride
from simulator.settings import Settings
from simulator.world.level import Level

# Is told the episodes done, and the episodes in all.
OnProgress = Callable[[int, int], None]


def silent(done: int, total: int) -> None:
    """Progress that goes nowhere."""


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """The runs of one algorithm. Its arrays have a first axis of runs, and NaN where a cell has no values."""

    level: Level
    settings: Settings
    runs: list[Run]
    _notices: list[str]
    _judged: bool = False  # whether to say if it is unfinished

    @cached_property
    def notices(self) -> list[str]:
        return [*filter(None, [*self._notices, self.shortfall if self._judged else ""])]

    @cached_property
    def shortfall(self) -> str:
        """If the runs are plainly unfinished: how far they are from the exact answer, and what to change."""
        runs = [run for run in self.runs if run.seed < self.settings.seed + JUDGED_RUNS and not run.diverged]
        if not runs:
            return ""
        policies = [run.policy for run in runs]
        return FinishCheck(self.level, self.settings, policies[0]).shortfall(policies, runs[0].episodes)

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
        return best_value_of(self.level, self.settings.gamma)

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
    progress: OnProgress = silent,
) -> Training:
    """Run i has seed + i. A planner's episodes are sweeps. With no count given, it goes on until it is finished."""
    plans = settings.method.plans
    check_size(level, runs, episodes or DEFAULT_EPISODES, curves and not plans, tables or plans)
    teacher = teacher_for(level, settings)
    if plans:
        planners = (start(level, replace(settings, seed=settings.seed + i), teacher) for i in range(runs))
        each = [train_runner(planner, episodes, progress) for planner in planners]
        return Training(level, settings, [training.runs[0] for training in each], each[0].notices)
    if episodes is None and runs == 1 and not curves:
        return train_runner(for_trial(start(level, settings, teacher)), None, progress)
    policy, tables = given_policy(level, settings, teacher), tables or keeps_tables(level, settings, runs)
    experiment = Experiment(
        level, settings, runs, episodes or DEFAULT_EPISODES, curves=curves, tables=tables, policy=policy
    )
    conduct([experiment], jobs, progress, open_ended=episodes is None)
    return replace(outcome(experiment), _judged=True)


def keeps_tables(level: Level, settings: Settings, runs: int) -> bool:
    """The notices about a user's rule look at its table, and a predictor's table is its result."""
    wanted = not settings.method.built_in or settings.method.has_state_values
    return wanted and (runs == 1 or runs * level.cells.size <= 200_000)


def teacher_for(level: Level, settings: Settings) -> Runner | None:
    """The second algorithm, trained until it is finished, if these settings evaluate its policy."""
    if settings.in_effect.policy != "learner":
        return None
    teacher = start(level, settings.rival())
    train_runner(teacher, None)
    return teacher


def conduct(
    experiments: Sequence[Experiment], jobs: int | None, progress: OnProgress, open_ended: bool = False
) -> None:
    """If `open_ended`, all of them get the one count of episodes that it takes to finish."""

    def complete(some: Sequence[Experiment]) -> None:
        total = sum(each.runs * each.episodes for each in experiments)
        run_experiments(
            some, jobs, on_progress=lambda: progress(sum(each.episodes_done for each in experiments), total)
        )

    if open_ended:
        for each in experiments:
            each.open_ended = True
        # The usual count is mostly enough, so it is tried first. Under a given policy even that may take too long.
        complete([each for each in experiments if each.settings.method.target != "policy"])
        runs = sum(each.runs for each in experiments)
        count = common_count([_need_of(each, runs, progress) for each in experiments])
        for each in experiments:
            if each.episodes != count:
                each.restart(count)
    complete(experiments)


def _need_of(experiment: Experiment, runs_in_all: int, progress: OnProgress) -> Need:
    """Found by trial with its first few seeds."""
    if experiment.results and not outcome(experiment).shortfall:
        return Need(experiment.episodes, True)
    level, settings = level_of(experiment), experiment.settings
    seeds = range(settings.seed, settings.seed + min(experiment.runs, MAX_TRIAL_RUNS))
    trials = [for_trial(Learner(level, replace(settings, seed=seed), experiment.policy)) for seed in seeds]
    most = (MAX_KEPT_NUMBERS if experiment.curves else MAX_EPISODES) // runs_in_all
    return learn_enough(trials, _Driver(lambda runner: progress(runner.counters.episodes, 0)), runs_in_all, most)


def episodes_needed(runners: Sequence[Runner]) -> tuple[int, list[str]]:
    """How many more episodes these runners need, found on copies, and what to say about the result."""

    def copy_of(runner: Runner) -> Runner:
        return for_trial(resume(runner.level, runner.settings, runner.save()))

    copies = [copy_of(runner) for runner in runners]
    needs = [learn_enough([copy], _Driver(lambda _: None)) for copy in copies]
    count = common_count(needs)
    shortfalls = [
        train_runner(copy_of(runner), count).shortfall
        if need.episodes != count
        else Training(copy.level, copy.settings, [run_of(copy)], []).shortfall
        for runner, copy, need in zip(runners, copies, needs, strict=True)
    ]
    return count, [*filter(None, [_extension(count), *shortfalls])]


def _extension(count: int) -> str:
    if count < DEFAULT_EPISODES:
        return f"stopped after {count:,} of {DEFAULT_EPISODES} episodes, as the budget of steps was spent"
    return f"{DEFAULT_EPISODES} episodes were not enough, so it went on to {count:,}" * (count > DEFAULT_EPISODES)


def outcome(experiment: Experiment) -> Training:
    """The runs finished so far."""
    level, settings, runs = level_of(experiment), experiment.settings, experiment.results
    notices = [_slowness(settings, experiment.code.failure), unsuited(level, settings)]
    if experiment.open_ended:
        notices.append(_extension(experiment.episodes))
    if diverged := [run for run in runs if run.diverged]:
        first = diverged[0]
        undefined = bool(first.table.size and np.isnan(first.table[level.mdp.states]).any())
        which = f"{len(diverged):,} of {len(runs):,} runs diverged. With seed {first.seed}, " * (len(runs) > 1)
        notices.append(which + why_diverged(settings, first.steps, undefined))
    elif runs and runs[0].table.size and runs[0].final_return:
        notices.append(untouched(level, settings, runs[0].table))
    return Training(level, settings, runs, notices, experiment.open_ended)


def train_runner(runner: Runner, episodes: int | None, progress: OnProgress = silent) -> Training:
    """Advance a runner by so many more episodes, or else until it is finished."""
    first, plans, remark = runner.counters.episodes, runner.method.plans, ""
    drive = _Driver(lambda _: progress(runner.counters.episodes - first, episodes or 0))
    if episodes:
        check_size(runner.level, 1, episodes)
        drive(runner, first + episodes, FOR_EVER)
    elif plans:
        sweeps = max(10_000, 10**7 // len(runner.mdp.states))
        drive(runner, first + sweeps, FOR_EVER)
        if not runner.stopped:
            remark = f"{runner.method.title} had not settled after {sweeps:,} sweeps; solve gives the exact answer"
    else:
        remark = _extension(learn_enough([runner], drive).episodes)
    notices = [_slowness(runner.settings, runner.batch.code.failure), caveat(runner), remark]
    return Training(runner.level, runner.settings, [run_of(runner)], notices, not plans or bool(remark))


class _Driver:
    """Advances runners in short strides, and reports after each. They stay plain Python if the work is short."""

    def __init__(self, report: Callable[[Runner], None]) -> None:
        self._report, self._stride = report, Stride(0.05)
        self._compile_after = time.perf_counter() + PLAIN_SECONDS

    def __call__(self, runner: Runner, until_episode: int, until_step: int) -> None:
        now, stride = runner.counters, self._stride
        while now.episodes < until_episode and now.steps < until_step and not runner.stopped:
            if time.perf_counter() > self._compile_after:
                wait_for([runner.compile()], lambda: self._report(runner))
                self._compile_after = math.inf
            began = time.perf_counter()
            taken = runner.advance(min(stride.steps, until_step - now.steps), until_episode)
            stride.took(taken, time.perf_counter() - began)
            self._report(runner)


def _slowness(settings: Settings, failure: str) -> str:
    own = "" if settings.method.built_in else f"{settings.method.title}: "
    return f"{own}{failure}, so it runs as plain Python, which is slower" if failure else ""


def level_of(experiment: Experiment) -> Level:
    assert isinstance(experiment.world, Level)
    return experiment.world
