"""A user's `update` for Numba, with a fingerprint of all that its machine code depends on.

Numba freezes the globals that a function names. So one walk finds them all, and both copies and describes them. What
cannot be described is not compiled, and so no stale code can be loaded from disk.
"""

import ast
import ctypes
import dis
import hashlib
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from simulator.own_code import watchdog
from simulator.own_code.source import Source, codes_in, names_in, unjitted

LIBRARIES = ("numpy", "math", "cmath", "operator", "_operator", "builtins")  # Numba has its own versions of these
MAX_GAP = 0.5  # seconds that count between two looks at the clock, in case the computer slept

Jit = Callable[[Any], Any]
# Passes of loops so far, the pass at which to look at the clock, the time of the last look, and the seconds spent.
Budget = tuple[int, int, float, float]
FRESH: Budget = (0, 256, 0.0, 0.0)


class UncompilableError(Exception):
    pass


def fingerprint(update: FunctionType, source: Source) -> str:
    """Empty if it must run as plain Python."""
    walk = _Walk(source, lambda function: function, None)
    try:
        walk.twin(update, [])
    except UncompilableError:
        return ""
    ours = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    return hashlib.sha256(repr((walk.facts, ours, np.__version__, watchdog.MAX_SECONDS)).encode()).hexdigest()


def jitted(update: FunctionType, source: Source, jit: Jit) -> Any:
    return _Walk(source, jit, jit(_spender())).twin(update, [])


class _Walk:
    def __init__(self, source: Source, jit: Jit, spend: Any) -> None:
        self._source, self._jit, self._spend = source, jit, spend
        self.facts: list[object] = []
        self._twins: dict[FunctionType, Any] = {}
        self._within: list[object] = []

    def twin(self, value: Any, names: list[str]) -> Any:
        """What stands for a value in compiled code. Of a module, only these `names` matter."""
        value = unjitted(value)
        if isinstance(value, ModuleType):
            return self._module(value, names)
        if callable(value) and (isinstance(value, np.ufunc) or _is_library(getattr(value, "__module__", None))):
            self.facts.append((getattr(value, "__module__", None), getattr(value, "__qualname__", repr(value))))
        elif isinstance(value, FunctionType):
            return self._function(value)
        else:
            self.facts.append(_described(value))
        return value

    def _module(self, module: ModuleType, names: list[str]) -> ModuleType:
        self.facts.append(module.__name__)
        if "random" in module.__name__.split("."):  # Numba would draw from a stream of its own, which no seed reaches
            raise UncompilableError
        twin = ModuleType(module.__name__)
        if module not in self._within:
            self._within.append(module)
            vars(twin).update(
                self._named({name: getattr(module, name) for name in names if name in dir(module)}, names)
            )
            self._within.pop()
        return module if _is_library(module.__name__) else twin

    def _named(self, values: dict[str, Any], names: list[str]) -> dict[str, Any]:
        found = [name for name in names if name in values]
        self.facts.append(found)
        return {name: self.twin(values[name], names) for name in found}

    def _function(self, function: FunctionType) -> Any:
        if function in self._within:  # compiled, recursion could overflow the stack
            raise UncompilableError
        if function in self._twins:
            self.facts.append([*self._twins].index(function))
            return self._twins[function]
        code, within = function.__code__, self._within
        self._within, names = [*(each for each in within if isinstance(each, FunctionType)), function], names_in(code)
        self.facts.append((_described(code), _described(function.__defaults__)))
        loaded = {each.argval for inner in codes_in(code) for each in dis.Bytecode(inner) if "GLOBAL" in each.opname}
        home = self._named({name: value for name, value in function.__globals__.items() if name in loaded}, names)
        home |= {"__name__": __name__, "_spend": self._spend, "_FRESH": FRESH}
        cells = tuple(CellType(self.twin(cell.cell_contents, names)) for cell in function.__closure__ or ())
        twin = FunctionType(_metered(code, self._source), home, None, function.__defaults__, cells)
        self._within, self._twins[function] = within, self._jit(twin)
        return self._twins[function]


def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in LIBRARIES and "random" not in str(module)


def _described(value: Any) -> object:
    if isinstance(value, CodeType):
        shape = value.co_argcount, value.co_kwonlyargcount, value.co_varnames, value.co_freevars, value.co_names
        return shape, value.co_code, value.co_exceptiontable, _described(value.co_consts)
    if type(value) in (tuple, frozenset):
        return type(value), [*map(_described, value)]
    if isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
        return value.dtype, value.shape, value.strides, hashlib.sha256(value.tobytes()).digest()
    if value is None or value is ... or type(value) in (bool, int, float, complex, str, bytes, slice):
        return value
    raise UncompilableError


def _metered(code: CodeType, source: Source) -> CodeType:
    """Compiled code cannot be interrupted, so each pass of a loop spends from a budget of time."""
    if not any("BACKWARD" in each.opname for inner in codes_in(code) for each in dis.Bytecode(inner)):
        return code
    try:
        tree = ast.parse("\n".join(line.rstrip("\n") for line in source.lines(code.co_filename)))
    except SyntaxError:
        raise UncompilableError from None

    def counterpart() -> CodeType:
        for each in codes_in(compile(tree, code.co_filename, "exec", dont_inherit=True)):
            if (each.co_qualname, each.co_firstlineno) == (code.co_qualname, code.co_firstlineno):
                return each
        raise UncompilableError

    if _described(counterpart()) != _described(code):  # the text is no longer that of this function
        raise UncompilableError
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.While):
            text = "_budget = _FRESH" if isinstance(node, ast.FunctionDef) else "_budget = _spend(_budget)"
            node.body.insert(0, ast.parse(text).body[0])
    return counterpart()


def _spender() -> Callable[[Budget], Budget]:
    clock, limit = _clock()[0], watchdog.MAX_SECONDS

    def spend(budget: Budget) -> Budget:
        passes, due, then, spent = budget
        if passes < due:
            return passes + 1, due, then, spent
        now = clock()
        spent += min(now - then, MAX_GAP) if then else 0.0
        if spent > limit:
            raise TimeoutError
        return passes + 1, due + due // 4, now, spent

    return spend


@cache
def _clock() -> tuple[Any, object]:
    """Python's clock as a C function, and its pointer, to keep alive. Code on disk can call it only by name."""
    from llvmlite.binding import add_symbol
    from numba import types

    pointer = ctypes.CFUNCTYPE(ctypes.c_double)(time.perf_counter)
    add_symbol("cliffwalk_clock", ctypes.cast(pointer, ctypes.c_void_p).value)
    return types.ExternalFunction("cliffwalk_clock", types.float64()), pointer
