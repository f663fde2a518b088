"""Plain words for a run that has gone wrong, or a method that does not suit its level."""

import math

import numpy as np

from algorithms.mdp import Floats
from simulator.session.hyperparameters import initial_value
from simulator.session.learner import Learner
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.level import Level


def divergence(runner: Runner) -> str:
    """Why the values ran away, if they did."""
    if not (isinstance(runner, Learner) and runner.stopped):
        return ""
    return why_diverged(runner.settings, runner.counters.steps, math.isnan(runner.agent.last.new))


def caveat(runner: Runner) -> str:
    """What a viewer should know before trusting this method on this level; usually nothing."""
    level, settings = runner.level, runner.settings
    stuck = ""
    if isinstance(runner, Learner) and runner.counters.total_return and runner.agent.last.new == runner.agent.last.old:
        stuck = untouched(level, settings, runner.agent.q[runner.mdp.states])
    return divergence(runner) or stuck or _skipped(runner) or unsuited(level, settings)


def _skipped(runner: Runner) -> str:
    """The cells that a planner leaves out of its sweeps because they have no finite value."""
    if not runner.method.plans:
        return ""
    states = runner.mdp.states[~np.isfinite(runner.state_values(runner.mdp.states))]
    if not len(states):
        return ""
    cells = ", ".join(str(list(cell)) for cell in runner.level.cells_of(states[:3]))
    others = f" and {len(states) - 3:,} more" * (len(states) > 3)
    return f"With γ = 1 there is no finite value at {cells}{others}, as episodes from there may never end. Lower γ."


def why_diverged(settings: Settings, steps: int, undefined: bool) -> str:
    method = settings.method
    if not method.built_in and undefined:
        cause = "The rule wrote NaN: look for 0/0, inf - inf, or the root or logarithm of a negative number."
    elif not method.built_in:
        cause = "Check the signs and divisions in the rule, or lower α."
    elif settings.in_effect.get("traces") == "accumulating":
        cause = "Accumulating traces multiply the step size. Lower α or λ, or use replacing traces."
    else:
        cause = "Shared features feed each update back into its own target. Lower α or γ, or use finer features."
    return f"{method.title} diverged after {steps:,} step{'' if steps == 1 else 's'}. {cause}"


def untouched(level: Level, settings: Settings, table: Floats) -> str:
    """For a user's rule that has been paid rewards: whether it left its table as it began."""
    method = settings.method
    if method.built_in or not np.all((table == initial_value(level, settings)) | np.isnan(table)):
        return ""
    entry = "v[s]" if method.has_state_values else "q[s, a]"
    return f"{method.title} has changed no value. It must assign to {entry}; what it returns is ignored."


def unsuited(level: Level, settings: Settings) -> str:
    used, method = settings.in_effect, settings.method
    if used.features in ("blocks", "coordinates") or (used.features == "tiles" and used.block_size > 2):
        return "These features tie cells together, so they may be too coarse to hold a good policy."
    if method.target != "policy" and not method.plans and used.gamma == 1 and level.rules.step >= 0:
        return "With γ = 1 and steps that cost nothing, a detour or a loop looks as good as the direct way. Lower γ."
    return method.caveat(level.mdp, used.values) if method.caveat else ""
