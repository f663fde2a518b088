"""Plain words for a run that has gone wrong, or a method that does not suit its level."""

from simulator.training.learner import Learner
from simulator.training.runner import Runner


def divergence(runner: Runner) -> str:
    """Why the values ran away, if they did."""
    if not (isinstance(runner, Learner) and runner.stopped):
        return ""
    used, method = runner.settings.in_effect(), runner.method
    if not method.built_in:
        cause = "Check the signs in the rule, or lower α."
    elif used.traces == "accumulating":
        cause = "Accumulating traces multiply the step size. Lower α or λ, or use replacing traces."
    else:
        cause = "Shared features feed each update back into its own target. Lower α or γ, or use finer features."
    return f"{method.title} diverged after {runner.now.steps:,} steps. {cause}"


def caveat(runner: Runner) -> str:
    """What a viewer should know before trusting this method on this level; usually nothing."""
    used = runner.settings.in_effect()
    if isinstance(runner, Learner) and runner.stopped:
        return divergence(runner)
    if used.algorithm == "dyna-q" and runner.level.rules.slip > 0 and used.planning_steps:
        return (
            "Dyna-Q remembers only the last outcome of each move, so on a slippery level it plans with a wrong model."
        )
    if used.features in ("blocks", "coordinates"):
        return "These features tie cells together, so they may be too coarse to hold a good policy."
    return ""
