"""One planner at work on one level. A step is a backup, and an episode is a sweep."""

from functools import lru_cache
from typing import Self

import numpy as np

from algorithms.exact.graph import Mask
from algorithms.exact.model import ROUNDING, Model
from algorithms.learning.linear import Table
from algorithms.mdp import ACTIONS, Floats, Indices
from algorithms.planning.sweep import EVALUATING, IMPROVING, NOISE, Plan, Sweep, make_sweeper
from algorithms.planning.ties import break_ties
from algorithms.planning.undiscounted import Endless, attainable_values, endless_states, has_free_loops
from simulator.session.hyperparameters import NO_POLICY, mdp_of, plain_table, reward_scale
from simulator.session.runner import FOR_EVER, Arrays, Runner, State, carry_over, row_max
from simulator.session.stride import engine_for
from simulator.settings import Settings
from simulator.world.level import Level

TOLERANCE = 1e-11  # of the smallest reward
SETTLED_ERROR = 1e4  # in tolerances: the changes that were still to come add up


class Planner(Runner):
    _skips_known = False  # until the first backup, since the policy may be filled in before it
    _final_policy: Floats | None = None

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
        tables = np.zeros(states), np.zeros(states), np.zeros((states, ACTIONS))
        return Plan(*tables, policy, np.zeros(states, np.bool_), *self._numbers(), now)

    def _numbers(self) -> tuple[float, bool, float]:
        """γ, whether sweeps are in place, and the change that counts as none."""
        sizes, largest = np.abs(self.mdp.reward), reward_scale(self.level)
        tolerance = max(TOLERANCE * float(sizes.min(initial=largest, where=sizes > 0)), ROUNDING * largest)
        return float(self.settings.gamma), self.settings.sweeps == "in-place", tolerance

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

    def best_actions(self, states: Indices) -> Mask:
        if self.method.improves_policy and not self.stopped:
            return self.policy[states] > 0
        q = self.action_values(states)
        top = row_max(q)[:, None]
        best: Mask = q >= top - self.plan.tolerance - NOISE * np.abs(np.where(np.isfinite(top), top, 0.0))
        return best

    def greedy_policy(self) -> Floats:
        """[s, a]: 1 for one best action. Once it has settled, ties go to the action that gets nearer the end."""
        if not self.stopped:
            first_best: Floats = np.eye(ACTIONS)[self._path_table().q.argmax(axis=1)]
            return first_best
        if self._final_policy is None:
            best = self.best_actions(np.arange(len(self.plan.v), dtype=np.uint32))
            endless, states = self.endless(), self.mdp.states
            best[endless.states] = endless.best
            actions = best.argmax(axis=1)
            worth_nothing = np.abs(self.plan.v[states]) <= SETTLED_ERROR * self.plan.tolerance
            actions[states] = break_ties(Model.of(self.mdp, self.plan.gamma), best[states].T, worth_nothing)
            self._final_policy = np.eye(ACTIONS)[actions]
        return self._final_policy

    def advance(self, steps: int = FOR_EVER, until_episode: int = FOR_EVER) -> int:
        taken = 0
        while taken < steps and self.now.episodes < until_episode and not self.stopped:
            if not self._skips_known:
                self._skip_endless()
            with np.errstate(invalid="ignore"):  # ∞ − ∞
                taken += super().advance(steps - taken, until_episode)
            if self.stopped and self.method.target == "optimal" and self.plan.gamma == 1 and has_free_loops(self.mdp):
                self._leave_false_values()
        return taken

    def restore(self, state: State) -> Self:
        self._skips_known, self._final_policy = False, None
        return super().restore(state)

    def endless(self) -> Endless:
        """The states that its sweeps skip."""
        policy = self.policy.tobytes() if self.method.target == "policy" else None
        return _endless_states(self.level, self.plan.gamma, policy)

    def _skip_endless(self) -> None:
        """Give the endless states their values, and keep a policy that it improves away from endless costs."""
        plan, endless = self.plan, self.endless()
        self._skips_known, plan.skipped[...] = True, endless.states
        for table, known in ((plan.v, endless.v), (plan.v_before, endless.v), (plan.q, endless.q)):
            table[endless.states] = known
        if self.method.improves_policy and endless.states.any():
            model, states = Model.of(self.mdp, plan.gamma), self.mdp.states
            safe = np.ones(plan.policy.shape, np.bool_)
            safe[states] = ~model.risks(model.enters(plan.v[states] == -np.inf)).T
            safe[endless.states] = endless.best
            unsafe = ((plan.policy > 0) & ~safe).any(axis=1)
            plan.policy[unsafe] = safe[unsafe] / safe[unsafe].sum(axis=1, keepdims=True)

    def _leave_false_values(self) -> None:
        """If the greedy policy does not earn the values that it has settled on, go on from what can be earned."""
        plan, states = self.plan, self.mdp.states[~self.plan.skipped[self.mdp.states]]
        earned = attainable_values(self.mdp, self.greedy_policy(), plan.v)[states]
        if not np.allclose(plan.v[states], earned, rtol=1e-7, atol=SETTLED_ERROR * plan.tolerance):
            plan.v[states], self._final_policy = earned, None
            self.now.settled, self.now.phase = 0, IMPROVING if self.method.improves_policy else EVALUATING
            self.now.switched = int(self.method.improves_policy)

    def arrays(self) -> Arrays:
        return {name: getattr(self.plan, name) for name in ("v", "v_before", "q", "policy")}

    def _holder(self) -> Plan:
        return self.plan

    def _path_table(self) -> Table:
        if self.stopped:
            return plain_table(self.greedy_policy())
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
            self._skips_known, self._final_policy = False, None
            for table in self.arrays().values():
                table[~np.isfinite(table)] = 0.0
            now.v_start = float(self.plan.v[self.mdp.starts].mean())
        self.plan = self.plan._replace(gamma=numbers[0], in_place=numbers[1], tolerance=numbers[2])


@lru_cache(maxsize=2)
def _endless_states(level: Level, gamma: float, policy: bytes | None) -> Endless:
    """Cached, since each rewind asks again."""
    return endless_states(mdp_of(level), gamma, None if policy is None else np.frombuffer(policy).reshape(-1, ACTIONS))
