"""`solve` by a named method, which is the planner that `train` runs, so that the two count alike."""

from dataclasses import replace

import numpy as np

from algorithms.exact import clock
from algorithms.exact.model import Model, SolvedValues
from algorithms.exact.solution import Solution
from simulator.errors import InputError
from simulator.experiments.planning import most_sweeps, settle
from simulator.experiments.run import run_of
from simulator.judging.solving import Solved, solve_level
from simulator.session.create_runner import start
from simulator.session.runner import Runner
from simulator.world.world import World

MAX_SWEPT_STATES, MAX_SWEEPS = 1000, 2000  # past either, the solver's quicker form of the method does the counting


def solve_by(
    world: World, gamma: float, epsilon: float, method: str, policy: str, tolerance: float | str = "auto"
) -> Solved:
    """As `solve_level`. With a tolerance, the values are those at which the planner stopped."""
    has_planner = method != "fastest" and not epsilon
    if not (has_planner or isinstance(tolerance, str)):
        raise InputError("a tolerance needs a named method, such as value-iteration, and no epsilon")
    exact = solve_level(world, gamma, epsilon, method, policy)

    def planner() -> Runner:
        return start(world, world.settings.changed({"algorithm": method, "gamma": gamma, "tolerance": tolerance}))

    if not isinstance(tolerance, str):
        return _stopped_early(exact, planner(), f"{method} at tolerance {tolerance:g}")
    if has_planner and len(world.mdp.states) <= MAX_SWEPT_STATES:
        run = run_of(settle(planner(), MAX_SWEEPS))
        if run.settled:
            return replace(exact, solution=replace(exact.solution, iterations=run.iterations), sweeps=run.episodes)
    return exact


def _stopped_early(exact: Solved, planner: Runner, description: str) -> Solved:
    """The planner's values once it stops, with their error against the exact ones."""
    mdp, began = exact.world.mdp, clock.now()
    run = run_of(settle(planner, most_sweeps(exact.world)))
    seconds = clock.now() - began
    if not run.settled:
        raise InputError(f"{planner.method.title} had not settled after {run.episodes:,} sweeps; raise the tolerance")
    v, true_v = planner.state_values(mdp.states), exact.solution.v[mdp.states]
    values = SolvedValues(v, np.zeros(len(v)), None, np.ones((mdp.actions, len(v)), np.bool_))
    finite = np.isfinite(true_v)
    error = float(np.abs(v[finite] - true_v[finite]).max(initial=0)) + exact.solution.error
    solution = Solution(run.iterations, seconds, mdp, Model.of(mdp, exact.gamma), values)
    return replace(exact, description=description, solution=solution, sweeps=run.episodes, rough_error=error)
