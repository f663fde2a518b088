"""Loads a user's update rule from a Python file."""

import difflib
import inspect
import math
import os
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from types import FunctionType
from typing import Any

from algorithms.engine.binding import spelled_out
from algorithms.engine.learning_loop import Counters
from algorithms.jit.kernel import FOREIGN, kernel
from algorithms.learning.shared import traces
from algorithms.learning.shared.explanation import Report
from algorithms.mdp import Floats
from algorithms.method import CONTROL, Method, Rule, parameters
from algorithms.methods import METHODS, OWN_METHODS
from algorithms.update import Formula, Step, Update
from simulator.errors import InputError
from simulator.own_code.rule_module import FAILURES, RuleModule, Source, module_of

EXAMPLE = "def update(q, s, a, r, s_next, done, alpha, gamma)"
DEFAULT_SYMBOLS = ("q", "v", "s", "a", "r", "s_next", "a_next", "done", "alpha", "gamma", "epsilon")
_NUMBERS = set(DEFAULT_SYMBOLS) - {"q", "v"}
# A rule is given the rest of the engine's symbols as they are.
_GIVEN = {"v": "q[:, 0]", "s_next": "next_row(q, step)"}
_OTHER_SYMBOLS = ("step", "capped", "lam", "mdp")
_PLAIN_RULES: dict[str, Rule] = {}


class CompiledRuleError(InputError):
    """Compiled code keeps no line numbers, so the update that failed is repeated in plain Python to find the line."""

    def __init__(self, name: str, arguments: tuple[Any, ...]) -> None:
        message = f"{name} failed when compiled, but not when the same update was repeated in plain Python"
        try:
            _PLAIN_RULES[name](Counters(), *arguments)
        except InputError as error:
            message = str(error)
        super().__init__(message)


def load_rule(path: str | Path) -> str:
    """Run the file as it is now, and list its `update` as an algorithm. Returns the algorithm's name."""
    source, name = Source(Path(path)), Path(path).name
    if not os.access(path, os.R_OK):
        raise InputError(f"{path}: cannot be read; there is no such file, or no permission")
    with redirect_stdout(sys.stderr):
        unused = RuleModule(source)  # compiled code cannot change a global, so all its runs share this one
    symbols = _symbols(unused)

    def rule(counters: Counters, *arguments: Any) -> None:
        module = module_of(counters, source)
        try:
            module.call(arguments)
        except FAILURES as error:
            shown = [(symbol, value) for symbol, value in zip(symbols, arguments, strict=True) if symbol in _NUMBERS]
            numbers = ", ".join(f"{symbol}={value}" for symbol, value in shown)
            raise InputError(source.blame(error) + (f"\nin the update with {numbers}" if numbers else "")) from None

    FOREIGN.append((rule, lambda jit: _guarded(name, unused.jitted(jit))))
    _PLAIN_RULES[name], OWN_METHODS[name] = rule, _method(name, rule, symbols)
    return name


def _method(name: str, rule: Rule, symbols: tuple[str, ...]) -> Method:
    """Like the built-in method that takes the same things."""
    like = METHODS["td0" if "v" in symbols else "sarsa" if {"a_next", "epsilon"} & {*symbols} else "q-learning"]
    settings = [each for each in like.settings if each in (*CONTROL, "policy")] + [traces.LAMBDA] * ("lam" in symbols)
    signature = ", ".join(dict.fromkeys(["counters", "q", "step", *(each for each in symbols if each not in _GIVEN)]))
    call = f"(clear_end(q, step), rule(counters, {', '.join(_GIVEN.get(each, each) for each in symbols)}), nan)[2]"
    update = spelled_out(signature, call, rule=rule, clear_end=clear_end, next_row=next_row, nan=math.nan)
    return replace(
        like,
        name=name,
        title=name,
        summary="your own rule",
        section="",
        rule=update,
        formula=Formula("", like.formula.estimate, "", "", change=f"update(…) in {name}"),
        explain=_explain,
        pseudocode=(*like.pseudocode[:-1], "Call your update"),
        settings=tuple(settings),
        built_in=False,
    )


def _explain(report: Report) -> Update:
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


def _guarded(name: str, update: Rule) -> Rule:
    def call(*given: Any) -> None:
        arguments = given[1:]
        failed = False
        try:
            update(*arguments)
        except Exception:
            failed = True
        if failed:
            raise CompiledRuleError(name, arguments)

    return call


def _symbols(module: RuleModule) -> tuple[str, ...]:
    """The parameters of the file's `update`, once they are known to be sound."""
    update, path = module.names.get("update"), module.source.path
    if not isinstance(update, FunctionType):
        raise InputError(f"{path} must define a function such as: {EXAMPLE}")
    place = f"{path}, line {update.__code__.co_firstlineno}"
    for symbol, parameter in inspect.signature(update).parameters.items():
        if parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
            raise InputError(f"{place}: update takes plain parameters, as in: {EXAMPLE}")
        if symbol not in (*DEFAULT_SYMBOLS, *_OTHER_SYMBOLS):
            close = difflib.get_close_matches(symbol.lower(), DEFAULT_SYMBOLS, 1, cutoff=0.7)
            mend = f"did you mean {close[0]}?" if close else f"choose from {', '.join(DEFAULT_SYMBOLS)}"
            raise InputError(f"{place}: update cannot be given {symbol!r}; {mend}")
    if len({"q", "v"} & {*parameters(update)}) != 1:
        raise InputError(f"{place}: update must take one table: q for action values, or v for state values")
    return parameters(update)
