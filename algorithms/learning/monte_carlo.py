"""On-policy first-visit Monte Carlo control (section 5.4): wait for the end, then learn from the real returns."""

import math

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.caveats import noisy_under_large_alpha
from algorithms.learning.shared.explanation import Report, delayed, reads_next_action, waiting
from algorithms.learning.shared.log import Log, move_towards
from algorithms.learning.shared.schedules import Schedule, scheduled
from algorithms.mdp import Floats
from algorithms.memory import Array, Ints, PairList, Pairs, append, pair_at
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
    last = append(episode, step.s, step.a, step.r, 0.0)
    if not (step.done or step.capped):
        return math.nan

    for t in range(last, -1, -1):
        first_visit[episode.s[t], episode.a[t]] = t
    rest = 0.0 if step.done else q[step.s_next, a_next]  # an episode that was cut short still has a future
    g, discount = 0.0, 1.0
    for t in range(last, -1, -1):
        s, a = pair_at(episode, t)
        g, discount = episode.value[t] + gamma * g, gamma * discount
        if first_visit[s, a] == t:
            alpha = scheduled(step_sizes, episodes, returns_seen[s, a])
            move_towards(q, s, a, g + discount * rest, alpha, log)
            returns_seen[s, a] += 1
    return g


def explain(report: Report, episode: Pairs) -> Update:
    if not report.log:
        return waiting(report.update, episode)
    update = delayed(reads_next_action(report), report, episode, tau=0, shown=-1)
    return update._replace(formula=CUT_SHORT if update.reads else update.formula)


WHOLE = Formula("", rewards="R₁ + γ R₂ + …", discount="")
CUT_SHORT = WHOLE._replace(future="Q(Sₙ,Aₙ)", discount="γⁿ")

METHOD = Method(
    name="monte-carlo",
    title="Monte Carlo",
    summary="whole returns, once the episode is over",
    section="5.4",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=WHOLE,
    explain=explain,
    pseudocode=(
        "Play an episode using Q",
        "For each step, from the last: G ← R + γ G",
        "At a first visit, move Q(S,A) towards G",
    ),
    settings=CONTROL,
    memory={
        "episode": PairList("steps", per_episode=True),
        "first_visit": Array(holds="pair", saved=False),
        "returns_seen": Array(holds="count"),
    },
    optimistic=True,
    caveat=noisy_under_large_alpha,
)
