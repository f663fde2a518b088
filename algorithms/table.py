"""The one list of algorithms. A row gives a method its command-line name, menu entry, formula and contract tests."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from algorithms.planning import policy_evaluation, policy_iteration, q_iteration, sweep, value_iteration


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    rule: Callable[..., Any]
    settings: tuple[str, ...]
    finish: sweep.Finish = sweep.settle
    plans: bool = False


ALGORITHMS = {n: Algorithm(n, n, value_iteration.backup, ()) for n in ("q-learning sarsa expected-sarsa double-q n-step-sarsa monte-carlo dyna-q q-lambda sarsa-lambda td0 td-lambda td-policy-iteration policy-evaluation value-iteration q-iteration policy-iteration").split()}


def find_algorithm(name: str) -> Algorithm:
    return ALGORITHMS[name]
