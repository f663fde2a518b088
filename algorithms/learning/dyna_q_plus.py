"""Dyna-Q+ (section 8.3): Dyna-Q that plans as if long untried moves paid a bonus, and so notices a change."""

import math

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.learning import dyna_q
from algorithms.learning.shared.explanation import Report
from algorithms.learning.shared.log import Log
from algorithms.learning.shared.model import MEMORY, PLANNING_STEPS, cost, remember, replay, wrong_model
from algorithms.learning.shared.schedules import Schedule
from algorithms.mdp import NONE, Floats, Indices
from algorithms.memory import Array, Ints, Pairs, length, pair_at
from algorithms.method import CONTROL, SMALL, Method, Setting, View
from algorithms.rng import Rng, one_of
from algorithms.update import Formula, Step, Update

KAPPA = Setting(
    "kappa",
    0.0001,
    "planning adds κ√τ to the reward of a move untried for τ steps",
    limits=(0, 1000),
    stops=SMALL,
    symbol="kappa",
    label="κ",
)


@kernel
def update(
    q: Floats,
    step: Step,
    alpha: float,
    step_sizes: Schedule,
    gamma: float,
    n: int,
    kappa: float,
    steps: int,
    last_tried: Ints,
    model: Pairs,
    model_next: Ints,
    place: Ints,
    rng: Rng,
    log: Log,
) -> float:
    # In a new state, every action is taken to stay put for nothing until it has been tried.
    if place[step.s, step.a] == NONE:
        for a in range(q.shape[1]):
            remember(model, model_next, place, step.s, a, 0.0, step.s, alpha)

    target = dyna_q.learn_and_remember(q, step, alpha, gamma, model, model_next, place, log)
    last_tried[step.s, step.a] = steps

    for _ in range(n):
        i = one_of(rng, length(model))
        bonus = kappa * math.sqrt(abs(steps - last_tried[pair_at(model, i)]))
        replay(q, model, model_next, i, model.value[i] + bonus, gamma, step_sizes, log)
    return target


def explain(report: Report, model: Pairs, n: int) -> Update:
    remark = f"Then {n:,} more updates from {length(model):,} moves, each with a bonus for the time since it was tried."
    return dyna_q.explain(report, model, n)._replace(remark=remark)


def bonuses(kappa: float, steps: int, last_tried: Ints, place: Ints, states: Indices) -> Floats:
    return np.where(place[states] == NONE, 0.0, kappa * np.sqrt(np.abs(steps - last_tried[states])))


METHOD = Method(
    name="dyna-q-plus",
    title="Dyna-Q+",
    summary="Dyna-Q, curious about long untried moves",
    section="8.3",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=Formula("max Q(S′,a)"),
    explain=explain,
    pseudocode=(*dyna_q.METHOD.pseudocode[:-1], "n times: the same from the model, with R + κ√τ"),
    settings=(*CONTROL, PLANNING_STEPS, KAPPA),
    memory={**MEMORY, "last_tried": Array(holds="count")},
    views={"bonus": View("What planning adds to the reward of each move, κ√τ", bonuses, "amounts")},
    optimistic=True,
    caveat=wrong_model,
    cost=cost,
)
