"""Value iteration (section 4.4)."""

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Mdp
from algorithms.method import PLANNING, Method
from algorithms.planning.bellman import look_ahead, takes_best_action
from algorithms.update import Formula


@kernel
def backup(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, q: Floats) -> float:
    """V(s) ← max over a of Σ p(s′, r | s, a) [r + γ V(s′)]."""
    look_ahead(mdp, v, v_start, gamma, s, q)
    return best_value(q, s)


METHOD = Method(
    name="value-iteration",
    title="Value iteration",
    summary="the Bellman optimality equation for V",
    section="4.4",
    family="planning",
    target="optimal",
    table="V",
    rule=backup,
    formula=Formula("V(s′)", "V(s)", "r", change="max"),
    explain=takes_best_action,
    pseudocode=("For each s: q(s,a) ← Σ p [r + γ V(s′)]", "V(s) ← max q(s,a)", "Stop when a sweep changes nothing"),
    settings=PLANNING,
)
