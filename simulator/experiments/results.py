"""The runs of one algorithm, as arrays and with what there is to say about them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from algorithms.mdp import Floats
from simulator.experiments.run import JUDGED_RUNS, Run
from simulator.judging.finishing import FinishCheck
from simulator.judging.targets import best_value_of
from simulator.settings import Settings
from simulator.world.level import Level
from simulator.world.world import World


def slow_remark(settings: Settings, failure: str) -> str:
    own = "" if settings.method.built_in else f"{settings.method.title}: "
    return f"{own}{failure}, so it runs as plain Python, which is slower" if failure else ""


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """Its arrays have a first axis of runs, and NaN where a cell has no values."""

    world: World
    settings: Settings
    runs: list[Run]
    remarks: list[str]  # the notices besides the shortfall; some may be empty
    tells_shortfall: bool = False

    @property
    def level(self) -> Level:
        """Its world, for code that draws a map."""
        assert isinstance(self.world, Level)
        return self.world

    @cached_property
    def notices(self) -> list[str]:
        return [*filter(None, [*self.remarks, self.shortfall if self.tells_shortfall else ""])]

    @cached_property
    def shortfall(self) -> str:
        """If the runs are plainly unfinished: how far they are from the exact answer, and what to change."""
        runs = [run for run in self.runs if run.seed < self.settings.seed + JUDGED_RUNS and not run.diverged]
        if not runs:
            return ""
        policies = [run.policy for run in runs]
        return FinishCheck(self.world, self.settings, policies[0]).shortfall(policies, runs[0].episodes)

    @property
    def q(self) -> Floats:
        """[run, row, column, action], for a method that keeps action values."""
        if self.settings.method.has_state_values:
            raise AttributeError(f"{self.settings.method.title} keeps state values alone; use v")
        return self._tables

    @property
    def v(self) -> Floats:
        """[run, row, column]: V, or the largest Q."""
        values: Floats = self._tables.max(axis=-1)
        return values

    @property
    def returns(self) -> Floats:
        """[run, episode], undiscounted."""
        return np.array([run.returns for run in self.runs])

    @property
    def lengths(self) -> Floats:
        """[run, episode], in steps."""
        return np.where(np.isnan(self.returns), np.nan, [run.lengths for run in self.runs])

    @property
    def errors(self) -> Floats:
        """[run, episode]: the root mean square error of `v` against the exact answer, if that was asked for."""
        return np.array([run.errors for run in self.runs])

    @cached_property
    def best_value(self) -> float:
        """The exact value of the start under an optimal policy; NaN if it cannot be computed."""
        return best_value_of(self.world, self.settings.gamma)

    @property
    def _tables(self) -> Floats:
        if not all(run.table.size for run in self.runs):
            raise AttributeError("the tables of these runs were not kept")
        return np.array([self.world.laid_out(run.table) for run in self.runs])

    def __repr__(self) -> str:
        return f"<Training: {self.settings.method.title} on {self.world.title}, {len(self.runs):,} runs>"
