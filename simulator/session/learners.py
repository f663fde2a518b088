"""Some seeds of one learner, side by side. Every table here has a first axis of runs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.agent import Agent
from algorithms.engine.batch import FOR_EVER, Batch
from algorithms.engine.learning_loop import make_loop
from algorithms.engine.sampling import draw_start
from algorithms.engine.storage import Sizes, Storage
from algorithms.greedy import row_max
from algorithms.learning.shared.features import values_of
from algorithms.mdp import NONE, Floats, Indices, layer_start
from algorithms.planning.bellman import action_values
from algorithms.rng import seeded
from simulator.session.hyperparameters import features_for, initial_value, largest_value, loop_inputs
from simulator.settings import Settings
from simulator.world.world import World

FINAL_EPISODES = 100  # the returns that every run keeps


class Learners(Batch):
    make_loop = staticmethod(make_loop)

    def __init__(
        self,
        world: World,
        settings: Settings,
        runs: int = 1,
        kept_episodes: int = 0,
        least_steps: int = 0,
        old: Storage | None = None,
    ) -> None:
        """An episode may be past a lowered cap, at `least_steps`. The `old` storage is used again if it fits."""
        self.world, self.settings, self.method = world, settings, settings.method
        self.worlds = [world, *(stage.world for stage in world.stages)]  # in the order in which a run meets them
        self.mdps = [each.mdp for each in self.worlds]
        self.form, hyper = loop_inputs(world, settings)
        self.loop, declared = self.make_loop(self.form), self.form.memory
        sizes = self._sizes(max(hyper.max_steps, least_steps) * self.method.remembers_steps, kept_episodes)
        if old is None or (old.declared, old.sizes) != (declared, sizes):
            old = Storage(declared, sizes, runs, initial_value(world, settings))
        name = f"{self.method.name} {self.form.behaviour.act.__name__} {self.form[2:]}"
        super().__init__(self.loop.run, Agent, world.mdp, old, hyper, name + self.method.fingerprint)

    @property
    def rule_inputs(self) -> object:
        """What explaining a step depends on, besides the notes that the loop keeps of it."""
        return self.form, self.settings.own_numbers, self.settings.in_effect.ucb_c

    def _sizes(self, steps: int, kept_episodes: int) -> Sizes:
        mdp, columns = self.world.mdp, 1 if self.method.has_state_values else self.world.mdp.actions
        # A user's rule may rely on a row of zeros at the end. See update_rule.py.
        states = mdp.size + (not self.method.built_in and mdp.ends_in_place)
        features = len(features_for(self.world, self.settings).unit_weights) if self.form.linear else states
        return {
            "states": states,
            "actions": mdp.actions,
            "columns": columns,
            "features": features,
            "pairs": states * mdp.actions,
            "weights": features * columns,
            "steps": steps,
            "episodes": max(FINAL_EPISODES, kept_episodes),
        }

    def begin(self, seeds: Sequence[int], policy: Floats | None) -> None:
        """Put fresh runs at their starts, with the policy that they are to evaluate."""
        stacks = self.storage.stacks
        self.counters["rng_state"] = [seeded(seed) for seed in seeds]
        self.counters["largest_value"] = largest_value(self.world, self.settings)
        for counters in self.storage.plain_stacks["counters"]:
            counters.s = draw_start(self.mdp, counters)
        if self.form.linear:
            unit = features_for(self.world, self.settings).unit_weights
            stacks["weights"][...] = self.storage.first_guess * unit[:, None]
        if policy is not None:
            stacks["policy"][:, : len(policy)] = policy

    def stages(self) -> NDArray[np.intp]:
        """[run]: how many changes of the world lie behind it."""
        stages = np.zeros(len(self.counters), np.intp)
        for i, stage in enumerate(self.world.stages):
            stages += (stages == i) & (self.counters[stage.unit] >= stage.count)
        return stages

    def advance(self, stop_step: int, stop_episode: int, budget: int = FOR_EVER) -> int:
        """Each stage of the world in turn, up to its end. A run that is past a stage takes no step in it."""
        taken = 0
        for i, end in enumerate(self.world.stages):
            self.mdp, before = self.mdps[i], self.stages()
            stops = {"steps": stop_step, "episodes": stop_episode}
            stops[end.unit] = min(stops[end.unit], end.count)
            taken += super().advance(stops["steps"], stops["episodes"], budget - taken)
            self.enter_stages(before)
        self.mdp = self.mdps[-1]
        taken += super().advance(stop_step, stop_episode, budget - taken)
        self.follow_stage()
        return taken

    def follow_stage(self) -> int:
        """Let `mdp` be the first run's."""
        stage = int(self.stages()[0]) if len(self.mdps) > 1 else 0
        self.mdp = self.mdps[stage]
        return stage

    def enter_stages(self, before: NDArray[np.intp]) -> None:
        """An agent whose world has changed goes on where it is, or from a start if it cannot stand there."""
        stages = self.stages()
        for run in np.flatnonzero(stages != before).tolist():
            agent, mdp = self.memory(run), self.mdps[stages[run]]
            counters, agent.last.s = agent.counters, NONE
            if counters.episode_steps == 0 or not mdp.acts_in(counters.s):
                counters.s = draw_start(mdp, counters) + layer_start(mdp, counters.s)
                counters.a = counters.held_outcome = NONE

    @property
    def bytes_a_run(self) -> int:
        stacks = self.storage.stacks.values()
        return int(sum(part[0].nbytes for stack in stacks for part in (stack if isinstance(stack, tuple) else [stack])))

    def estimates(self, states: Indices) -> Floats:
        """[run, state, column]: action values, or one state value."""
        if self.form.linear:
            return values_of(features_for(self.world, self.settings), self.storage.stacks["weights"], states)
        return self.rows("q", states)

    def state_values(self, states: Indices) -> Floats:
        return row_max(self.estimates(states))

    def action_values(self, states: Indices) -> Floats:
        """If it learns state values, these come from looking one step ahead with the model."""
        if self.method.has_state_values:
            return action_values(self.mdp, self.state_values, self.settings.gamma, states)
        return self.estimates(states)

    def preferences(self, states: Indices) -> Floats:
        """[run, state, action]: numbers whose largest mark the greedy actions."""
        name = "policy" if self.settings.has_given_policy else self.method.greedy_in
        return self.rows(name, states) if name else self.action_values(states)

    def final_returns(self) -> Floats:
        """[run]: the mean undiscounted return of the last 100 episodes; NaN before the first one ends."""
        returns, episodes = self.storage.stacks["returns"], self.counters["episodes"]
        alike = (episodes == episodes[0]).all()  # as is usual, and then one row of places serves all the runs
        latest = episodes[: 1 if alike else None, None] + np.arange(-FINAL_EPISODES, 0)
        places = latest % returns.shape[1]
        kept = returns.take(places[0], axis=1) if alike else np.take_along_axis(returns, places, axis=1)
        with np.errstate(invalid="ignore"):
            means: Floats = np.where(latest >= 0, kept, 0.0).sum(axis=1) / np.minimum(episodes, FINAL_EPISODES)
        return means
