"""Many seeds of one learner, on all cores. Run i has seed + i, and its result depends on nothing else."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.mdp import Floats
from algorithms.memory import Ints
from simulator.background import submit, wait_for
from simulator.errors import InputError
from simulator.experiments import processes
from simulator.experiments.budget import DEFAULT_EPISODES, count_remark
from simulator.experiments.gauges import TOTALS, curves_by_step, gauge
from simulator.experiments.metrics import step_marks
from simulator.experiments.pacer import PLAIN_SECONDS, Pacer
from simulator.experiments.results import Training, slow_remark
from simulator.experiments.run import Run, runs_of
from simulator.explain.caveats import unsuited, untouched
from simulator.session.create_runner import given_policy, learner_type
from simulator.session.learners import Learners
from simulator.session.second_core import share_compiling
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.world import World

MAX_RUNS = 1_000_000
MAX_EPISODES = 10**10  # episodes × runs
MAX_STEPS = 10**12  # steps × runs
MAX_KEPT_NUMBERS = 20_000_000  # of curves (episodes × runs), and of tables (states × actions × runs)
KEEP_SECONDS = 0.1  # between collections of the finished runs of a batch
MAX_STEP_CURVES = 10_000
MAX_BATCH_RUNS, MAX_BATCH_BYTES = 512, 32_000_000


def check_size(
    world: World, runs: int, episodes: int | None, curves: bool = False, tables: bool = False, steps: int | None = None
) -> None:
    """Refuse work past the stated limits."""
    if episodes and steps:
        raise InputError("a run has a budget of episodes or of steps; leave one of them out")
    if steps and runs * steps > MAX_STEPS:
        raise InputError(f"steps × runs is {runs * steps:,}; the limit is {MAX_STEPS:,}")
    if steps and curves and runs > MAX_STEP_CURVES:
        raise InputError(f"{runs:,} curves against steps are too many; the limit is {MAX_STEP_CURVES:,}")
    episodes = episodes or (0 if steps else DEFAULT_EPISODES)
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
    steps: int | None = None  # of each run, in place of episodes
    metric: str = ""  # to measure at every mark, if the loop does not keep it anyway
    exact: Floats | None = None  # [stage, s]: what the metric `error` is measured against

    def __post_init__(self) -> None:
        check_size(self.world, self.runs, self.count, self.curves, self.tables, self.steps)
        LEARNER_SETTINGS["seed"].parse(self.settings.seed + self.runs - 1)
        self.policy = given_policy(self.world, self.settings) if self.policy is None else self.policy
        self.restart(FOR_EVER if self.steps else self.count or DEFAULT_EPISODES)

    def restart(self, episodes: int) -> None:
        """Drop the runs made so far, to make them again with this count."""
        self.episodes, self.length = episodes, self.steps or episodes
        self._kept_episodes = episodes if self.curves and not self.steps else 0
        self._finished: dict[int, tuple[int, Callable[[], list[Run]]]] = {}  # by first run: how many, and the runs
        self._partial: dict[int, int] = {}  # how far the runs in hand have come
        self._claimed, self._lock = 0, threading.Lock()
        self._prepare()

    def _prepare(self) -> None:
        if self.settings.method.plans:
            raise InputError(f"{self.settings.algorithm} plans from the model, so it has no episodes; use solve")
        sample = learner_type(self.settings).batch_type(self.world, self.settings, 1, self._kept_episodes)
        self.code, self._batch_runs = sample.code, min(MAX_BATCH_RUNS, MAX_BATCH_BYTES // sample.bytes_a_run)

    @property
    def marks(self) -> Ints:
        """The counts of steps, or else of episodes, at which its curves have a point."""
        if not self.curves:
            return np.zeros(0, np.int64)
        return step_marks(self.steps) if self.steps else np.arange(1, self.episodes + 1)

    @property
    def results(self) -> list[Run]:
        """The finished runs, in order of seed."""
        return [run for _, (_, runs) in sorted(self._finished.copy().items()) for run in runs()]

    @property
    def episodes_done(self) -> int:
        """Over all the runs. Under a budget of steps, it counts those."""
        finished = sum(count for count, _ in self._finished.copy().values())
        return finished * self.length + sum(self._partial.copy().values())

    def work(self, jobs: int, stop: threading.Event, pacer: Pacer) -> bool:
        """Claim some runs and do them. Returns whether there were any."""
        with self._lock:
            first, left = self._claimed, self.runs - self._claimed
            most = self._batch_runs if first or self._readings else 1  # the first goes alone, for an early result
            share = math.ceil((self.runs if self._readings else left) / jobs)
            count = min(left, max(1, min(share, most)))
            self._claimed += count
        if count:
            self._do(first, count, jobs, stop, pacer)
        return count > 0

    @property
    def _readings(self) -> list[str]:
        """What has to be read at every mark."""
        by_step = TOTALS if self.steps and self.curves else ()
        return [*by_step, *[self.metric] * (self.metric in ("error", "greedy", "falls"))]

    def _keep(self, first: int, count: int, runs: Callable[[], list[Run]]) -> None:
        self._finished[first] = count, cache(runs)

    def _do(self, first: int, count: int, jobs: int, stop: threading.Event, pacer: Pacer) -> None:
        seeds = range(self.settings.seed + first, self.settings.seed + first + count)
        batch = learner_type(self.settings).batch_type(self.world, self.settings, count, self._kept_episodes)
        batch.begin(seeds, self.policy)
        measured: dict[str, Floats] = {}
        done, kept, due = batch.counters["steps" if self.steps else "episodes"], 0, pacer.seconds + KEEP_SECONDS
        for finished in self._measure(batch, pacer, measured) if self._readings else self._learn(batch, pacer):
            if finished > kept and (finished == count or pacer.seconds >= due or stop.is_set()):
                runs = runs_of(batch, slice(kept, finished), seeds, self._kept_episodes, self.tables, measured)
                self._keep(first + kept, finished - kept, runs)
                kept, due = finished, pacer.seconds + KEEP_SECONDS
            self._partial[first] = int(done[kept:].sum())
            if stop.is_set():
                break
            if jobs > 1 and self._is_worth_processes(pacer):
                self._partial[first] = 0
                self._work_elsewhere(seeds[kept:], jobs, stop)
                break
        del self._partial[first]

    def _is_worth_processes(self, pacer: Pacer) -> bool:
        """Threads cannot run plain Python side by side, so a user's slow code goes to other processes."""
        plain = self.code.failure and not self.settings.method.built_in
        return bool(plain and pacer.seconds > processes.WORTH_SECONDS and self._packed)

    @cached_property
    def _packed(self) -> bytes | None:
        inputs = {each.name: getattr(self, each.name) for each in fields(self)}
        return processes.packed(partial(_runs_elsewhere, inputs, self.code.failure))

    def _work_elsewhere(self, seeds: range, jobs: int, stop: threading.Event) -> None:
        assert self._packed
        for runs in processes.in_parts(self._packed, seeds, self.episodes, jobs, stop):
            self._keep(runs[0].seed - self.settings.seed, len(runs), runs.copy)

    def _learn(self, batch: Learners, pacer: Pacer) -> Iterator[int]:
        """One run after another. After each stride, yield how many are finished."""
        done = batch.counters["steps" if self.steps else "episodes"]
        for _ in pacer.strides(batch, partial(batch.advance, self.steps or FOR_EVER, self.episodes)):
            yield int(np.count_nonzero((done >= self.length) | batch.counters["stopped"]))

    def _measure(self, batch: Learners, pacer: Pacer, curves: dict[str, Floats]) -> Iterator[int]:
        """As `_learn`, but all the runs go from mark to mark together, and `curves` is filled in at the end."""
        marks, done = self.marks, batch.counters["steps" if self.steps else "episodes"]
        gauges = [gauge(batch, name, self.exact) for name in self._readings]
        readings = np.empty((len(gauges), len(marks), len(done)))
        for index, mark in enumerate(marks.tolist()):
            stops = (mark, FOR_EVER) if self.steps else (FOR_EVER, mark)
            yield from (0 for _ in pacer.strides(batch, partial(batch.advance, *stops)))
            for values, read in zip(readings, gauges, strict=True):
                values[index] = read()
        readings[:, marks[:, None] > done] = np.nan  # after diverging
        curves |= dict(zip(self._readings, readings.transpose(0, 2, 1).copy(), strict=True))
        if self.steps:
            by_step = curves_by_step(curves, marks)
            curves.clear()
            curves |= by_step
        elif "falls" in curves:
            curves["falls"] = np.diff(curves["falls"], prepend=0)
        yield len(done)

    def training(self) -> Training:
        """The runs finished so far."""
        world, settings, runs, is_automatic = self.world, self.settings, self.results, not (self.count or self.steps)
        remarks = [slow_remark(settings, self.code.failure), unsuited(world, settings)]
        remarks.append(count_remark(self.episodes) * is_automatic)
        if runs and runs[0].table.size and runs[0].final_return and not runs[0].diverged:
            remarks.append(untouched(world, settings, runs[0].table))
        return Training(world, settings, runs, remarks, is_automatic, self.marks)


def _runs_elsewhere(inputs: dict[str, Any], failure: str, seeds: range, episodes: int) -> list[Run]:
    part: dict[str, Any] = {"settings": replace(inputs["settings"], seed=seeds[0]), "runs": len(seeds)}
    experiment = Experiment(**inputs | part)
    experiment.restart(episodes)
    experiment.code.failure = failure
    run_experiments([experiment], jobs=1)
    return experiment.results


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
    small = sum(each.runs * (each.steps // 20 if each.steps else each.episodes) for each in experiments) <= 1000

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
        processes.end_all()
        raise
