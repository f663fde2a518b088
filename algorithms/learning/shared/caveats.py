"""Reasons, shared by several methods, why one may not suit an MDP or its settings."""

from collections.abc import Mapping

from algorithms.mdp import Mdp
from algorithms.method import Value


def noisy_under_large_alpha(mdp: Mdp, settings: Mapping[str, Value]) -> str:
    alpha = settings["alpha"]
    if isinstance(alpha, str) or alpha < 0.3 or settings["alpha-decay"] != "none":
        return ""
    return "A constant α this large leaves this method noisy, so its greedy path often loops. Try α decay."
