"""Monte Carlo prediction (section 5.1): a state's value is the mean of the returns that followed it."""

import math

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, reads_next_state, whole_return
from algorithms.learning.shared.log import Log, move_towards
from algorithms.learning.shared.schedules import Schedule, scheduled
from algorithms.mdp import Floats
from algorithms.memory import Array, Declaration, Ints, PairList, Pairs, append, length
from algorithms.method import PREDICTION, Method, Setting
from algorithms.update import Formula, Step, Update

VISITS = Setting(
    "returns",
    "first-visit",
    "learn from a state's first visit in an episode, or from all",
    words=("first-visit", "every-visit"),
    symbol="every_visit",
)
MEMORY: dict[str, Declaration] = {
    "episode": PairList("steps", per_episode=True),
    "first_visit": Array(("states", "columns"), holds="pair", saved=False),
    "returns_seen": Array(("states", "columns"), holds="count"),
}


@kernel
def update(
    q: Floats,
    step: Step,
    gamma: float,
    step_sizes: Schedule,
    episodes: int,
    every_visit: int,
    episode: Pairs,
    first_visit: Ints,
    returns_seen: Ints,
    log: Log,
) -> float:
    append(episode, step.s, step.a, step.r, 0.0)
    if not (step.done or step.capped):
        return math.nan
    rest = 0.0 if step.done else q[step.s_next, 0]  # an episode that was cut short still has a future
    return learn_returns(q, episode, rest, gamma, step_sizes, episodes, every_visit, first_visit, returns_seen, log)


@kernel
def learn_returns(
    q: Floats,
    episode: Pairs,
    rest: float,
    gamma: float,
    step_sizes: Schedule,
    episodes: int,
    every_visit: int,
    first_visit: Ints,
    returns_seen: Ints,
    log: Log,
) -> float:
    """Move each entry of the episode towards its return. A table of one column is V, and a wider one is Q."""
    last, columns = length(episode) - 1, q.shape[1]
    for t in range(last, -1, -1):
        first_visit[episode.s[t], min(episode.a[t], columns - 1)] = t
    g, discount = 0.0, 1.0
    for t in range(last, -1, -1):
        s, column = int(episode.s[t]), min(int(episode.a[t]), columns - 1)
        g, discount = episode.value[t] + gamma * g, gamma * discount
        if every_visit or first_visit[s, column] == t:
            alpha = scheduled(step_sizes, episodes, returns_seen[s, column])
            move_towards(q, s, column, g + discount * rest, alpha, log)
            returns_seen[s, column] += 1
    return g


def explain(report: Report, episode: Pairs) -> Update:
    return whole_return(reads_next_state(report), report, episode, "V(Sₙ)")


METHOD = Method(
    name="mc-prediction",
    title="Monte Carlo prediction",
    summary="a given policy's values, from whole returns",
    section="5.1",
    family="prediction",
    target="policy",
    table="V",
    rule=update,
    formula=Formula("", "V(S)", rewards="R₁ + γ R₂ + …", discount=""),
    explain=explain,
    pseudocode=(
        "Play an episode using π",
        "For each step, from the last: G ← R + γ G",
        "At a first visit, move V(S) towards G",
    ),
    settings=(*PREDICTION, VISITS),
    memory=MEMORY,
    averages=True,
)
