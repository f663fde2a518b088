"""The policy by which a run is judged: the one that it evaluates, or else its greedy one."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import Outcome, Policy, outcome
from algorithms.exact.solve import BEYOND_EXACT
from algorithms.greedy import row_max
from algorithms.mdp import Floats, Mdp
from simulator.session.paths import GreedyPath, walk
from simulator.world.world import World

Actions = NDArray[np.integer[Any]]
NOTHING = np.zeros(0)


@dataclass(eq=False, repr=False)
class ReportedPolicy:
    mdp: Mdp
    gamma: float
    actions: Policy
    greedy: Actions  # [s]: the first best action, which the greedy path takes
    estimates: Floats = field(default_factory=lambda: NOTHING)  # [s]: what a run that evaluates the policy has learned,
    visits: Floats = field(default_factory=lambda: NOTHING)  # and from how many visits

    @cached_property
    def path(self) -> GreedyPath:
        return walk(self.mdp, self.greedy.item)

    @cached_property
    def outcome(self) -> Outcome | None:
        return outcome_if_possible(self.mdp, self.gamma, self.actions)


def outcome_if_possible(mdp: Mdp, gamma: float, policy: Policy) -> Outcome | None:
    """None in a world so large that it cannot be worked out."""
    with suppress(*BEYOND_EXACT):
        return outcome(mdp, gamma, policy)
    return None


def greedy_choices(world: World, gamma: float, preferences: Floats) -> tuple[Actions, Policy]:
    """The first of each state's best actions, and the policy to judge. There may be a first axis of runs.

    That is the same, unless delay costs nothing. Walking into a wall then ties with walking on, so the best actions
    share, as they do in learning.
    """
    first = preferences.argmax(axis=-1).astype(np.min_scalar_type(preferences.shape[-1]))
    if gamma < 1 or not world.delay_is_free:
        return first, first
    best = ~(preferences < row_max(preferences)[..., None])
    return first, best / best.sum(axis=-1, keepdims=True)
