"""Plain words for a run that has gone wrong, or a method that does not suit its level."""

import numpy as np

from algorithms.mdp import Floats
from algorithms.update import Update, Write
from simulator.explain.names import sentence
from simulator.explain.numbers import place
from simulator.formatting import counted
from simulator.session.hyperparameters import initial_value
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.level import Level
from simulator.world.reach import NO_TERMINAL, remarks
from simulator.world.world import World


def level_remarks(level: Level, gamma: float) -> str:
    """What is odd about a level, such as a terminal out of reach. This is slow on a large one."""
    said = [each for each in remarks(level, gamma) if gamma == 1 or each != NO_TERMINAL]  # the task line says that
    return " ".join(f"{sentence(each).rstrip('.')}." for each in said)


def divergence(runner: Runner) -> str:
    """Why the values ran away, if they did."""
    if runner.method.plans or not runner.stopped:
        return ""
    undefined = bool(np.isnan(runner.state_values(runner.mdp.states)).any())
    return why_diverged(runner.settings, runner.counters.steps, undefined)


def caveat(runner: Runner) -> str:
    """What a viewer should know before trusting this method on this level; usually nothing."""
    return divergence(runner) or _stuck(runner) or _skipped(runner) or unsuited(runner.world, runner.settings)


def _last_write(runner: Runner) -> Write | None:
    update = runner.last_update()
    return update.write if isinstance(update, Update) else None


def _stuck(runner: Runner) -> str:
    write = None if runner.method.built_in else _last_write(runner)
    if write is None or write.new != write.old or not runner.counters.total_return:
        return ""
    values = runner.state_values if runner.method.has_state_values else runner.action_values
    return untouched(runner.world, runner.settings, values(runner.mdp.states))


def _skipped(runner: Runner) -> str:
    """The cells that a planner leaves out of its sweeps because they have no finite value."""
    if not runner.method.plans:
        return ""
    states = runner.mdp.states[~np.isfinite(runner.state_values(runner.mdp.states))]
    if not len(states):
        return ""
    cells = ", ".join(place(runner.world.cell(s)) for s in states[:3].tolist())
    others = f" and {len(states) - 3:,} more" * (len(states) > 3)
    return f"With γ = 1 there is no finite value at {cells}{others}, as episodes from there may never end. Lower γ."


def why_diverged(settings: Settings, steps: int, undefined: bool) -> str:
    return (
        f"{settings.method.title} diverged after {counted(steps, 'step')}. {cause_of_divergence(settings, undefined)}"
    )


def cause_of_divergence(settings: Settings, undefined: bool) -> str:
    method = settings.method
    if not method.built_in and undefined:
        cause = "The rule wrote NaN: look for 0/0, inf - inf, or the root or logarithm of a negative number."
    elif not method.built_in:
        cause = "Check the signs and divisions in the rule, or lower α."
    elif settings.in_effect.get("traces") == "accumulating":
        cause = "Accumulating traces multiply the step size. Lower α or λ, or use replacing traces."
    else:
        cause = "Shared features feed each update back into its own target. Lower α or γ, or use finer features."
    return cause


def untouched(world: World, settings: Settings, table: Floats) -> str:
    """For a user's rule that has been paid rewards: whether it left its table as it began."""
    method = settings.method
    if method.built_in or method.greedy_in or not np.all((table == initial_value(world, settings)) | np.isnan(table)):
        return ""
    entry = "v[s]" if method.has_state_values else "q[s, a]"
    return f"{method.title} has changed no value. It must assign to {entry}; what it returns is ignored."


def unsuited(world: World, settings: Settings) -> str:
    used, method = settings.in_effect, settings.method
    if used.features in ("blocks", "coordinates") or (used.features == "tiles" and used.block_size > 2):
        return "These features tie cells together, so they may be too coarse to hold a good policy."
    steps_are_free = isinstance(world, Level) and world.rules.step >= 0
    if method.target != "policy" and not method.plans and used.gamma == 1 and steps_are_free:
        return "With γ = 1 and steps that cost nothing, a detour or a loop looks as good as the direct way. Lower γ."
    return method.caveat(world.mdp, used.values) if method.caveat else ""
