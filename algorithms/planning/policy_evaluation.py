"""Iterative policy evaluation (section 4.1): v and q of a given policy."""

from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Mdp
from algorithms.memory import POLICY
from algorithms.method import PLANNING, Method
from algorithms.planning.bellman import Report, look_ahead
from algorithms.update import Backup, Formula


@kernel
def backup(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, q: Floats, policy: Floats) -> float:
    """V(s) ← Σ π(a|s) Σ p(s′, r | s, a) [r + γ V(s′)]."""
    look_ahead(mdp, v, v_start, gamma, s, q)
    value = 0.0
    for a in range(q.shape[1]):
        if policy[s, a] > 0:  # an action that is never taken may be worth −∞
            value += policy[s, a] * q[s, a]
    return value


def explain(report: Report, policy: Floats) -> Backup:
    return report.weighted(policy[report.backup.s])


METHOD = Method(
    name="policy-evaluation",
    title="Policy evaluation",
    summary="the Bellman equation for a given policy",
    section="4.1",
    family="planning",
    target="policy",
    table="V",
    rule=backup,
    formula=Formula("V(s′)", "V(s)", "r", change="Σ π(a|s)"),
    explain=explain,
    pseudocode=(
        "For each s: q(s,a) ← Σ p [r + γ V(s′)]",
        "V(s) ← Σ π(a|s) q(s,a)",
        "Stop when a sweep changes nothing",
    ),
    settings=(*PLANNING, "policy"),
    memory={"policy": POLICY},
)
