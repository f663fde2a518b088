"""What a curve can show, and the moments at which a run is measured."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.memory import Ints
from algorithms.method import Method
from simulator.errors import InputError

MAX_MARKS = 1000  # of a curve against steps


class Metric(NamedTuple):
    heading: str  # of a column
    axis: str
    learners: bool = True
    planners: bool = False


METRICS = {
    "return": Metric("return", "Return per episode"),
    "steps": Metric("steps", "Steps per episode"),
    "cumulative": Metric("cumulative reward", "Cumulative reward"),
    "falls": Metric("falls", "Falls per episode"),
    "error": Metric("RMS error", "RMS error", planners=True),
    "greedy": Metric("greedy value", "Exact value of the greedy policy", planners=True),
    "change": Metric("largest change", "Largest change in a sweep", learners=False, planners=True),
}


def choose_metric(name: str | None, methods: Sequence[Method], by_steps: bool) -> str:
    """The one that was named, if all these methods have it, or else the one that suits them."""
    if name is None:
        if any(each.plans for each in methods) or all(each.target == "policy" for each in methods):
            return "error"
        return "cumulative" if by_steps else "return"
    if not isinstance(name, str) or name not in METRICS:
        raise InputError(f"metric must be one of {', '.join(METRICS)}, not {name!r}")
    if lacking := [each for each in methods if not has_metric(each, name)]:
        why = "plans from the model and has no episodes" if lacking[0].plans else "makes no sweeps"
        shared = [other for other in METRICS if all(has_metric(each, other) for each in methods)]
        raise InputError(f"{lacking[0].title} {why}, so it has no metric {name}; use {' or '.join(shared)}")
    return name


def has_metric(method: Method, name: str) -> bool:
    return METRICS[name].planners if method.plans else METRICS[name].learners


def round_numbers() -> "itertools.chain[int]":
    """1, 2, 5, 10, 20, ..."""
    return itertools.chain.from_iterable((10**power, 2 * 10**power, 5 * 10**power) for power in itertools.count())


def step_marks(steps: int) -> Ints:
    """Round counts of steps, evenly spaced, and then the last."""
    gap = next(each for each in round_numbers() if each * MAX_MARKS >= steps)
    return np.append(np.arange(gap, steps, gap), steps)
