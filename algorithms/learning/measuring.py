"""A batch of runs, with each run's distance from the exact values after every episode."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.learning.agent import Agent
from algorithms.learning.batch import Batch
from algorithms.learning.linear import refresh
from algorithms.mdp import Floats, Mdp


class Gauge(NamedTuple):
    exact: Floats  # [s]
    errors: Floats  # [run, episode]


@kernel
def value_error(mdp: Mdp, agent: Agent, exact: Floats) -> float:
    """The root mean square error of V, or of max Q, over the states that have a finite exact value."""
    total, count = 0.0, 0
    for s in mdp.states:
        if math.isfinite(exact[s]):
            refresh(agent.table, s)
            error = best_value(agent.table.q, s) - exact[s]
            total += error * error
            count += 1
    return math.sqrt(total / count) if count else math.nan


@cache
def with_gauge(run_batch: Callable[[Mdp, Agent, Batch, int, int], None]) -> Callable[..., None]:
    @kernel
    def run_measured(mdp: Mdp, agent: Agent, batch: Batch, gauge: Gauge, episodes: int, budget: int) -> None:
        for _ in range(budget):
            run, episode = batch.cursor[0], agent.now.episodes if batch.cursor[1] else 0
            if run == len(batch.dice):
                return
            run_batch(mdp, agent, batch, episodes, 1)
            if agent.now.episodes > episode:
                gauge.errors[run, episode] = value_error(mdp, agent, gauge.exact)

    return run_measured
