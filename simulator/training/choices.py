"""Settings as a user gives them, on the command line or through the API."""

import difflib
from collections.abc import Iterable, Mapping, Sequence

from simulator.errors import InputError
from simulator.settings import ALL_SETTINGS, LEARNER_SETTINGS, Settings, Value


def parse_choice(name: str, given: Value) -> Value:
    """Unlike a level or a snapshot, a user may name a Python file as an algorithm."""
    if name not in ALL_SETTINGS:
        close = difflib.get_close_matches(name, ALL_SETTINGS, 1)
        raise InputError(f"there is no setting {name!r}" + (f"; did you mean {close[0]}?" if close else ""))
    if name in ("algorithm", "versus") and str(given).lower().endswith(".py"):
        from simulator.training.own_rule import load_rule

        return load_rule(str(given))
    return ALL_SETTINGS[name].parse(given)


def parse_choices(given: Mapping[str, Value]) -> dict[str, Value]:
    return {name: parse_choice(name, value) for name, value in given.items()}


def idle_notices(names: Iterable[str], users: Sequence[Settings]) -> list[str]:
    """A line for each of these settings that has no effect on any of its users."""
    used = {"algorithm", "versus", *(name for each in users for name in each.applicable())}
    titles = " or ".join(dict.fromkeys(each.method.title for each in users))
    known = {name for each in users for name in each.method.settings}
    return [
        f"{name} has no effect on {titles}{' with these settings' if name in known else ''}"
        for name in names
        if name in LEARNER_SETTINGS and name not in used
    ]
