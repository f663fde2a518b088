"""n-step SARSA (section 7.2): wait for n real rewards before leaning on an estimate."""

import math

from algorithms.jit.kernel import kernel
from algorithms.learning.n_step_td import N, Updated, due_steps, explain_return, n_step_return
from algorithms.learning.shared.caveats import noisy_under_large_alpha
from algorithms.learning.shared.explanation import Report, reads_next_action
from algorithms.learning.shared.log import Log, move_towards
from algorithms.mdp import Floats
from algorithms.memory import PairList, Pairs, append, pair_at
from algorithms.method import CONTROL, Method
from algorithms.update import Formula, Step, Update


@kernel
def update(
    q: Floats, step: Step, a_next: int, alpha: float, gamma: float, n: int, episode: Pairs, updated: Updated, log: Log
) -> float:
    t = append(episode, step.s, step.a, step.r, alpha)
    g = math.nan
    for tau in due_steps(updated, t, n, step.done or step.capped):
        g = n_step_return(episode, tau, gamma, 0.0 if step.done else q[step.s_next, a_next])
        s, a = pair_at(episode, tau)
        move_towards(q, s, a, g, episode.alpha[tau], log)
    return g


def explain(report: Report, episode: Pairs, updated: Updated) -> Update:
    return explain_return(reads_next_action, report, episode, updated)


METHOD = Method(
    name="n-step-sarsa",
    title="n-step SARSA",
    summary="n real rewards, then an estimate",
    section="7.2",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=Formula("Q(Sₙ,Aₙ)", rewards="R₁ + γ R₂ + …", discount="γⁿ"),
    explain=explain,
    pseudocode=(
        "Take A; observe and store R, S′",
        "Choose A′ from S′ using Q",
        "G ← the last n rewards + γⁿ Q(S′,A′)",
        "Move the Q of n steps ago towards G",
    ),
    settings=(*CONTROL, N),
    memory={"episode": PairList("steps", per_episode=True), "updated": Updated},
    optimistic=True,
    caveat=noisy_under_large_alpha,
)
