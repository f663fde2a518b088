"""One learning agent at work on one level."""

import math
from typing import Self

import numpy as np

from algorithms.learning.agent import DRIVEN, GREEDY, NONE, Agent, Pairs, Progress, Step
from algorithms.learning.batch import final_return, forget, path_table
from algorithms.learning.dice import seeded
from algorithms.learning.experience import begin_episode, draw_move, draw_next_state, draw_start, make_step
from algorithms.learning.exploration import exploration_rate, softmax_odds
from algorithms.learning.features import fit, values_of
from algorithms.learning.linear import Table
from algorithms.mdp import ACTIONS, END, FALL, Floats, Indices
from simulator.session.hyperparameters import NO_POLICY, largest_value, loop_for, new_agent, new_pairs, rates_for
from simulator.session.runner import FOR_EVER, Arrays, Runner, State, carry_over, row_max
from simulator.session.stride import engine_for
from simulator.settings import Settings
from simulator.world.level import TERMINAL, Level

LISTS = ("traces", "episode", "model")  # each is a field of both Agent and Progress


class Learner(Runner):
    def __init__(self, level: Level, settings: Settings, policy: Floats = NO_POLICY) -> None:
        super().__init__(level, settings)
        self.loop, variant = loop_for(settings)
        self.engine = engine_for(self.loop.run, variant, self.method.built_in)
        self.agent = new_agent(level, settings, policy)
        forget(self.mdp, self.agent, seeded(settings.seed), self.method.improves_policy)
        self._begin_history()

    @property
    def now(self) -> Progress:
        return self.agent.now

    @property
    def stopped(self) -> bool:
        return bool(self.now.diverged)

    @property
    def policy(self) -> Floats:
        return self.agent.policy

    @property
    def position(self) -> int:
        return self.now.s if self.now.held_move == NONE else self.now.held_s_next

    @property
    def final_return(self) -> float:
        return float(final_return(self.agent))

    @property
    def has_episodes(self) -> bool:
        return "max-steps" in self.settings.applicable

    def estimates(self, states: Indices) -> Floats:
        """Rows of its table: four action values, or one state value."""
        table = self.agent.table
        return values_of(table.features, table.weights, states) if table.linear else table.q.take(states, axis=0)

    def state_values(self, states: Indices) -> Floats:
        return row_max(self.estimates(states))

    def action_values(self, states: Indices) -> Floats:
        """If it learns state values, these come from looking one step ahead with the model."""
        if not self.method.has_state_values:
            return self.estimates(states)
        mdp, event = self.mdp, self.mdp.event[states]
        after = self.state_values(mdp.landing[states].ravel()).reshape(-1, ACTIONS)
        after[event == FALL], after[event == END] = self.state_values(mdp.starts).mean(), 0.0
        return (mdp.reward[states] + self.settings.gamma * after) @ mdp.chance.T

    def exploration(self) -> float:
        """ε or the temperature, here and now."""
        return float(exploration_rate(self.agent, self.position))

    def action_chances(self, s: int) -> Floats:
        """How likely it is to choose each action in a state."""
        here, rate = np.array([s], np.uint32), exploration_rate(self.agent, s)
        if self.agent.rates.softmax:
            odds = np.zeros(ACTIONS)
            total = softmax_odds(self.estimates(here), 0, rate, odds)
            return odds / total
        if not self.has_episodes:
            return np.full(ACTIONS, 1 / ACTIONS)
        usual = self.policy[s] if len(self.policy) else self.best_actions(here)[0]
        chances: Floats = rate / ACTIONS + (1 - rate) * usual / max(usual.sum(), 1e-9)
        return chances

    def advance(self, steps: int = FOR_EVER, until_episode: int = FOR_EVER) -> int:
        if self.now.held_move != NONE and steps > 0 and not self.stopped:
            self._finish_held(*self.loop.choose(self.agent, self.now.held_s_next))
        return super().advance(steps, until_episode)

    def step_off_terminal(self) -> None:
        """Sampled pairs form no episodes, so they can leave it where a driver has no move."""
        if not self.has_episodes and self.now.s not in self.mdp.states:
            self.now.s = draw_start(self.mdp, self.now)

    def draw_outcome(self, a: int) -> tuple[int, int]:
        """The move that an action makes from here, and the state that follows."""
        move = draw_move(self.mdp, self.now, a)
        return move, draw_next_state(self.mdp, self.now, self.position, move)

    def drive(self, s: int, a: int, move: int, s_next: int) -> None:
        """Learn from a step that someone else chose. A rule that needs A′ waits for the next one."""
        now = self.now
        if self.position != s:
            begin_episode(now, s)
        if now.held_move != NONE:
            self._finish_held(a, DRIVEN)
        if self.stopped:
            return
        step = make_step(self.mdp, self.agent, s, a, move, s_next)
        if not self.loop.needs_next_action or step.done:
            self._learn(step, NONE, GREEDY)
        elif step.capped:
            self._learn(step, *self.loop.choose(self.agent, s_next))
        else:
            now.a, now.held_move, now.held_s_next = a, move, s_next

    def held_step(self) -> Step:
        now = self.now
        return make_step(self.mdp, self.agent, now.s, now.a, now.held_move, now.held_s_next)

    def _finish_held(self, a_next: int, how_next: int) -> None:
        step, self.now.held_move = self.held_step(), NONE
        self._learn(step, a_next, how_next)

    def _learn(self, step: Step, a_next: int, how_next: int) -> None:
        self.loop.learn(self.mdp, self.agent, step, DRIVEN, a_next, how_next, True)
        self._keep_history()

    def arrays(self) -> Arrays:
        agent = self.agent
        whole = ("visits", "policy", "halves", "model_next", "place", "returns_seen", "returns", "lengths")
        arrays: Arrays = {"weights": agent.table.weights, **{name: getattr(agent, name) for name in whole}}
        for name in LISTS:
            for column, array in getattr(agent, name)._asdict().items():
                arrays[f"{name}.{column}"] = array[: getattr(self.now, name)]
        return arrays

    def restore(self, state: State) -> Self:
        self.make_room(len(state.arrays["episode.s"]))
        return super().restore(state)

    def make_room(self, steps_so_far: int) -> None:
        """Let the episode list hold an episode up to the step cap, or one more step if it is past the cap."""
        old, needed = self.agent.episode, max(self.agent.rates.max_steps, steps_so_far + 1)
        if "episode" in self.method.memory and len(old.s) < needed:
            grown: Pairs = new_pairs(needed)
            for new_column, old_column in zip(grown, old, strict=True):
                new_column[: self.now.episode] = old_column[: self.now.episode]
            self.agent = self.agent._replace(episode=grown)

    def _visits(self) -> Floats:
        visits: Floats = self.agent.visits.sum(axis=1, dtype=np.float64)
        return visits

    def _holder(self) -> Agent:
        return self.agent

    def _path_table(self) -> Table:
        return path_table(self.agent, self.method.improves_policy)

    def _totals(self) -> tuple[float, float]:
        return self.now.total_return, self.now.falls

    def _adapt(self, old_level: Level) -> None:
        level, now = self.level, self.now
        if level.cells.shape != old_level.cells.shape:
            self._resize(old_level)
        self.agent = self.agent._replace(rates=rates_for(level, self.settings))
        self.make_room(now.episode)
        now.largest_value = max(now.largest_value, largest_value(level, self.settings))
        if level is not old_level:
            now.last_s = now.update_s = NONE
            if not self.method.built_in:  # it holds terminals at 0, so one that is painted over starts afresh
                was_terminal = np.zeros(level.cells.size, bool)
                carry_over(old_level.kinds == TERMINAL, old_level, was_terminal, level)
                self.agent.table.q[was_terminal & (level.kinds.ravel() != TERMINAL)] = self.agent.rates.initial_q
            if now.held_move != NONE:
                begin_episode(now, now.held_s_next)
            if now.s not in self.mdp.states:
                begin_episode(now, draw_start(self.mdp, now))
        elif now.held_move != NONE and self.held_step().capped:  # no further key belongs to this episode
            self._finish_held(*self.loop.choose(self.agent, now.held_s_next))

    def _resize(self, old_level: Level) -> None:
        """Keep the values of the cells that remain. Whatever lists states by number starts afresh."""
        level, old, now = self.level, self.agent, self.now
        old_values = self.estimates(np.arange(old_level.cells.size, dtype=np.uint32))
        policy = np.full((level.cells.size, ACTIONS), 1 / ACTIONS) if len(old.policy) else NO_POLICY
        new = new_agent(level, self.settings, policy)
        forget(self.mdp, new, now.dice, self.method.improves_policy)
        values = np.full(new.table.q.shape, new.rates.initial_q)
        pairs = [(old_values, values), (old.visits, new.visits), (old.policy, new.policy)]
        for before, after in (*pairs, (old.returns_seen, new.returns_seen), *zip(old.halves, new.halves, strict=True)):
            carry_over(before, old_level, after, level)
        if self.settings.in_effect.features == "coordinates":
            new.table.weights[...] = old.table.weights
        elif math.isfinite(values.sum()):
            new.table.weights[...] = fit(new.table.features, values)
        self.agent = new._replace(now=now, returns=old.returns, lengths=old.lengths)

        row, column = old_level.cell(self.position)
        remains = row < level.rows and column < level.columns
        begin_episode(now, row * level.columns + column if remains else new.now.s)
        now.model = now.last_s_next = now.held_s_next = 0
