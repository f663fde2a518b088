"""Many seeds of one learner, on all cores. Run i has seed + i, and its result depends on nothing else."""

import os
import threading
import time
from collections.abc import Callable, Sequence

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.mdp import Floats
from simulator.background import submit, wait_for
from simulator.errors import InputError
from simulator.experiments.run import Run, runs_of
from simulator.judging.targets import rms_error
from simulator.session.create_runner import given_policy
from simulator.session.learners import Learners
from simulator.session.stride import Stride
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.world import World

MAX_RUNS = 1_000_000
MAX_EPISODES = 10**10  # episodes × runs
MAX_KEPT_NUMBERS = 20_000_000  # of curves (episodes × runs), and of tables (states × actions × runs)
MAX_BATCH_RUNS, MAX_BATCH_BYTES = 256, 32_000_000
PLAIN_SECONDS = 0.3  # work this short is over before Numba would have loaded


def check_size(world: World, runs: int, episodes: int, curves: bool = False, tables: bool = False) -> None:
    """Refuse work past the stated limits."""
    if runs > MAX_RUNS:
        raise InputError(f"{runs:,} runs are too many; the limit is {MAX_RUNS:,}")
    limit = MAX_KEPT_NUMBERS if curves else MAX_EPISODES
    if runs * episodes > limit:
        raise InputError(f"episodes × runs is {runs * episodes:,}; the limit is {limit:,}")
    if tables and runs * world.mdp.size * world.mdp.actions > MAX_KEPT_NUMBERS:
        raise InputError(f"the tables would hold over {MAX_KEPT_NUMBERS:,} numbers; ask for fewer runs")


class Experiment:
    def __init__(
        self,
        world: World,
        settings: Settings,
        runs: int,
        episodes: int,
        *,
        curves: bool = False,
        tables: bool = False,
        policy: Floats | None = None,
        exact: Floats | None = None,
    ) -> None:
        """With `exact` values, each run's error is measured after every episode."""
        check_size(world, runs, episodes, curves, tables)
        LEARNER_SETTINGS["seed"].parse(settings.seed + runs - 1)
        if settings.method.plans:
            raise InputError(f"{settings.algorithm} plans from the model, so it has no episodes; use solve")
        self.world, self.settings, self.runs, self.curves, self.tables = world, settings, runs, curves, tables
        self.policy, self._exact = given_policy(world, settings) if policy is None else policy, exact
        self.open_ended = False  # whether its count of episodes was left to us
        self.restart(episodes)

    def restart(self, episodes: int) -> None:
        """Drop the runs made so far, to make them again with this count."""
        sample = Learners(self.world, self.settings, 1, episodes * self.curves)
        self.episodes, self.code = episodes, sample.code
        self._batch_runs = min(MAX_BATCH_RUNS, MAX_BATCH_BYTES // sample.bytes_a_run)
        self._finished: dict[int, Run] = {}
        self._partial: dict[int, int] = {}  # episodes so far of the runs in hand
        self._claimed, self._lock = 0, threading.Lock()

    @property
    def results(self) -> list[Run]:
        """The finished runs, in order of seed."""
        return [run for _, run in sorted(self._finished.copy().items())]

    @property
    def episodes_done(self) -> int:
        return len(self._finished) * self.episodes + sum(self._partial.copy().values())

    def work(self, jobs: int, stop: threading.Event, compile_after: float, stride: Stride) -> bool:
        """Claim a few runs and do them. Returns whether there were any."""
        with self._lock:
            first, left = self._claimed, self.runs - self._claimed
            count = min(left, max(1, min(-(-left // jobs), self._batch_runs)))
            self._claimed += count
        if not count:
            return False

        seeds = range(self.settings.seed + first, self.settings.seed + first + count)
        batch = Learners(self.world, self.settings, count, self.episodes * self.curves)
        batch.begin(seeds, self.policy)
        errors = np.full((count, 0 if self._exact is None else self.episodes), np.nan)
        episode, collected = self.episodes if self._exact is None else 1, 0
        while collected < count and not stop.is_set():
            if time.perf_counter() >= compile_after:
                batch.compile()
            began, budget = time.perf_counter(), stride.steps
            taken = batch.advance(FOR_EVER, episode, budget)
            stride.took(taken, time.perf_counter() - began)
            episodes = batch.counters["episodes"]
            if self._exact is not None and taken < budget:
                error = rms_error(batch.state_values(self.world.mdp.states), self._exact[self.world.mdp.states])
                errors[:, episode - 1] = np.where(episodes == episode, error, np.nan)
                episode += 1
            if self._exact is None or episode > self.episodes:
                finished = int(np.argmin([*((episodes >= self.episodes) | (batch.counters["stopped"] > 0)), False]))
                which = slice(collected, finished)
                runs = runs_of(batch, which, seeds, self.episodes * self.curves, self.tables, errors)
                self._finished |= {run.seed: run for run in runs}
                collected = finished
            self._partial[first] = int(episodes[collected:].sum())
        self._partial.pop(first, None)
        return True


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_experiments(
    experiments: Sequence[Experiment],
    jobs: int | None = None,
    stop: threading.Event | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    """Work on all of them in turn until they are done, `stop` is set or Ctrl+C is pressed. Finished runs are kept."""
    halt = stop or threading.Event()
    workers = max(1, min(jobs or all_cores(), 256, sum(each.runs for each in experiments)))
    small = sum(each.runs * each.episodes for each in experiments) <= 1000
    compile_after = time.perf_counter() + (PLAIN_SECONDS if small else 0)

    def work() -> None:
        strides = {each: Stride(0.05) for each in experiments}
        while strides and not halt.is_set():
            strides = {each: pace for each, pace in strides.items() if each.work(workers, halt, compile_after, pace)}

    try:
        wait_for([submit(work) for _ in range(workers)], on_progress)
    except BaseException:
        halt.set()
        raise
