"""A user's `update` as a method. It runs in the engine's loop, compiled if it can be."""

import math
from typing import Any

from algorithms.engine.binding import kernel_from
from algorithms.jit.kernel import FOREIGN, kernel
from algorithms.learning.shared import traces
from algorithms.learning.shared.explanation import Report
from algorithms.mdp import Floats
from algorithms.method import CONTROL, Rule, parameters
from algorithms.methods import METHODS
from algorithms.update import Formula, Step, Update
from simulator.errors import InputError
from simulator.own_code.compiling import fingerprint, jitted
from simulator.own_code.own_method import OwnMethod, checked_parameters, one_table
from simulator.own_code.program import FAILURES, Program
from simulator.own_code.watchdog import WATCHDOG

NUMBERS = ("s", "a", "r", "s_next", "a_next", "done", "capped", "alpha", "gamma", "epsilon", "lam")
SYMBOLS = ("q", "v", *NUMBERS, "step", "mdp")
_GIVEN = {"v": "q[:, 0]", "s_next": "next_row(q, step)"}  # a rule is given the engine's other symbols as they are


class CompiledRuleError(Exception):
    """Holds the arguments of the update that failed. Compiled code keeps no lines, so it has to be repeated plain."""


def update_method(name: str, program: Program) -> OwnMethod:
    """Like the built-in method that takes the same things."""
    update, source = program.entry, program.source
    symbols = checked_parameters(update, source, SYMBOLS)
    if parameters(update)[: len(symbols)] != symbols or update.__code__.co_kwonlyargcount:
        raise InputError(f"{source.place(update)}: update takes plain parameters, and those of its own come last")
    table = one_table(update, source, symbols)
    like = METHODS["td0" if table == "V" else "sarsa" if {"a_next", "epsilon"} & {*symbols} else "q-learning"]

    def rule(counters: Any, *arguments: Any) -> None:
        call_update(counters.program, arguments)

    if digest := fingerprint(update, source):
        FOREIGN.append((rule, lambda jit: _guarded(jitted(update, source, jit))))
    signature = ", ".join(dict.fromkeys(["counters", "q", "step", *(each for each in symbols if each not in _GIVEN)]))
    call = f"(clear_end(q, step), rule(counters, {', '.join(_GIVEN.get(each, each) for each in symbols)}), nan)[2]"
    shared = [each for each in like.settings if each in (*CONTROL, "policy")]
    return OwnMethod(
        kind="update",
        source=source,
        fingerprint=digest,
        name=name,
        title=source.name,
        summary="your own rule",
        family=like.family,
        target=like.target,
        table=table,
        rule=kernel_from(signature, call, rule=rule, clear_end=clear_end, next_row=next_row, nan=math.nan),
        formula=Formula("", like.formula.estimate, "", "", change=f"update(…) in {source.name}"),
        explain=as_seen,
        pseudocode=(*like.pseudocode[:-1], "Call your update"),
        settings=(*shared, *[traces.LAMBDA] * ("lam" in symbols)),
        optimistic=like.optimistic,
    )


def call_update(program: Program, arguments: tuple[Any, ...]) -> None:
    WATCHDOG.seconds = 0.0
    try:
        program.entry(*arguments)
    except FAILURES as error:
        named = zip(parameters(program.entry), arguments, strict=False)
        if numbers := ", ".join(f"{symbol}={value}" for symbol, value in named if symbol in NUMBERS):
            error.add_note(f"in the update with {numbers}")
        raise


def as_seen(report: Report) -> Update:
    return report.update


@kernel
def next_row(q: Floats, step: Step) -> int:
    """Where an episode ends by an action in the terminal itself, that cell has values, so the end is one more row."""
    return len(q) - 1 if step.done and step.s_next == step.s else step.s_next


@kernel
def clear_end(q: Floats, step: Step) -> None:
    """A rule may rely on Q(terminal, ·) = 0, as the book's pseudocode does."""
    if step.done:
        q[next_row(q, step)] = 0.0


def _guarded(update: Rule) -> Rule:
    def call(*given: Any) -> None:
        arguments = given[1:]
        failed = False
        try:
            update(*arguments)
        except Exception:
            failed = True
        if failed:
            raise CompiledRuleError(arguments)

    return call
