"""A user's `sweep` at work. It is called as a sweep begins, and each step then takes over one state's new value."""

from typing import Self

import numpy as np

from algorithms.engine.batch import FOR_EVER, Batch
from algorithms.engine.planning_loop import Plan
from algorithms.engine.storage import Storage
from algorithms.greedy import row_max
from algorithms.planning.bellman import NOISE, Report, action_values, spelled_out, value_of_start
from algorithms.update import Backup
from simulator.own_code.own_method import OwnMethod
from simulator.own_code.program import Program
from simulator.own_code.sweep_function import swept, transitions_of
from simulator.session.planner import Planner
from simulator.session.runner import State


class _Sweeps(Batch):
    planner: "OwnPlanner"

    def advance(self, stop_step: int, stop_episode: int, budget: int = FOR_EVER) -> int:
        plan, states = self.memory(0), self.mdp.states
        counters, began, (next_q, next_v, *_) = plan.counters, plan.counters.steps, plan.own
        stop_step = min(stop_step, began + budget)
        while counters.steps < stop_step and counters.episodes < stop_episode and not counters.stopped:
            if counters.position == 0:
                self.planner.begin_sweep()
            shown = states[counters.position : counters.position + min(stop_step - counters.steps, len(states))]
            counters.last_s, counters.last_old = int(shown[-1]), plan.v[shown[-1]]
            plan.q[shown], plan.v[shown] = next_q[shown], next_v[shown]
            counters.steps += len(shown)
            counters.position = (counters.position + len(shown)) % len(states)
            if counters.position == 0:
                counters.episodes += 1
                counters.last_change, counters.stopped = counters.change, counters.change <= self.hyper.threshold
        return int(counters.steps - began)


class OwnPlanner(Planner):
    method: OwnMethod
    _program: Program | None = None

    def _new_batch(self, storage: Storage | None) -> Batch:
        transitions_of(self.world)  # refuses a world that is too large
        like = super()._new_batch(storage)
        batch = _Sweeps(begin_nothing, Plan, self.mdp, like.storage, like.hyper, "")
        batch.planner, batch.code.failure = self, "it is plain Python"
        return batch

    @property
    def compile_failure(self) -> str:
        return ""

    def begin_sweep(self) -> None:
        plan, mdp, gamma, by_state = self.plan, self.mdp, self.settings.gamma, self.method.has_state_values
        self._program = self._program or Program(self.method.source, self.settings.seed)
        old, (next_q, next_v, *_) = plan.v if by_state else plan.q, plan.own
        new = swept(self._program, self.world, old, gamma, self.policy)
        next_v[...] = new if by_state else row_max(new)
        with np.errstate(all="ignore"):
            next_q[...] = action_values(mdp, next_v.take, gamma, self.world.all_states) if by_state else new
            changes = np.abs(new - old)[mdp.states]
            plan.counters.change = changes.max(initial=0.0, where=changes > NOISE * np.abs(new[mdp.states]))
        plan.v_before[...], plan.counters.v_start = plan.v, value_of_start(mdp, plan.v)

    def backup_at(self, s: int) -> Backup:
        """From the values of the sweep before or, if those do not give what the function wrote, from the newest."""
        plan, hyper, backup = self.plan, self.batch.hyper, super().backup_at(s)
        _, next_v, *_ = plan.own
        new = float(next_v[s])
        if not self.counters.steps or np.isclose(backup.new, new):
            return backup
        v = np.where(self.world.all_states < s, next_v, plan.v_before)
        with np.errstate(all="ignore"):
            actions = spelled_out(self.mdp, v, value_of_start(self.mdp, v), hyper.gamma, s)
            in_place: Backup = self.call(
                self.method.explain, report=Report(backup._replace(actions=actions), hyper.tolerance)
            )
        if np.isclose(in_place.new, new):
            return in_place
        return backup._replace(new=new, remark="Your sweep wrote another value than these sums give.")

    def save(self) -> State:
        return super().save()._replace(program=self._program and self._program.copy())

    def restore(self, state: State) -> Self:
        self._program = state.program and state.program.copy()
        return super().restore(state)

    def _skip_endless(self) -> None:
        """The solver sets no value here: all are the function's own."""

    def _leave_false_values(self) -> None:
        """Values that no policy earns are kept too."""


def begin_nothing() -> None:
    """In place of the engine's loop."""
