"""What a method declares about itself. `methods.py` lists the methods.

A method's functions name what they need, in any order, and the engine passes it:

    s, a, r, s_next, done, capped   the step; `t` is its time in the episode
    a_next                          naming it has A′ chosen before the update, and then taken
    q or v                          the table of values; with features, also `weights` and `features`
    alpha, gamma, epsilon           the step size of this update, the discount, and ε (or the temperature) in S′
    visits, steps, episodes         the visits to each pair, and the steps and episodes so far
    rng, mdp                        the random stream and the model
    log                             for `move_towards` and `add_to`, which tell the window of further writes
    the keys of its `memory`, and the symbols of its own settings

`engine/symbols.py` and `engine/planning_loop.py` have the full lists.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal, NamedTuple

from algorithms.mdp import Floats, Mdp
from algorithms.memory import Declaration, PairList
from algorithms.update import Formula

Value = float | int | str
Rule = Callable[..., Any]

# The numbers that the arrow keys step through.
CHANCES = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
FADES = (0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 1)
COUNTS = (0, 1, 2, 3, 4, 5, 8, 10, 16, 20, 50, 100, 200, 500, 1000, 10_000, 100_000)
SMALL = (0, 1e-6, 1e-5, 0.0001, 0.001, 0.01, 0.1, 1)

# Settings that simulator/settings.py declares, in the groups that methods take.
FALLING = ("half-life", "decay-episodes", "decay-factor")
LEARNING = ("seed", "gamma", "alpha", "alpha-decay", "alpha-floor", *FALLING, "initial-q", "max-steps")
EPSILON = ("epsilon", "epsilon-decay", "epsilon-floor")
TEMPERATURE = ("temperature", "temperature-decay", "temperature-floor")
CONTROL = (*LEARNING, *EPSILON, "exploration", *TEMPERATURE, "ucb-c")
PREDICTION = (*LEARNING, "policy")
LINEAR = ("features", "block-size", "tilings")
PLANNING = ("seed", "gamma", "sweeps", "initial-values", "tolerance")


class Setting(NamedTuple):
    """One of some words, or a number in a range, or either. It becomes a flag, a level key and an option."""

    name: str  # as typed
    default: Value
    help: str
    words: tuple[str, ...] = ()
    limits: tuple[float, float] | None = None
    whole: bool = False
    stops: tuple[float, ...] = ()  # the numbers that the arrow keys step through
    restarts: bool = False  # a change cannot apply to what is already learned
    symbol: str = ""  # the parameter that passes it to a rule; a word is passed as its place in `words`
    label: str = ""  # its letter in the book


class Behaviour(NamedTuple):
    """A way to choose actions."""

    act: Callable[..., tuple[int, int]]  # returns the action in `s`, and how it was chosen
    chances: Callable[..., Floats]  # returns the probability of each action in `s`; plain Python, for showing


class View(NamedTuple):
    """More of a method's memory that the map can show."""

    help: str
    rows: Callable[..., Floats]  # returns [state, action] or [state, 1] for the `states` in sight
    holds: Literal["values", "chances", "amounts"] = "values"


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    name: str
    title: str
    summary: str
    section: str  # of Sutton and Barto
    family: Literal["control", "prediction", "planning"]
    # What its values approach: those of the optimal policy, the best exploring policy, or a given policy.
    target: Literal["optimal", "exploring", "policy"]
    table: Literal["Q", "V"]
    rule: Rule  # a learner's update, which returns its target; or a planner's backup, which returns V(s)
    formula: Formula
    explain: Rule  # turns the `report` of the last step into an Update, or a planner's into a Backup
    pseudocode: tuple[str, ...]
    settings: tuple[str | Setting, ...]  # shared ones by name, and its own in full
    memory: Mapping[str, Declaration] = field(default_factory=dict)
    views: Mapping[str, View] = field(default_factory=dict)
    behaviour: Behaviour | None = None  # if it does not explore around its action values
    greedy_in: str = ""  # the array of its memory whose largest entries are its policy, if it keeps one
    keeps_values: bool = True  # false for a user's class that has only a policy
    optimistic: bool = False  # whether its automatic first guess is the best reward, to make it try everything
    averages: bool = False  # whether its automatic step size is 1/k, which gives the mean of its targets
    local: bool = False  # whether it climbs to the nearest good policy, and then stays there
    after_sweep: Rule | None = None  # for a planner that does not simply stop when the values settle
    on_change: Rule | None = None  # tells a planner that its world has changed, or that its values were `replaced`
    caveat: Callable[[Mdp, Mapping[str, Value]], str] | None = None  # why it may not suit an MDP and settings
    cost: Callable[[Mapping[str, Value]], int] = lambda settings: 1  # of a step, in steps of Q-learning
    built_in: bool = True
    keywords: tuple[Setting, ...] = ()  # of a user's class: settings that no flag or level knows
    fingerprint: str = ""  # of a user's code that can be compiled: it changes whenever the machine code would

    @property
    def plans(self) -> bool:
        return self.family == "planning"

    @property
    def has_state_values(self) -> bool:
        return self.table == "V"

    @property
    def remembers_steps(self) -> bool:
        return any(isinstance(each, PairList) and each.capacity == "steps" for each in self.memory.values())

    @property
    def own_settings(self) -> list[Setting]:
        return [each for each in self.settings if isinstance(each, Setting)]

    @property
    def setting_names(self) -> list[str]:
        return [each if isinstance(each, str) else each.name for each in self.settings]


@cache
def parameters(rule: Rule) -> tuple[str, ...]:
    return tuple(inspect.signature(rule).parameters)
