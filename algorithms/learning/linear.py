"""Linear function approximation (section 9.4): Q(s, a) = Σ x_i(s) w[i, a].

The rules are written for tables. With features, the loop first computes the rows of q that a rule will read, and
afterwards takes the rule's own α δ down the gradient.
"""

from typing import NamedTuple

from algorithms.engine.kernel import kernel
from algorithms.mdp import Floats, Indices


class Features(NamedTuple):
    """The few features of each state that are not zero."""

    active: Indices  # [s, k]: which ones
    x: Floats  # [s, k]: their values
    level: Floats  # [i]: weights under which every state is worth 1; only the first may differ from the others


class Table(NamedTuple):
    q: Floats  # [s, a]; one column for state values
    v: Floats  # the same memory, flat
    weights: Floats  # [i, a]; q itself unless linear
    features: Features
    linear: bool


@kernel
def refresh(table: Table, s: int) -> None:
    """Make row s of q agree with the weights."""
    if table.linear:
        active, x = table.features.active, table.features.x
        for a in range(table.q.shape[1]):
            total = 0.0
            for k in range(x.shape[1]):
                total += x[s, k] * table.weights[active[s, k], a]
            table.q[s, a] = total


@kernel
def descend(table: Table, s: int, a: int, alpha_delta: float) -> None:
    """w ← w + α δ x(s), for action a."""
    active, x = table.features.active, table.features.x
    for k in range(x.shape[1]):
        table.weights[active[s, k], a] += alpha_delta * x[s, k]
