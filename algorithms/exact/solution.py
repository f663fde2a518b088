"""A solution in the MDP's own numbering. What follows from the values is worked out when first asked for."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from algorithms.exact.model import ROUNDING, Model, SolvedValues
from algorithms.exact.routes import head_for
from algorithms.mdp import Floats, Indices, Mask, Mdp


@dataclass(frozen=True, eq=False)
class Solution:
    iterations: int  # sweeps and policy evaluations
    seconds: float  # without importing and compiling
    _mdp: Mdp = field(repr=False)
    _model: Model = field(repr=False)
    _solved: SolvedValues = field(repr=False)

    @cached_property
    def v(self) -> Floats:
        """[s]: NaN where the agent does not act; ±inf, or NaN if it could be either, where no finite value exists."""
        return self._in_all_states(self._solved.v, np.nan)

    @cached_property
    def q(self) -> Floats:
        """[s, a], with the conventions of v."""
        return self._in_all_states(self._q, np.nan)

    @cached_property
    def best(self) -> Mask:
        """[s, a]: the actions that no other beats by more than the error."""
        return self._in_all_states(self._best, 0) > 0

    @cached_property
    def policy(self) -> Floats:
        """[s, a]: 1 for one best action, which makes progress. Followed ε-greedily, an optimal one attains v."""
        model, (v, _, actions, tied) = self._model, self._solved
        choices = self._best & tied
        if actions is None:
            actions = np.where(choices, 2, tied).argmax(axis=0)
        elif model.gamma == 1:  # a rounding-sized loss adds up over a long episode, so keep the evaluated actions
            proven = model.as_mask(actions) & choices
            choices = np.where(model.graph.leads_to(np.array([model.end]), model.moves_of(proven)), proven, choices)
        choices = np.where((v == np.inf) | ~choices.any(axis=0), model.as_mask(actions), choices)
        otherwise = np.where(choices[actions, np.arange(model.size)], actions, choices.argmax(axis=0))
        return self._in_all_states(model.as_mask(head_for(model, choices, otherwise)), 0)

    @property
    def error(self) -> float:
        """A bound on the error of every finite value."""
        return float(self._solved.errors[np.isfinite(self._solved.v)].max(initial=0))

    @property
    def never_finishes(self) -> Indices:
        """The states that cannot be sure to escape an endless cost."""
        return self._mdp.states[~(self._solved.v > -np.inf)]

    @property
    def pays_for_ever(self) -> Indices:
        """The states that can reach a loop with a positive gain."""
        return self._mdp.states[~(self._solved.v < np.inf)]

    @cached_property
    def _finite_v(self) -> Floats:
        return np.where(np.isfinite(self._solved.v), self._solved.v, 0.0)

    @cached_property
    def _q(self) -> Floats:
        model, v = self._model, self._solved.v
        q = model.action_values(self._finite_v)
        if np.isfinite(v).all():
            return q
        up, down = model.risks(model.enters(~(v < np.inf))), model.risks(model.enters(~(v > -np.inf)))
        return np.select([up & down, up, down], [np.nan, np.inf, -np.inf], q)

    @cached_property
    def _best(self) -> Mask:
        model, q = self._model, np.where(np.isnan(self._q), -np.inf, self._q)
        error = self._solved.errors + ROUNDING * np.abs(self._finite_v)
        margin = model.expected(model.gamma * model.after(error) + ROUNDING * np.abs(model.reward))
        best: Mask = q + margin >= (q - margin).max(axis=0)
        return best

    def _in_all_states(self, table: Floats | Mask, elsewhere: float) -> Floats:
        full = np.full((len(self._mdp.landing), *table.shape[:-1]), elsewhere, np.float64)
        full[self._mdp.states] = table.T
        return full
