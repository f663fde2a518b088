"""n-step TD (section 7.1): learn a given policy's values from n real rewards and then an estimate."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, delayed, reads_next_state, waiting
from algorithms.learning.shared.log import Log, move_towards
from algorithms.mdp import Floats
from algorithms.memory import PairList, Pairs, Record, append, length
from algorithms.method import COUNTS, PREDICTION, Method, Setting
from algorithms.update import Formula, Step, Update

N = Setting("n-steps", 4, "rewards in an n-step return", limits=(1, 1000), whole=True, stops=COUNTS, symbol="n")


@dataclass
class Updated(Record):
    steps: int = 0  # of this episode that have had their update


@kernel
def update(
    q: Floats, step: Step, alpha: float, gamma: float, n: int, episode: Pairs, updated: Updated, log: Log
) -> float:
    """V is the only column of q."""
    t = append(episode, step.s, step.a, step.r, alpha)
    g = math.nan
    for tau in due_steps(updated, t, n, step.done or step.capped):
        g = n_step_return(episode, tau, gamma, 0.0 if step.done else q[step.s_next, 0])
        move_towards(q, int(episode.s[tau]), 0, g, episode.alpha[tau], log)
    return g


@kernel
def due_steps(updated: Updated, t: int, n: int, over: bool) -> range:
    """The step τ = t − n + 1, or at the end all that are left. Each comes once, even if n changes meanwhile."""
    first = updated.steps if t else 0
    updated.steps = max(first, t + 1 if over else t - n + 2)
    return range(first, updated.steps)


@kernel
def n_step_return(episode: Pairs, tau: int, gamma: float, estimate: float) -> float:
    """The discounted rewards from step τ until now, and then the estimate of what follows."""
    g, discount = 0.0, 1.0
    for i in range(tau, length(episode)):
        g += discount * episode.value[i]
        discount *= gamma
    return g + discount * estimate


def explain(report: Report, episode: Pairs, updated: Updated) -> Update:
    return explain_return(reads_next_state, report, episode, updated)


def explain_return(reads: Callable[[Report], Update], report: Report, episode: Pairs, updated: Updated) -> Update:
    """The first update that came due in this step. `reads` gives the estimate that ends its return."""
    if not report.log:
        return waiting(report.update, episode)
    return delayed(reads(report), report, episode, tau=updated.steps - len(report.log), shown=0)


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
    memory={"episode": PairList("steps", per_episode=True), "updated": Updated},
)
