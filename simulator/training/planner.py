"""One planner at work on one level. A step is a backup, and an episode is a sweep."""

import numpy as np

from algorithms.learning.linear import Table
from algorithms.mdp import ACTIONS, Floats, Indices
from algorithms.planning.sweep import EVALUATING, Plan, Sweep, make_sweeper
from simulator.settings import Settings
from simulator.training.agents import NO_POLICY, plain_table, reward_scale
from simulator.training.engine import engine_for
from simulator.training.runner import Arrays, Runner, carry_over, row_max
from simulator.world.level import Level


class Planner(Runner):
    def __init__(self, level: Level, settings: Settings, policy: Floats = NO_POLICY) -> None:
        super().__init__(level, settings)
        self.engine = engine_for(make_sweeper(self.method.rule, self.method.finish), self.method.name)
        self.plan = self._new_plan(policy, Sweep())
        if settings.initial_values == "random":
            plan, draws = self.plan, np.random.default_rng(settings.seed).uniform(-1, 1, self.plan.q.shape)
            plan.q[...] = reward_scale(level) * (draws[:, :1] if self.method.has_state_values else draws)
            plan.v[...] = plan.v_before[...] = row_max(plan.q)
        self._begin_history()

    def _new_plan(self, policy: Floats, now: Sweep) -> Plan:
        states = self.level.cells.size
        if self.method.improves_policy:
            policy = np.full((states, ACTIONS), 1 / ACTIONS)
        return Plan(np.zeros(states), np.zeros(states), np.zeros((states, ACTIONS)), policy, *self._numbers(), now)

    def _numbers(self) -> tuple[float, bool, float]:
        """γ, whether sweeps are in place, and the change that counts as none."""
        return float(self.settings.gamma), self.settings.sweeps == "in-place", 1e-11 * reward_scale(self.level)

    @property
    def now(self) -> Sweep:
        return self.plan.now

    @property
    def stopped(self) -> bool:
        return bool(self.now.settled)

    @property
    def policy(self) -> Floats:
        return self.plan.policy

    def state_values(self, states: Indices) -> Floats:
        return self.plan.v[states]

    def action_values(self, states: Indices) -> Floats:
        return self.plan.q.take(states, axis=0)

    def arrays(self) -> Arrays:
        return {name: getattr(self.plan, name) for name in ("v", "v_before", "q", "policy")}

    def _holder(self) -> Plan:
        return self.plan

    def _path_table(self) -> Table:
        return plain_table(self.policy if self.method.improves_policy else self.plan.q)

    def _totals(self) -> tuple[float, float]:
        return 0.0, 0.0

    def _adapt(self, old_level: Level) -> None:
        now, old = self.now, self.arrays()
        if self.level.cells.shape != old_level.cells.shape:
            uniform = np.full((self.level.cells.size, ACTIONS), 1 / ACTIONS)
            self.plan = self._new_plan(uniform if len(self.policy) else NO_POLICY, now)
            for name, array in self.arrays().items():
                carry_over(old[name], old_level, array, self.level)
        numbers = self._numbers()
        if self.level is not old_level or numbers[:2] != (self.plan.gamma, self.plan.in_place):
            now.position = now.settled = now.phase_sweeps = 0
            now.phase, now.last_s = EVALUATING, -1
        self.plan = self.plan._replace(gamma=numbers[0], in_place=numbers[1], tolerance=numbers[2])
