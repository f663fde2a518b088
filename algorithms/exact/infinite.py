"""With γ = 1, sets aside the states whose value is infinite, as far as the signs of the rewards show it."""

from dataclasses import replace

import numpy as np

from algorithms.exact.graph import Ints
from algorithms.exact.model import Model
from algorithms.exact.routes import endless, head_for, surely_reaching
from algorithms.mdp import Mask


def without_infinite(model: Model) -> Model:
    """Loops that both pay and cost are left for policy iteration to judge."""
    if model.gamma < 1:
        return model
    pays = model.expected(model.reward) > 0
    if (model.reward[model.target != model.end] > 0).any():
        paying = endless(model, pays)
        if paying.any():
            model = without_paying(model, np.asarray(paying.any(axis=0)), paying.argmax(axis=0))
        if (endless(model, model.allowed) & pays).any():
            return model
    safe = surely_reaching(model, np.append(np.flatnonzero(resting(model)), model.end))
    lost = ~np.asarray(safe.any(axis=0))
    return _set_aside(model, lost, -np.inf, safe | lost) if lost.any() else model


def resting(model: Model) -> Mask:
    """The states from which one can wander for ever at no cost."""
    free = model.allowed & (model.expected(model.reward) == 0)
    return np.asarray((endless(model, free) if free.any() else free).any(axis=0))


def without_paying(model: Model, loops: Mask, actions: Ints) -> Model:
    """The actions pay for ever in the loops. States that can reach them are worth +inf, and head for them."""
    goals = np.flatnonzero(loops)
    gaining = model.graph.leads_to(goals, model.moves_of(model.allowed))
    chosen = model.as_mask(head_for(model, model.allowed, actions, goals))
    return _set_aside(model, gaining, np.inf, np.where(gaining, chosen, model.allowed))


def _set_aside(model: Model, states: Mask, value: float, allowed: Mask) -> Model:
    return replace(
        model,
        target=np.where(states, model.end, model.target),
        reward=np.where(states, 0.0, model.reward),
        allowed=allowed,
        infinite=np.where(states, value, model.infinite),
    )
