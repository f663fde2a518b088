"""What a choice of actions can bring about: getting somewhere, or never leaving."""

import numpy as np

from algorithms.exact.graph import Bits, Ints
from algorithms.exact.model import Model
from algorithms.mdp import Mask

MAX_ACTIONS = 64


def head_for(model: Model, actions: Mask, otherwise: Ints, goals: Ints | None = None) -> Ints:
    """In each state, the one of the actions [a, s] that is likeliest to get nearer the goals, or else the end."""
    depth = model.graph.search(np.array([model.end]) if goals is None else goals, model.moves_of(actions)).depth
    here, there = depth[: model.size], depth.take(model.target)
    nearer = (there > 0) & (there < here)
    progress = (model.expected(nearer.astype(np.float64))) * actions
    return np.where(here > 1, progress.argmax(axis=0), otherwise)


def avoiding(model: Model, actions: Mask, nodes: Ints) -> Mask:
    """[a, s]: those of the actions with which one can keep away from the nodes for ever."""
    risked_by = np.broadcast_to(_as_bits(model.chance > 0), model.target.shape)
    choices = _as_bits(actions)
    doomed = model.graph.search(np.append(nodes, np.flatnonzero(choices == 0)), risked_by, choices).depth > 0
    return actions & ~doomed[: model.size] & ~model.risks(doomed.take(model.target))


def _as_bits(actions: Mask) -> Bits:
    """Pack the first axis into one number, with a bit for each action."""
    if len(actions) > MAX_ACTIONS:
        raise ValueError(f"{len(actions)} actions are too many to solve exactly; the limit is {MAX_ACTIONS}")
    bits = np.zeros(actions.shape[1:], np.min_scalar_type(2 ** len(actions) - 1))
    for a, marked in enumerate(actions):
        bits |= marked.astype(bits.dtype) << a
    return bits


def endless(model: Model, actions: Mask) -> Mask:
    """[a, s]: those of the actions with which one can go on for ever."""
    return avoiding(model, actions, np.array([model.end]))


def surely_reaching(model: Model, goals: Ints) -> Mask:
    """[a, s]: the actions after which one can still reach the goals with probability 1."""
    actions = model.allowed
    while True:
        lost = ~model.graph.leads_to(goals, model.moves_of(actions))
        if not actions[:, lost].any():
            return actions
        actions = avoiding(model, actions, np.flatnonzero(lost))
