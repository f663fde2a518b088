"""What the learning loop works on: the memory of a run, its hyperparameters, and the form of its loop."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from algorithms.learning.shared.exploration import DRIVEN, GREEDY
from algorithms.learning.shared.log import LOG
from algorithms.learning.shared.schedules import Schedule
from algorithms.mdp import NONE, Floats
from algorithms.memory import POLICY, Action, AnyNumber, Array, Declaration, Flag, Ints, Record, State
from algorithms.method import Behaviour, Method, parameters
from algorithms.rng import Rng

How = Annotated[int, range(DRIVEN + 1)]
Outcome = Annotated[int, "outcome"]


@dataclass
class Counters(Rng):
    """Where a learner stands."""

    s: Annotated[int, "place"] = 0
    a: Action = NONE  # chosen already, if the rule needed A′
    how: How = GREEDY
    steps: int = 0
    episodes: int = 0
    episode_steps: int = 0
    episode_return: float = 0.0
    total_return: float = 0.0  # of the finished episodes
    falls: int = 0
    capped: int = 0
    largest_value: float = 0.0  # beyond this the values have diverged
    stopped: Flag = 0  # whether the values have diverged
    # A move driven by hand is held until the next key, if the rule needs A′.
    held_outcome: Outcome = NONE
    held_s_next: Annotated[int, "place"] = 0
    held_r: float = 0.0


@dataclass
class LastStep(Record):
    """What the loop saw of the last step before it returned."""

    s: State = NONE
    a: Action = 0
    outcome: Outcome = 0
    r: float = 0.0
    s_next: Annotated[int, "place"] = 0
    capped: Flag = 0
    how: How = GREEDY
    a_next: Action = NONE
    alpha: float = 0.0
    gamma: float = 0.0
    epsilon: float = 0.0
    old: AnyNumber = 0.0
    target: AnyNumber = 0.0
    new: AnyNumber = 0.0


class Agent(NamedTuple):
    """The memory of one run."""

    counters: Counters
    last: LastStep
    q: Floats  # [s, column]: action values, or one column of state values
    visits: Ints
    next_values: Floats  # the row of S′ before the last update
    returns: Floats  # of episode k, at k modulo the length
    lengths: Ints  # likewise
    own: tuple[Any, ...]  # what the method declares


class Hyperparameters(NamedTuple):
    gamma: float
    step_sizes: Schedule
    exploration: Schedule  # ε, or the temperature
    max_steps: int
    own: tuple[Any, ...]  # the method's own settings, and the features


class Form(NamedTuple):
    """All that decides the code of a loop. These are constants in it, so the compiler drops the branches not taken."""

    method: Method
    behaviour: Behaviour
    actions: int
    outcomes: int
    branches: int  # the most outcomes of one action
    constants: tuple[str, ...]  # the names of Hyperparameters.own
    linear: bool = False
    samples_pairs: bool = False
    noisy: bool = False  # whether rewards are random

    @property
    def symbols(self) -> set[str]:
        return {*parameters(self.method.rule), *parameters(self.behaviour.act)}

    @property
    def memory(self) -> dict[str, Declaration]:
        """In the order of Agent, and then of its `own`."""
        table = Array(("states", "columns"), "first guess", saved=not self.linear)
        memory: dict[str, Declaration] = {"counters": Counters, "last": LastStep, "q": table}
        memory |= {"visits": Array(holds="count"), "next_values": Array(("columns",))}
        memory |= {"returns": Array(("episodes",)), "lengths": Array(("episodes",), holds="count")}
        if self.linear:
            memory["weights"] = Array(("features", "columns"))
        requested = {name: each for name, each in _ON_REQUEST.items() if name in self.symbols}
        return {**memory, **requested, **self.method.memory}


# Memory that a run has only if its rule or its behaviour names it.
_ON_REQUEST: dict[str, Declaration] = {
    "policy": POLICY,
    "log": LOG,
    "odds": Array(("actions",), saved=False),
}
