"""The Bellman equation's right-hand side (sections 3.5 and 3.6)."""

from algorithms.engine.kernel import kernel
from algorithms.mdp import ACTIONS, END, FALL, Floats, Mdp


@kernel
def value_of_start(mdp: Mdp, v: Floats) -> float:
    """The mean value of the starts, which is what follows a fall."""
    total = 0.0
    for s in mdp.starts:
        total += v[s]
    return total / len(mdp.starts)


@kernel
def value_after(mdp: Mdp, v: Floats, v_start: float, s: int, move: int) -> float:
    """V(S′) after one move."""
    if mdp.event[s, move] == END:
        return 0.0
    value: float = v_start if mdp.event[s, move] == FALL else v[mdp.landing[s, move]]
    return value


@kernel
def action_value(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, a: int) -> float:
    """Σ p(s′, r | s, a) [r + γ V(s′)]."""
    total = 0.0
    for move in range(ACTIONS):
        if mdp.chance[a, move] > 0:
            total += mdp.chance[a, move] * (mdp.reward[s, move] + gamma * value_after(mdp, v, v_start, s, move))
    return total


@kernel
def look_ahead(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, q: Floats) -> None:
    """Fill row s of q with the value of each action."""
    for a in range(ACTIONS):
        q[s, a] = action_value(mdp, v, v_start, gamma, s, a)
