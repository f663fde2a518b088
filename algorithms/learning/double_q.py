"""Double Q-learning (section 6.7): one table picks the best next action, and the other says what it is worth."""

from dataclasses import dataclass

from algorithms.greedy import best_action
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report
from algorithms.learning.shared.log import Log, move_towards
from algorithms.mdp import Floats
from algorithms.memory import Action, Array, Flag, Record
from algorithms.method import CONTROL, Method, View
from algorithms.rng import Rng, uniform
from algorithms.update import Formula, Read, Update


@dataclass
class Toss(Record):
    """The last toss of the coin, and the next action that the table it chose found best."""

    tails: Flag = 0
    best: Action = 0


@kernel
def update(
    q: Floats,
    q1: Floats,
    q2: Floats,
    s: int,
    a: int,
    r: float,
    s_next: int,
    done: bool,
    alpha: float,
    gamma: float,
    rng: Rng,
    toss: Toss,
    log: Log,
) -> float:
    u = 2 * uniform(rng)  # its whole part is the coin, and its fraction breaks ties
    toss.tails = int(u)
    learner, judge = (q2, q1) if toss.tails else (q1, q2)
    toss.best = best_action(learner, s_next, u - toss.tails)
    target: float = r if done else r + gamma * judge[s_next, toss.best]
    move_towards(learner, s, a, target, alpha, log)
    q[s, a] = (q1[s, a] + q2[s, a]) / 2  # the agent acts on their mean
    return target


def formula(learner: str, judge: str) -> Formula:
    return Formula(f"{judge}(S′, argmax {learner})", f"{learner}(S,A)")


def explain(report: Report, q1: Floats, q2: Floats, toss: Toss) -> Update:
    learner, judge, values = ("Q₂", "Q₁", q1) if toss.tails else ("Q₁", "Q₂", q2)
    step = report.update.step
    return report.update._replace(
        formula=formula(learner, judge),
        write=report.writes(learner)[0],
        reads=() if step.done else (Read(judge, step.s_next, toss.best, float(values[step.s_next, toss.best])),),
        remark=f"A coin chose {learner} to learn. The agent acts on the mean of the two tables.",
    )


METHOD = Method(
    name="double-q",
    title="Double Q-learning",
    summary="two tables, against the bias of max",
    section="6.7",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=formula("Q₁", "Q₂"),
    explain=explain,
    pseudocode=(
        "Choose A from S using Q₁ + Q₂",
        "Take A; observe R, S′",
        "Toss a coin to swap Q₁ and Q₂, or not",
        "Move Q₁(S,A) towards R + γ Q₂(S′, argmax Q₁)",
    ),
    settings=CONTROL,
    memory={"q1": Array(first="first guess"), "q2": Array(first="first guess"), "toss": Toss},
    views={
        "Q₁": View("The first table", lambda q1, states: q1[states]),
        "Q₂": View("The second table", lambda q2, states: q2[states]),
    },
    optimistic=True,
)
