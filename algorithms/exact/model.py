"""An MDP laid out for whole-array arithmetic: only the states that act, with states along the last axis."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from algorithms.exact.graph import Graph, Ints, Mask
from algorithms.mdp import END, FALL, Floats, Mdp

ROUNDING = 4 * float(np.finfo(np.float64).eps)  # relative error of a short sum


def outcome_chances(mdp: Mdp) -> Floats:
    """[a, m]."""
    chances = np.zeros((mdp.actions, mdp.landing.shape[1]))
    np.add.at(chances, (np.arange(mdp.actions)[:, None], mdp.outcomes), mdp.chance[0])
    return chances


class Answer(NamedTuple):
    v: Floats
    errors: Floats  # [s]: bounds on the error of v
    actions: Ints | None  # [s]: a policy that attains v, unless any tied actions do
    tied: Mask  # [a, s]: the actions that are as good, as far as rounding can tell


@dataclass(frozen=True, eq=False)
class Model:
    chance: Floats  # [a, m]
    target: Ints  # [m, s]: a state, `end` or `fall`
    reward: Floats  # [m, s]
    starts: Ints
    gamma: float
    allowed: Mask  # [a, s]
    infinite: Floats  # [s]: ±inf where the state is known to be worth that and is set aside, else 0

    @classmethod
    def of(cls, mdp: Mdp, gamma: float) -> "Model":
        size, states = len(mdp.states), mdp.states.astype(np.intp)
        number = np.full(len(mdp.landing), size)
        number[states] = np.arange(size)
        target = number.take(mdp.landing.take(states, axis=0).T)
        reward, event = mdp.reward.take(states, axis=0).T.copy(), mdp.event.take(states, axis=0).T.copy()
        target[event == END], target[event == FALL] = size, size + 1
        allowed = np.ones((mdp.actions, size), np.bool_)
        return cls(outcome_chances(mdp), target, reward, number[mdp.starts], float(gamma), allowed, np.zeros(size))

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

    def action_values(self, v: Floats) -> Floats:
        """[a, s]: Σ p(s′, r | s, a) [r + γ V(s′)]."""
        return self.chance @ (self.reward + self.gamma * self.after(v))

    def td_errors(self, v: Floats, reward: Floats | float) -> tuple[Floats, Floats]:
        """[m, s]: r + γ V(s′) − V(s), and a bound on its rounding.

        Values are subtracted first, so that rounding follows the size of their differences and not their own.
        """
        start = v[self.starts[0]]
        rise = np.append(v, (0.0, start)).take(self.target)
        rise -= v
        if len(self.starts) > 1:
            rise[self.target == self.fall] += (v[self.starts] - start).mean()
        rise *= self.gamma
        faded = (1 - self.gamma) * v
        rounding = np.abs(rise)
        rounding += np.abs(reward)
        rounding += np.abs(faded)
        rounding *= ROUNDING
        rise += reward
        rise -= faded
        return rise, rounding

    def only_allowed(self, scores: Floats) -> Floats:
        return scores if self.allowed.all() else np.where(self.allowed, scores, -np.inf)

    def moves_of(self, actions: Mask) -> Mask:
        """[m, s]: the moves that the actions [a, s] may make."""
        return np.array([actions[column > 0].any(axis=0) for column in self.chance.T])

    def risks(self, moves: Mask) -> Mask:
        """[a, s]: the actions that may make one of the moves [m, s]."""
        return np.array([moves[row > 0].any(axis=0) for row in self.chance])

    def enters(self, states: Mask) -> Mask:
        """[m, s]: the moves that may lead into the states."""
        return np.append(states, [False, bool(states[self.starts].any())]).take(self.target)

    def as_mask(self, actions: Ints) -> Mask:
        mask: Mask = np.arange(len(self.chance))[:, None] == actions
        return mask
