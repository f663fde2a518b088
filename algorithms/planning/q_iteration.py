"""Q-value iteration (exercise 4.10): value iteration on the action values."""

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Mdp
from algorithms.method import PLANNING, Method
from algorithms.planning.bellman import action_value, takes_best_action
from algorithms.planning.counters import Counters, note_change
from algorithms.update import Formula


@kernel
def backup(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, q: Floats, counters: Counters) -> float:
    """Q(s, a) ← Σ p(s′, r | s, a) [r + γ max over a′ of Q(s′, a′)], where the sweep keeps each maximum in v."""
    for a in range(q.shape[1]):
        new = action_value(mdp, v, v_start, gamma, s, a)
        note_change(counters, q[s, a], new)
        q[s, a] = new
    return best_value(q, s)


METHOD = Method(
    name="q-iteration",
    title="Q-value iteration",
    summary="the Bellman optimality equation for Q",
    section="4.4",
    family="planning",
    target="optimal",
    table="Q",
    rule=backup,
    formula=Formula("max Q(s′,a′)", "Q(s,a)", "r"),
    explain=takes_best_action,
    pseudocode=("For each s and a:", "Q(s,a) ← Σ p [r + γ max Q(s′,a′)]", "Stop when a sweep changes nothing"),
    settings=PLANNING,
)
