"""Stops a user's rule that would never return, whether it runs plain or compiled.

Every function of the file begins with `_budget = _begin()`, and every pass of a loop with `_budget = _spend(_budget)`.
Plain Python has one budget for the whole update. Compiled code has no globals to change, so each call has its own.
"""

import ast
import ctypes
import re
import time
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

MAX_SECONDS = 2.0
MAX_GAP = 0.5  # seconds that count between two looks at the clock, in case the computer slept

# Passes so far, the pass at which to look at the clock, the time of the last look, and the seconds spent.
Budget = tuple[int, int, float, float]
FRESH: Budget = (0, 256, 0.0, 0.0)


class EndlessLoopError(BaseException):
    """Not an Exception, so that the rule's own `except Exception` lets it through."""

    def __str__(self) -> str:
        return f"this has run for over {MAX_SECONDS:g} seconds; look for a loop that never ends"


def _spender(clock: Callable[[], float], error: type[BaseException]) -> Callable[[Budget], Budget]:
    def spend(budget: Budget) -> Budget:
        passes, due, then, spent = budget
        if passes < due:
            return passes + 1, due, then, spent
        now = clock()
        spent += min(now - then, MAX_GAP) if then else 0.0
        if spent > MAX_SECONDS:
            raise error
        return passes + 1, due + due // 4, now, spent

    return spend


_spend = _spender(time.perf_counter, EndlessLoopError)


class Meter:
    """The budget of plain code."""

    def __init__(self) -> None:
        self.budget = FRESH
        self.names = {"_begin": self.spend, "_spend": self.spend, "_budget": None}

    def spend(self, _: None = None) -> None:
        self.budget = _spend(self.budget)


def compiled_meter(jit: Callable[[Any], Any]) -> dict[str, Any]:
    """The same names for compiled code, which can reach Python's clock only through a C pointer."""
    clock = ctypes.CFUNCTYPE(ctypes.c_double)(time.perf_counter)
    return {"_begin": jit(lambda: FRESH), "_spend": jit(_spender(clock, TimeoutError))}


def metered(source: bytes, filename: str) -> CodeType:
    """Compile a file with the two statements added. Numba's decorators are dropped, as they would come too early."""
    tree = ast.parse(source, filename)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.FunctionDef):
            node.decorator_list = [each for each in node.decorator_list if not _is_jit(each)]
            node.body.insert(ast.get_docstring(node) is not None, _statement("_budget = _begin()", node))
        elif isinstance(node, ast.For | ast.While):
            node.body.insert(0, _statement("_budget = _spend(_budget)", node))
    return compile(tree, filename, "exec")


def _is_jit(decorator: ast.expr) -> bool:
    return bool(re.match(r"(\w+\.)?n?jit\b", ast.unparse(decorator)))


def _statement(text: str, place: ast.stmt) -> ast.stmt:
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, place)
    return statement


def may_recurse(function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> bool:
    """Whether a chain of calls from here can come back on itself. Compiled, that could overflow the stack."""
    return function in callers or any(may_recurse(each, (*callers, function)) for each in _callees(function))


def _callees(function: FunctionType) -> Iterator[FunctionType]:
    """The user's functions that this one names, directly or through one of the user's modules."""
    names, home = _names(function.__code__), function.__globals__
    modules = [vars(home[name]) for name in names if isinstance(home.get(name), ModuleType)]
    found = {id(each): each for place in (home, *modules) for each in map(place.get, names)}
    return (each for each in found.values() if isinstance(each, FunctionType) and "_spend" in each.__globals__)


def _names(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names(each) for each in code.co_consts if isinstance(each, CodeType)))
