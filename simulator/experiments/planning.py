"""Planners with no window: as a variant of a comparison, and as a named method of `solve`."""

import threading
from dataclasses import replace

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.exact import clock
from algorithms.exact.model import Model, SolvedValues
from algorithms.exact.solution import Solution
from algorithms.exact.start_values import StartValues
from simulator.errors import InputError
from simulator.experiments.budget import without_curve
from simulator.experiments.experiment import Experiment
from simulator.experiments.pacer import Pacer
from simulator.experiments.results import Training
from simulator.experiments.run import run_of
from simulator.judging.solving import Solved, solve_level
from simulator.judging.targets import rms_error
from simulator.session.create_runner import blank, start
from simulator.session.reported import greedy_choices
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.world import World

MAX_SWEPT_STATES = 1000  # on a larger level, `solve` leaves a named method to the solver's quicker form of it


def most_sweeps(world: World) -> int:
    """After which a planner that was given no count gives up."""
    return max(10_000, 10**7 // len(world.mdp.states))


class PlannerExperiment(Experiment):
    """Its episodes are sweeps, and its steps backups. Once it has settled, its curves stay level or end."""

    def _prepare(self) -> None:
        self._batch_runs, self.code = 1, self.runner(0).batch.code

    def runner(self, run: int) -> Runner:
        planner = blank(self.world, replace(self.settings, seed=self.settings.seed + run))
        if self.policy is not None and planner.policy is not None:
            planner.policy[...] = self.policy
        return without_curve(planner)

    def _do(self, first: int, count: int, jobs: int, stop: threading.Event, pacer: Pacer) -> None:
        planner, curve = self.runner(first), np.full(len(self.marks), np.nan)
        judge = StartValues(planner.mdp, self.settings.gamma) if self.metric == "greedy" else None
        for index, mark in enumerate(self.marks.tolist()):
            for _ in pacer.advance(planner, *((FOR_EVER, mark) if self.steps else (mark, FOR_EVER))):
                if stop.is_set():
                    return
            curve[index] = self._read(planner, judge)
            if planner.stopped:
                curve[index + 1 :] = np.nan if self.metric == "change" else curve[index]
                break
        run = run_of(planner)._replace(measured={self.metric: curve})
        self._keep(first, 1, lambda: [run])

    def _read(self, planner: Runner, judge: StartValues | None) -> float:
        states = planner.world.all_states
        if judge:
            _, policy = greedy_choices(planner.world, self.settings.gamma, planner.preferences(states))
            return float(judge(policy[None])[0])
        if self.exact is not None:
            return float(rms_error(planner.state_values(states), self.exact[0]))
        return float(planner.counters.last_change) if planner.counters.episodes else np.nan

    def training(self) -> Training:
        unsettled = not (self.count or self.steps) and any(not run.settled for run in self.results)
        remark = unsettled_remark(self.settings, self.episodes) * unsettled
        return Training(self.world, self.settings, self.results, [remark], marks=self.marks)


def unsettled_remark(settings: Settings, sweeps: int) -> str:
    return f"{settings.method.title} had not settled after {sweeps:,} sweeps; solve gives the exact answer"


def settle(planner: Runner, sweeps: int) -> Runner:
    for _ in Pacer().advance(without_curve(planner), sweeps):
        pass
    return planner


def solve_by(
    level: World, gamma: float, epsilon: float, method: str, policy: str, tolerance: float | str = "auto"
) -> Solved:
    """As `solve_level`, but a named method is the planner that `train` runs, so that the two count alike.

    With a tolerance the values are those at which it stopped, and their error is measured against the exact ones.
    """
    is_rough = not isinstance(tolerance, str)
    if is_rough and (method == "fastest" or epsilon):
        raise InputError("a tolerance needs a named method, such as value-iteration, and no epsilon")
    if method == "fastest" or epsilon or (len(level.mdp.states) > MAX_SWEPT_STATES and not is_rough):
        return solve_level(level, gamma, epsilon, method, policy)
    exact, began = solve_level(level, gamma, epsilon, method, policy), clock.now()
    settings = level.settings.changed({"algorithm": method, "gamma": gamma, "tolerance": tolerance})
    planner = settle(start(level, settings), most_sweeps(level) if is_rough else 2000)
    run, seconds = run_of(planner), clock.now() - began
    if not is_rough:
        counted = replace(exact, solution=replace(exact.solution, iterations=run.iterations), sweeps=run.episodes)
        return counted if run.settled else exact
    if not run.settled:
        raise InputError(f"{settings.method.title} had not settled after {run.episodes:,} sweeps; raise the tolerance")

    mdp = level.mdp
    v, true_v = planner.state_values(mdp.states), exact.solution.v[mdp.states]
    values = SolvedValues(v, np.zeros(len(v)), None, np.ones((mdp.actions, len(v)), np.bool_))
    finite = np.isfinite(true_v)
    error = float(np.abs(v[finite] - true_v[finite]).max(initial=0)) + exact.solution.error
    solution = Solution(run.iterations, seconds, mdp, Model.of(mdp, gamma), values)
    description = f"{method} at tolerance {tolerance:g}"
    return replace(exact, description=description, solution=solution, sweeps=run.episodes, rough_error=error)
