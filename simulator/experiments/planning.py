"""Planners with no window."""

import threading
from dataclasses import replace

import numpy as np

from algorithms.engine.batch import FOR_EVER
from algorithms.exact.start_values import StartValues
from simulator.experiments.budget import without_curve
from simulator.experiments.experiment import Experiment
from simulator.experiments.pacer import Pacer
from simulator.experiments.results import Training
from simulator.experiments.run import run_of
from simulator.judging.targets import rms_error
from simulator.session.create_runner import blank
from simulator.session.reported import greedy_choices
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.world import World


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
    """Sweep until it stops, or has made so many."""
    for _ in Pacer().advance(without_curve(planner), sweeps):
        pass
    return planner
