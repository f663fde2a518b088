"""Q-value iteration (exercise 4.10): value iteration on the action values."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.mdp import ACTIONS, Mdp
from algorithms.planning.bellman import action_value
from algorithms.planning.sweep import Plan, note_change


@kernel
def backup(mdp: Mdp, plan: Plan, s: int) -> float:
    """Q(s, a) ← Σ p(s′, r | s, a) [r + γ max over a′ of Q(s′, a′)], where the sweep keeps each maximum in v."""
    q, now = plan.q, plan.now
    for a in range(ACTIONS):
        new = action_value(mdp, plan.v_before, now.v_start, plan.gamma, s, a)
        note_change(now, q[s, a], new)
        q[s, a] = new
    return best_value(q, s)
