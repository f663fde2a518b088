"""Turns a path, a function or a class into the name of an algorithm."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from types import FunctionType
from typing import Any

from algorithms.method import parameters
from algorithms.methods import OWN_METHODS, OwnName
from simulator.errors import InputError
from simulator.own_code.agent_class import agent_method
from simulator.own_code.own_method import OwnMethod
from simulator.own_code.program import Program
from simulator.own_code.source import File, Given, Source, unjitted
from simulator.own_code.sweep_function import sweep_method
from simulator.own_code.update_rule import update_method
from simulator.settings import KEYWORDS, Keyword

EXAMPLES = "update(q, s, a, r, s_next, done, alpha, gamma) or sweep(v, P, gamma), or a class Agent"


class _Name(OwnName):
    method: OwnMethod

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent the code itself."""
        return _load, (self.method.source,)


def load_algorithm(given: Any) -> str:
    """A file is read as it is now. A function is a `sweep` if it takes P, and otherwise an `update`."""
    if isinstance(given, str | Path):
        return _load(File(Path(given)))
    if not isinstance(given := unjitted(given), type | FunctionType):
        raise InputError(f"an algorithm is a name, a .py file, a class or a plain function, not {repr(given)[:60]}")
    return _load(Given(given))


def _load(source: Source) -> str:
    with redirect_stdout(sys.stderr):
        program = Program(source, 0)
    if (entry := program.entry) is None:
        raise InputError(f"{source.name} must define a function such as {EXAMPLES}")
    plans = isinstance(entry, FunctionType) and (entry.__name__ == "sweep" or "P" in parameters(entry))
    name = _Name(source.name)
    name.method = (agent_method if isinstance(entry, type) else sweep_method if plans else update_method)(name, program)
    KEYWORDS.update({each.name: each for each in name.method.keywords if isinstance(each, Keyword)})
    OWN_METHODS.pop(name, None)
    OWN_METHODS[name] = name.method
    return name


def reloaded(name: str) -> str:
    """The same algorithm or, if its file has been saved since, the new one."""
    source = name.method.source if isinstance(name, _Name) else None
    return load_algorithm(source.path) if isinstance(source, File) and source.saved_again() else name
