"""Policy iteration with direct solves. It starts from any policy, even one that never finishes (Puterman, ch. 9-10)."""

import numpy as np

from algorithms.exact.chain import Chain, Values
from algorithms.exact.graph import Ints
from algorithms.exact.infinite import without_paying
from algorithms.exact.model import Model, SolvedValues, policy_moves
from algorithms.exact.routes import endless
from algorithms.mdp import Floats, Mask

SAME_GAIN = 1e-11  # relative


class PolicyIteration:
    """Actions are ranked by gain, then by value, then by whether they lead into a loop that beats finishing."""

    def __init__(self, model: Model) -> None:
        self.model, self.rounds = model, 0
        self.v = np.full(model.size, -np.inf)
        self.actions = np.zeros(model.size, np.intp)
        self._tried: set[int] = set()

    def step(self, actions: Ints) -> SolvedValues | None:
        """Evaluate the actions into `v` and improve them into `actions`. Returns None until they are optimal."""
        model, before = self.model, self.v
        chain = Chain(model, policy_moves(model.chance, actions))
        self.rounds += 1
        self._tried.add(hash(actions.tobytes()))
        if (paying := chain.lap_rewards > 0).any():
            loops = ~chain.may_reach(np.append(chain.anchors[~paying], model.end))
            self.model = without_paying(model, loops, actions)
            self.actions = np.where(self.model.infinite > 0, self.model.allowed.argmax(axis=0), actions)
            self._tried.clear()
            return None

        values, tied = chain.values(model.reward - chain.gain), model.allowed
        self.v = values.v
        if chain.gain.any():
            after = model.after(chain.gain)
            by_gain = Values(chain.gain, after - chain.gain, SAME_GAIN * (np.abs(after) + np.abs(chain.gain)))
            tied = self._improve(actions, tied, by_gain)
            if self._is_new():
                return None

        residual = np.where(tied, model.expected(values.td_errors + values.rounding), 0.0).max(axis=0)
        errors = chain.error_bounds(values.v, np.maximum(residual, _own_residual(chain, values)))
        tied = self._improve(actions, tied, values)
        # Rounding elsewhere can make an equal action look better. If switching moved no value, stop.
        idle = (np.abs(values.v - before) <= errors).all() and errors.max() <= 1e-13 * np.abs(values.v).max()
        if self._is_new() and not idle:
            return None

        if model.gamma == 1 and (losing := (values.v < -errors) & (chain.gain == 0)).any():
            # Unless some move pays, a loop without gain has one value throughout, so it lies among the losing states.
            pays = (model.reward[model.target != model.end] > 0).any()
            looping = endless(model, tied if pays else tied & losing)
            if looping[:, losing].any():
                delay = chain.values(np.broadcast_to(-values.v, model.reward.shape))
                self._improve(actions, looping | model.as_mask(actions), delay)
                if self._is_new():
                    self.v = np.full(model.size, -np.inf)
                    return None
        return SolvedValues(values.v + chain.infinite() + model.infinite, errors, actions, tied)

    def _improve(self, actions: Ints, among: Mask, values: Values) -> Mask:
        """Switch only to what is better beyond rounding. Returns the actions that tie with the present ones."""
        model, present = self.model, (actions, np.arange(len(actions)))
        advantage, rounding = model.expected(values.td_errors), model.expected(values.rounding)
        margin = rounding + rounding[present] + np.abs(advantage[present])
        advantage -= advantage[present]
        better = among & (advantage > margin)
        self.actions = np.where(better.any(axis=0), np.where(better, advantage, 0.0).argmax(axis=0), actions)
        return among & (advantage >= -margin)

    def _is_new(self) -> bool:
        return hash(self.actions.tobytes()) not in self._tried


def evaluation(model: Model, policy: Floats) -> SolvedValues:
    """The values of a policy [a, s]."""
    chain = Chain(model, policy_moves(model.chance, policy))
    values = chain.values(model.reward - chain.gain)
    errors = chain.error_bounds(values.v, _own_residual(chain, values))
    return SolvedValues(values.v + chain.infinite(), errors, policy.argmax(axis=0), model.allowed)


def _own_residual(chain: Chain, values: Values) -> Floats:
    """How far the values may be from satisfying the policy's own Bellman equation."""
    return np.abs(chain.mean(values.td_errors)) + chain.mean(values.rounding)
