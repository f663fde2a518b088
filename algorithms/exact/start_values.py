"""The exact start values of many policies at once, as `outcome` gives them one by one."""

import numpy as np

from algorithms.exact.graph import Ints
from algorithms.exact.model import move_chances, without_layers
from algorithms.exact.outcome import Policy, outcome
from algorithms.mdp import END, FALL, Floats, Mask, Mdp

MAX_DENSE_STATES = 200  # past this, one sparse solve for each policy is quicker
MAX_DENSE_NUMBERS = 2_000_000
MAX_STEPS = 1e6  # a dense solve loses digits where episodes are longer


class StartValues:
    def __init__(self, mdp: Mdp, gamma: float) -> None:
        self._mdp, self._gamma, self._size = mdp, gamma, len(mdp.states)
        flat, states = without_layers(mdp), mdp.states
        self._starts, self._reward = states.searchsorted(mdp.starts), flat.reward[states]
        self._falls, self._ends = flat.event[states] == FALL, flat.event[states] == END
        self._target = np.where(self._ends, self._size, states.searchsorted(flat.landing[states]))
        self._target[self._falls] = self._starts[0]
        self._has_one_path = flat.deterministic and len(mdp.starts) == 1
        self._loops_cost = bool((self._reward[~self._ends] < 0).all())
        if self._size <= MAX_DENSE_STATES:
            self._flow, self._pay, self._leak = self._dense(flat)

    def __call__(self, policies: Policy) -> Floats:
        """[policy], from one action for each state [policy, s] or from probabilities [policy, s, a]."""
        own = policies[:, self._mdp.states]
        if self._has_one_path and own.ndim == 2:
            values = self._walked(own.astype(np.intp))
        elif self._size <= MAX_DENSE_STATES:
            most = MAX_DENSE_NUMBERS // self._size**2
            values = np.concatenate([self._solved(own[first : first + most]) for first in range(0, len(own), most)])
        else:
            values = np.full(len(own), np.nan)
        for index in np.flatnonzero(np.isnan(values)).tolist():  # those that the quick ways leave open
            values[index] = outcome(self._mdp, self._gamma, policies[index]).value
        return values

    def _walked(self, actions: Ints) -> Floats:
        """Each pass doubles the steps that `after` and `paid` cover. The last column is the end."""
        count, size, states = len(actions), self._size, np.arange(self._size)
        first = np.arange(count) * (size + 1)
        after = (np.column_stack([self._target[states, actions], np.full(count, size)]) + first[:, None]).ravel()
        paid, discount = np.column_stack([self._reward[states, actions], np.zeros(count)]).ravel(), self._gamma
        passes = 0
        while passes < size.bit_length() or 1e-18 < discount < 1:
            paid, after, discount, passes = paid + discount * paid[after], after[after], discount**2, passes + 1
        start = first + self._starts[0]
        is_known = (after[start] == first + size) | (self._gamma < 1)
        return np.where(is_known, paid[start], -np.inf if self._loops_cost else np.nan)

    def _dense(self, flat: Mdp) -> tuple[Floats, Floats, Floats]:
        """[s, a, s′]: the chance of going on there; [s, a]: the mean reward, and the chance of ending."""
        size, chance = self._size, move_chances(flat).transpose(2, 0, 1)
        chance = np.broadcast_to(chance, (size, *chance.shape[1:]))
        leads = np.eye(size + 1)[self._target]
        leads[self._falls] = np.bincount(self._starts, minlength=size + 1) / len(self._starts)
        flow = chance @ leads
        return flow[..., :size].copy(), (chance * self._reward[:, None]).sum(axis=-1), flow[..., size]

    def _solved(self, policies: Policy) -> Floats:
        tables, states = (self._flow, self._pay, self._leak), np.arange(self._size)
        if policies.ndim == 2:
            flow, pay, leak = (table[states, policies.astype(np.intp)] for table in tables)
        else:
            flow, pay, leak = (np.einsum("ksa,sa...->ks...", policies, table) for table in tables)
        trapped = np.zeros(pay.shape, np.bool_)
        if self._gamma == 1:
            trapped = _leading_to(flow, ~_leading_to(flow, leak > 0))
            flow[trapped] = 0
        system = np.eye(self._size) - self._gamma * flow
        try:
            found = np.linalg.solve(system, np.stack([pay, np.ones_like(pay)], axis=-1))
        except np.linalg.LinAlgError:
            return np.full(len(pay), np.nan)
        values = np.where(np.abs(found[..., 1]).max(axis=1) < MAX_STEPS, found[:, self._starts, 0].mean(axis=1), np.nan)
        return np.where(trapped[:, self._starts].any(axis=1), -np.inf if self._loops_cost else np.nan, values)


def _leading_to(flow: Floats, goals: Mask) -> Mask:
    """[policy, s]: the states from which a goal may be reached."""
    while True:
        more: Mask = goals | ((flow @ goals[..., None].astype(float))[..., 0] > 0)
        if (more == goals).all():
            return more
        goals = more
