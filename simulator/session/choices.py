"""Settings as a user gives them, on the command line or through the API."""

import difflib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeVar, cast

from algorithms.methods import OWN_METHODS, OwnName, find_method
from simulator.errors import InputError
from simulator.own_code.loading import load_algorithm
from simulator.own_code.own_method import OwnMethod
from simulator.session.policy_files import parse_policy, read_policy
from simulator.settings import (
    ALL_SETTINGS,
    LEARNER_SETTINGS,
    RULE_SETTINGS,
    Keyword,
    RandomReward,
    Setting,
    Settings,
    Value,
    show_value,
)
from simulator.world.level import Level
from simulator.world.world import World

W = TypeVar("W", bound=World)

# What other courses and tools call our settings.
OTHER_NAMES = {
    **dict.fromkeys(("discount", "discount-factor", "discount-rate"), "gamma"),
    **dict.fromkeys(("noise", "slippery", "is-slippery"), "slip"),
    **dict.fromkeys(("learning-rate", "lr", "step-size"), "alpha"),
    **dict.fromkeys(("living-reward", "livingReward", "step-reward"), "step"),
}


ALGORITHMS = ("algorithm", "versus")


def parse_choice(name: str, given: Any) -> Value:
    """Unlike a level or a snapshot, a user may give a Python file, a function or a class as an algorithm."""
    if name not in ALL_SETTINGS:
        close = difflib.get_close_matches(OTHER_NAMES.get(name, name), ALL_SETTINGS, 1)
        raise InputError(f"there is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))
    if name in ALGORITHMS and isinstance(given, OwnName):
        return given
    if name in ALGORITHMS and (callable(given) or str(given).lower().endswith(".py")):
        return load_algorithm(given)
    return parse_policy(given) if name == "policy" else ALL_SETTINGS[name].parse(given)


def parse_choices(given: Mapping[str, Any]) -> dict[str, Value]:
    return {name: value for name, (value,) in parse_lists({name: [value] for name, value in given.items()}).items()}


def parse_lists(given: Mapping[str, Sequence[Any]]) -> dict[str, list[Value]]:
    """The algorithms are read first, as a user's class brings settings of its own."""
    lists = {
        name: [parse_choice(name, each) for each in dict.fromkeys(given[name])] for name in ALGORITHMS if name in given
    }
    for name, count in Counter(lists.get("algorithm", ())).items():
        if count > 1 and name in OWN_METHODS:
            raise InputError(f"two rules are called {name}; rename one of them")
    methods = [find_method(each) for names in lists.values() for each in names if isinstance(each, OwnName)]
    keywords = {each.name.removeprefix("own-"): each for method in methods for each in method.keywords}
    parsed = {}
    for typed, values in given.items():
        name = "lambda" if typed == "lam" else typed
        if isinstance(keyword := keywords.get(name.lower()), Keyword):
            parsed[keyword.name] = [keyword.parse(value) for value in values]
        elif name not in ALL_SETTINGS and keywords:
            raise InputError(f"there is no setting {name!r}; the keywords of your class are {', '.join(keywords)}")
        else:
            parsed[name] = lists.get(name) or [parse_choice(name, value) for value in values]
    return parsed


def parse_count(name: str, given: Value, low: int = 1) -> int:
    """Of episodes, runs and the like. It may be written as 1e6."""
    return int(Setting(name, 0, "", limits=(low, 10**11), whole=True).parse(given))


def configure(world: W, given: Mapping[str, Value]) -> tuple[W, Settings]:
    """What is given beats the file, and that beats the defaults of a user's class."""
    method = world.settings.changed(given).method
    if isinstance(method, OwnMethod):
        if isinstance(given.get("alpha"), str) and "alpha" in method.defaults:
            raise InputError(f"{method.title} takes alpha as one number, so it cannot be {given['alpha']}")
        unset = [name for name in method.defaults if name not in world.options or isinstance(world.options[name], str)]
        given = {**{name: method.defaults[name] for name in unset}, **given}
    rules = {name: value for name, value in given.items() if name in RULE_SETTINGS}
    if rules and not isinstance(world, Level):
        raise InputError(f"{next(iter(rules))} is a rule of a level, and {world.title} has none")
    if isinstance(world, Level) and world.rules.changed(rules) != world.rules:
        world = cast(W, world.changed(rules))
    if isinstance(policy := given.get("policy"), str):
        given = {**given, "policy": read_policy(policy, world)}
    return world, world.settings.changed(given)


def values_in_effect(world: World, settings: Settings) -> dict[str, Value]:
    """All that it takes to repeat a run on this map."""
    learner = ["algorithm", *settings.applicable, *(["versus"] if settings.in_effect.policy == "learner" else [])]
    return rule_values(world) | {name: settings.get(name) for name in learner}


def rule_values(world: World) -> dict[str, Value]:
    return {name: world.rules.get(name) for name in RULE_SETTINGS} if isinstance(world, Level) else {}


def readable(value: Value) -> str:
    """A value as a person would type it: 2/3, and not 0.6666666666666666."""
    if isinstance(value, RandomReward) or not isinstance(value, float) or float(f"{value:.10g}") == value:
        return show_value(value)
    fraction = Fraction(value).limit_denominator(100)
    return str(fraction) if float(fraction) == value else f"{value:.10g}"


def idle_notices(names: Iterable[str], users: Sequence[Settings]) -> list[str]:
    """A line for each of these settings that has no effect on any of its users."""
    users = [*users, *(each.rival() for each in users if each.in_effect.policy == "learner")]
    used = {"algorithm", "versus", *(name for each in users for name in each.applicable)}
    titles = " or ".join(dict.fromkeys(each.method.title for each in users))
    known = {name for each in users for name in each.method.setting_names}
    return [
        f"{name} has no effect on {titles}{' with these settings' if name in known else ''}"
        for name in names
        if name in LEARNER_SETTINGS and name not in used
    ]
