"""Many runs in a row, without a return to Python between them."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.greedy_path import Trail, walk
from algorithms.learning.agent import NONE, Agent
from algorithms.learning.experience import begin_episode, draw_start
from algorithms.learning.exploration import state_visits
from algorithms.learning.linear import Table, refresh
from algorithms.learning.loop import Loop
from algorithms.mdp import ACTIONS, Floats, Indices, Mdp

FINAL_EPISODES = 100


class Tally(NamedTuple):
    """The columns of Batch.tallies."""

    steps: float
    episodes: float
    falls: float
    capped: float
    diverged: float
    final_return: float
    path_length: float
    path_ending: float
    path_return: float


class Batch(NamedTuple):
    """One row a run. Arrays with no columns are not filled."""

    dice: NDArray[np.int64]
    tallies: Floats
    paths: Indices
    returns: Floats
    lengths: NDArray[np.int64]
    tables: Floats
    best: NDArray[np.uint8]  # [run, s]: the best actions, as bits
    evaluated: Floats  # [run, s, 2]: a state's value and its visits
    trail: Trail
    cursor: NDArray[np.int64]  # the run in hand, and whether it has begun


@kernel
def forget(mdp: Mdp, agent: Agent, dice: int, improves_policy: bool) -> None:
    """Put an agent at the very start of a run."""
    table, now, initial_q = agent.table, agent.now, agent.rates.initial_q
    table.weights[:1] = initial_q * table.features.level[0]
    table.weights[1:] = initial_q * table.features.level[-1]
    agent.halves[:] = initial_q
    agent.visits[:] = 0
    agent.returns_seen[:] = 0
    agent.place[:] = NONE
    if improves_policy:
        agent.policy[:] = 1 / ACTIONS
    now.steps = now.episodes = now.falls = now.capped = now.diverged = now.model = now.improvements = 0
    now.dice, now.total_return = dice, 0.0
    begin_episode(now, draw_start(mdp, now))


@kernel
def final_return(agent: Agent) -> float:
    """The mean undiscounted return of the last 100 episodes."""
    episodes = agent.now.episodes
    count, total = min(episodes, FINAL_EPISODES), 0.0
    for k in range(episodes - count, episodes):
        total += agent.returns[k % len(agent.returns)]
    return total / count if count else np.nan


@kernel
def path_table(agent: Agent, improves_policy: bool) -> Table:
    """What the greedy path follows: the policy that the agent keeps, or else its values."""
    table = agent.table
    return Table(agent.policy, table.v, agent.policy, table.features, table.linear) if improves_policy else table


@kernel
def harvest(mdp: Mdp, agent: Agent, batch: Batch, run: int, improves_policy: bool) -> None:
    now, table = agent.now, agent.table
    length, ending, paid = walk(mdp, path_table(agent, improves_policy), agent.rates.gamma, batch.trail)
    counts = (now.steps, now.episodes, now.falls, now.capped, now.diverged)
    for column, count in enumerate(counts):
        batch.tallies[run, column] = count
    for column, number in enumerate((final_return(agent), float(length), float(ending), paid)):
        batch.tallies[run, len(counts) + column] = number
    for i in range(length):
        batch.paths[run, i] = batch.trail.states[i]
    for k in range(min(batch.returns.shape[1], now.episodes)):
        batch.returns[run, k], batch.lengths[run, k] = agent.returns[k], agent.lengths[k]
    if batch.best.shape[1]:
        followed = path_table(agent, improves_policy)
        for s in mdp.states:
            refresh(followed, s)
            top, bits = best_value(followed.q, s), 0
            for a in range(ACTIONS):
                bits |= 1 << a if followed.q[s, a] == top else 0
            batch.best[run, s] = bits
    if batch.evaluated.shape[1]:
        for s in mdp.states:
            refresh(table, s)
            batch.evaluated[run, s, 0], batch.evaluated[run, s, 1] = table.q[s, 0], state_visits(agent, s)
    if batch.tables.shape[1]:
        for s in mdp.states:
            refresh(table, s)
            for column in range(table.q.shape[1]):
                batch.tables[run, s, column] = table.q[s, column]


@cache
def make_batch_runner(loop: Loop, improves_policy: bool) -> Callable[[Mdp, Agent, Batch, int, int], None]:
    run = loop.run

    @kernel
    def run_batch(mdp: Mdp, agent: Agent, batch: Batch, episodes: int, budget: int) -> None:
        """Go on for `budget` steps, or until every run has had its episodes."""
        now, cursor = agent.now, batch.cursor
        while cursor[0] < len(batch.dice) and budget > 0:
            if not cursor[1]:
                forget(mdp, agent, int(batch.dice[cursor[0]]), improves_policy)
                cursor[1] = 1
            before = now.steps
            run(mdp, agent, before + budget, episodes)
            budget -= now.steps - before
            if now.episodes >= episodes or now.diverged:
                harvest(mdp, agent, batch, cursor[0], improves_policy)
                cursor[0], cursor[1] = cursor[0] + 1, 0

    return run_batch
