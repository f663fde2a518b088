"""Dyna-Q (section 8.2): Q-learning from each real step, and again from steps remembered."""

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, reads_best_action
from algorithms.learning.shared.log import Log, move_towards
from algorithms.learning.shared.model import MEMORY, PLANNING_STEPS, cost, q_target, remember, replay, wrong_model
from algorithms.learning.shared.schedules import Schedule
from algorithms.mdp import NONE, Floats
from algorithms.memory import Ints, Pairs, length
from algorithms.method import CONTROL, Method
from algorithms.rng import Rng, one_of
from algorithms.update import Formula, Step, Update


@kernel
def update(
    q: Floats,
    step: Step,
    alpha: float,
    step_sizes: Schedule,
    gamma: float,
    n: int,
    model: Pairs,
    model_next: Ints,
    place: Ints,
    rng: Rng,
    log: Log,
) -> float:
    target = learn_and_remember(q, step, alpha, gamma, model, model_next, place, log)
    for _ in range(n):  # plan: learn from n remembered steps
        i = one_of(rng, length(model))
        replay(q, model, model_next, i, model.value[i], gamma, step_sizes, log)
    return target


@kernel
def learn_and_remember(
    q: Floats, step: Step, alpha: float, gamma: float, model: Pairs, model_next: Ints, place: Ints, log: Log
) -> float:
    """Q-learning from the real step, which the model then keeps."""
    s_next = NONE if step.done else step.s_next
    target = q_target(q, step.r, s_next, gamma)
    move_towards(q, step.s, step.a, target, alpha, log)
    remember(model, model_next, place, step.s, step.a, step.r, s_next, alpha)
    return target


def explain(report: Report, model: Pairs, n: int) -> Update:
    real, *replayed = report.writes()
    remark = f"Then {n:,} more updates, drawn from the {length(model):,} moves that it remembers."
    return reads_best_action(report)._replace(write=real, other_writes=tuple(replayed), remark=remark)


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
    memory=MEMORY,
    optimistic=True,
    caveat=wrong_model,
    cost=cost,
)
