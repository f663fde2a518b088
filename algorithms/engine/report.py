"""Turns what the loop saw of a step into the method's own account of it."""

import numpy as np

from algorithms.engine.agent import LastStep
from algorithms.engine.binding import call_with
from algorithms.learning.shared.explanation import Logged, Report
from algorithms.learning.shared.exploration import GREEDY
from algorithms.learning.shared.log import Log
from algorithms.mdp import NONE, Floats
from algorithms.method import Method
from algorithms.update import Reward, Step, Update, Write


def report_of(method: Method, step: Step, last: LastStep, next_values: Floats, log: Log | None = None) -> Report:
    own = Write(method.table, step.s, NONE if method.has_state_values else step.a, last.old, last.new)
    rewards = (Reward(step.s, step.a, step.r),)
    update = Update(step, last.how, last.a_next, method.formula, own, last.alpha, last.target, rewards, last.gamma, ())
    rows = zip(*(column[: max(log.size[0], 0)].tolist() for column in log[1:]), strict=True) if log else ()
    logged = tuple(Logged(Write(method.table, *row[:4]), *row[4:]) for row in rows)
    return Report(update, next_values.copy(), last.epsilon, logged)


def worked_update(
    method: Method,
    step: Step,
    old: float,
    next_values: Floats,
    alpha: float,
    gamma: float,
    a_next: int = NONE,
    epsilon: float = 0.0,
    softmax: bool = False,
) -> Update:
    """What a method without memory makes of one step, given the entry's old value and the row of S′."""
    q, column = np.array([next_values, next_values], np.float64), 0 if method.has_state_values else step.a
    q[0, column] = old
    symbols = step._replace(s=0, s_next=1)._asdict() | {"q": q, "v": q[:, 0], "a_next": a_next, "alpha": alpha}
    symbols |= {"gamma": gamma, "epsilon": epsilon, "softmax": softmax, "odds": np.zeros(len(next_values))}
    symbols |= {"ucb": False, "ucb_c": 0.0, "visits": None}
    target = float(call_with(method.rule, symbols))
    last = LastStep(how=GREEDY, a_next=a_next, alpha=alpha, gamma=gamma, epsilon=epsilon, old=old, target=target)
    last.new = float(q[0, column])
    update: Update = call_with(method.explain, symbols | {"report": report_of(method, step, last, q[1])})
    return update
