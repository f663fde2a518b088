"""What is kept of one finished run."""

import math
from collections.abc import Sequence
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
    errors: Floats = NOTHING  # after each episode; empty unless exact values were given

    @property
    def path(self) -> GreedyPath:
        return self.policy.path

    @property
    def outcome(self) -> Outcome | None:
        """Exactly what becomes of its policy, followed from the start without exploring."""
        return self.policy.outcome


def runs_of(batch: Learners, which: slice, seeds: Sequence[int], curve: int, tables: bool, errors: Floats) -> list[Run]:
    """Some of a batch's runs, with the first `curve` episodes of each. They share no memory with the batch."""
    if which.start == which.stop:
        return []
    world, mdp, gamma, stacks = batch.world, batch.mdp, batch.settings.gamma, batch.storage.stacks
    mdps = [batch.mdps[stage] for stage in batch.stages()[which].tolist()]  # each is judged where it has got to
    states, counters = world.all_states, batch.counters[which]
    greedy, choices = greedy_choices(world, gamma, batch.preferences(states)[which])
    if batch.method.target != "policy":
        policies = [ReportedPolicy(own, gamma, *each) for own, *each in zip(mdps, choices, greedy, strict=True)]
    else:
        given = stacks["policy"][0, : mdp.size].copy()
        policies = [ReportedPolicy(own, gamma, given, each) for own, each in zip(mdps, greedy, strict=True)]
        for run, policy in zip(range(which.start, which.stop), policies, strict=True):
            if seeds[run] < batch.settings.seed + JUDGED_RUNS:
                policy.estimates = batch.state_values(states)[run]
                policy.visits = stacks["visits"][run, : mdp.size].sum(axis=1, dtype=np.float64)

    kept = batch.estimates(states if tables else states[:0])[which].copy()
    kept[:, np.setdiff1d(states, mdp.states) if tables else []] = np.nan
    returns = np.where(np.arange(curve) < counters["episodes"][:, None], stacks["returns"][which, :curve], np.nan)
    counts = (counters[name].tolist() for name in ("steps", "episodes", "falls", "capped"))
    ends = (counters["stopped"] > 0).tolist(), batch.final_returns()[which].tolist()
    curves = returns, stacks["lengths"][which, :curve].copy(), errors[which]
    return [*map(Run, seeds[which], *counts, *ends, policies, kept, *curves)]


def run_of(runner: Runner) -> Run:
    """A live learner or planner as it stands."""
    if isinstance(runner, Learner):
        return runs_of(runner.batch, slice(0, 1), [runner.settings.seed], 0, True, np.zeros((1, 0)))[0]
    states, counters, by_state = runner.mdp.states, runner.counters, runner.method.has_state_values
    table = np.full((runner.mdp.size, 1 if by_state else runner.mdp.actions), np.nan)
    table[states] = runner.state_values(states)[:, None] if by_state else runner.action_values(states)
    return Run(runner.settings.seed, counters.steps, counters.episodes, 0, 0, False, math.nan, runner.report(), table)
