"""Exact values, with a bound on their error: what learners and planners are measured against.

The values of a policy π solve a linear system, and the optimal values solve the Bellman equation:

    v = r_π + γ P_π v                v(s) = max over a of Σ p(s′, r | s, a) [r + γ v(s′)]

Values that miss the second equation by at most δ are within δ / (1 − γ) of its solution.

For example, waiting pays 1 and goes on, and leaving pays 5 and ends. So v = max(1 + γ v, 5):

    >>> from algorithms.exact.solve import solve
    >>> from algorithms.transitions import from_transitions
    >>> wait, leave = [(1.0, 0, 1.0, False)], [(1.0, 0, 5.0, True)]
    >>> mdp = from_transitions([[wait, leave]], starts=[0])
    >>> solve(mdp, gamma=0.5).q.tolist(), solve(mdp, gamma=0.875).q.tolist()
    ([[3.5, 5.0]], [[8.0, 5.0]])

Begin with `solve` and `outcome`. `methods` chooses between sweeps (`synchronous`, `wavefront`; checked by `bound`) and
policy iteration (`improvement`, `chain`, `linear`). `infinite`, `routes` and `graph` find endless loops.
"""
