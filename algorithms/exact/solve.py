"""The exact values of the best policy, or of a given one."""

from algorithms.exact import clock, methods
from algorithms.exact.improvement import evaluation
from algorithms.exact.infinite import without_infinite
from algorithms.exact.model import Model
from algorithms.exact.solution import Solution
from algorithms.mdp import Floats, Mdp

__all__ = ["BEYOND_EXACT", "METHODS", "Solution", "evaluate", "solve"]

METHODS = tuple(methods.BY_NAME)

# What exact work may raise on a very large level: for endless episodes, for want of memory, or for want of SciPy.
BEYOND_EXACT = (OverflowError, MemoryError, ModuleNotFoundError)


def solve(mdp: Mdp, gamma: float, epsilon: float = 0.0, method: str = "fastest") -> Solution:
    """The optimal values, or with ε > 0 those of the best ε-greedy policy: v = (1 − ε) max q + ε mean q."""
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    _check_share("gamma", gamma)
    _check_share("epsilon", epsilon)
    began, model = clock.now(), Model.of(mdp, gamma)
    solved, iterations = methods.BY_NAME[method](without_infinite(model.exploring(epsilon) if epsilon else model))
    return Solution(iterations, clock.now() - began, mdp, model, solved)


def evaluate(mdp: Mdp, gamma: float, policy: Floats) -> Solution:
    """The values of a policy, given as probabilities [s, a]. `best` and `policy` are greedy in those values."""
    _check_share("gamma", gamma)
    if policy.shape != (shape := (len(mdp.landing), mdp.actions)):
        raise ValueError(f"policy must have shape {shape}, not {policy.shape}")
    chances = policy[mdp.states].T
    if not ((chances >= 0).all() and (abs(chances.sum(axis=0) - 1) < 1e-6).all()):
        raise ValueError("policy must hold probabilities that sum to 1 in every state where the agent acts")
    began, model = clock.now(), Model.of(mdp, gamma)
    solved = evaluation(model, chances / chances.sum(axis=0))
    return Solution(1, clock.now() - began, mdp, model, solved)


def _check_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise ValueError(f"{name} must be from 0 to 1, not {value}")
