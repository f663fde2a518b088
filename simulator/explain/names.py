"""Short names for runners, their settings and their progress."""

from collections.abc import Sequence

from simulator.explain.numbers import brief
from simulator.session.runner import Runner
from simulator.settings import Settings, Value

SYMBOLS = {"epsilon": "ε", "alpha": "α", "gamma": "γ", "lambda": "λ", "n-steps": "n"}


def sentence(text: str) -> str:
    """With a capital, unless it begins with a symbol such as ε."""
    return text[0].upper() + text[1:] if text[0].isascii() else text


def listed(parts: Sequence[str]) -> str:
    """Such as "a and b", or "a, b, and c"."""
    return " and ".join(parts) if len(parts) < 3 else f"{', '.join(parts[:-1])}, and {parts[-1]}"


def describe(name: str, value: Value) -> str:
    return f"{SYMBOLS.get(name, name)} {f'{value:.4g}' if isinstance(value, float) else value}"


def names(runners: Sequence[Runner]) -> list[str]:
    """Each runner's name. Two of one algorithm are told apart by a setting in which they differ."""
    titles, settings = [runner.method.title for runner in runners], [runner.settings for runner in runners]
    if len(set(titles)) == len(titles):
        return titles
    shared = [name for name in settings[0].applicable if name in settings[1].applicable]
    differing = [name for name in shared if settings[0].get(name) != settings[1].get(name)]
    marks = [describe(differing[0], each.get(differing[0])) for each in settings] if differing else ["A", "B"]
    return [f"{title} {mark}" for title, mark in zip(titles, marks, strict=True)]


def progress(runner: Runner) -> str:
    """The episode under way, or the sweep that the values on the map come from."""
    under_way = runner.steps_into_episode > 0 if runner.method.plans else not runner.stopped
    return f"{runner.unit} {runner.counters.episodes + under_way:,}"


def exploration_setting(settings: Settings) -> str:
    """The name of the setting that decides how much a learner explores."""
    return "temperature" if "temperature" in settings.applicable else "epsilon"


def exploring(settings: Settings) -> str:
    name = exploration_setting(settings)
    value = float(settings.get(name))
    if name == "temperature":
        return f"T {brief(value)}"
    return f"ε {value:.2f}" if round(value, 2) == value else f"ε {brief(value, 2)}"
