"""What the three kinds of a user's code have in common."""

import difflib
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from algorithms.method import Method, Value
from simulator.errors import InputError
from simulator.own_code.source import Source


@dataclass(frozen=True, eq=False, kw_only=True)
class OwnMethod(Method):
    kind: Literal["update", "Agent", "sweep"]
    source: Source
    section: str = ""
    built_in: bool = False
    attributes: Mapping[str, str] = field(default_factory=dict)  # of an Agent: where it keeps "values" and "policy"
    arguments: Mapping[str, str] = field(default_factory=dict)  # of an Agent: the setting behind each keyword
    defaults: Mapping[str, Value] = field(default_factory=dict)  # of an Agent: its own, for shared settings


def why_unsaved(method: Method) -> str:
    """Why its run cannot be kept as a snapshot, if it cannot."""
    if isinstance(method, OwnMethod) and method.kind == "Agent":
        return f"a run of {method.title} cannot be saved, as a snapshot holds no Python objects"
    return ""


def is_always_plain(method: Method) -> bool:
    return isinstance(method, OwnMethod) and method.kind != "update"


def checked_parameters(
    function: Callable[..., Any], source: Source, known: Sequence[str], is_method: bool = False
) -> tuple[str, ...]:
    """The parameters that are to be passed. One that is not `known` needs a default."""
    place, names = f"{source.place(function)}: {function.__name__}", []
    for name, parameter in [*inspect.signature(function).parameters.items()][is_method:]:
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD, parameter.POSITIONAL_ONLY):
            raise InputError(f"{place} takes plain parameters, chosen from {', '.join(known)}")
        if name in known:
            names.append(name)
        elif parameter.default is parameter.empty:
            close = difflib.get_close_matches(name.lower(), known, 1, cutoff=0.7)
            mend = f"did you mean {close[0]}?" if close else f"choose from {', '.join(known)}"
            raise InputError(f"{place} cannot be given {name!r}; {mend}")
    return tuple(names)


def one_table(function: Callable[..., Any], source: Source, names: Sequence[str]) -> Literal["Q", "V"]:
    if ("q" in names) == ("v" in names):
        place = f"{source.place(function)}: {function.__name__}"
        raise InputError(f"{place} must take one table: q for action values, or v for state values")
    return "Q" if "q" in names else "V"
