"""Checks on a run read from a file, from what its method declares. Compiled code tests no index, so this must."""

from dataclasses import fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.storage import Arrays
from algorithms.learning.shared.log import LOG
from algorithms.mdp import NONE
from algorithms.memory import Array, PairList
from simulator.session.history import MAX_MARKS, MAX_PROBES, Mark
from simulator.session.planner import Planner
from simulator.session.runner import Runner

LARGEST = 1e150  # no run comes near it, and sums of such numbers stay finite
MAX_COUNT = 2**60

Limits = tuple[float, float]


def require(condition: bool) -> None:
    if not condition:
        raise ValueError("the state is not one that a run can reach")


def count(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < MAX_COUNT:
        raise ValueError(value)
    return value


def check_stored(runner: Runner, stored: Arrays) -> None:
    """Before the arrays are put into a fresh runner."""
    storage, fresh = runner.batch.storage, runner.arrays()
    limits = _limits(runner)
    require(all(array.dtype.kind in "biuf" for name, array in stored.items() if name.startswith("history.")))
    require(len(stored["history.values"]) <= MAX_MARKS and stored["history.probes"].ndim == 1)
    for name in fresh.keys() & stored.keys():
        array, (owner, _, column) = stored[name], name.partition(".")
        declared = storage.declared[owner]
        require(np.can_cast(array.dtype, fresh[name].dtype, "same_kind"))
        if isinstance(declared, PairList):
            require(array.shape == (len(stored[f"{owner}.s"]),))
            rows, columns = ("features", "columns") if declared.capacity == "weights" else ("states", "actions")
            allowed = {"s": (0, storage.sizes[rows] - 1), "a": (0, storage.sizes[columns] - 1), "alpha": (0, 1)}
            only_shown = declared is LOG and column not in ("s", "a")
            _check(array, allowed.get(column, limits["value"]), unbounded=only_shown)
        elif isinstance(declared, Array):
            require(array.shape == fresh[name].shape)
            written_by_user = name in ("q", "next_values") and not runner.method.built_in
            _check(array, limits[declared.holds], declared.holds == "any", written_by_user)
            if declared.holds == "chance":
                _check(array.sum(axis=1), (1 - 1e-9, 1 + 1e-9))
        else:
            for field in fields(declared):
                kind = getattr(field.type, "__metadata__", ["value" if field.type is float else "count"])[0]
                bounds = (kind.start, kind.stop - 1) if isinstance(kind, range) else limits[kind]
                _check(array[field.name], bounds, unbounded=kind == "any")


def check_runner(runner: Runner) -> None:
    """Afterwards: the parts must fit together."""
    history, counters, marks = runner.history, runner.counters, len(runner.history.rows)
    require(0 < marks <= MAX_MARKS and (marks - 1) * history.stride <= counters.episodes < marks * history.stride)
    require(len(history.probes) <= MAX_PROBES)
    _check(history.probes, (0, runner.mdp.size - 1))
    _check(history.values, (-LARGEST, LARGEST), runner.method.plans, unbounded=not runner.method.built_in)
    for name in Mark._fields:
        _check(history.column(name), (-LARGEST, LARGEST), any_number=name in ("greedy_return", "change"))
    if isinstance(runner, Planner) and not runner.endless().states.any():  # then nothing is infinite
        plan = runner.plan
        for array in (plan.v, plan.v_before, plan.q, np.array(counters.v_start)):
            _check(array, (-LARGEST, LARGEST))
    require(not (held := runner.held_step()) or held.a != NONE)
    runner.last_update()  # raises if its parts contradict one another


def _limits(runner: Runner) -> dict[str, Limits]:
    mdp = runner.mdp
    return {
        "value": (-LARGEST, LARGEST),
        "any": (-LARGEST, LARGEST),
        "chance": (0, 1),
        "flag": (0, 1),
        "count": (0, MAX_COUNT),
        "place": (0, mdp.size - 1),
        "state": (NONE, mdp.size - 1),
        "action": (NONE, mdp.actions - 1),
        "outcome": (NONE, mdp.landing.shape[1] - 1),
        "pair": (NONE, mdp.size * mdp.actions - 1),
        "position": (0, len(mdp.states) - 1),
    }


def _check(array: NDArray[Any], limits: Limits, any_number: bool = False, unbounded: bool = False) -> None:
    """With `any_number`, infinities and NaN pass too."""
    checked = array[np.isfinite(array)] if any_number else array
    require(
        unbounded or not checked.size or bool(limits[0] <= checked.min().item() and checked.max().item() <= limits[1])
    )
