"""What sweeps cannot do alone when γ = 1: some values are infinite, and a free loop fits any value at all."""

from typing import NamedTuple

import numpy as np

from algorithms.exact.infinite import resting, without_infinite
from algorithms.exact.model import Model
from algorithms.exact.routes import endless
from algorithms.exact.solve import evaluate, solve
from algorithms.mdp import Floats, Mask, Mdp


class Endless(NamedTuple):
    """The states whose episodes may never end, so that sweeps would not settle. The solver gives their values."""

    states: Mask  # [s]
    v: Floats  # of those states: ±inf, NaN if it could be either, or finite where the rewards cancel
    q: Floats
    best: Mask


def endless_states(mdp: Mdp, gamma: float, policy: Floats | None) -> Endless:
    """Under the policy, or under the best one. The solver runs only if the graph leaves the answer open."""
    states = np.zeros(len(mdp.landing), np.bool_)
    if gamma == 1:
        model = Model.of(mdp, gamma)
        if policy is None and (model.reward[model.target != model.end] <= 0).all():
            states[mdp.states] = without_infinite(model).infinite < 0
        elif policy is None or not _may_end(mdp, model, policy).all():
            exact = solve(mdp, gamma) if policy is None else evaluate(mdp, gamma, policy)
            if policy is None:  # values would go round and round a loop whose rewards cancel
                looping = (endless(model, exact.best[mdp.states].T) & (model.expected(model.reward) > 0)).any(axis=0)
            else:
                looping = ~_may_end(mdp, model, policy)
            states[mdp.states] = looping | ~np.isfinite(exact.v[mdp.states])
            return Endless(states, exact.v[states], exact.q[states], exact.policy[states] > 0)
    q = np.full((int(states.sum()), mdp.actions), -np.inf)
    return Endless(states, q[:, 0], q, q < 0)


def _may_end(mdp: Mdp, model: Model, policy: Floats) -> Mask:
    return model.graph.leads_to(np.array([model.end]), model.moves_of(policy[mdp.states].T > 0))


def has_free_loops(mdp: Mdp) -> bool:
    """Whether a move that does not end the episode can cost nothing."""
    model = Model.of(mdp, 1.0)
    return bool((model.reward[model.target != model.end] >= 0).any())


def attainable_values(mdp: Mdp, policy: Floats, v: Floats) -> Floats:
    """[s]: what the policy earns (v, if that is not finite), or 0 where it is better to wander for ever at no cost.

    Sweeps can settle on values that no policy earns. From these they rise to the optimal ones.
    """
    earned = evaluate(mdp, 1.0, policy).v
    v = np.where(np.isfinite(earned), earned, v)
    rests = mdp.states[resting(Model.of(mdp, 1.0))]
    v[rests] = np.maximum(v[rests], 0.0)
    return v
