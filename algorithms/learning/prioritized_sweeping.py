"""Prioritized sweeping (section 8.4): plan backwards from what has changed, with the largest errors first."""

from collections.abc import Mapping

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, listed, reads_best_action
from algorithms.learning.shared.log import Log
from algorithms.learning.shared.model import MEMORY, PLANNING_STEPS, cost, q_target, remember, replay, wrong_model
from algorithms.learning.shared.queue import pop, push
from algorithms.learning.shared.schedules import Schedule
from algorithms.mdp import NONE, Floats, Indices, Mdp
from algorithms.memory import Array, Ints, PairList, Pairs, length, pair_at
from algorithms.method import CONTROL, SMALL, Method, Setting, Value, View
from algorithms.update import Formula, Read, Reward, Step, Update

THETA = Setting(
    "theta",
    0.0001,
    "a move joins the queue if its error is above θ",
    limits=(0, 1000),
    stops=SMALL,
    symbol="theta",
    label="θ",
)


@kernel
def update(
    q: Floats,
    step: Step,
    alpha: float,
    step_sizes: Schedule,
    gamma: float,
    n: int,
    theta: float,
    model: Pairs,
    model_next: Ints,
    place: Ints,
    first_into: Ints,
    next_into: Ints,
    queue: Pairs,
    slot: Ints,
    log: Log,
) -> float:
    s, a, s_next = step.s, step.a, NONE if step.done else step.s_next
    led_to = int(model_next[s, a])
    remember(model, model_next, place, s, a, step.r, s_next, alpha)
    if led_to != s_next:
        relink(model, first_into, next_into, int(place[s, a]), led_to, s_next)

    target = q_target(q, step.r, s_next, gamma)
    if abs(target - q[s, a]) > theta:
        push(queue, slot, s, a, abs(target - q[s, a]))

    for _ in range(n):
        if length(queue) == 0:
            break
        s, a = pop(queue, slot)
        i = max(int(place[s, a]), 0)
        replay(q, model, model_next, i, model.value[i], gamma, step_sizes, log)

        # Each move that is known to lead to S may now be wrong in turn.
        i = int(first_into[s])
        for _ in range(length(model)):  # a bound, so that a damaged list cannot loop for ever
            if i == NONE:
                break
            s_before, a_before = pair_at(model, i)
            error = abs(q_target(q, model.value[i], s, gamma) - q[s_before, a_before])
            if error > theta:
                push(queue, slot, s_before, a_before, error)
            i = int(next_into[s_before, a_before])
    return target


@kernel
def relink(model: Pairs, first_into: Ints, next_into: Ints, move: int, old: int, new: int) -> None:
    """The moves into each state form a linked list. Take one out of the `old` state's, and put it in the `new`."""
    pair = pair_at(model, move)
    if old != NONE:
        i = int(first_into[old])
        if i == move:
            first_into[old], i = next_into[pair], NONE
        for _ in range(length(model)):
            if i == NONE:
                break
            before = pair_at(model, i)
            i = int(next_into[before])
            if i == move:
                next_into[before] = next_into[pair]
                break
    if new != NONE:
        next_into[pair], first_into[new] = first_into[new], move


def explain(report: Report, q: Floats, model: Pairs, model_next: Ints, place: Ints, queue: Pairs) -> Update:
    """The update shown is that of the move at the head of the queue, which need not be the one just taken."""
    waiting = tuple(each._replace(r=float(model.value[place[each.s, each.a]])) for each in listed(queue, 0))
    if not report.log:
        remark = "Nothing is updated, as no error is above θ." if not waiting else "No planning step is allowed."
        return reads_best_action(report)._replace(alpha=0.0, waiting=waiting, remark=remark)
    (first, *rest), logged = report.writes(), report.log[0]
    s_next, reads = int(model_next[first.s, first.a]), []
    if s_next != NONE:
        row = q[s_next].copy()
        for write in reversed([first, *rest]):  # as it was before this step
            if write.s == s_next:
                row[write.a] = write.old
        reads = [Read("Q", s_next, int(row.argmax()), float(row.max()))]
    return report.update._replace(
        write=first,
        alpha=logged.alpha,
        target=logged.target,
        rewards=(Reward(first.s, first.a, float(model.value[place[first.s, first.a]])),),
        reads=tuple(reads),
        other_writes=tuple(rest),
        waiting=waiting,
        remark=f"The largest error in the queue went first, then {len(rest):,} more. Left in it: {length(queue):,}.",
    )


def priorities(queue: Pairs, slot: Ints, states: Indices) -> Floats:
    return np.where(slot[states] == NONE, 0.0, queue.value[slot[states]])


def caveat(mdp: Mdp, settings: Mapping[str, Value]) -> str:
    if not settings["planning-steps"]:
        return "Prioritized sweeping learns only by planning, so with 0 planning steps it learns nothing."
    return wrong_model(mdp, settings)


METHOD = Method(
    name="prioritized-sweeping",
    title="Prioritized sweeping",
    summary="plans backwards, largest errors first",
    section="8.4",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=Formula("max Q(S′,a)"),
    explain=explain,
    pseudocode=(
        "Choose A from S using Q; Model(S,A) ← R, S′",
        "Queue S, A if its error is above θ",
        "n times: update the pair with the largest error,",
        "and queue the moves that lead to it",
    ),
    settings=(*CONTROL, PLANNING_STEPS, THETA),
    memory={
        **MEMORY,
        "first_into": Array(("states",), first=NONE, holds="pair"),  # a move of the model that leads to the state
        "next_into": Array(first=NONE, holds="pair"),  # the next move that leads where this one does
        "queue": PairList("pairs"),
        "slot": Array(first=NONE, holds="pair"),
    },
    views={"queue": View("The priority of each move that waits in the queue", priorities, "amounts")},
    optimistic=True,
    caveat=caveat,
    cost=lambda settings: 4 * cost(settings),
)
