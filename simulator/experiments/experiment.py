"""Many seeds of one learner, on all cores. Run i has seed + i, and its result depends on nothing else."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.mdp import Floats
from simulator.background import submit, wait_for
from simulator.errors import InputError
from simulator.experiments.budget import DEFAULT_EPISODES, count_remark
from simulator.experiments.pacer import PLAIN_SECONDS, Pacer
from simulator.experiments.results import Training, slow_remark
from simulator.experiments.run import Run, runs_of
from simulator.explain.caveats import unsuited, untouched, why_diverged
from simulator.judging.targets import rms_error
from simulator.session.create_runner import given_policy
from simulator.session.learners import Learners
from simulator.session.second_core import share_compiling
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.world import World

MAX_RUNS = 1_000_000
MAX_EPISODES = 10**10  # episodes × runs
MAX_KEPT_NUMBERS = 20_000_000  # of curves (episodes × runs), and of tables (states × actions × runs)
MAX_BATCH_RUNS, MAX_BATCH_BYTES = 256, 32_000_000


def check_size(world: World, runs: int, episodes: int, curves: bool = False, tables: bool = False) -> None:
    """Refuse work past the stated limits."""
    if runs > MAX_RUNS:
        raise InputError(f"{runs:,} runs are too many; the limit is {MAX_RUNS:,}")
    if runs * episodes > (limit := MAX_KEPT_NUMBERS if curves else MAX_EPISODES):
        raise InputError(f"episodes × runs is {runs * episodes:,}; the limit is {limit:,}")
    if tables and runs * world.mdp.size * world.mdp.actions > MAX_KEPT_NUMBERS:
        raise InputError(f"the tables would hold over {MAX_KEPT_NUMBERS:,} numbers; ask for fewer runs")


@dataclass(eq=False, repr=False)
class Experiment:
    world: World
    settings: Settings
    runs: int
    count: int | None  # of episodes, unless that is to be found
    curves: bool = False
    tables: bool = False
    policy: Floats | None = None  # [s, a]: to evaluate, in place of the one that the settings name
    exact: Floats | None = None  # [s]: if given, each run's error is measured after every episode

    def __post_init__(self) -> None:
        check_size(self.world, self.runs, self.count or DEFAULT_EPISODES, self.curves, self.tables)
        LEARNER_SETTINGS["seed"].parse(self.settings.seed + self.runs - 1)
        if self.settings.method.plans:
            raise InputError(f"{self.settings.algorithm} plans from the model, so it has no episodes; use solve")
        self.policy = given_policy(self.world, self.settings) if self.policy is None else self.policy
        self.restart(self.count or DEFAULT_EPISODES)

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

    def work(self, jobs: int, stop: threading.Event, pacer: Pacer) -> bool:
        """Claim some runs and do them. Returns whether there were any. The first goes alone, for an early result."""
        with self._lock:
            first, left = self._claimed, self.runs - self._claimed
            count = min(left, max(1, min(-(-left // jobs), self._batch_runs if first else 1)))
            self._claimed += count
        if not count:
            return False

        seeds = range(self.settings.seed + first, self.settings.seed + first + count)
        batch = Learners(self.world, self.settings, count, self.episodes * self.curves)
        batch.begin(seeds, self.policy)
        errors = np.full((count, 0 if self.exact is None else self.episodes), np.nan)
        kept = 0
        for finished in self._learn(batch, pacer, errors):
            runs = runs_of(batch, slice(kept, finished), seeds, self.episodes * self.curves, self.tables, errors)
            self._finished |= {run.seed: run for run in runs}
            kept, self._partial[first] = finished, int(batch.counters["episodes"][finished:].sum())
            if stop.is_set():
                break
        del self._partial[first]
        return True

    def _learn(self, batch: Learners, pacer: Pacer, errors: Floats) -> Iterator[int]:
        """After each stride, yield how many runs are finished. Errors need all the runs to go episode by episode."""
        episodes, states = batch.counters["episodes"], self.world.mdp.states
        if self.exact is None:
            for _ in pacer.strides(batch, partial(batch.advance, FOR_EVER, self.episodes)):
                yield int(np.count_nonzero((episodes >= self.episodes) | batch.counters["stopped"]))
            return
        for episode in range(1, self.episodes + 1):
            yield from (0 for _ in pacer.strides(batch, partial(batch.advance, FOR_EVER, episode)))
            error = rms_error(batch.state_values(states), self.exact[states])
            errors[:, episode - 1] = np.where(episodes == episode, error, np.nan)
        yield len(episodes)

    def training(self) -> Training:
        """The runs finished so far."""
        world, settings, runs = self.world, self.settings, self.results
        remarks = [slow_remark(settings, self.code.failure), unsuited(world, settings)]
        remarks.append("" if self.count else count_remark(self.episodes))
        if diverged := [run for run in runs if run.diverged]:
            first = diverged[0]
            undefined = bool(first.table.size and np.isnan(first.table[world.mdp.states]).any())
            which = f"{len(diverged):,} of {len(runs):,} runs diverged. With seed {first.seed}, " * (len(runs) > 1)
            remarks.append(which + why_diverged(settings, first.steps, undefined))
        elif runs and runs[0].table.size and runs[0].final_return:
            remarks.append(untouched(world, settings, runs[0].table))
        return Training(world, settings, runs, remarks, not self.count)


def run_experiments(
    experiments: Sequence[Experiment],
    jobs: int | None = None,
    stop: threading.Event | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> None:
    """Work on all of them in turn until they are done, `stop` is set or Ctrl+C is pressed. Finished runs are kept."""
    halt = stop or threading.Event()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = max(1, min(jobs or cores, 256, sum(each.runs for each in experiments)))
    small = sum(each.runs * each.episodes for each in experiments) <= 1000

    if not small:
        share_compiling({each.code: (each.world, each.settings) for each in experiments}, workers)

    def work() -> None:
        pacers = {each: Pacer(PLAIN_SECONDS if small else 0) for each in experiments}
        while pacers and not halt.is_set():
            pacers = {each: pacer for each, pacer in pacers.items() if each.work(workers, halt, pacer)}

    try:
        wait_for([submit(work) for _ in range(workers)], on_progress)
    except BaseException:
        halt.set()
        raise
