"""Loads a user's update rule from a Python file."""

import difflib
import inspect
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import FunctionType
from typing import Any

from algorithms.engine.kernel import FOREIGN
from algorithms.learning.agent import Progress
from algorithms.learning.wiring import SYMBOLS, Rule, parameters, signature
from algorithms.table import ALGORITHMS, CONTROL_SETTINGS, OWN_RULES, Algorithm
from simulator.errors import InputError
from simulator.own_code.rule_module import FAILURES, RuleModule, Source, module_of

EXAMPLE = "def update(q, s, a, r, s_next, done, alpha, gamma)"
DEFAULT_SYMBOLS = ("q", "v", "s", "a", "r", "s_next", "a_next", "done", "alpha", "gamma", "epsilon")
_NUMBERS = set(DEFAULT_SYMBOLS) - {"q", "v"}


class CompiledRuleError(InputError):
    """Compiled code keeps no line numbers, so the update that failed is repeated in plain Python to find the line."""

    def __init__(self, name: str, arguments: tuple[Any, ...]) -> None:
        message = f"{name} failed when compiled, but not when the same update was repeated in plain Python"
        try:
            OWN_RULES[name].rule(Progress(), *arguments)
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

    def rule(now: Progress, *arguments: Any) -> None:
        module = module_of(now, source)
        try:
            module.call(arguments)
        except FAILURES as error:
            shown = [(symbol, value) for symbol, value in zip(symbols, arguments, strict=True) if symbol in _NUMBERS]
            numbers = ", ".join(f"{symbol}={value}" for symbol, value in shown)
            raise InputError(source.blame(error) + (f"\nin the update with {numbers}" if numbers else "")) from None

    rule.__signature__ = signature(("now", *symbols))  # type: ignore[attr-defined]
    FOREIGN.append((rule, lambda jit: _guarded(name, unused.jitted(jit))))
    OWN_RULES[name] = _algorithm(name, rule)
    return name


def _algorithm(name: str, rule: Rule) -> Algorithm:
    symbols = parameters(rule)
    like = ALGORITHMS["td0" if "v" in symbols else "sarsa" if {"a_next", "epsilon"} & {*symbols} else "q-learning"]
    settings = [each for each in like.settings if each in (*CONTROL_SETTINGS, "policy")]
    settings += ["lambda", "traces"] if "lam" in symbols else []
    return Algorithm(name, name, "your own rule", rule, "", like.family, like.target, (*settings,), "", built_in=False)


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
        if symbol not in SYMBOLS:
            close = difflib.get_close_matches(symbol.lower(), DEFAULT_SYMBOLS, 1, cutoff=0.7)
            mend = f"did you mean {close[0]}?" if close else f"choose from {', '.join(DEFAULT_SYMBOLS)}"
            raise InputError(f"{place}: update cannot be given {symbol!r}; {mend}")
    if len({"q", "v"} & {*parameters(update)}) != 1:
        raise InputError(f"{place}: update must take one table: q for action values, or v for state values")
    return parameters(update)
