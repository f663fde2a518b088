"""cliffwalk train --against: the first update in which a user's rule differs from a built-in one."""

import sys
from contextlib import redirect_stdout

from algorithms.mdp import NONE
from algorithms.method import Method
from simulator.experiments.rule_check import Difference, check_rule
from simulator.formatting import counted, number
from simulator.reports.strict_json import json_text, nullable
from simulator.reports.text import columns
from simulator.settings import Settings
from simulator.world.level import Level

DIFFERS = 1


def check_against(level: Level, settings: Settings, reference: Method, episodes: int, as_json: bool) -> int:
    with redirect_stdout(sys.stderr):  # the rule may print
        steps, finished, difference = check_rule(level, settings, reference, episodes)
    own = settings.method
    if as_json:
        record = {"agrees": difference is None, "agreeing_updates": steps, "episodes": finished}
        print(json_text(record | {"difference": difference and _record(level, difference)}))
    elif difference is None:
        extent = f"{counted(steps, 'update')} of {counted(finished, 'episode')}"
        print(f"{own.title} agrees with {reference.title} in all {extent}.")
    else:
        print(f"{own.title} first differs from {reference.title} in update {steps + 1:,}, in episode {finished + 1:,}.")
        print("\n" + _explanation(level, own, reference, difference))
    return 0 if difference is None else DIFFERS


def _record(level: Level, difference: Difference) -> dict[str, object]:
    step, a_next, terms, (s, a), *_ = difference
    return {
        **{name: getattr(step, name) for name in ("s", "a", "s_next")},
        "r": float(step.r),
        "done": bool(step.done),
        "a_next": None if a_next == NONE else a_next,
        **{name: nullable(getattr(terms, name)) for name in ("alpha", "discount", "future", "target")},
        "cell": level.cell(s),
        "action": a,
        **{name: nullable(getattr(difference, name)) for name in ("before", "expected", "found")},
    }


def _explanation(level: Level, own: Method, reference: Method, difference: Difference) -> str:
    step, a_next, terms, (s, a), before, expected, found = difference
    entry = f"v[{s}]" if own.has_state_values else f"q[{s}, {a}]"
    assert terms.write
    numbers = (terms.write.old, terms.alpha, step.r, terms.discount, terms.future, terms.target, terms.write.new)
    old, alpha, r, gamma, future, target, new = (number(term, 10) for term in numbers)
    rows = [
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
        ("", ""),
        (f"{entry} before", number(before, 10)),
        (f"after {reference.title}", number(expected, 10)),
        (f"after {own.title}", number(found, 10)),
    ]
    return columns(rows, left=2)
