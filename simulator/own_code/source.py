"""Where a user's code comes from: a file, or a function or class given to the API."""

import builtins
import inspect
import linecache
import math
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source, find_spec
from pathlib import Path
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from simulator.errors import InputError
from simulator.own_code.watchdog import WATCHDOG

ENTRIES = ("Agent", "sweep", "update")  # in a file with several, the first may well call the others
_LAST_READ: dict[Path, bytes] = {}


class Loaded(NamedTuple):
    entry: Any  # the class or the function
    homes: list[dict[str, Any]]  # the globals that it keeps its variables in,
    cells: list[CellType]  # and the closures


class Source(ABC):
    name: str

    @abstractmethod
    def load(self) -> Loaded:
        """The code afresh, for one run."""

    @abstractmethod
    def holds(self, filename: str) -> bool:
        """Whether the user wrote this file."""

    def lines(self, filename: str) -> list[str]:
        return linecache.getlines(filename)

    def place(self, function: Any) -> str:
        """Where a function begins, for a message."""
        code = getattr(function, "__code__", None)
        return f"{code.co_filename}, line {code.co_firstlineno}" if code else self.name

    def blame(self, error: BaseException) -> str:
        """The error, with the last of the user's lines that led to it."""
        place, text, words = self.name, "", str(error)
        for frame, number in traceback.walk_tb(error.__traceback__):
            if self.holds(file := frame.f_code.co_filename):
                place, text = f"{file}, line {number}", "".join(self.lines(file)[number - 1 : number])
        if isinstance(error, SyntaxError) and error.lineno and not str(error.filename).startswith("<"):
            place, text, words = f"{error.filename}, line {error.lineno}", error.text or "", error.msg
        return f"{place}: {type(error).__name__}: {words}" + (f"\n    {text.strip()}" if text else "")


class File(Source):
    """A file and those beside it that it imports. Each is read once, so all runs have the same text.

    They are run from that text and not imported, so that nothing is shared and no stale bytecode can hide an edit.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.name, self._folder = path, path.name, path.resolve().parent
        self._texts: dict[str, bytes] = {}
        try:
            self._text(path)
        except OSError:
            raise InputError(f"{path}: cannot be read; there is no such file, or no permission") from None

    def holds(self, filename: str) -> bool:
        return filename in self._texts

    def lines(self, filename: str) -> list[str]:
        return decode_source(self._texts[filename]).split("\n") if self.holds(filename) else super().lines(filename)

    def saved_again(self) -> bool:
        """Whether one of the files has changed since it was last read or asked about."""
        changed = False
        for path in map(Path, self._texts):
            with suppress(OSError):  # an editor is replacing it
                changed |= _LAST_READ[path] != (text := path.read_bytes())
                _LAST_READ[path] = text
        return changed

    def load(self) -> Loaded:
        modules: dict[str, ModuleType] = {}

        def run(path: Path) -> ModuleType:
            module = modules[path.stem] = ModuleType(path.stem)
            names = vars(module)
            names.update(__file__=str(path), __builtins__=vars(builtins) | {"__import__": import_module})
            listed = sys.modules.setdefault(path.stem, module) is module  # a dataclass looks its module up
            try:
                exec(compile(self._text(path), str(path), "exec", dont_inherit=True), names)
            finally:
                if listed:
                    del sys.modules[path.stem]
            names.update({name: unjitted(each) for name, each in names.items()})
            return module

        def import_module(name: str, *arguments: Any, **keywords: Any) -> ModuleType:
            if path := self._beside(name):
                return modules.get(name) or run(path)
            patience, WATCHDOG.patience = WATCHDOG.patience, math.inf  # a large library takes its time
            try:
                return builtins.__import__(name, *arguments, **keywords)
            finally:
                WATCHDOG.seconds, WATCHDOG.patience = 0.0, patience

        sys.path.append(folder := str(self._folder))  # it may import packages beside it
        try:
            names = vars(run(self.path))
        finally:
            sys.path.remove(folder)
        entry = next((names[name] for name in ENTRIES if isinstance(names.get(name), type | FunctionType)), None)
        return Loaded(entry, [*map(vars, modules.values())], [])

    def _text(self, path: Path) -> bytes:
        if str(path) not in self._texts:
            self._texts[str(path)] = _LAST_READ[path] = path.read_bytes()
        return self._texts[str(path)]

    def _beside(self, name: str) -> Path | None:
        """The file that `import name` means, if it lies beside this one. An installed module comes first."""
        path = self._folder / f"{name}.py"
        if not path.is_file():
            return None
        installed = find_spec(name)
        return path if installed is None or Path(installed.origin or "").resolve() == path.resolve() else None


class Given(Source):
    """A class is used as it is. A function is copied with the globals that it names, so that no run changes those."""

    def __init__(self, entry: Any) -> None:
        self._entry, self.name = entry, entry.__name__
        functions = methods_of(entry) if isinstance(entry, type) else [entry]
        self._files = {each.__code__.co_filename for each in functions}
        self._files |= {
            value.__code__.co_filename
            for each in functions
            for value in each.__globals__.values()
            if isinstance(value, FunctionType) and value.__globals__ is each.__globals__
        }

    def holds(self, filename: str) -> bool:
        return filename in self._files

    def load(self) -> Loaded:
        if isinstance(self._entry, type):
            return Loaded(self._entry, [], [])
        original, home = self._entry.__globals__, {"__builtins__": vars(builtins), "__name__": self._entry.__module__}
        copies: dict[int, Any] = {}

        def copied(value: Any) -> Any:
            value = unjitted(value)
            if not (isinstance(value, FunctionType) and value.__globals__ is original):
                return value
            if id(value) not in copies:
                old = value.__closure__ or ()
                new = tuple(copies.setdefault(id(cell), CellType()) for cell in old)
                copies[id(value)] = FunctionType(value.__code__, home, value.__name__, value.__defaults__, new)
                copies[id(value)].__kwdefaults__ = value.__kwdefaults__
                for cell in old:
                    copies[id(cell)].cell_contents = copied(cell.cell_contents)
                home.update({name: copied(original[name]) for name in names_in(value.__code__) if name in original})
            return copies[id(value)]

        return Loaded(copied(self._entry), [home], [each for each in copies.values() if isinstance(each, CellType)])


def unjitted(value: Any) -> Any:
    """The function behind Numba's decorator. Cliffwalk does the compiling, so that errors keep their lines."""
    return value.py_func if type(value).__module__.startswith("numba.") and hasattr(value, "py_func") else value


def methods_of(cls: type) -> list[FunctionType]:
    members = (
        each.fget if isinstance(each, property) else each for base in cls.__mro__ for each in vars(base).values()
    )
    return [each for each in members if inspect.isfunction(each)]


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """This code, and that of the functions and comprehensions within it."""
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from codes_in(each)


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that it names."""
    return sorted({name for each in codes_in(code) for name in each.co_names})
