"""A softmax policy with one preference θ for each pair, and steps up its gradient (section 13.1)."""

import math
from collections.abc import Mapping

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.exploration import BY_POLICY, softmax_chances, softmax_odds, weighted_choice
from algorithms.learning.shared.log import Log, add_to
from algorithms.mdp import FALL, Floats, Indices, Mdp
from algorithms.memory import Array, Declaration
from algorithms.method import CHANCES, Behaviour, Setting, Value, View
from algorithms.rng import Rng, uniform

SCALE_MEMORY = 0.99  # the share of a state's scale that outlasts one more batch

POLICY_STEP = Setting(
    "policy-alpha",
    0.01,
    "step size of the policy",
    limits=(0, 1),
    stops=(0.001, 0.005, *CHANCES),
    symbol="alpha_theta",
    label="αθ",
)
SCALING = Setting(
    "policy-scaling",
    "on",
    "divide a policy step by the usual size of the state's errors, so that αθ suits any rewards",
    words=("off", "on"),
    symbol="scaling",
)
MEMORY: dict[str, Declaration] = {"theta": Array(), "scale": Array(("states", 3))}


@kernel
def act(theta: Floats, s: int, rng: Rng, odds: Floats) -> tuple[int, int]:
    """A ~ π(·|S), where π is the softmax of the preferences θ."""
    return weighted_choice(odds, uniform(rng) * softmax_odds(theta, s, 1.0, odds)), BY_POLICY


@kernel
def ascend(theta: Floats, s: int, a: int, amount: float, odds: Floats, log: Log) -> None:
    """θ ← θ + amount × ∇ ln π(a|s)"""
    all_odds = softmax_odds(theta, s, 1.0, odds)
    for each in range(theta.shape[1]):
        add_to(theta, s, each, amount * ((1.0 if each == a else 0.0) - odds[each] / all_odds), log)


@kernel
def scaled(error: float, scale: Floats, s: int, batch: int) -> float:
    """The error, over the root mean square of those that its state gets in a batch: a step, or an episode.

    A row of `scale` holds the fading sum of squares, the fading count of batches, and the latest batch.
    """
    if scale[s, 2] != batch + 1:
        scale[s, 0], scale[s, 1], scale[s, 2] = SCALE_MEMORY * scale[s, 0], SCALE_MEMORY * scale[s, 1] + 1, batch + 1
    scale[s, 0] += error * error
    return error * math.sqrt(scale[s, 1]) / math.sqrt(scale[s, 0]) if scale[s, 0] > 0 else 0.0


def effect_of(change: float) -> str:
    """Of a change to an action's preference."""
    return "more likely" if change > 0 else "less likely" if change < 0 else "as likely as it was"


def chances(theta: Floats, states: Indices) -> Floats:
    odds = np.exp(theta[states] - theta[states].max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def settles_on_a_detour(mdp: Mdp, settings: Mapping[str, Value]) -> str:
    if not (mdp.event[mdp.states] == FALL).any():
        return ""
    return "Early falls teach a policy gradient to keep clear of pits. It then stops trying them, and keeps its detour."


BEHAVIOUR = Behaviour(act, lambda theta, s: softmax_chances(theta, s, 1.0))
VIEWS = {"π": View("The chance of each action", chances, "chances")}
