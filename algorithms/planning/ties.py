"""Choosing among equally good actions, so that the policy earns their value and does not put it off for ever."""

import numpy as np

from algorithms.exact.graph import Ints
from algorithms.exact.model import Model
from algorithms.exact.routes import endless, head_for
from algorithms.mdp import Mask


def break_ties(model: Model, best: Mask, worth_nothing: Mask) -> Ints:
    """[s]: one of the best actions [a, s]. It heads for the end, or else for where nothing is left to gain or lose."""
    resting = endless(model, best & worth_nothing & (model.expected(model.reward) == 0))
    rests = resting.any(axis=0)
    actions = np.where(rests, resting.argmax(axis=0), best.argmax(axis=0))
    return head_for(model, best, head_for(model, best, actions, np.flatnonzero(rests)))
