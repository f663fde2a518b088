"""On-policy first-visit Monte Carlo control (section 5.4): wait for the end, then learn from the real returns."""

import math

from algorithms.jit.kernel import kernel
from algorithms.learning.mc_prediction import MEMORY, learn_returns
from algorithms.learning.shared.caveats import noisy_under_large_alpha
from algorithms.learning.shared.explanation import Report, reads_next_action, whole_return
from algorithms.learning.shared.log import Log
from algorithms.learning.shared.schedules import Schedule
from algorithms.mdp import Floats
from algorithms.memory import Ints, Pairs, append
from algorithms.method import CONTROL, Method
from algorithms.update import Formula, Step, Update


@kernel
def update(
    q: Floats,
    step: Step,
    a_next: int,
    gamma: float,
    step_sizes: Schedule,
    episodes: int,
    episode: Pairs,
    first_visit: Ints,
    returns_seen: Ints,
    log: Log,
) -> float:
    append(episode, step.s, step.a, step.r, 0.0)
    if not (step.done or step.capped):
        return math.nan
    rest = 0.0 if step.done else q[step.s_next, a_next]  # an episode that was cut short still has a future
    return learn_returns(q, episode, rest, gamma, step_sizes, episodes, 0, first_visit, returns_seen, log)


def explain(report: Report, episode: Pairs) -> Update:
    return whole_return(reads_next_action(report), report, episode, "Q(Sₙ,Aₙ)")


METHOD = Method(
    name="monte-carlo",
    title="Monte Carlo",
    summary="whole returns, once the episode is over",
    section="5.4",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=Formula("", rewards="R₁ + γ R₂ + …", discount=""),
    explain=explain,
    pseudocode=(
        "Play an episode using Q",
        "For each step, from the last: G ← R + γ G",
        "At a first visit, move Q(S,A) towards G",
    ),
    settings=CONTROL,
    memory=MEMORY,
    optimistic=True,
    caveat=noisy_under_large_alpha,
)
