"""An MDP laid out for whole-array arithmetic: only the states that act, with states along the last axis.

In this folder, index m is a *move*: one of a state's outcomes. The states are followed by two nodes, `end` and `fall`.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.exact.graph import Graph, Ints
from algorithms.mdp import END, FALL, ONWARD, Floats, Mask, Mdp

ROUNDING = 4 * float(np.finfo(np.float64).eps)  # relative error of a short sum


def without_layers(mdp: Mdp) -> Mdp:
    """The same MDP in one layer: each fall becomes an ordinary move to a start in its layer.

    Outcome m is repeated for each start i, as outcome i × outcomes + m.
    """
    if not mdp.layer:
        return mdp
    falls, offset = mdp.event == FALL, mdp.landing // mdp.layer * mdp.layer
    starts = mdp.starts if falls.any() else mdp.starts[:1]
    return mdp._replace(
        outcomes=np.hstack([mdp.outcomes + i * falls.shape[1] for i in range(len(starts))]),
        chance=np.tile(mdp.chance / len(starts), len(starts)),
        landing=np.hstack([np.where(falls, offset + start, mdp.landing) for start in starts]),
        reward=np.tile(mdp.reward, len(starts)),
        event=np.tile(np.where(falls, ONWARD, mdp.event), len(starts)),
        layer=0,
    )


def move_chances(mdp: Mdp) -> Floats:
    """[a, m, s]: the chance of move m. The last axis has length 1 if the states share their chances."""
    rows = mdp.chance if len(mdp.chance) == 1 else mdp.chance[mdp.states]
    chance = np.zeros((mdp.actions, mdp.landing.shape[1], len(rows)))
    for (a, j), m in np.ndenumerate(mdp.outcomes):
        chance[a, m] += rows[:, a, j]
    return chance


def policy_moves(chance: Floats, policy: NDArray[Any]) -> Floats:
    """[m, s]: the chance of each move under probabilities [a, s], or under one action for each state [s]."""
    moves: Floats
    if chance.shape[2] == 1:
        moves = chance[:, :, 0].T[:, policy] if policy.ndim == 1 else chance[:, :, 0].T @ policy
    elif policy.ndim == 1:
        moves = chance[policy, :, np.arange(len(policy))].T
    else:
        moves = np.einsum("ams,as->ms", chance, policy)
    return moves


class SolvedValues(NamedTuple):
    v: Floats
    errors: Floats  # [s]: bounds on the error of v
    actions: Ints | None  # [s]: a policy that attains v, unless any tied actions do
    tied: Mask  # [a, s]: the actions that are as good, as far as rounding can tell


@dataclass(frozen=True, eq=False)
class Model:
    chance: Floats  # [a, m, s or 1]
    target: Ints  # [m, s]: a state, `end` or `fall`
    reward: Floats  # [m, s]
    starts: Ints
    gamma: float
    allowed: Mask  # [a, s]
    infinite: Floats  # [s]: ±inf where the state is known to be worth that and is set aside, else 0

    @classmethod
    def of(cls, mdp: Mdp, gamma: float) -> "Model":
        """A move to a state outside `mdp.states` ends the episode."""
        mdp = without_layers(mdp)
        size, states = len(mdp.states), mdp.states.astype(np.intp)
        number = np.full(len(mdp.landing), size)
        number[states] = np.arange(size)
        target = number.take(mdp.landing.take(states, axis=0).T)
        reward, event = mdp.reward.take(states, axis=0).T.copy(), mdp.event.take(states, axis=0).T.copy()
        target[event == END], target[event == FALL] = size, size + 1
        allowed = np.ones((mdp.actions, size), np.bool_)
        return cls(move_chances(mdp), target, reward, number[mdp.starts], float(gamma), allowed, np.zeros(size))

    @property
    def size(self) -> int:
        return int(self.target.shape[1])

    @property
    def end(self) -> int:
        return self.size

    @property
    def fall(self) -> int:
        return self.size + 1

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.target, self.starts)

    def exploring(self, epsilon: float) -> "Model":
        """The model in which chance ε swaps the action for a random one. Its optimum is the best ε-greedy policy."""
        return replace(self, chance=(1 - epsilon) * self.chance + epsilon * self.chance.mean(axis=0))

    def after(self, v: Floats) -> Floats:
        """[m, s]: V(S′)."""
        return np.append(v, (0.0, v[self.starts].mean())).take(self.target)

    def expected(self, of_moves: Floats) -> Floats:
        """[a, s]: each action's expectation of a quantity [m, s]."""
        shared = self.chance.shape[2] == 1
        mean: Floats = self.chance[:, :, 0] @ of_moves if shared else np.einsum("ams,ms->as", self.chance, of_moves)
        return mean

    def action_values(self, v: Floats) -> Floats:
        """[a, s]: Σ p(s′, r | s, a) [r + γ V(s′)]."""
        return self.expected(self.reward + self.gamma * self.after(v))

    def td_errors(self, v: Floats, reward: Floats | float) -> tuple[Floats, Floats]:
        """[m, s]: r + γ V(s′) − V(s), and a bound on its rounding.

        Values are subtracted first, so that rounding follows the size of their differences and not their own.
        """
        start = v[self.starts[0]]
        error = np.append(v, (0.0, start)).take(self.target)
        error -= v
        if len(self.starts) > 1:
            error[self.target == self.fall] += (v[self.starts] - start).mean()
        error *= self.gamma
        discounted_away = (1 - self.gamma) * v
        rounding = np.abs(error)
        rounding += np.abs(reward)
        rounding += np.abs(discounted_away)
        rounding *= ROUNDING
        error += reward
        error -= discounted_away
        return error, rounding

    def only_allowed(self, scores: Floats) -> Floats:
        return scores if self.allowed.all() else np.where(self.allowed, scores, -np.inf)

    def moves_of(self, actions: Mask) -> Mask:
        """[m, s]: the moves that the actions [a, s] may make."""
        return _any_possible(self.chance.swapaxes(0, 1) > 0, actions)

    def risks(self, moves: Mask) -> Mask:
        """[a, s]: the actions that may make one of the moves [m, s]."""
        return _any_possible(self.chance > 0, moves)

    def enters(self, states: Mask) -> Mask:
        """[m, s]: the moves that may lead into the states."""
        return np.append(states, [False, bool(states[self.starts].any())]).take(self.target)

    def as_mask(self, actions: Ints) -> Mask:
        mask: Mask = np.arange(len(self.chance))[:, None] == actions
        return mask


def _any_possible(possible: Mask, marked: Mask) -> Mask:
    """[i, s]: whether some k has both `possible[i, k, s or 1]` and `marked[k, s]`."""
    return np.array([(marked[row[:, 0]] if row.shape[1] == 1 else marked & row).any(axis=0) for row in possible])
