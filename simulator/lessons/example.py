"""Reads a worked example, and works it out with the real update rules."""

from collections.abc import Sequence

import numpy as np

from algorithms.engine.report import worked_update
from algorithms.mdp import NONE
from algorithms.method import parameters
from algorithms.update import Step, Update
from simulator.errors import InputError
from simulator.explain.update import changes_a_value
from simulator.lessons.fields import Fields, numbers, one_of
from simulator.lessons.lesson import Example
from simulator.settings import Settings

MAX_STATES, MAX_ACTIONS, LONGEST_NAME = 6, 4, 8


def read_example(given: object, learners: Sequence[Settings]) -> Example:
    fields = Fields(given, "table actions experience")
    rows = {
        name: numbers(row, f"the values of {name}") for name, row in fields.get("table", dict[str, object]()).items()
    }
    states, table = tuple(rows), tuple(rows.values())
    if not 0 < len(table) <= MAX_STATES or len({*map(len, table)}) > 1 or len(table[0]) > MAX_ACTIONS:
        raise InputError(f"table needs 1 to {MAX_STATES} equally long rows of up to {MAX_ACTIONS}: {{ s0 = [1, 2] }}")
    actions = tuple(map(str, fields.get("actions", [f"a{a}" for a in range(len(table[0]))])))
    if len(set(actions)) != len(actions) or len(actions) != len(table[0]):
        raise InputError(f"actions needs {len(table[0])} different names, one for each column")
    if max(map(len, states + actions)) > LONGEST_NAME:
        raise InputError(f"the name of a state or an action has at most {LONGEST_NAME} characters")

    experience = fields.get("experience", list[object]())
    if not 3 <= len(experience) <= 5:
        raise InputError('experience is S, A, R, and then S′ and A′ if there are any: ["s0", "a0", 1, "s2", "a1"]')
    named = zip(experience[:2] + experience[3:], [(states, "state"), (actions, "action")] * 2, strict=False)
    s, a, s_next, a_next, *_ = *(known.index(one_of(each, known, what)) for each, (known, what) in named), NONE, NONE
    done = s_next == NONE
    step = Step(s, a, a, numbers(experience[2:3], "rewards")[0], s if done else s_next, False, done, False)
    updates = tuple(_worked(each, np.array(table), step, a_next) for each in learners)
    if not any(map(changes_a_value, updates)):
        raise InputError("this update changes nothing, so there is nothing to ask")
    return Example(states, actions, table, a_next, updates)


def _worked(settings: Settings, table: np.ndarray, step: Step, a_next: int) -> Update:
    method, alpha = settings.method, settings.alpha
    if method.plans or method.memory or method.behaviour or settings.in_effect.exploration == "ucb":
        raise InputError(f"{method.title} needs more than a table; use q-learning, sarsa, expected-sarsa or td0")
    if isinstance(alpha, str):
        raise InputError("it needs a number for the step size, such as settings = { alpha = 0.5 }")
    if method.has_state_values and table.shape[1] > 1:
        raise InputError(f"{method.title} has one value for each state")
    if "a_next" in parameters(method.rule) and a_next == NONE and not step.done:
        raise InputError(f"{method.title} needs the next action at the end of the experience")
    softmax = settings.exploration == "softmax"
    rates = alpha, settings.gamma, a_next, settings.temperature if softmax else settings.epsilon, softmax
    return worked_update(method, step, table.item(step.s, step.a), table[step.s_next], *rates)
