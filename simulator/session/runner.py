"""What learners and planners have in common: they advance, keep a history, and can be saved, restored and retuned.

The window sees a run through this class alone. What a kind of runner does not have is None.
"""

import math
from abc import ABC, abstractmethod
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.batch import FOR_EVER, Batch
from algorithms.engine.storage import Arrays, Storage
from algorithms.greedy import row_max
from algorithms.mdp import NONE, Floats, Indices, Mask
from algorithms.memory import Array
from algorithms.method import Method
from algorithms.update import Backup, Step, Update
from simulator.background import submit
from simulator.own_code.program import Program
from simulator.session.history import History, Mark
from simulator.session.paths import GreedyPath, walk
from simulator.session.reported import ReportedPolicy, greedy_choices
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.level import Level
from simulator.world.world import World

_COMPILING: dict[object, Future[None]] = {}


class State(NamedTuple):
    """All that a runner's future depends on, besides its world and settings."""

    arrays: Arrays
    history: History
    program: Program | None = None  # a user's code, with its variables

    @property
    def episodes(self) -> int:
        return int(self.arrays["counters"]["episodes"][0])


class Runner(ABC):
    batch: Batch  # of one run
    history: History
    unit = "episode"

    def __init__(self, world: World, settings: Settings) -> None:
        self.settings, self.method = settings, settings.method
        self.full_world = world  # with all its stages
        self.world, self.mdp, self.stage = world, world.mdp, 0  # as it is now

    @property
    def level(self) -> Level:
        """Its world, for code that draws a map."""
        assert isinstance(self.world, Level)
        return self.world

    @property
    def counters(self) -> Any:
        """Live. Every runner counts `steps` and `episodes`; the loops in algorithms/engine list the rest."""
        return self.batch.storage.plain_stacks["counters"][0]

    @property
    def stopped(self) -> bool:
        """Whether it has settled or diverged, so that advancing does nothing."""
        return bool(self.counters.stopped)

    @property
    def compile_failure(self) -> str:
        """Why it has to run as plain Python, if it does."""
        return self.batch.code.failure

    @property
    def policy(self) -> Floats | None:
        """[s, a]: the policy that it evaluates or improves."""
        stack = self.batch.storage.stacks.get("policy")
        return None if stack is None else stack[0, : self.mdp.size]

    @property
    def has_episodes(self) -> bool:
        """Whether an agent walks through the world."""
        return "max-steps" in self.settings.applicable

    @property
    def position(self) -> int | None:
        """The state in which its agent stands."""
        return None

    @property
    def row_length(self) -> int:
        """The values that can be typed into a state. Features, and a user's code, keep no table to type in."""
        if not self.method.built_in or self.settings.in_effect.features != "table":
            return 0
        return 1 if self.method.has_state_values else self.mdp.actions

    @abstractmethod
    def write_row(self, s: int, values: tuple[float, ...]) -> None: ...

    @property
    @abstractmethod
    def steps_into_episode(self) -> int: ...

    @abstractmethod
    def state_values(self, states: Indices) -> Floats: ...

    @abstractmethod
    def action_values(self, states: Indices) -> Floats: ...

    @abstractmethod
    def preferences(self, states: Indices) -> Floats:
        """[state, a]: numbers whose largest mark the greedy actions."""

    @abstractmethod
    def last_update(self) -> Update | Backup | None:
        """None at the start, and after a change of the world or of the rule."""

    @abstractmethod
    def call(self, function: Any, **values: Any) -> Any:
        """Call one of the method's plain functions with what it names."""

    def view(self, name: str, states: Indices) -> Floats:
        """One of the method's `views` of its memory."""
        rows: Floats = self.call(self.method.views[name].rows, states=states)
        return rows

    def backup_at(self, s: int) -> Backup | None:
        """A planner's look ahead from any state, with the values that its last backup read."""
        return None

    def last_step(self) -> Step | None:
        """Its agent's latest move, whether or not that has been learned from."""
        return None

    def feature_reach(self, states: Indices) -> Floats | None:
        """[state]: how strongly shared features passed the last update on, from 0 to 1."""
        return None

    def update_under(self, method: Method) -> Update | None:
        """What another one-step method would have made of the last step."""
        return None

    def held_step(self) -> Step | None:
        """A driven move whose update waits for the next action."""
        return None

    def visits(self, states: Indices) -> NDArray[np.int64] | None:
        """[state, a]."""
        return None

    def exploration(self) -> float | None:
        """ε or the temperature, here and now."""
        return None

    def action_chances(self, s: int) -> Floats | None:
        """How likely it is to choose each action in a state."""
        return None if self.policy is None else self.policy[s]

    def best_actions(self, states: Indices) -> Mask:
        """[state, a]: the actions that it would take if it did not explore."""
        preferences = self.preferences(states)
        looks_ahead = self.method.has_state_values and not self.method.greedy_in
        best: Mask = preferences >= row_max(preferences)[:, None] - looks_ahead * 1e-10 * self.world.reward_scale
        return best

    def greedy_path(self) -> GreedyPath:
        actions, reach = np.full(self.mdp.size, NONE, np.int16), 64

        def action_in(s: int) -> int:
            """Worked out for ever wider stretches of states, so that a short path on a large map stays cheap."""
            nonlocal reach
            if actions.item(s) == NONE:
                near = np.arange(max(s - reach, 0), min(s + reach, len(actions)), dtype=np.uint32)
                actions[near[0] : near[-1] + 1], reach = self.preferences(near).argmax(axis=1), 2 * reach
            return int(actions.item(s))

        return walk(self.mdp, action_in)

    def report(self) -> ReportedPolicy:
        """A copy of all that it is judged by."""
        states, gamma = self.world.all_states, self.settings.gamma
        greedy, choice = greedy_choices(self.world, gamma, self.preferences(states))
        if self.method.target != "policy":
            return ReportedPolicy(self.mdp, gamma, choice, greedy)
        assert self.policy is not None
        visits = self.visits(states)
        effort = np.ones(len(states)) if visits is None else visits.sum(axis=1, dtype=np.float64)
        return ReportedPolicy(self.mdp, gamma, self.policy.copy(), greedy, self.state_values(states), effort)

    def advance(self, steps: int = FOR_EVER, until_episode: int = FOR_EVER) -> int:
        """Take so many steps, or fewer if that episode ends first. Returns the steps taken."""
        counters, began = self.counters, self.counters.steps
        stop = min(began + steps, FOR_EVER)
        while counters.steps < stop and counters.episodes < until_episode and not counters.stopped:
            self.batch.advance(stop, min(until_episode, self.history.next_episode))
            self._follow_stage()
            self._keep_history()
        return int(counters.steps - began)

    def compile(self) -> Future[None]:
        """Go over to compiled code in the background. Meanwhile it runs as plain Python, with the same results."""
        if self.batch.code not in _COMPILING:
            _COMPILING[self.batch.code] = submit(self.batch.compile)
        return _COMPILING[self.batch.code]

    def arrays(self) -> Arrays:
        return self.batch.storage.arrays(0)

    def save(self) -> State:
        arrays = {name: array.copy() for name, array in self.arrays().items()}
        return State(arrays, replace(self.history))

    def restore(self, state: State) -> Self:
        self.batch.storage.load(0, state.arrays)
        self.history = replace(state.history)
        self._follow_stage()
        return self

    def can_take(self, world: World, settings: Settings) -> bool:
        """Whether these can apply to what it has learned so far."""
        old, new = self.settings.in_effect, settings.in_effect
        restarts = any(old.get(name) != new.get(name) for name, each in LEARNER_SETTINGS.items() if each.restarts)
        return not restarts and world.actions == self.world.actions

    def retune(self, world: World, settings: Settings) -> None:
        """Take up a changed world or settings, keeping what is known."""
        old_world, numbers = self.full_world, world.renumbered_from(self.world)
        Runner.__init__(self, world, settings)
        self._take_up(old_world, numbers)
        if numbers is not None:
            self.history = self.history.renumbered(numbers)

    @abstractmethod
    def _take_up(self, old_world: World, numbers: NDArray[np.int64] | None) -> None:
        """Make a batch for the new world and settings. `numbers` gives each old state's new number, if those differ."""

    def _carry_over(self, old: Storage, numbers: NDArray[np.int64] | None) -> None:
        """Fill the new storage from the old one. If states are renumbered, whatever names them starts afresh."""
        new, arrays = self.batch.storage, old.arrays(0)
        if new is old:
            return
        kept = np.arange(self.mdp.size) if numbers is None else np.flatnonzero(numbers >= 0)
        for name, declared in new.declared.items():
            if isinstance(declared, Array) and declared.shape[0] == "states" and name in arrays:
                rows = arrays.pop(name)
                if numbers is None or declared.holds not in ("state", "pair"):
                    new.stacks[name][0, kept if numbers is None else numbers[kept]] = rows[kept]
        kept_whole = arrays if numbers is None else ("counters", "returns", "lengths")
        new.load(0, {name: arrays[name] for name in kept_whole if name in arrays})

    @abstractmethod
    def _totals(self) -> dict[str, float]:
        """The fields of a Mark that only this kind of runner has."""

    def _follow_stage(self) -> None:  # noqa: B027
        """Bring `world` up to date, for a kind of runner whose world changes as it goes."""

    def _begin_history(self) -> None:
        self.history = History.begin(self.mdp)
        self._keep_history()

    def _keep_history(self) -> None:
        counters = self.counters
        if counters.episodes == self.history.next_episode:
            path = self.greedy_path()
            greedy_return = path.paid if path.reaches_terminal else math.nan
            mark = Mark(counters.episodes, counters.steps, greedy_return=greedy_return, **self._totals())
            self.history = self.history.added(mark, self.state_values(self.history.probes))


def greedy_policy(runner: Runner) -> Floats:
    """[s, a]: a runner's greedy policy as it is now, with ties shared equally."""
    best = runner.best_actions(runner.world.all_states)
    best[~best.any(axis=1)] = True
    policy: Floats = best / best.sum(axis=1, keepdims=True)
    return policy
