"""What becomes of a policy that is followed from the start, slips included: worked out exactly, never sampled."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.chain import Chain
from algorithms.exact.graph import SMALL, reached_from
from algorithms.exact.model import ROUNDING, Model, move_chances, policy_moves, without_layers
from algorithms.mdp import END, FALL, ONWARD, Floats, Indices, Mdp

Policy = Floats | NDArray[np.integer[Any]]  # probabilities [s, a], or one action for each state [s]


class Outcome(NamedTuple):
    value: float  # the expected discounted return; ±inf, or NaN if it could be either, where none is finite
    finishes: float  # the chance that the episode ends
    ends: dict[int, float]  # the chance of ending at each terminal state that can be reached
    steps: float  # expected in an episode; inf if it may never end
    falls: float  # expected in an episode; inf if they may go on for ever


class Flows(NamedTuple):
    states: Indices  # those that the policy can reach, ascending
    moves: Floats  # [i, m]: how often an episode makes move m in `states[i]`; an endless loop counts about once


def outcome(mdp: Mdp, gamma: float, policy: Policy) -> Outcome:
    return _walked(mdp, gamma, policy) or _solved(mdp, gamma, policy)


def flows(mdp: Mdp, policy: Policy) -> Flows:
    states, chain = _chain(mdp, policy)
    return Flows(states, _by_outcome(mdp, chain.moves * chain.visits()))


def _walked(mdp: Mdp, gamma: float, policy: Policy) -> Outcome | None:
    """The outcome of an episode that leaves nothing to chance, and ends or loops without a fall. Otherwise None."""
    if len(mdp.starts) > 1 or not mdp.deterministic:
        return None
    s, value, discount = mdp.starts.item(), 0.0, 1.0
    seen: dict[int, float] = {}  # each state, and what the move from it pays
    while s not in seen:
        a = int(policy.item(s) if policy.ndim == 1 else policy[s].argmax())
        if policy.ndim == 2 and policy.item(s, a) < 1:
            return None
        move = s, a
        seen[s] = reward = mdp.reward.item(move)
        value, discount = value + discount * reward, discount * gamma
        s, event = mdp.landing.item(move), mdp.event.item(move)
        if event != ONWARD:
            return Outcome(value, 1.0, {s: 1.0}, float(len(seen)), 0.0) if event == END else None
    lap = [*seen.values()][[*seen].index(s) :]
    if gamma < 1:
        value += discount * float(np.average(lap, weights=gamma ** np.arange(len(lap)))) / (1 - gamma)
    elif max(lap) >= 0:  # the rewards may cancel, which takes more care
        return None
    return Outcome(value if gamma < 1 else -np.inf, 0.0, {}, np.inf, 0.0)


def _solved(mdp: Mdp, gamma: float, policy: Policy) -> Outcome:
    states, chain = _chain(mdp, policy)
    model, loops = chain.model, chain.anchors
    visits = chain.visits()
    chance, event = _by_outcome(mdp, chain.moves).T, mdp.event[states].T
    made = chance * visits

    ending, falling = (event == END) & (chance > 0), (event == FALL) & (chance > 0)
    terminals, which = np.unique(mdp.landing[states].T[ending], return_inverse=True)
    chances = np.bincount(which, made[ending], len(terminals))
    chances = chances / (chances.sum() + visits[loops].sum())  # rounding apart, that sum is 1
    ends = {s: chance for s, chance in zip(terminals.tolist(), chances.tolist(), strict=True) if chance > 0}

    falls = float(made[event == FALL].sum())
    if not len(loops):
        finishes, steps = 1.0, float(visits.sum())
    else:
        finishes, steps = float(chances.sum()), np.inf
        falls = np.inf if chain.may_reach(np.flatnonzero(falling.any(axis=0)))[loops].any() else falls

    if gamma < 1:
        value = Chain(replace(model, gamma=gamma), chain.moves).visits() @ chain.mean(model.reward)
    elif not len(loops):
        value = visits @ chain.mean(model.reward)
        value = value * (abs(value) > ROUNDING * (visits @ chain.mean(np.abs(model.reward)))) + 0.0  # they may cancel
    else:
        with np.errstate(invalid="ignore"):
            value = (chain.values(model.reward - chain.gain).v + chain.infinite())[model.starts].mean()
    return Outcome(float(value), finishes, ends, steps, falls)


def _by_outcome(mdp: Mdp, of_moves: Floats) -> Floats:
    """[s, m] from [m, s], adding up the copies of each outcome that `without_layers` makes."""
    total: Floats = of_moves.reshape(-1, mdp.landing.shape[1], of_moves.shape[1]).sum(axis=0).T
    return total


def _chain(mdp: Mdp, policy: Policy) -> tuple[Indices, Chain]:
    """The states that the policy can reach, and its undiscounted chain on those alone."""
    mdp = without_layers(mdp)
    everywhere = move_chances(mdp._replace(states=np.arange(mdp.size, dtype=np.uint32)))
    moves = policy_moves(everywhere, policy.astype(np.intp) if policy.ndim == 1 else policy.T).T
    reached = reached_from(mdp.starts, mdp.landing, (moves > 0) & (mdp.event == ONWARD), len(mdp.states) > SMALL)
    states = np.sort(reached).astype(np.uint32)
    return states, Chain(Model.of(mdp._replace(states=states), 1.0), np.ascontiguousarray(moves[states].T))
