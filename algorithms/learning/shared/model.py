"""The model that chapter 8 learns: the latest outcome of each move, as if the world were deterministic."""

from collections.abc import Mapping

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.log import Log, move_towards
from algorithms.learning.shared.schedules import CONSTANT, Schedule
from algorithms.mdp import NONE, Floats, Mdp
from algorithms.memory import Array, Declaration, Ints, PairList, Pairs, append, pair_at
from algorithms.method import COUNTS, Setting, Value

PLANNING_STEPS = Setting(
    "planning-steps",
    10,
    "simulated updates after each real step",
    limits=(0, 1000),
    whole=True,
    stops=COUNTS,
    symbol="n",
)
MEMORY: dict[str, Declaration] = {
    "model": PairList("pairs"),  # the pairs known so far, with their last reward
    "model_next": Array(first=NONE, holds="state"),  # their last S′, or NONE for the end
    "place": Array(first=NONE, holds="pair"),  # where each stands in `model`
}


@kernel
def remember(model: Pairs, model_next: Ints, place: Ints, s: int, a: int, r: float, s_next: int, alpha: float) -> None:
    """Model(S, A) ← R, S′"""
    if place[s, a] == NONE:
        place[s, a] = append(model, s, a, r, alpha)
    model.value[place[s, a]], model.alpha[place[s, a]], model_next[s, a] = r, alpha, s_next


@kernel
def q_target(q: Floats, r: float, s_next: int, gamma: float) -> float:
    """R + γ max Q(S′, a), where S′ is NONE at the end."""
    return r if s_next == NONE else r + gamma * best_value(q, s_next)


@kernel
def replay(
    q: Floats, model: Pairs, model_next: Ints, i: int, r: float, gamma: float, step_sizes: Schedule, log: Log
) -> None:
    """Q-learning from move i of the model, as if it paid r. Where α falls, it is that of the move's last real step."""
    s, a = pair_at(model, i)
    alpha = step_sizes.start if step_sizes.by == CONSTANT else model.alpha[i]
    move_towards(q, s, a, q_target(q, r, int(model_next[s, a]), gamma), alpha, log)


def wrong_model(mdp: Mdp, settings: Mapping[str, Value]) -> str:
    if (mdp.deterministic and not len(mdp.noise)) or not settings["planning-steps"]:
        return ""
    return "It remembers only the last outcome of each move, so where moves or rewards are random it has a wrong model."


def cost(settings: Mapping[str, Value]) -> int:
    return 1 + int(settings["planning-steps"])
