"""cliffwalk train --against: the first update or sweep in which a user's code differs from a built-in method."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import NamedTuple

from algorithms.mdp import NONE
from algorithms.method import Method
from simulator.commands.options import notice
from simulator.experiments.rule_check import Difference, check_comparable, check_rule
from simulator.experiments.sweep_check import SweepDifference, check_sweeps
from simulator.formatting import counted, number
from simulator.reports.strict_json import json_text, nullable
from simulator.reports.text import columns
from simulator.settings import Settings
from simulator.world.level import Level

DIFFERS = 1

Rows = Sequence[tuple[str, str]]


class _Result(NamedTuple):
    record: Mapping[str, object]
    extent: str  # of the agreement, or the place of the difference
    rows: Rows = ()  # that work the difference out
    slips: Sequence[str] = ()

    @property
    def agrees(self) -> bool:
        return not self.rows


def check_against(level: Level, settings: Settings, reference: Method, episodes: int, as_json: bool) -> int:
    check_comparable(settings.method, reference)
    with redirect_stdout(sys.stderr):  # the user's code may print
        result = (_of_sweeps if reference.plans else _of_updates)(level, settings, reference, episodes)
    own = settings.method.title
    if as_json:
        print(json_text({"agrees": result.agrees, **result.record}))
    elif result.agrees:
        print(f"{own} agrees with {reference.title} in all {result.extent}.")
    else:
        print(f"{own} first differs from {reference.title} in {result.extent}.\n\n{columns(result.rows, left=2)}")
        if result.slips:
            print(f"\nThe likely slip: {'; or '.join(result.slips)}.")
    if result.agrees and settings.gamma == 1:
        notice("gamma is 1, so a missing gamma would not show; try --gamma 0.9 too")
    return 0 if result.agrees else DIFFERS


def _of_updates(level: Level, settings: Settings, reference: Method, episodes: int) -> _Result:
    steps, finished, difference = check_rule(level, settings, reference, episodes)
    record = {"agreeing_updates": steps, "episodes": finished, "difference": difference and _record(level, difference)}
    if difference is None:
        return _Result(record, f"{counted(steps, 'update')} of {counted(finished, 'episode')}")
    rows = [*_worked_update(level, reference, difference), *_outcomes(settings.method, reference, difference)]
    return _Result(record, f"update {steps + 1:,}, in episode {finished + 1:,}", rows, difference.slips)


def _of_sweeps(level: Level, settings: Settings, reference: Method, sweeps: int) -> _Result:
    agreed, order, difference = check_sweeps(level, settings, sweeps)
    record = {"agreeing_sweeps": agreed, "sweeps": order, "difference": difference and _entry_record(level, difference)}
    if difference is None:
        return _Result(record, counted(agreed, f"{order} sweep"))
    s = difference.entry[0]
    rows = [("s", f"{s}, the cell {list(level.cell(s))}"), ("", "")]
    rows += [(f"{action.name} is worth", number(q, 10)) for action, q in zip(level.actions, difference.q, strict=True)]
    rows += _outcomes(settings.method, reference, difference)
    return _Result(record, f"{order} sweep {agreed + 1:,}", rows, difference.slips)


def _entry_record(level: Level, difference: Difference | SweepDifference) -> dict[str, object]:
    s, a = difference.entry
    numbers = {name: nullable(getattr(difference, name)) for name in ("before", "expected", "found")}
    return {"cell": level.cell(s), "action": a, **numbers, "slips": difference.slips}


def _record(level: Level, difference: Difference) -> dict[str, object]:
    step, a_next, terms, *_ = difference
    return {
        **{name: getattr(step, name) for name in ("s", "a", "s_next")},
        "r": float(step.r),
        "done": bool(step.done),
        "a_next": None if a_next == NONE else a_next,
        **{name: nullable(getattr(terms, name)) for name in ("alpha", "discount", "future", "target")},
        **_entry_record(level, difference),
    }


def _worked_update(level: Level, reference: Method, difference: Difference) -> Rows:
    step, a_next, terms, *_ = difference
    assert terms.write
    numbers = (terms.write.old, terms.alpha, step.r, terms.discount, terms.future, terms.target, terms.write.new)
    old, alpha, r, gamma, future, target, new = (number(term, 10) for term in numbers)
    return [
        ("s", f"{step.s}, the cell {list(level.cell(step.s))}"),
        ("a", f"{step.a}, {level.actions[step.a].name}"),
        ("r", r),
        ("s_next", f"{step.s_next}, the cell {list(level.cell(step.s_next))}"),
        *([] if a_next == NONE else [("a_next", f"{a_next}, {level.actions[a_next].name}")]),
        ("done", str(bool(step.done))),
        ("", ""),
        ("future", f"{future}, " + ("as the episode is over" if step.done else f"which is {reference.formula.future}")),
        ("target", f"r + gamma * future = {r} + {gamma} * {future} = {target}"),
        ("new", f"old + alpha * (target - old) = {old} + {alpha} * ({target} - {old}) = {new}"),
    ]


def _outcomes(own: Method, reference: Method, difference: Difference | SweepDifference) -> Rows:
    s, a = difference.entry
    return [
        ("", ""),
        (f"v[{s}] before" if own.has_state_values else f"q[{s}, {a}] before", number(difference.before, 10)),
        (f"after {reference.title}", number(difference.expected, 10)),
        (f"after {own.title}", number(difference.found, 10)),
    ]
