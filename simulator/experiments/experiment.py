"""Many seeds of one learner, on all cores. Run i has seed + i, and its result depends on nothing else."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import Outcome
from algorithms.greedy_path import new_trail
from algorithms.learning.batch import Batch, Tally, make_batch_runner
from algorithms.learning.dice import seeded
from algorithms.learning.measuring import Gauge, with_gauge
from algorithms.mdp import ACTIONS, Floats
from simulator.errors import InputError
from simulator.session.create_runner import given_policy
from simulator.session.hyperparameters import NO_POLICY, loop_for, mdp_of, new_agent
from simulator.session.paths import GreedyPath
from simulator.session.reported import ReportedPolicy, greedy_choice
from simulator.session.stride import Stride, engine_for
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.level import Level

MAX_RUNS = 1_000_000
MAX_EPISODES = 10**10  # episodes × runs
MAX_KEPT_NUMBERS = 20_000_000  # of curves (episodes × runs), and of tables (cells × 4 × runs)
JUDGED_RUNS = 20  # the first so many stand for all, in judging whether they are finished
PLAIN_SECONDS = 0.3  # work this short is over before Numba would have loaded


class Run(NamedTuple):
    seed: int
    steps: int
    episodes: int
    falls: int
    capped: int
    diverged: bool
    final_return: float  # NaN before the first episode ends
    path: GreedyPath
    policy: ReportedPolicy
    returns: Floats  # of each episode; empty unless curves are kept, and NaN after diverging
    lengths: NDArray[np.int64]
    table: Floats  # [s, a], or [s, 1] for state values; empty unless tables are kept
    errors: Floats = np.zeros(0)  # after each episode; empty unless exact values were given

    @property
    def outcome(self) -> Outcome | None:
        """Exactly what becomes of its policy, followed from the start without exploring."""
        return self.policy.outcome


def check_size(level: Level, runs: int, episodes: int, curves: bool = False, tables: bool = False) -> None:
    """Refuse work past the stated limits."""
    if runs > MAX_RUNS:
        raise InputError(f"{runs:,} runs are too many; the limit is {MAX_RUNS:,}")
    limit = MAX_KEPT_NUMBERS if curves else MAX_EPISODES
    if runs * episodes > limit:
        raise InputError(f"episodes × runs is {runs * episodes:,}; the limit is {limit:,}")
    if tables and runs * level.cells.size * ACTIONS > MAX_KEPT_NUMBERS:
        raise InputError(f"the tables would hold over {MAX_KEPT_NUMBERS:,} numbers; ask for fewer runs")


class Experiment:
    def __init__(
        self,
        level: Level,
        settings: Settings,
        runs: int,
        episodes: int,
        *,
        curves: bool = False,
        tables: bool = False,
        policy: Floats = NO_POLICY,
        exact: Floats | None = None,
    ) -> None:
        check_size(level, runs, episodes, curves, tables)
        LEARNER_SETTINGS["seed"].parse(settings.seed + runs - 1)
        if settings.method.plans:
            raise InputError(f"{settings.algorithm} plans from the model, so it has no episodes; use solve")
        self.level, self.settings, self.runs, self.curves = level, settings, runs, curves
        self.open_ended = False  # whether its count of episodes was left to us
        self._mdp, self._exact = mdp_of(level), exact
        self.policy = policy if len(policy) else given_policy(level, settings)
        evaluates = settings.method.target == "policy"
        self._evaluated = ReportedPolicy(self._mdp, settings.gamma, self.policy) if evaluates else None
        self._table_length = level.cells.size * tables
        loop, variant = loop_for(settings)
        runner = make_batch_runner(loop, settings.method.improves_policy)
        self.engine = engine_for(runner if exact is None else with_gauge(runner), variant, settings.method.built_in)
        self.restart(episodes)

    def restart(self, episodes: int) -> None:
        """Drop the runs made so far, to make them again with this count."""
        self.episodes, self._curve_length = episodes, episodes * self.curves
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
            count = min(left, max(1, min(left // (2 * jobs), 128, 500_000 // len(self._mdp.landing))))
            self._claimed += count
        if not count:
            return False
        seeds = range(self.settings.seed + first, self.settings.seed + first + count)
        agent = new_agent(self.level, self.settings, self.policy, self._curve_length)
        batch = self._new_batch(seeds, agent.table.q.shape[1])
        errors = np.full((count, 0 if self._exact is None else self.episodes), np.nan)
        arguments = (self._mdp, agent, batch, *([] if self._exact is None else [Gauge(self._exact, errors)]))
        collected = 0
        while collected < count and not stop.is_set():
            if time.perf_counter() >= compile_after:
                self.engine.prepare(*arguments, self.episodes, 0)
            began = time.perf_counter()
            self.engine(*arguments, self.episodes, stride.steps)
            finished = int(batch.cursor[0])
            stride.took(stride.steps if finished < count else 0, min(time.perf_counter() - began, 1.0))
            self._partial[first] = agent.now.episodes if batch.cursor[1] else 0
            for i in range(collected, finished):
                self._finished[seeds[i]] = self._collect(batch, i, seeds[i], errors[i])
            collected = finished
        self._partial.pop(first, None)
        return True

    def _new_batch(self, seeds: range, columns: int) -> Batch:
        count, trail, cells = len(seeds), new_trail(self._mdp), self.level.cells.size
        judged = seeds[0] < self.settings.seed + JUDGED_RUNS
        return Batch(
            dice=np.array([seeded(seed) for seed in seeds], np.int64),
            tallies=np.zeros((count, len(Tally._fields))),
            paths=np.empty((count, len(trail.states)), np.uint32),
            returns=np.full((count, self._curve_length), np.nan),
            lengths=np.zeros((count, self._curve_length), np.int64),
            tables=np.full((count, self._table_length, columns), np.nan),
            best=np.zeros((count, 0 if self._evaluated else cells), np.uint8),
            evaluated=np.zeros((count, cells if self._evaluated and judged else 0, 2)),
            trail=trail,
            cursor=np.zeros(2, np.int64),
        )

    def _collect(self, batch: Batch, i: int, seed: int, errors: Floats) -> Run:
        tally = Tally(*batch.tallies[i].tolist())
        path = GreedyPath(batch.paths[i, : int(tally.path_length)].copy(), int(tally.path_ending), tally.path_return)
        gamma, policy = self.settings.gamma, self._evaluated
        if policy is None:
            policy = ReportedPolicy(self._mdp, gamma, greedy_choice(self.level, gamma, batch.best[i]))
        elif batch.evaluated.size:
            policy = ReportedPolicy(self._mdp, gamma, self.policy, *batch.evaluated[i].T)
        counts = int(tally.steps), int(tally.episodes), int(tally.falls), int(tally.capped)
        kept = batch.returns[i], batch.lengths[i], batch.tables[i], errors
        return Run(seed, *counts, bool(tally.diverged), tally.final_return, path, policy, *kept)


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def carry_out(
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

    failures: list[BaseException] = []

    def work() -> None:
        strides = {each: Stride(0.05) for each in experiments}
        try:
            while strides and not halt.is_set():
                strides = {
                    each: pace for each, pace in strides.items() if each.work(workers, halt, compile_after, pace)
                }
        except BaseException as error:
            failures.append(error)
            halt.set()

    # Daemons, so that Ctrl+C need not wait for the compiler.
    threads = [threading.Thread(target=work, daemon=True) for _ in range(workers)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(0.1)
                on_progress()
    except BaseException:
        halt.set()
        raise
    if failures:
        raise failures[0]
