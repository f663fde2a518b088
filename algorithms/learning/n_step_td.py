"""n-step TD (section 7.1): learn a given policy's values from n real rewards and then an estimate."""

import math

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, delayed, reads_next_state, waiting
from algorithms.learning.shared.log import Log, move_towards
from algorithms.mdp import Floats
from algorithms.memory import PairList, Pairs, append, length
from algorithms.method import COUNTS, PREDICTION, Method, Setting
from algorithms.update import Formula, Step, Update

N = Setting("n-steps", 4, "rewards in an n-step return", limits=(1, 1000), whole=True, stops=COUNTS, symbol="n")


@kernel
def update(q: Floats, step: Step, alpha: float, gamma: float, n: int, episode: Pairs, log: Log) -> float:
    """V is the only column of q."""
    t = append(episode, step.s, step.a, step.r, alpha)
    last = t if step.done or step.capped else t - n + 1  # at the end, every step that is left is due
    g = math.nan
    for tau in range(max(t - n + 1, 0), last + 1):
        g = n_step_return(episode, tau, gamma, 0.0 if step.done else q[step.s_next, 0])
        move_towards(q, int(episode.s[tau]), 0, g, episode.alpha[tau], log)
    return g


@kernel
def n_step_return(episode: Pairs, tau: int, gamma: float, estimate: float) -> float:
    """The discounted rewards from step τ until now, and then the estimate of what follows."""
    g, discount = 0.0, 1.0
    for i in range(tau, length(episode)):
        g += discount * episode.value[i]
        discount *= gamma
    return g + discount * estimate


def explain(report: Report, episode: Pairs, n: int) -> Update:
    if not report.log:
        return waiting(report.update, episode)
    return delayed(reads_next_state(report), report, episode, tau=max(length(episode) - n, 0), shown=0)


METHOD = Method(
    name="n-step-td",
    title="n-step TD",
    summary="a given policy's values, n rewards at a time",
    section="7.1",
    family="prediction",
    target="policy",
    table="V",
    rule=update,
    formula=Formula("V(Sₙ)", "V(S)", rewards="R₁ + γ R₂ + …", discount="γⁿ"),
    explain=explain,
    pseudocode=(
        "Take A from π; observe and store R, S′",
        "G ← the last n rewards + γⁿ V(S′)",
        "Move the V of n steps ago towards G",
    ),
    settings=(*PREDICTION, N),
    memory={"episode": PairList("steps", per_episode=True)},
)
