"""The Markov chain of one policy, and its values by direct solves (Puterman, *Markov Decision Processes*, ch. 8)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from algorithms.exact.graph import Ints
from algorithms.exact.linear import Solver, factorize
from algorithms.exact.model import ROUNDING, Model
from algorithms.exact.spread import spread
from algorithms.mdp import Floats, Mask

NO_GAIN = 1e-12  # a loop whose rewards cancel to this share of their size breaks even
VERY_LARGE = 100_000  # states
RARE_ESCAPE = 1e-3  # if nearly every try ends in a fall, the chances that `spread` neglects may matter


class Values(NamedTuple):
    v: Floats
    td_errors: Floats  # [m, s], of values with twice the digits of v
    rounding: Floats  # [m, s], of those


class Chain:
    """With γ = 1 it may have loops that it never leaves. Each is cut at one state, its *anchor*.

    A *lap* runs from an anchor back to it. The *leak* of a state is its chance of ending, with discounting as an end.
    """

    def __init__(self, model: Model, moves: Floats) -> None:
        self.model, self.moves = model, moves  # [m, s]: probabilities
        self.anchors = self._find_anchors()
        flow = model.gamma * moves
        flow[:, self.anchors] = 0
        falls = (flow * (model.target == model.fall)).sum(axis=0)
        leak = (flow * (model.target == model.end)).sum(axis=0)
        leak += 1 - model.gamma
        leak[self.anchors] = 1
        self._flow, self._leak, self._fall_chance = flow * (model.target < model.size), leak, falls

    @cached_property
    def _before_fall(self) -> Solver:
        """Falls would join every pit to every start, so they are solved for apart."""
        return factorize(self.model.target, self._flow, self._leak + self._fall_chance)

    @cached_property
    def _falls(self) -> Floats:
        return self._before_fall.totals(self._fall_chance) if self._fall_chance.any() else self._fall_chance

    @cached_property
    def _escape(self) -> float:
        """The chance of getting from the start to an end without a fall."""
        if not self._fall_chance.any():
            return 1.0
        return max(float(self._before_fall.totals(self._leak)[self.model.starts].mean()), 1e-150)

    def _find_anchors(self) -> Ints:
        model, possible = self.model, self.moves > 0
        if model.gamma < 1 or (ends := model.graph.leads_to(np.array([model.end]), possible)).all():
            return np.empty(0, np.intp)
        # An anchor that is often visited keeps the sums short, so first try where the likeliest moves lead.
        trapped = np.flatnonzero(~ends)
        likely = np.append(model.target[self.moves.argmax(axis=0), np.arange(model.size)], (model.end, model.starts[0]))
        for _ in range(model.size.bit_length()):
            likely = likely[likely]
        likely = likely[trapped]
        return model.graph.one_of_each_loop(np.append(likely[likely < model.size], trapped), possible)

    def mean(self, of_moves: Floats) -> Floats:
        mean: Floats = (self.moves * of_moves).sum(axis=0)
        return mean

    def total(self, b: Floats, at_anchors: Floats | float = 0.0) -> Floats:
        """The expected discounted sum of b until the end or an anchor."""
        b = b.copy()
        b[self.anchors] = at_anchors
        x = self._before_fall.totals(b)
        return x + self._falls * (float(x[self.model.starts].mean()) / self._escape)

    def visits(self) -> Floats:
        """[s]: the expected discounted number of visits from the start, until the end or an anchor."""
        begins = np.bincount(self.model.starts, minlength=self.model.size) / len(self.model.starts)
        visits = spread(self.model.target, self._flow, begins) if self.model.size > VERY_LARGE else None
        if visits is not None and (escape := float(visits @ self._leak)) > RARE_ESCAPE:
            return visits / escape
        return self._before_fall.visits(begins) / self._escape

    def _per_lap(self, b: Floats) -> Floats:
        return (b + self.mean(self.model.after(self.total(b))))[self.anchors]

    @cached_property
    def _lap_length(self) -> Floats:
        return self._per_lap(np.ones(self.model.size))

    def _per_step(self, per_lap: Floats) -> Floats:
        return self.total(np.zeros(self.model.size), per_lap / self._lap_length)

    def average(self, b: Floats) -> Floats:
        """The mean of b per step in the long run."""
        return self._per_step(self._per_lap(b)) if len(self.anchors) else np.zeros_like(b)

    @cached_property
    def lap_rewards(self) -> Floats:
        """[anchor]: the expected reward from one visit to the next."""
        if not len(self.anchors):
            return np.empty(0)
        net, gross = (self._per_lap(self.mean(each)) for each in (self.model.reward, np.abs(self.model.reward)))
        return np.where(np.abs(net) > NO_GAIN * gross, net, 0.0)

    @cached_property
    def gain(self) -> Floats:
        """The reward per step in the long run."""
        return self._per_step(self.lap_rewards) if self.lap_rewards.any() else np.zeros(self.model.size)

    def may_reach(self, states: Ints) -> Mask:
        if not len(states):
            return np.zeros(self.model.size, np.bool_)
        return self.model.graph.leads_to(states, self.moves > 0)

    def infinite(self) -> Floats:
        """[s]: +inf if it may end up gaining for ever, -inf if losing for ever, NaN if either, and else 0."""
        up, down = (self.may_reach(self.anchors[sign * self.lap_rewards > 0]) for sign in (1, -1))
        return np.select([up & down, up, down], [np.nan, np.inf, -np.inf])

    def values(self, reward: Floats) -> Values:
        """The expected sum of rewards [m, s] that have no gain; in a loop, the mean of its partial sums."""
        v = self._centred_total(self.mean(reward))
        for _ in range(4):  # iterative refinement
            errors, rounding = self.model.td_errors(v, reward)
            correction = self._centred_total(self.mean(errors))
            size, change = np.abs(v).max(), np.abs(correction).max()
            if change > 1e-3 * size:  # episodes are so long that the rounding of v swamps its errors
                return Values(v, errors, rounding + ROUNDING * np.abs(v))
            v = v + correction
            if change <= 1e-13 * size:
                break
        errors, more_rounding = self.model.td_errors(correction, errors)
        return Values(v, errors, rounding + more_rounding + ROUNDING * np.abs(correction))

    def _centred_total(self, b: Floats) -> Floats:
        total = self.total(b)
        return total - self.average(total)

    def error_bounds(self, v: Floats, residual: Floats) -> Floats:
        """A residual of the Bellman equation adds to the error once for each visit."""
        errors = np.abs(self.total(residual))
        return errors + self.average(errors) + ROUNDING * np.abs(v)
