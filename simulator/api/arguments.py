"""Turns Python's values into what the commands would have read, and refuses the rest."""

import functools
import inspect
import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import Any, ParamSpec, Self, TypeVar

import numpy as np

import simulator.reports.look as looks
from simulator.errors import InputError
from simulator.experiments.results import Training
from simulator.judging.solving import Solved
from simulator.session.choices import parse_count
from simulator.session.policy_files import policy_of_run
from simulator.settings import ALL_SETTINGS, Setting
from simulator.world.format.arrows import is_drawn, parse_arrows
from simulator.world.given_policy import GivenPolicy
from simulator.world.level import Level
from simulator.world.policy_arrays import from_array
from simulator.world.world import World

P = ParamSpec("P")
T = TypeVar("T")

_SWITCH = ("off", "on")


def checks_call(function: Callable[P, T]) -> Callable[P, T]:
    """A missing, surplus or unknown argument is an InputError too."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: P.args, **keywords: P.kwargs) -> T:
        try:
            signature.bind(*args, **keywords)
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}; it takes {', '.join(signature.parameters)}") from None
        return function(*args, **keywords)

    return checked


class Look(looks.Look):
    """How a comparison is to be drawn."""

    def __new__(cls, *args: Any, **keywords: Any) -> Self:
        checks_call(looks.Look)(*args, **keywords)
        return super().__new__(cls, *args, **keywords)


def wrong_type(name: str, wanted: str, given: object, mend: str = "") -> InputError:
    kind = "None" if given is None else f"a value of type {type(given).__name__}"
    return InputError(f"{name} must be {wanted}, not {kind}" + (mend and f"; {mend}"))


def instance(name: str, given: object, kind: type[T], wanted: str) -> T:
    if not isinstance(given, kind):
        raise wrong_type(name, wanted, given)
    return given


def text(name: str, given: object) -> str:
    return instance(name, given, str, "text")


def flag(name: str, given: object) -> bool:
    if not isinstance(given, int | np.bool_) or given not in (0, 1):
        raise wrong_type(name, "True or False", given)
    return bool(given)


def count(name: str, given: object, low: int = 1) -> int:
    return parse_count(name, _single(name, given), low)


def optional_count(name: str, given: object) -> int | None:
    return None if given is None else count(name, given)


def path(name: str, given: object, wanted: str = "a path", mend: str = "") -> Path:
    if not isinstance(given, str | os.PathLike):
        raise wrong_type(name, wanted, given, mend)
    if not (found := os.fsdecode(given)).isprintable():
        raise InputError(f"{name} must be {wanted}, not {found!r:.60}" + (mend and f"; {mend}"))
    return Path(found)


def legend_lines(given: object) -> list[str]:
    lines = [given] if isinstance(given, str) else given
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise wrong_type("legend", 'a list of lines such as "0: grass"', given)
    return list(lines)


def look(given: object) -> Look:
    found = Look() if given is None else instance("look", given, Look, "an api.Look")
    ylim: Any = found.ylim
    if ylim is not None:
        if not (_is_list(ylim) and len(ylim := list(ylim)) == 2):
            raise wrong_type("ylim", "two numbers", found.ylim)
        limit = Setting("ylim", 0, "", limits=(-1e150, 1e150))
        ylim = tuple(limit.parse(_single("ylim", each)) for each in ylim)
    smooth, first = optional_count("smooth", found.smooth), count("first", found.first, low=0)
    plot, title = text("plot", found.plot), text("title", found.title)
    return found._replace(plot=plot, title=title, ylim=ylim, smooth=smooth, first=first)


def settings(given: Mapping[str, object], world: World) -> dict[str, Any]:
    """The keywords under their flags' names, with one value each."""
    return {name: _value(name, value, world) for name, value in _as_typed(given).items()}


def lists(given: Mapping[str, object], world: World) -> dict[str, list[Any]]:
    """The keywords under their flags' names, with a list of values each."""
    found = {}
    for name, value in _as_typed(given).items():
        values = list(value) if _is_list(value) and not (name == "policy" and _is_one_array(value)) else [value]
        places = [f" {n}" * (len(values) > 1) for n in range(1, len(values) + 1)]
        found[name] = [_value(name, each, world, place) for each, place in zip(values, places, strict=True)]
    return found


def _as_typed(given: Mapping[str, object]) -> dict[str, Any]:
    return {name.strip("_").replace("_", "-"): value for name, value in given.items()}


def _is_list(given: object) -> bool:
    is_scalar = isinstance(given, np.ndarray) and not given.ndim
    return isinstance(given, Iterable) and not (isinstance(given, str | bytes | Mapping | type) or is_scalar)


def _is_one_array(given: object) -> bool:
    """Whether this is the array of one policy, rather than a list of policies."""
    if isinstance(given, list | tuple):
        return bool(given) and all(isinstance(each, Number | np.generic | list | tuple) for each in given)
    return isinstance(given, np.ndarray)


def _value(name: str, given: object, world: World, place: str = "") -> Any:
    if name == "policy":
        return _policy(given, world, place)
    if name in ("algorithm", "versus") and callable(given) and isinstance(given, Hashable):
        return given
    if isinstance(given, bool) and name in ALL_SETTINGS and ALL_SETTINGS[name].words == _SWITCH:
        return _SWITCH[given]
    return os.fsdecode(given) if isinstance(given, os.PathLike) else _single(name, given)


def _single(name: str, given: object) -> Any:
    """A word or a number, for its setting to parse."""
    value = given.item() if isinstance(given, np.ndarray) and not given.ndim else given
    if not (value is None or isinstance(value, str | Number | np.bool_)):
        raise wrong_type(name, "one word or number", given, "only the settings of compare take lists" * _is_list(given))
    if isinstance(value, int) and value.bit_length() > 1000:
        raise InputError(f"{name} is too large")
    return value


def _policy(given: object, world: World, place: str) -> str:
    """`place` is added to the name of the policy, to tell those of a list apart."""
    if isinstance(given, Solved):
        return GivenPolicy.of(f"solved{place}", given.world, np.nan_to_num(given.policy))
    if isinstance(given, Training):
        return policy_of_run(f"{given.settings.algorithm}{place}", given.world, given.runs[0].policy)
    if isinstance(given, np.ndarray | list | tuple):
        return from_array(given, f"array{place}", world)
    if isinstance(given, str) and is_drawn(given) and isinstance(world, Level) and not os.path.exists(given):  # noqa: PTH110
        return parse_arrows(given, f"arrows{place}", world)
    if not isinstance(given, str | os.PathLike):
        raise wrong_type("policy", "a word, a path, arrows, an array, a Solved or a Training", given)
    return os.fsdecode(given) if isinstance(given, os.PathLike) else given
