"""What is kept of one finished run."""

import math
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import Outcome
from algorithms.mdp import Floats
from simulator.session.learner import Learner
from simulator.session.learners import Learners
from simulator.session.paths import GreedyPath
from simulator.session.reported import NOTHING, ReportedPolicy, greedy_choices
from simulator.session.runner import Runner

JUDGED_RUNS = 20  # the first so many stand for all, in judging whether they are finished


class Run(NamedTuple):
    seed: int
    steps: int
    episodes: int
    falls: int
    capped: int
    diverged: bool
    final_return: float  # NaN before the first episode ends
    policy: ReportedPolicy
    table: Floats  # [s, a], or [s, 1] for state values; empty unless tables are kept
    returns: Floats = NOTHING  # of each episode; empty unless curves are kept, and NaN after diverging
    lengths: NDArray[np.int64] = np.zeros(0, np.int64)
    measured: Mapping[str, Floats] = MappingProxyType({})  # further curves, by metric
    stage: int = 0  # how many changes of the world it has met
    settled: bool = False  # of a planner
    iterations: int = 0  # of a planner: the improvements of its policy if it keeps one, and else its sweeps

    @property
    def path(self) -> GreedyPath:
        return self.policy.path

    @property
    def outcome(self) -> Outcome | None:
        """Exactly what becomes of its policy, followed from the start without exploring."""
        return self.policy.outcome


def runs_of(
    batch: Learners, which: slice, seeds: Sequence[int], curve: int, tables: bool, measured: Mapping[str, Floats]
) -> Callable[[], list[Run]]:
    """Copies what is kept of some of a batch's runs, and returns a function that makes a `Run` of each.

    `curve` is the episodes whose returns are kept, and `measured` holds further curves [run, mark].
    """
    world, mdp, mdps, gamma, stacks = batch.world, batch.mdp, batch.mdps, batch.settings.gamma, batch.storage.stacks
    states, counters, stages = world.all_states, batch.counters[which].copy(), batch.stages()[which].tolist()
    greedy, choices = greedy_choices(world, gamma, batch.preferences(states)[which])
    learned: list[tuple[Floats, Floats]] = []  # of the first runs that evaluate a policy: their values and visits
    if batch.method.target == "policy":
        choices = np.broadcast_to(stacks["policy"][0, : mdp.size].copy(), (len(stages), mdp.size, mdp.actions))
        for run in range(which.start, which.stop)[: max(0, batch.settings.seed + JUDGED_RUNS - seeds[which.start])]:
            visits = stacks["visits"][run, : mdp.size].sum(axis=1, dtype=np.float64)
            learned.append((batch.state_values(states)[run], visits))

    tables = tables and batch.method.keeps_values
    kept = batch.estimates(states if tables else states[:0])[which].copy()
    if tables:
        for stage in set(stages):
            kept[np.ix_(np.equal(stages, stage), np.setdiff1d(states, mdps[stage].states))] = np.nan
    returns = np.where(np.arange(curve) < counters["episodes"][:, None], stacks["returns"][which, :curve], np.nan)
    lengths, final_returns = stacks["lengths"][which, :curve].copy(), batch.final_returns()[which]

    def runs() -> list[Run]:
        policies = [ReportedPolicy(mdps[at], gamma, *each) for at, *each in zip(stages, choices, greedy, strict=True)]
        for policy, found in zip(policies, learned, strict=False):
            policy.estimates, policy.visits = found
        counts = (counters[name].tolist() for name in ("steps", "episodes", "falls", "capped"))
        ends = (counters["stopped"] > 0).tolist(), final_returns.tolist()
        more = ({name: curves[run] for name, curves in measured.items()} for run in range(which.start, which.stop))
        return [*map(Run, seeds[which], *counts, *ends, policies, kept, returns, lengths, more, stages)]

    return runs


def run_of(runner: Runner) -> Run:
    """A live learner or planner as it stands."""
    if isinstance(runner, Learner):
        return runs_of(runner.batch, slice(0, 1), [runner.settings.seed], 0, True, {})()[0]
    states, counters, by_state = runner.mdp.states, runner.counters, runner.method.has_state_values
    table = np.full((runner.mdp.size, 1 if by_state else runner.mdp.actions), np.nan)
    table[states] = runner.state_values(states)[:, None] if by_state else runner.action_values(states)
    run = Run(runner.settings.seed, counters.steps, counters.episodes, 0, 0, False, math.nan, runner.report(), table)
    iterations = counters.improvements if runner.method.greedy_in else counters.episodes
    return run._replace(settled=runner.stopped, iterations=iterations)
