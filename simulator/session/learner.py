"""One learning agent at work in one world."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.engine import symbols
from algorithms.engine.agent import Agent
from algorithms.engine.batch import FOR_EVER
from algorithms.engine.learning_loop import begin_episode, make_step
from algorithms.engine.report import report_of, worked_update
from algorithms.engine.sampling import draw_next_state, draw_outcome, draw_reward, draw_start
from algorithms.learning.shared.exploration import DRIVEN, GREEDY
from algorithms.learning.shared.features import compute_row, fit, values_of
from algorithms.learning.shared.log import Log
from algorithms.mdp import FALL, NONE, Floats, Indices
from algorithms.memory import Array
from algorithms.method import Method
from algorithms.update import Step, Update
from simulator.session.hyperparameters import features_for, largest_value
from simulator.session.learners import Learners
from simulator.session.runner import Runner, State
from simulator.settings import Settings
from simulator.world.world import World


class Learner(Runner):
    batch_type = Learners
    batch: Learners

    def __init__(self, world: World, settings: Settings, policy: Floats | None = None) -> None:
        super().__init__(world, settings)
        self.batch = self.batch_type(world, settings)
        self.batch.begin([settings.seed], policy)
        self._begin_history()

    @property
    def agent(self) -> Agent:
        agent: Agent = self.batch.memory(0)
        return agent

    @property
    def position(self) -> int:
        counters = self.counters
        return int(counters.s if counters.held_outcome == NONE else counters.held_s_next)

    @property
    def steps_into_episode(self) -> int:
        return int(self.counters.episode_steps)

    def estimates(self, states: Indices) -> Floats:
        """Rows of its table: action values, or one state value."""
        return self.batch.estimates(states)[0, ...]

    def state_values(self, states: Indices) -> Floats:
        return self.batch.state_values(states)[0, ...]

    def action_values(self, states: Indices) -> Floats:
        return self.batch.action_values(states)[0, ...]

    def preferences(self, states: Indices) -> Floats:
        return self.batch.preferences(states)[0, ...]

    def write_row(self, s: int, values: tuple[float, ...]) -> None:
        """Into each table that begins as a guess at the values."""
        storage, counters = self.batch.storage, self.counters
        for name, declared in storage.declared.items():
            if isinstance(declared, Array) and declared.first == "first guess":
                storage.stacks[name][0, s] = values
        counters.largest_value = max(counters.largest_value, 1e13 * max(map(abs, values)))
        self.agent.last.s = NONE  # the last update no longer explains the table
        if counters.s == s and counters.held_outcome == NONE:
            counters.a = NONE

    def visits(self, states: Indices) -> NDArray[np.int64]:
        return self.batch.rows("visits", states)[0, ...]

    def exploration(self) -> float:
        return float(symbols.exploration_rate(self.agent, self.batch.hyper, self.position))

    def action_chances(self, s: int) -> Floats:
        form = self.batch.form
        if form.samples_pairs:
            return np.full(form.actions, 1 / form.actions)
        if form.linear:  # q is only scratch space then
            self.call(compute_row, s=s)
        chances: Floats = self.call(form.behaviour.chances, s=s)
        return chances

    def call(self, function: Any, **values: Any) -> Any:
        return symbols.call(self.batch.form, function, agent=self.agent, hyper=self.batch.hyper, mdp=self.mdp, **values)

    def last_step(self) -> Step | None:
        return self.held_step() or self._learned_step()

    def _learned_step(self) -> Step | None:
        last = self.agent.last
        if last.s == NONE:
            return None
        return make_step(self.mdp, last.s, last.a, last.outcome, last.r, last.s_next, bool(last.capped))

    def last_update(self) -> Update | None:
        if (step := self._learned_step()) is None:
            return None
        logs = self.batch.storage.stacks.get("log")
        log = Log(*(column[0] for column in logs)) if logs else None
        report = report_of(self.method, step, self.agent.last, self.agent.next_values, log)
        update: Update = self.call(self.method.explain, report=report)
        return update

    def feature_reach(self, states: Indices) -> Floats | None:
        if not self.batch.form.linear or not (update := self.last_update()) or not update.write:
            return None
        reach = np.abs(self.view("traces", states)).max(axis=1) if "traces" in self.method.views else np.zeros(1)
        if not reach.any():
            features, s = features_for(self.full_world, self.settings), update.write.s
            gradient = np.zeros((len(features.unit_weights), 1))
            gradient[features.active[s], 0] = features.x[s]
            reach = np.abs(values_of(features, gradient, states)[:, 0])
        share: Floats = reach / max(reach.max(), 1e-300)
        return share

    def update_under(self, method: Method) -> Update | None:
        """Only a plain table of action values can be compared. If the other method needs an A′, one is drawn."""
        update, agent, hyper = self.last_update(), self.agent, self.batch.hyper
        comparable = self.method.table == "Q" and not self.method.memory and not self.batch.form.linear
        if not (comparable and self.has_episodes and update and update.write):
            return None
        a_next, rng_state = update.a_next, self.counters.rng_state
        if a_next == NONE and not update.step.done:
            a_next, self.counters.rng_state = self._choose(update.step.s_next)[0], rng_state
        rates = update.alpha, hyper.gamma, a_next, agent.last.epsilon, self.settings.exploration == "softmax"
        return worked_update(method, update.step, update.write.old, agent.next_values, *rates)

    def advance(self, steps: int = FOR_EVER, until_episode: int = FOR_EVER) -> int:
        if steps > 0 and not self.stopped and (step := self.held_step()):
            self._learn(step, *self._choose(step.s_next))
        return super().advance(steps, until_episode)

    def draw_move(self, a: int) -> tuple[int, int, int, int, float]:
        """Where it stands, the action, the outcome that it has, the state that follows and the reward."""
        counters = self.counters
        if not self.has_episodes and not self.mdp.acts_in(counters.s):  # sampled pairs can leave it on a terminal
            counters.s = draw_start(self.mdp, counters)
        s = self.position
        outcome = draw_outcome(self.mdp, counters, s, a)
        s_next = draw_next_state(self.mdp, counters, s, outcome)
        return s, a, outcome, s_next, draw_reward(self.mdp, counters, s, outcome)

    def drive(self, s: int, a: int, outcome: int, s_next: int, r: float) -> None:
        """Learn from a step that someone else chose. A rule that needs A′ waits for the next one."""
        counters = self.counters
        if self.position != s and self.mdp.acts_in(s):
            begin_episode(counters, s)
        if held := self.held_step():
            self._learn(held, a, DRIVEN)
        if self.stopped:
            return
        if self.position != s or not (self.mdp.acts_in(s) and self._leads_to(s, outcome, s_next)):
            return  # its world is at another stage than the driver's, and this move does not exist there
        step = self._step(s, a, outcome, s_next, r)
        if not self.batch.loop.needs_next_action or step.done:
            self._learn(step, NONE, GREEDY)
        elif step.capped:
            self._learn(step, *self._choose(s_next))
        else:
            counters.a, counters.held_outcome, counters.held_s_next, counters.held_r = a, outcome, s_next, r

    def held_step(self) -> Step | None:
        counters = self.counters
        if counters.held_outcome == NONE:
            return None
        return self._step(counters.s, counters.a, counters.held_outcome, counters.held_s_next, counters.held_r)

    def _leads_to(self, s: int, outcome: int, s_next: int) -> bool:
        falls = self.mdp.event[s, outcome] == FALL
        return self.mdp.acts_in(s_next) if falls else bool(self.mdp.landing[s, outcome] == s_next)

    def _step(self, s: int, a: int, outcome: int, s_next: int, r: float) -> Step:
        at_cap = self.counters.episode_steps + 1 >= self.batch.hyper.max_steps
        return make_step(self.mdp, s, a, outcome, r, s_next, at_cap)

    def _choose(self, s: int) -> tuple[int, int]:
        return self.batch.loop.choose(self.agent, self.batch.hyper, s)

    def _learn(self, step: Step, a_next: int, how_next: int) -> None:
        self.counters.held_outcome, before = NONE, self.batch.stages()
        self.batch.loop.learn(self.mdp, self.agent, self.batch.hyper, step, DRIVEN, a_next, how_next, True)
        self.batch.enter_stages(before)
        self._follow_stage()
        self._keep_history()

    def restore(self, state: State) -> Self:
        """The state may be of an episode that has gone past a lowered step cap."""
        steps = 1 + max((len(array) for name, array in state.arrays.items() if name.endswith(".s")), default=0)
        if self.method.remembers_steps and steps > self.batch.storage.sizes["steps"]:
            self.batch = self.batch_type(self.full_world, self.settings, least_steps=steps)
        return super().restore(state)

    def _follow_stage(self) -> None:
        self.stage = self.batch.follow_stage()
        self.world, self.mdp = self.batch.worlds[self.stage], self.batch.mdp

    def _totals(self) -> dict[str, float]:
        return {"total_return": self.counters.total_return, "falls": self.counters.falls}

    def _take_up(self, old_world: World, numbers: NDArray[np.int64] | None) -> None:
        old, position, edited = self.batch, self.position, self.full_world is not old_world
        least_steps = max(old.storage.sizes["steps"], self.counters.episode_steps + 1)
        storage = old.storage if numbers is None else None
        self.batch = self.batch_type(self.full_world, self.settings, least_steps=least_steps, old=storage)
        self._carry_over(old.storage, numbers)
        if numbers is not None and old.form.linear:
            self._refit(old, numbers)
        self._follow_stage()
        self.counters.largest_value = max(self.counters.largest_value, largest_value(self.full_world, self.settings))

        if edited or old.rule_inputs != self.batch.rule_inputs:  # the last step would be explained wrongly
            self.agent.last.s = NONE
        if edited:
            self._stand_at(position if numbers is None else int(numbers[position]), renumbered=numbers is not None)
        elif (held := self.held_step()) and held.capped:  # no further key belongs to this episode
            self._learn(held, *self._choose(held.s_next))

    def _stand_at(self, s: int, renumbered: bool) -> None:
        """After an edit the episode goes on if it can. Otherwise one begins here or, if s is gone, at a start."""
        counters = self.counters
        if s == NONE or not self.mdp.acts_in(s):
            begin_episode(counters, draw_start(self.mdp, counters))
        elif renumbered or counters.held_outcome != NONE:
            begin_episode(counters, s)
        if renumbered:
            counters.held_s_next = 0  # it must name a state, even while unused

    def _refit(self, old: Learners, numbers: NDArray[np.int64]) -> None:
        """Find weights for the new features that keep the values of the cells that remain."""
        weights, kept = self.batch.storage.stacks["weights"], np.flatnonzero(numbers >= 0).astype(np.uint32)
        values = np.full(self.agent.q.shape, self.batch.storage.first_guess)
        values[numbers[kept]] = old.estimates(kept)[0]
        if self.settings.in_effect.features == "coordinates":
            weights[...] = old.storage.stacks["weights"]
        elif math.isfinite(values.sum()):
            weights[...] = fit(features_for(self.full_world, self.settings), values)
