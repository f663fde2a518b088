"""Eligibility traces (chapter 12), kept as a list of the live ones, so that a step costs the same on any map."""

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.features import Features, values_of
from algorithms.mdp import Floats, Indices
from algorithms.memory import PairList, Pairs, append, length
from algorithms.method import FADES, Setting, View

FAINTEST = 1e-6  # a trace below this is dropped
COST = 20  # a step takes about so many times as long with traces

LAMBDA = Setting("lambda", 0.8, "trace decay λ", limits=(0, 1), stops=FADES, symbol="lam", label="λ")
KIND = Setting(
    "traces",
    "replacing",
    "a revisit resets its trace to 1, or adds 1",
    words=("replacing", "accumulating"),
    symbol="accumulating",
)
MEMORY = {"z": PairList("weights", per_episode=True)}


@kernel
def mark(z: Pairs, features: Features, s: int, a: int, alpha: float, accumulating: int) -> None:
    """z ← z + x(s) when accumulating, z ← x(s) when replacing. For a table, x is 1 for this pair alone."""
    for k in range(features.x.shape[1]):
        i = _place(z, int(features.active[s, k]), a, alpha)
        z.value[i] = features.x[s, k] + (z.value[i] if accumulating else 0.0)
        z.alpha[i] = alpha


@kernel
def mark_dutch(z: Pairs, features: Features, s: int, a: int, alpha: float) -> None:
    """z ← z + (1 − α z·x) x. Where α varies, what a trace holds already keeps the α that it was made with."""
    overlap = 0.0
    for k in range(features.x.shape[1]):
        i = _place(z, int(features.active[s, k]), a, alpha)
        overlap += z.alpha[i] * z.value[i] * features.x[s, k]
    for k in range(features.x.shape[1] if alpha > 0 else 0):
        i = _place(z, int(features.active[s, k]), a, alpha)
        z.value[i], z.alpha[i] = z.value[i] * (z.alpha[i] / alpha) + (1 - overlap) * features.x[s, k], alpha


@kernel
def _place(z: Pairs, feature: int, a: int, alpha: float) -> int:
    """Where this weight's trace is listed. A new one starts at 0."""
    i, live = 0, length(z)
    while i < live and (z.s[i] != feature or z.a[i] != a):
        i += 1
    return i if i < live else append(z, feature, a, 0.0, alpha)


@kernel
def spread(weights: Floats, z: Pairs, delta: float, fade: float) -> None:
    """w ← w + α δ z, with one δ for every trace; then z ← fade × z."""
    kept = 0
    for i in range(length(z)):
        feature, a, trace, alpha = z.s[i], z.a[i], z.value[i], z.alpha[i]
        weights[feature, a] += alpha * delta * trace
        if abs(fade * trace) >= FAINTEST:
            z.s[kept], z.a[kept], z.value[kept], z.alpha[kept] = feature, a, fade * trace, alpha
            kept += 1
    z.size[0] = kept


def by_state(z: Pairs, weights: Floats, features: Features, states: Indices) -> Floats:
    """How much of the next δ would reach each entry of these states."""
    dense, live = np.zeros(weights.shape), length(z)
    dense[z.s[:live], z.a[:live]] = z.value[:live]
    return values_of(features, dense, states)


VIEWS = {"traces": View("How much of the next error reaches each entry", by_state, "amounts")}
