"""The policy by which a run is judged: the one that it evaluates, or else its greedy one."""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.outcome import Outcome, Policy, outcome
from algorithms.exact.solve import BEYOND_EXACT
from algorithms.mdp import ACTIONS, Floats, Mdp
from simulator.world.level import Level

# For each set of actions, written as bits: its first action, and equal chances for all. The empty set counts as full.
_SETS = np.unpackbits(np.array([[255], *np.arange(1, 2**ACTIONS)[:, None]], np.uint8), 1, ACTIONS, "little")
_FIRST, _SHARED = _SETS.argmax(axis=1).astype(np.uint8), _SETS / _SETS.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False, repr=False)
class ReportedPolicy:
    mdp: Mdp
    gamma: float
    actions: Policy
    estimates: Floats = field(default_factory=lambda: np.zeros(0))  # [s]: what a run that evaluates it has learned,
    visits: Floats = field(default_factory=lambda: np.zeros(0))  # and from how many visits

    @cached_property
    def outcome(self) -> Outcome | None:
        """None on a level so large that it cannot be worked out."""
        with suppress(*BEYOND_EXACT):
            return outcome(self.mdp, self.gamma, self.actions)
        return None


def greedy_choice(level: Level, gamma: float, best: NDArray[np.uint8]) -> Policy:
    """The first of each state's best actions, which are given as bits.

    Where delay costs nothing, walking into a wall ties with walking on. There they share, as they do in learning.
    """
    choice: Policy = (_SHARED if gamma == 1 and level.rules.step == 0 else _FIRST)[best]
    return choice
