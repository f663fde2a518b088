"""What a learning agent holds, and the two things that pass through its loop: a Step and an Update."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.kernel import Record
from algorithms.learning.linear import Table
from algorithms.learning.schedules import Schedule
from algorithms.mdp import Floats

NONE = -1  # in place of a state or an action

# How an action came to be taken.
GREEDY, EXPLORATORY, TIE, BY_POLICY, SAMPLED, DRIVEN = range(6)


class Step(NamedTuple):
    """One move in the world."""

    s: int
    a: int
    move: int  # differs from a on a slip
    r: float
    s_next: int
    fell: bool
    done: bool
    capped: bool


class Update(NamedTuple):
    """The terms of `new = old + alpha × (target − old)`, where `target = reward + discount × future`."""

    s: int
    a: int
    old: float
    alpha: float
    reward: float
    discount: float
    future: float
    target: float
    new: float


@dataclass
class Progress(Record):
    """Where an agent stands."""

    dice: int = 0
    s: int = 0
    a: int = NONE  # chosen already, if the rule needed A′
    how: int = GREEDY
    steps: int = 0
    episodes: int = 0
    episode_steps: int = 0
    episode_return: float = 0.0
    total_return: float = 0.0  # of the finished episodes
    falls: int = 0
    capped: int = 0
    largest_value: float = 0.0  # beyond this the values have diverged
    diverged: int = 0
    traces: int = 0  # entries in use in Agent.traces,
    episode: int = 0  # in Agent.episode
    model: int = 0  # and in Agent.model
    settled_steps: int = 0  # steps of this episode that have had their update
    improvements: int = 0
    held_move: int = NONE  # a driven move whose update waits for the next key,
    held_s_next: int = 0  # and where it led

    # The latest step and its update, for showing.
    last_s: int = NONE
    last_a: int = 0
    last_how: int = GREEDY
    last_move: int = 0
    last_r: float = 0.0
    last_s_next: int = 0
    last_a_next: int = NONE
    last_capped: int = 0
    update_s: int = NONE
    update_a: int = 0
    update_old: float = 0.0
    update_alpha: float = 0.0
    update_reward: float = 0.0
    update_discount: float = 0.0
    update_future: float = 0.0
    update_target: float = 0.0
    update_new: float = 0.0
    update_detail: int = 0  # how many rewards are in the return, or which of two tables learned


class Pairs(NamedTuple):
    """A list of state-action pairs with two numbers each. Progress says how many are in use."""

    s: NDArray[np.int64]
    a: NDArray[np.int64]
    value: Floats  # a trace, or a reward
    alpha: Floats  # the pair's step size when it was listed


class Rates(NamedTuple):
    """The settings, as numbers."""

    gamma: float
    lam: float
    alpha: Schedule
    exploration: Schedule  # ε, or the temperature
    softmax: bool
    replacing: bool
    n: int
    planning_steps: int
    evaluation_episodes: int
    max_steps: int
    initial_q: float
    rule_rows: int  # of Agent.padded, that a user's rule is given


class Agent(NamedTuple):
    """An array that the agent's rule has no use for is empty."""

    table: Table
    padded: Floats  # table.q and one more row, for a user's rule: see wiring.py
    visits: NDArray[np.int64]  # [s, a]
    rates: Rates
    policy: Floats  # [s, a]: the probabilities of a given policy
    halves: Floats  # [2, s, a]: the two tables of Double Q-learning
    traces: Pairs
    episode: Pairs  # the steps of this episode
    model: Pairs  # the pairs tried so far, with their last reward
    model_next: NDArray[np.int32]  # [s, a]: their last S′, or NONE for the end
    place: NDArray[np.int32]  # [s, a]: where a pair stands in `episode` or `model`, or NONE
    returns_seen: NDArray[np.int64]  # [s, a]: first-visit returns averaged so far
    returns: Floats  # of episode k, at k modulo the length
    lengths: NDArray[np.int64]  # likewise
    odds: Floats  # [a]: scratch space for softmax
    now: Progress
