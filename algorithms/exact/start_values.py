"""The exact start values of many policies at once, as `outcome` gives them one by one."""

import numpy as np

from algorithms.exact.graph import Ints
from algorithms.exact.model import move_chances, without_layers
from algorithms.exact.outcome import Policy, outcome
from algorithms.mdp import END, FALL, Floats, Mask, Mdp

MAX_BAND = 100_000  # states × the width of their band; past this, one sparse solve for each policy is quicker
NUMBERS_AT_ONCE = 300_000  # policies × states × width
MAX_STEPS = 1e6  # a banded solve loses digits where episodes are longer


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
        own, self._onward = np.arange(self._size)[:, None], ~(self._falls | self._ends)
        self._onward_target = np.where(self._onward, self._target, own)
        self._width = max(1, int(np.abs(self._onward_target - own).max()))
        chance = move_chances(flat).transpose(2, 0, 1)
        self._chance = np.broadcast_to(chance, (self._size, *chance.shape[1:]))  # [s, a, m]

    def __call__(self, policies: Policy) -> Floats:
        """[policy], from one action for each state [policy, s] or from probabilities [policy, s, a]."""
        own = policies[:, self._mdp.states]
        if self._has_one_path and own.ndim == 2:
            values = self._walked(own.astype(np.intp))
        elif (band := self._size * self._width) <= MAX_BAND:
            most = NUMBERS_AT_ONCE // band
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

    def _solved(self, policies: Policy) -> Floats:
        """A fall would join every pit to the start. So it counts as an end, and the start's value is added after."""
        if policies.ndim == 2:
            moves = self._chance[np.arange(self._size), policies.astype(np.intp)]
        else:
            moves = np.einsum("ksa,sam->ksm", policies, self._chance)
        trapped = np.zeros(moves.shape[:2], np.bool_)
        if self._gamma == 1:
            trapped = self._leading_to(~self._leading_to((moves * self._ends).any(axis=-1), moves), moves)
            moves[trapped] = 0
        pay, fall = (moves * self._reward).sum(axis=-1), self._gamma * (moves * self._falls).sum(axis=-1)
        terms = np.stack([pay, np.ones_like(pay), fall], axis=-1)
        try:
            totals = _banded_totals(self._gamma * moves * self._onward, self._onward_target, terms, self._width)
        except np.linalg.LinAlgError:
            return np.full(len(pay), np.nan)
        paid, _, falls = totals[:, self._starts].mean(axis=1).T
        with np.errstate(all="ignore"):
            is_precise = np.abs(totals[..., 1]).max(axis=1) < MAX_STEPS * (1 - falls)
            values = np.where(is_precise, paid / (1 - falls), np.nan)
        return np.where(trapped[:, self._starts].any(axis=1), -np.inf if self._loops_cost else np.nan, values)

    def _leading_to(self, goals: Mask, moves: Floats) -> Mask:
        """[policy, s]: the states from which a goal may be reached."""
        onward, falls = (moves * self._onward > 0).T.copy(), (moves * self._falls).any(axis=-1).T
        reached = goals.T
        while True:
            more: Mask = reached | (onward & reached[self._onward_target.T]).any(axis=0)
            more |= falls & reached[self._starts].any(axis=0)
            if (more == reached).all():
                return more.T
            reached = more


def _banded_totals(flow: Floats, target: Ints, b: Floats, width: int) -> Floats:
    """Solves x = b + P x for each policy k. P takes s to `target[s, m]`, within `width` of s, with `flow[k, s, m]`.

    The states are eliminated in blocks of that width, each of which touches only the one before and the one after.
    """
    policies, size, _ = flow.shape
    count, states = -(-size // width), np.arange(size)[:, None]
    bands = np.zeros((policies, count * width, 3 * width))
    for m, column in enumerate((target - (states // width - 1) * width).T):
        bands[:, states[:, 0], column] += flow[..., m]
    b = np.pad(b, ((0, 0), (0, count * width - size), (0, 0)))
    eliminated = [np.zeros((policies, width, width + b.shape[-1]))]  # each block as [factor on the next | constant]
    for rows, own_b in zip(np.split(bands, count, axis=1), np.split(b, count, axis=1), strict=True):
        back, within, onward = np.split(rows, 3, axis=-1)
        through = back @ eliminated[-1]
        system = np.eye(width) - within - through[..., :width]
        eliminated.append(np.linalg.solve(system, np.concatenate([onward, own_b + through[..., width:]], axis=-1)))
    x = [np.zeros_like(b[:, :width])]
    for block in eliminated[:0:-1]:
        x.append(block[..., width:] + block[..., :width] @ x[-1])
    return np.concatenate(x[:0:-1], axis=1)[:, :size]
