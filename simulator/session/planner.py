"""One planner at work in one world. A step is a backup, and an episode is a sweep."""

from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.batch import FOR_EVER, Batch
from algorithms.engine.binding import call_with
from algorithms.engine.planning_loop import Hyperparameters, Plan, make_loop, memory_of, symbols_of
from algorithms.engine.storage import Sizes, Storage
from algorithms.exact.model import ROUNDING, Model
from algorithms.greedy import row_max
from algorithms.mdp import NONE, Floats, Indices, Mask
from algorithms.planning.bellman import NOISE, Report, spelled_out, value_of_start
from algorithms.planning.ties import break_ties
from algorithms.planning.undiscounted import Endless, attainable_values, endless_states, has_free_loops
from algorithms.update import Backup
from simulator.session.runner import Runner, State
from simulator.settings import Settings
from simulator.world.world import World

TOLERANCE = 1e-11  # of the smallest reward
SETTLED_ERROR = 1e4  # in tolerances: the changes that were still to come add up


class Planner(Runner):
    unit = "sweep"
    _skips_known = False  # until the first backup, since the policy may be filled in before it
    _final_actions: NDArray[np.intp] | None = None

    def __init__(self, world: World, settings: Settings, policy: Floats | None = None) -> None:
        super().__init__(world, settings)
        self.batch = self._new_batch(None)
        if policy is not None:
            self.batch.storage.stacks["policy"][...] = policy
        if settings.initial_values == "random":
            plan, draws = self.plan, np.random.default_rng(settings.seed).uniform(-1, 1, self.plan.q.shape)
            plan.q[...] = world.reward_scale * (draws[:, :1] if self.method.has_state_values else draws)
            plan.v[...] = plan.v_before[...] = row_max(plan.q)
        self._begin_history()

    def _new_batch(self, storage: Storage | None) -> Batch:
        mdp, method, settings = self.mdp, self.method, self.settings
        sizes: Sizes = {"states": mdp.size, "actions": mdp.actions}
        rewards, largest = np.abs(mdp.reward), self.world.reward_scale
        tolerance = max(TOLERANCE * float(rewards.min(initial=largest, where=rewards > 0)), ROUNDING * largest)
        own = (*settings.own_numbers.values(),)
        threshold = tolerance if isinstance(settings.tolerance, str) else max(tolerance, float(settings.tolerance))
        hyper = Hyperparameters(float(settings.gamma), settings.sweeps == "in-place", tolerance, own, threshold)
        storage, shape = storage or Storage(memory_of(method), sizes, 1, 0.0), mdp.outcomes.shape
        return Batch(make_loop(method, *shape), Plan, mdp, storage, hyper, f"{method.name} {shape}")

    @property
    def plan(self) -> Plan:
        plan: Plan = self.batch.memory(0)
        return plan

    @property
    def steps_into_episode(self) -> int:
        return int(self.counters.position)

    def state_values(self, states: Indices) -> Floats:
        return self.plan.v[states]

    def action_values(self, states: Indices) -> Floats:
        return self.plan.q.take(states, axis=0)

    def write_row(self, s: int, values: tuple[float, ...]) -> None:
        """The sweep begins again, so that it reads them."""
        plan = self.plan
        plan.q[s], plan.v[s] = values, max(values)
        plan.v_before[...] = plan.v
        self._begin_sweep_again()

    def _begin_sweep_again(self) -> None:
        counters, self._skips_known = self.counters, False
        counters.position, counters.last_s, counters.v_start = 0, NONE, float(self.plan.v[self.mdp.starts].mean())
        self._unsettle(replaced=False)

    def preferences(self, states: Indices) -> Floats:
        if self.settings.has_given_policy and self.policy is not None:
            return self.policy[states]
        if self.stopped:
            marked: Floats = np.eye(self.mdp.actions)[self._settled_actions()[states]]
            return marked
        rows: Floats = self.batch.rows(self.method.greedy_in or "q", states)[0]
        return rows

    def best_actions(self, states: Indices) -> Mask:
        if self.settings.has_given_policy or (self.method.greedy_in and not self.stopped):
            return super().best_actions(states)
        q = self.action_values(states)
        top = row_max(q)[:, None]
        best: Mask = q >= top - self.batch.hyper.tolerance - NOISE * np.abs(np.where(np.isfinite(top), top, 0.0))
        return best

    def _settled_actions(self) -> NDArray[np.intp]:
        """[s]: one best action. Ties go to the action that gets nearer the end."""
        if self._final_actions is None:
            best, endless, states = self.best_actions(self.world.all_states), self.endless(), self.mdp.states
            best[endless.states] = endless.best
            actions = best.argmax(axis=1)
            worth_nothing = np.abs(self.plan.v[states]) <= SETTLED_ERROR * self.batch.hyper.tolerance
            actions[states] = break_ties(Model.of(self.mdp, self.settings.gamma), best[states].T, worth_nothing)
            self._final_actions = actions
        return self._final_actions

    def call(self, function: Any, **values: Any) -> Any:
        values |= {"plan": self.plan, "hyper": self.batch.hyper, "mdp": self.mdp}
        return call_with(function, values, symbols_of(self.method))

    def last_update(self) -> Backup | None:
        return None if self.counters.last_s == NONE else self.backup_at(self.counters.last_s)

    def backup_at(self, s: int) -> Backup:
        plan, counters, hyper = self.plan, self.counters, self.batch.hyper
        v, old = plan.v_before, counters.last_old if s == counters.last_s else float(plan.v_before[s])
        v_start = counters.v_start if counters.steps else value_of_start(self.mdp, v)
        if hyper.in_place and s == counters.last_s:  # the backup has overwritten the value that it read
            v = v.copy()
            v[s] = old
            v_start = value_of_start(self.mdp, v)
        with np.errstate(invalid="ignore"):
            actions = spelled_out(self.mdp, v, v_start, hyper.gamma, s)
            report = Report(Backup(s, self.method.formula, hyper.gamma, actions, old, old), hyper.tolerance)
            backup: Backup = self.call(self.method.explain, report=report)
        return backup

    def advance(self, steps: int = FOR_EVER, until_episode: int = FOR_EVER) -> int:
        taken, undiscounted = 0, self.settings.gamma == 1
        while taken < steps and self.counters.episodes < until_episode and not self.stopped:
            if not self._skips_known:
                self._skip_endless()
            with np.errstate(invalid="ignore"):  # ∞ − ∞
                taken += super().advance(steps - taken, until_episode)
            is_exact = self.stopped and self.batch.hyper.threshold == self.batch.hyper.tolerance
            if is_exact and self.method.target == "optimal" and undiscounted and has_free_loops(self.mdp):
                self._leave_false_values()
        return taken

    def restore(self, state: State) -> Self:
        self._skips_known, self._final_actions = False, None
        return super().restore(state)

    def endless(self) -> Endless:
        """The states that its sweeps skip."""
        given = self.policy.tobytes() if self.method.target == "policy" and self.policy is not None else None
        return _endless_states(self.world, self.settings.gamma, given)

    def _skip_endless(self) -> None:
        """Give the endless states their values, and keep a policy that it improves away from endless costs."""
        plan, endless, policy = self.plan, self.endless(), self.policy
        self._skips_known, plan.skipped[...] = True, endless.states
        for table, known in ((plan.v, endless.v), (plan.v_before, endless.v), (plan.q, endless.q)):
            table[endless.states] = known
        if policy is not None and self.method.greedy_in and endless.states.any():
            model, states = Model.of(self.mdp, self.settings.gamma), self.mdp.states
            safe = np.ones(policy.shape, np.bool_)
            safe[states] = ~model.risks(model.enters(plan.v[states] == -np.inf)).T
            safe[endless.states] = endless.best
            unsafe = ((policy > 0) & ~safe).any(axis=1)
            policy[unsafe] = safe[unsafe] / safe[unsafe].sum(axis=1, keepdims=True)

    def _leave_false_values(self) -> None:
        """If the greedy policy does not earn the values that it has settled on, go on from what can be earned."""
        plan, states = self.plan, self.mdp.states[~self.plan.skipped[self.mdp.states]]
        earned = attainable_values(self.mdp, self.preferences(self.world.all_states), plan.v)[states]
        if not np.allclose(plan.v[states], earned, rtol=1e-7, atol=SETTLED_ERROR * self.batch.hyper.tolerance):
            plan.v[states] = earned
            self._unsettle(replaced=True)

    def _unsettle(self, replaced: bool) -> None:
        self.counters.stopped, self._final_actions = 0, None
        if self.method.on_change:
            self.call(self.method.on_change, replaced=replaced)

    def _totals(self) -> dict[str, float]:
        return {"change": self.counters.last_change}

    def _take_up(self, old_world: World, numbers: NDArray[np.int64] | None) -> None:
        old = self.batch
        self.batch = self._new_batch(old.storage if numbers is None else None)
        self._carry_over(old.storage, numbers)
        if self.world is not old_world or self.batch.hyper != old.hyper:
            for table in (self.plan.v, self.plan.v_before, self.plan.q):
                table[~np.isfinite(table)] = 0.0
            self._begin_sweep_again()


@lru_cache(maxsize=2)
def _endless_states(world: World, gamma: float, policy: bytes | None) -> Endless:
    """Cached, since each rewind asks again."""
    mdp = world.mdp
    return endless_states(mdp, gamma, None if policy is None else np.frombuffer(policy).reshape(-1, mdp.actions))
