"""A user's rule as a module: a fresh one for each run, whose variables go back with the run when it is rewound."""

import builtins
import copy
import sys
import traceback
import weakref
from collections.abc import Callable
from contextlib import suppress
from importlib.util import decode_source, find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from simulator.errors import InputError
from simulator.own_code.rule_limits import FRESH, EndlessLoopError, Meter, compiled_meter, may_recurse, metered

FAILURES = (Exception, SystemExit, EndlessLoopError)


class Source:
    """The rule's file and those beside it that it imports. Each is read once, so all runs have the same text."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.resolve().parent
        self._code: dict[Path, CodeType] = {}
        self._lines: dict[str, list[str]] = {}

    def code(self, path: Path) -> CodeType:
        if path not in self._code:
            text = path.read_bytes()
            code = metered(text, str(path))
            self._lines[str(path)], self._code[path] = decode_source(text).split("\n"), code
        return self._code[path]

    def beside(self, name: str) -> Path | None:
        """The file that `import name` means, if it lies beside the rule. An installed module comes first."""
        path = self.folder / f"{name}.py"
        if not path.is_file():
            return None
        installed = find_spec(name)
        return path if installed is None or Path(installed.origin or "").resolve() == path.resolve() else None

    def blame(self, error: BaseException) -> str:
        """The error, with the last line of these files that led to it."""
        place, text, words = str(self.path), "", str(error)
        for frame, number in traceback.walk_tb(error.__traceback__):
            if (file := frame.f_code.co_filename) in self._lines:
                place, text = f"{file}, line {number}", self._lines[file][number - 1]
        if isinstance(error, SyntaxError) and error.lineno and not str(error.filename).startswith("<"):
            place, text, words = f"{error.filename}, line {error.lineno}", error.text or "", error.msg
        return f"{place}: {type(error).__name__}: {words}" + (f"\n    {text.strip()}" if text else "")


class RuleModule:
    """Run from its text and not imported, so that nothing is shared and no stale bytecode can hide an edit."""

    def __init__(self, source: Source) -> None:
        self.source, self.meter = source, Meter()
        self.modules: dict[str, ModuleType] = {}
        sys.path.append(folder := str(source.folder))  # it may import packages beside it
        try:
            self.names = vars(self._load(source.path))
        except FAILURES as error:
            raise InputError(source.blame(error)) from None
        finally:
            sys.path.remove(folder)

    def call(self, arguments: tuple[Any, ...]) -> None:
        self.meter.budget = FRESH
        self.names["update"](*arguments)

    def _load(self, path: Path) -> ModuleType:
        module = self.modules[path.stem] = ModuleType(path.stem)
        names = vars(module)
        names.update(self.meter.names, __file__=str(path), __builtins__=vars(builtins) | {"__import__": self._import})
        exec(self.source.code(path), names)
        names.update({name: each.py_func for name, each in names.items() if "py_func" in dir(each)})  # f = njit(g)
        return module

    def _import(self, name: str, *arguments: Any, **keywords: Any) -> ModuleType:
        if path := self.source.beside(name):
            return self.modules.get(name) or self._load(path)
        return builtins.__import__(name, *arguments, **keywords)

    def jitted(self, jit: Callable[[Any], Any]) -> Any:
        """`update`, in copies of the modules in which each function is compiled. Numba refuses those left plain."""
        homes = {id(vars(module)): ModuleType(name) for name, module in self.modules.items()}
        values = [value for module in self.modules.values() for value in vars(module).values()]
        functions = {each for each in values if isinstance(each, FunctionType) and id(each.__globals__) in homes}
        twins: dict[int, Any] = {id(module): homes[id(vars(module))] for module in self.modules.values()}
        for each in functions:
            if not may_recurse(each):
                home = vars(homes[id(each.__globals__)])
                twins[id(each)] = jit(FunctionType(each.__code__, home, None, each.__defaults__, each.__closure__))
        for module in self.modules.values():
            names = {name: twins.get(id(value), value) for name, value in vars(module).items()}
            vars(twins[id(module)]).update(names | compiled_meter(jit), __builtins__=vars(builtins))
        return twins.get(id(self.names["update"]), self.names["update"])


class Variables(NamedTuple):
    """The globals of a run's modules at one moment."""

    owner: RuleModule
    values: dict[str, dict[str, Any]]


_MODULES: dict[int, RuleModule] = {}  # by the identity of a run's counters


def module_of(counters: Any, source: Source) -> RuleModule:
    """The module of the run that has these counters. Step 0 marks a run that starts again."""
    if counters.steps == 0 or id(counters) not in _MODULES:
        _attach(counters, RuleModule(source))
    return _MODULES[id(counters)]


def save_variables(counters: object) -> Variables | None:
    owner = _MODULES.get(id(counters))
    return Variables(owner, _copied({name: vars(module) for name, module in owner.modules.items()})) if owner else None


def restore_variables(counters: object, saved: Variables | None) -> None:
    if saved is None:
        _MODULES.pop(id(counters), None)
        return
    for name, values in _copied(saved.values).items():
        names = vars(saved.owner.modules[name])
        names.clear()
        names.update(values)
    _attach(counters, saved.owner)


def _attach(counters: object, module: RuleModule) -> None:
    if id(counters) not in _MODULES:
        weakref.finalize(counters, _MODULES.pop, id(counters), None)
    _MODULES[id(counters)] = module


def _copied(modules: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """What cannot be copied, such as a module or an open file, is shared."""
    copies = {name: dict(names) for name, names in modules.items()}
    memo: dict[int, Any] = {}
    for names in copies.values():
        for name in names.keys() - {"__builtins__", "_begin", "_spend"}:
            with suppress(Exception):
                names[name] = copy.deepcopy(names[name], memo)
    return copies
