"""The Bellman equation's right-hand side (sections 3.5 and 3.6): the look one step ahead."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.mdp import END, FALL, Floats, Indices, Mdp, chance_row, layer_start
from algorithms.update import ActionValue, Backup, Branch

NOISE = 1e-13  # the share of a value that rounding may change from sweep to sweep


@kernel
def value_of_start(mdp: Mdp, v: Floats, first: int = 0) -> float:
    """The mean value of the starts, which is what follows a fall. `first` is the first state of the layer."""
    total = 0.0
    for s in mdp.starts:
        total += v[first + s]
    return total / len(mdp.starts)


@kernel
def value_after(mdp: Mdp, v: Floats, v_start: float, s: int, outcome: int) -> float:
    """V(S′) after one outcome."""
    if mdp.event[s, outcome] == END:
        return 0.0
    if mdp.event[s, outcome] == FALL:
        first = layer_start(mdp, int(mdp.landing[s, outcome]))
        return value_of_start(mdp, v, first) if first else v_start
    value: float = v[mdp.landing[s, outcome]]
    return value


@kernel
def action_value(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, a: int) -> float:
    """Σ p(s′, r | s, a) [r + γ V(s′)]."""
    total, row = 0.0, chance_row(mdp, s)
    for j in range(mdp.outcomes.shape[1]):
        p, outcome = mdp.chance[row, a, j], mdp.outcomes[a, j]
        if p > 0:
            total += p * (mdp.reward[s, outcome] + gamma * value_after(mdp, v, v_start, s, outcome))
    return total


@kernel
def look_ahead(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, q: Floats) -> None:
    """Fill row s of q with the value of each action."""
    for a in range(q.shape[1]):
        q[s, a] = action_value(mdp, v, v_start, gamma, s, a)


def action_values(mdp: Mdp, values_of: Callable[[Indices], Floats], gamma: float, states: Indices) -> Floats:
    """[state, a]: `look_ahead` for many states at once, in plain NumPy. Values may have a first axis of runs."""
    event, landing, layer = mdp.event[states], mdp.landing[states], mdp.layer or mdp.size
    starts = np.arange(0, mdp.size, layer, dtype=np.uint32)[:, None] + mdp.starts
    v_starts, after = values_of(starts.ravel()), values_of(landing.ravel())
    runs = after.shape[:-1]
    v_start = v_starts.reshape(*runs, *starts.shape).mean(axis=-1)[..., landing // layer]
    after = after.reshape(*runs, *event.shape)
    worth = mdp.reward[states] + gamma * np.where(event == END, 0.0, np.where(event == FALL, v_start, after))
    chance = mdp.chance[states] if len(mdp.chance) > 1 else mdp.chance
    q: Floats = sum(chance[..., j] * worth[..., outcomes] for j, outcomes in enumerate(mdp.outcomes.T))  # type: ignore[assignment]
    return q


class Report(NamedTuple):
    """The look ahead from one state, for a planner to explain."""

    backup: Backup  # with no weights on its actions yet
    tolerance: float

    @property
    def q(self) -> Floats:
        return np.array([each.value for each in self.backup.actions])

    def weighted(self, weights: Floats) -> Backup:
        actions = [each._replace(weight=w) for each, w in zip(self.backup.actions, weights.tolist(), strict=True)]
        new = sum(each.weight * each.value for each in actions if each.weight)
        return self.backup._replace(actions=tuple(actions), new=new)


def takes_best_action(report: Report) -> Backup:
    best = report.q >= report.q.max() - report.tolerance
    return report.weighted(best / max(best.sum(), 1))._replace(new=float(report.q.max()))


def spelled_out(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int) -> tuple[ActionValue, ...]:
    """Each action's sum, term by term."""

    def branch(chance: float, m: int) -> Branch:
        after = float(value_after(mdp, v, v_start, s, m))
        return Branch(chance, m, float(mdp.reward[s, m]), int(mdp.landing[s, m]), int(mdp.event[s, m]), after)

    def action(a: int) -> ActionValue:
        branches = sorted((branch(*each) for each in mdp.branches(s, a)), key=lambda each: each.outcome != a)
        return ActionValue(tuple(branches), float(action_value(mdp, v, v_start, gamma, s, a)), 0.0)

    return tuple(map(action, range(mdp.actions)))
