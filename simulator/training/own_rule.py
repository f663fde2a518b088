"""Loads a user's update rule from a Python file."""

import difflib
import inspect
import sys
import traceback
from collections.abc import Callable
from contextlib import redirect_stdout
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType
from typing import Any

from algorithms.kernel import FOREIGN
from algorithms.learning.wiring import SYMBOLS, Rule, parameters
from algorithms.table import ALGORITHMS, CONTROL_SETTINGS, OWN_RULES, Algorithm
from simulator.errors import InputError

EXAMPLE = "def update(q, s, a, r, s_next, done, alpha, gamma)"
USUAL_SYMBOLS = ("q", "v", "s", "a", "r", "s_next", "a_next", "done", "alpha", "gamma", "epsilon")
_NUMBERS = set(USUAL_SYMBOLS) - {"q", "v"}


class CompiledRuleError(InputError):
    """Compiled code keeps no line numbers, so the update that failed is repeated in plain Python to find the line."""

    def __init__(self, name: str, arguments: tuple[Any, ...]) -> None:
        message = f"{name} failed when compiled, but not when the same update was repeated in plain Python"
        try:
            OWN_RULES[name].rule(*arguments)
        except InputError as error:
            message = str(error)
        super().__init__(message)


def load_rule(path: str | Path) -> str:
    """Run the file as it is now, and list its `update` as an algorithm. Returns the algorithm's name."""
    file = _RuleFile(Path(path))
    update, name = file.update(), Path(path).name
    symbols = parameters(update)

    def rule(*arguments: Any) -> None:
        try:
            update(*arguments)
        except (Exception, SystemExit) as error:
            shown = [(symbol, value) for symbol, value in zip(symbols, arguments, strict=True) if symbol in _NUMBERS]
            numbers = ", ".join(f"{symbol}={value}" for symbol, value in shown)
            raise InputError(file.blame(error) + (f"\nin the update with {numbers}" if numbers else "")) from None

    rule.__signature__ = inspect.signature(update)  # type: ignore[attr-defined]
    FOREIGN.append((rule, lambda jit: _guarded(name, file.jitted(update, jit))))
    OWN_RULES[name] = _algorithm(name, rule)
    return name


def _algorithm(name: str, rule: Rule) -> Algorithm:
    symbols = parameters(rule)
    like = ALGORITHMS["td0" if "v" in symbols else "sarsa" if {"a_next", "epsilon"} & {*symbols} else "q-learning"]
    settings = [each for each in like.settings if each in (*CONTROL_SETTINGS, "policy")]
    settings += ["lambda", "traces"] if "lam" in symbols else []
    return Algorithm(name, name, "your own rule", rule, "", like.family, like.target, (*settings,), "", built_in=False)


def _guarded(name: str, update: Rule) -> Rule:
    def call(*arguments: Any) -> None:
        failed = False
        try:
            update(*arguments)
        except Exception:
            failed = True
        if failed:
            raise CompiledRuleError(name, arguments)

    return call


class _RuleFile:
    """Run from its text and not imported, so that no stale bytecode can hide an edit."""

    def __init__(self, path: Path) -> None:
        self.path, self.lines = path, [""]
        self.names: dict[str, Any] = {"__name__": path.stem, "__file__": str(path)}
        try:
            source = path.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
        sys.path.append(folder := str(path.resolve().parent))  # it may import the files beside it
        try:
            code = compile(source, str(path), "exec")
            self.lines = decode_source(source).split("\n")
            with redirect_stdout(sys.stderr):
                exec(code, self.names)
        except (Exception, SystemExit) as error:
            raise InputError(self.blame(error)) from None
        finally:
            sys.path.remove(folder)

    def update(self) -> FunctionType:
        update = self.names.get("update")
        update = getattr(update, "py_func", update)  # it may have been decorated with numba.njit
        if not isinstance(update, FunctionType):
            raise InputError(f"{self.path} must define a function such as: {EXAMPLE}")
        place = f"{self.path}, line {update.__code__.co_firstlineno}"
        for symbol, parameter in inspect.signature(update).parameters.items():
            if parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
                raise InputError(f"{place}: update takes plain parameters, as in: {EXAMPLE}")
            if symbol not in SYMBOLS:
                close = difflib.get_close_matches(symbol.lower(), USUAL_SYMBOLS, 1, cutoff=0.7)
                mend = f"did you mean {close[0]}?" if close else f"choose from {', '.join(USUAL_SYMBOLS)}"
                raise InputError(f"{place}: update cannot be given {symbol!r}; {mend}")
        if len({"q", "v"} & {*parameters(update)}) != 1:
            raise InputError(f"{place}: update must take one table: q for action values, or v for state values")
        return update

    def blame(self, error: BaseException) -> str:
        """The error, with the last line of this file that led to it."""
        if isinstance(error, SyntaxError) and error.filename == str(self.path):
            number, text, words = error.lineno, error.text or "", error.msg
        else:
            frames = traceback.walk_tb(error.__traceback__)
            numbers = [number for frame, number in frames if frame.f_code.co_filename == str(self.path)]
            number, text = (numbers[-1], self.lines[numbers[-1] - 1]) if numbers else (None, "")
            words = str(error)
        place = f"{self.path}, line {number}" if number else str(self.path)
        return f"{place}: {type(error).__name__}: {words}" + (f"\n    {text.strip()}" if text else "")

    def jitted(self, update: FunctionType, jit: Callable[[Rule], Rule]) -> Rule:
        """A copy of `update` in a world where each of the file's functions is compiled."""
        names = dict(self.names)

        def twin(function: FunctionType) -> Rule:
            home = names if function.__globals__ is self.names else function.__globals__
            return jit(FunctionType(function.__code__, home, None, function.__defaults__, function.__closure__))

        for key, value in self.names.items():
            if isinstance(value, FunctionType) and value.__globals__ is self.names:
                names[key] = twin(value)
        return twin(update)
