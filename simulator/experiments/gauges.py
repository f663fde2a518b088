"""Measuring runs as they go. A reading has one number for each run of a batch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.errors import RMS_ERRORS
from algorithms.exact.outcome import Policy
from algorithms.exact.start_values import StartValues
from algorithms.mdp import Floats
from algorithms.memory import Ints
from simulator.judging.targets import rms_error
from simulator.session.learners import Learners
from simulator.session.reported import greedy_choices

Gauge = Callable[[], NDArray[Any]]

# The counters from which the curves against steps are worked out.
TOTALS = ("episodes", "total_return", "episode_return", "episode_steps")


def gauge(batch: Learners, name: str, exact: Floats | None) -> Gauge:
    """Of the error against `exact` [stage, s], of the greedy policy's value, or of one of the counters."""
    if name == "error":
        assert exact is not None
        return _error_gauge(batch, exact)
    if name == "greedy":
        return _GreedyGauge(batch)
    return lambda: batch.counters[name]


def _error_gauge(batch: Learners, exact: Floats) -> Gauge:
    states = [np.flatnonzero(np.isfinite(values)).astype(np.uint32) for values in exact]

    def errors(stage: int) -> Floats:
        """Compiled if the batch is. Both ways give the same bits."""
        found, own = np.empty(len(batch.counters)), states[stage]
        if batch.code.fast and not batch.form.linear:
            arguments = batch.storage.stacks["q"], own, exact[stage], found
            RMS_ERRORS.compile(*arguments)
            if RMS_ERRORS.fast:
                RMS_ERRORS.fast(*arguments)
                return found
        return rms_error(batch.state_values(own), exact[stage, own])

    def read() -> Floats:
        if len(exact) == 1:
            return errors(0)
        stages, found = batch.stages(), np.zeros(len(batch.counters))
        for stage in np.unique(stages).tolist():
            found = np.where(stages == stage, errors(stage), found)
        return found

    return read


class _GreedyGauge:
    """Only a policy that has changed, or whose world has, is worked out again."""

    def __init__(self, batch: Learners) -> None:
        self._batch, self._judges = batch, [StartValues(mdp, batch.settings.gamma) for mdp in batch.mdps]
        self._policies: Policy = np.zeros(1)
        self._stages, self._values = np.full(len(batch.counters), -1), np.zeros(len(batch.counters))

    def __call__(self) -> Floats:
        batch, stages = self._batch, self._batch.stages()
        _, policies = greedy_choices(batch.world, batch.settings.gamma, batch.preferences(batch.world.all_states))
        changed = (stages != self._stages) | (policies != self._policies).reshape(len(stages), -1).any(axis=1)
        for stage in np.unique(stages[changed]).tolist():
            runs = changed & (stages == stage)
            self._values[runs] = self._judges[stage](policies[runs])
        self._policies, self._stages = policies, stages
        return self._values


def curves_by_step(readings: dict[str, Floats], marks: Ints) -> dict[str, Floats]:
    """[run, mark], from readings of the TOTALS and any others.

    A return or a length is the mean of the episodes that ended since the mark before, or else the last such mean.
    """
    episodes, total, unfinished, steps_in = (readings[name] for name in TOTALS)
    ended = np.diff(episodes, prepend=0)
    latest = np.maximum.accumulate(np.where(ended == 0, 0, np.arange(len(marks))), axis=1)

    def per_episode(running_total: Floats) -> Floats:
        means = np.diff(running_total, prepend=0) / np.where(ended > 0, ended, np.nan)
        return np.take_along_axis(means, latest, axis=1)

    curves = {name: values for name, values in readings.items() if name not in TOTALS}
    curves |= {"return": per_episode(total), "steps": per_episode(marks - steps_in)}
    return curves | {"cumulative": total + unfinished, "episodes": ended}
