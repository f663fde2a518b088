"""Bounds the error of any values by their Bellman residual, times the number of steps over which it can add up."""

import numpy as np

from algorithms.exact.model import ROUNDING, Model, SolvedValues
from algorithms.mdp import Floats


def wanted_error(size: float) -> float:
    """For values of this size: under 1e-6, less if they are tiny, and relative if float64 cannot do better."""
    return 5e-7 * min(size, 1.0) if size < 1e9 else 1e-12 * size


class Bound:
    def __init__(self, model: Model) -> None:
        self.model = model
        ends = model.target == model.end
        self.least_cost = -float(np.where(ends, -1e300, model.reward).max())
        self.best_ending = float(model.reward[ends].max(initial=0))

    def horizon(self, v: Floats, residual: float = 0.0) -> float:
        """The most discounted steps that an optimal or a greedy policy can take, on average."""
        gamma, cost = self.model.gamma, self.least_cost
        # If every step costs, a long episode would show in the values.
        by_cost = (self.best_ending - min(float(v.min()), 0) + cost) / (cost - residual) if cost > residual else np.inf
        return min(by_cost, 1 / (1 - gamma) if gamma < 1 else np.inf)

    def wanted_residual(self, v: Floats) -> float:
        """Small enough to certify values like these, or else as small as rounding lets it get."""
        size = float(np.abs(v).max())
        return max(wanted_error(size) / self.horizon(v) / 2, ROUNDING * size)

    def certify(self, v: Floats) -> SolvedValues | None:
        """The values with their error bound, or None if that bound is too large."""
        model = self.model
        errors, rounding = model.td_errors(v, model.reward)
        advantage, rounding = model.only_allowed(model.expected(errors)), model.expected(rounding)
        at_least = (advantage - rounding).max(axis=0)
        advantage += rounding
        residual = max(float(advantage.max()), -float(at_least.min()), 0.0)
        error = residual * self.horizon(v, residual)
        if not error <= wanted_error(float(np.abs(v).max())):
            return None
        return SolvedValues(v + model.infinite, np.full(model.size, error), None, advantage >= at_least)
