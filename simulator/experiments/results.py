"""The runs of one algorithm, as arrays and with what there is to say about them."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from algorithms.mdp import Floats
from algorithms.memory import Ints
from simulator.experiments.run import JUDGED_RUNS, Run
from simulator.explain.caveats import why_diverged
from simulator.formatting import counted
from simulator.judging.finishing import FinishCheck
from simulator.judging.targets import best_value_of
from simulator.own_code.own_method import is_always_plain
from simulator.settings import Settings
from simulator.world.level import Level
from simulator.world.world import World


def slow_remark(settings: Settings, failure: str) -> str:
    """Why code that is usually compiled was not."""
    if not failure or is_always_plain(settings.method):
        return ""
    own = "" if settings.method.built_in else f"{settings.method.title}: "
    return f"{own}{failure}, so it runs as plain Python, which is slower"


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """Its arrays have a first axis of runs, and NaN where a cell has no values."""

    world: World
    settings: Settings
    runs: list[Run]
    remarks: list[str]  # the notices besides the shortfall; some may be empty
    tells_shortfall: bool = False
    marks: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # the episodes or steps of its curves' points

    @cached_property
    def stage(self) -> int:
        """How many changes of the world most runs have met. They are drawn and judged on that map."""
        return Counter(run.stage for run in self.runs).most_common(1)[0][0] if self.runs and self.world.stages else 0

    def world_at(self, stage: int) -> World:
        return self.world.stages[stage - 1].world if stage else self.world

    @property
    def stage_runs(self) -> list[Run]:
        """The runs that ended on that map, which is usually all."""
        return [run for run in self.runs if run.stage == self.stage]

    @property
    def level(self) -> Level:
        """Its world as the runs left it, for code that draws a map."""
        return self.level_at(self.stage)

    def level_at(self, stage: int) -> Level:
        reached = self.world_at(stage)
        assert isinstance(reached, Level)
        return reached

    @cached_property
    def notices(self) -> list[str]:
        shortfall = self.shortfall if self.tells_shortfall else ""
        return [*filter(None, dict.fromkeys([*self.remarks, self.divergence, self._stage_remark(), shortfall]))]

    @cached_property
    def divergence(self) -> str:
        runs, diverged = self.runs, [run for run in self.runs if run.diverged]
        if not diverged:
            return ""
        which = f"{len(diverged):,} of {len(runs):,} runs diverged. With seed {diverged[0].seed}, " * (len(runs) > 1)
        return which + why_diverged(self.settings, diverged[0].steps, self.wrote_nan)

    @property
    def wrote_nan(self) -> bool:
        """Whether the first run that diverged did so by writing NaN."""
        run = next(run for run in self.runs if run.diverged)
        return bool(run.table.size and np.isnan(run.table[run.policy.mdp.states]).any())

    def _stage_remark(self) -> str:
        if not (self.world.stages and self.runs):
            return ""
        if self.settings.method.plans:
            return "a planner keeps to the level's first map; solve takes another with --stage"
        if others := len(self.runs) - len(self.stage_runs):
            return f"{others:,} of {len(self.runs):,} runs ended on another map; the verdict is on map {self.stage + 1}"
        if self.stage < len(self.world.stages):
            unit, count, _ = self.world.stages[self.stage]
            return f"learning ended before the map changes, which is after {counted(count, unit.removesuffix('s'))}"
        return ""

    @cached_property
    def shortfall(self) -> str:
        """If the runs are plainly unfinished: how far they are from the exact answer, and what to change."""
        runs = [run for run in self.stage_runs if run.seed < self.settings.seed + JUDGED_RUNS and not run.diverged]
        if not runs:
            return ""
        policies = [run.policy for run in runs]
        check = FinishCheck(self.world_at(self.stage), self.settings, policies[0])
        return check.shortfall(policies, runs[0].episodes)

    @property
    def q(self) -> Floats:
        """[run, row, column, action], for a method that keeps action values."""
        return self.q_by_holding[:, 0]

    @property
    def v(self) -> Floats:
        """[run, row, column]: V, or the largest Q."""
        return self.v_by_holding[:, 0]

    @property
    def q_by_holding(self) -> Floats:
        """[run, holding, row, column, action]. In holding 0 nothing is collected."""
        if self.settings.method.has_state_values:
            raise AttributeError(f"{self.settings.method.title} keeps state values alone; use v")
        return self._tables

    @property
    def v_by_holding(self) -> Floats:
        values: Floats = self._tables.max(axis=-1)
        return values

    def curve(self, metric: str) -> Floats:
        """[run, mark]."""
        if self.runs and metric in self.runs[0].measured:
            return np.array([run.measured[metric] for run in self.runs])
        returns = np.array([run.returns for run in self.runs])
        if metric == "steps":
            return np.where(np.isnan(returns), np.nan, [run.lengths for run in self.runs])
        if metric == "cumulative":
            return returns.cumsum(axis=1)
        return returns if metric == "return" else np.zeros((len(self.runs), 0))

    @property
    def returns(self) -> Floats:
        """[run, episode], undiscounted. Under a budget of steps, this and the next two are [run, mark]."""
        return self.curve("return")

    @property
    def lengths(self) -> Floats:
        """[run, episode], in steps."""
        return self.curve("steps")

    @property
    def cumulative(self) -> Floats:
        """[run, episode]: the sum of all the rewards so far."""
        return self.curve("cumulative")

    @property
    def errors(self) -> Floats:
        """[run, episode]: the root mean square error of `v` against the exact answer, if that was asked for."""
        return self.curve("error")

    @cached_property
    def best_value(self) -> float:
        """The exact value of the start under an optimal policy; NaN if it cannot be computed."""
        return best_value_of(self.world_at(self.stage), self.settings.gamma)

    @property
    def _tables(self) -> Floats:
        if not self.settings.method.keeps_values:
            raise AttributeError(f"{self.settings.method.title} keeps only a policy, and no values")
        if not all(run.table.size for run in self.runs):
            raise AttributeError("the tables of these runs were not kept")
        return np.array([self.world.by_holding(run.table) for run in self.runs])

    def __repr__(self) -> str:
        return f"<Training: {self.settings.method.title} on {self.world.title}, {len(self.runs):,} runs>"
