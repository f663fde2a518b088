"""Dyna-Q (section 8.2): Q-learning from each real step, and again from steps remembered."""

from collections.abc import Mapping

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, reads_best_action
from algorithms.learning.shared.log import Log, move_towards
from algorithms.mdp import NONE, Floats, Mdp
from algorithms.memory import Array, Ints, PairList, Pairs, append, length, pair_at
from algorithms.method import CONTROL, COUNTS, Method, Setting, Value
from algorithms.rng import Rng, one_of
from algorithms.update import Formula, Step, Update

PLANNING_STEPS = Setting(
    "planning-steps",
    10,
    "simulated updates after each real step",
    limits=(0, 1000),
    whole=True,
    stops=COUNTS,
    symbol="n",
)


@kernel
def update(
    q: Floats,
    step: Step,
    alpha: float,
    gamma: float,
    n: int,
    model: Pairs,
    model_next: Ints,
    place: Ints,
    rng: Rng,
    log: Log,
) -> float:
    # Learn from the real step.
    s, a, r, s_next = step.s, step.a, step.r, NONE if step.done else step.s_next
    target = r if s_next == NONE else r + gamma * best_value(q, s_next)
    move_towards(q, s, a, target, alpha, log)

    # Model(S, A) ← R, S′: the latest outcome, as if the world were deterministic.
    if place[s, a] == NONE:
        place[s, a] = append(model, s, a, r, alpha)
    model.value[place[s, a]], model.alpha[place[s, a]], model_next[s, a] = r, alpha, s_next

    # Plan: learn from n remembered steps.
    for _ in range(n):
        i = one_of(rng, length(model))
        s, a = pair_at(model, i)
        r, s_next = model.value[i], int(model_next[s, a])
        move_towards(q, s, a, r if s_next == NONE else r + gamma * best_value(q, s_next), model.alpha[i], log)
    return target


def explain(report: Report, model: Pairs, n: int) -> Update:
    real, *replayed = report.writes()
    remark = f"Then {n:,} more updates, drawn from the {length(model):,} moves that it remembers."
    return reads_best_action(report)._replace(write=real, other_writes=tuple(replayed), remark=remark)


def caveat(mdp: Mdp, settings: Mapping[str, Value]) -> str:
    if mdp.deterministic or not settings["planning-steps"]:
        return ""
    return "Dyna-Q remembers only the last outcome of each move, so on a slippery level it plans with a wrong model."


METHOD = Method(
    name="dyna-q",
    title="Dyna-Q",
    summary="Q-learning that replays what it remembers",
    section="8.2",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=Formula("max Q(S′,a)"),
    explain=explain,
    pseudocode=(
        "Choose A from S using Q; observe R, S′",
        "Move Q(S,A) towards R + γ max Q(S′,a)",
        "Model(S,A) ← R, S′",
        "n times: the same for a remembered S, A",
    ),
    settings=(*CONTROL, PLANNING_STEPS),
    memory={
        "model": PairList("pairs"),  # the pairs tried so far, with their last reward
        "model_next": Array(first=NONE, holds="state"),  # their last S′, or NONE for the end
        "place": Array(first=NONE, holds="pair"),  # where each stands in `model`
    },
    optimistic=True,
    caveat=caveat,
    cost=lambda settings: 1 + int(settings["planning-steps"]),
)
