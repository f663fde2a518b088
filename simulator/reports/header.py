"""The settings that matter, as a header says them."""

from collections.abc import Collection, Sequence

import numpy as np

from simulator.experiments.comparison import Comparison
from simulator.experiments.results import Training
from simulator.reports.text import wrapped
from simulator.session.choices import readable, rule_values, values_in_effect
from simulator.session.hyperparameters import initial_value, step_cap, step_sizes
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Value
from simulator.world.level import Level
from simulator.world.tiles import GRASS, PIT, START, TERMINAL
from simulator.world.world import World

# At their defaults, these only say that something is switched off.
QUIET = {
    "tolerance",
    "slip",
    "payout",
    "exploration",
    "sampling",
    "features",
    "epsilon-decay",
    "temperature-decay",
    "alpha-decay",
    "alpha-floor",
    "epsilon-floor",
    "temperature-floor",
}
PAID_BY = {"step": (GRASS, START), "pit": (PIT,), "terminal": (TERMINAL,)}
TITLES = {"initial-q": "initial Q"}


def rules_header(level: Level, gamma: float) -> str:
    return wrapped(_phrases(level, rule_values(level) | {"gamma": gamma}).values(), "; ")


def comparison_header(comparison: Comparison, width: int = 100) -> str:
    return settings_header([each.training for each in comparison.variants], comparison.swept, width)


def settings_header(trainings: Sequence[Training], without: Collection[str] = (), width: int = 100) -> str:
    """What they share. An automatic setting is given with the value that it came to."""
    found: dict[str, set[str]] = {}
    for level, settings in ((each.world, each.settings) for each in trainings):
        values = values_in_effect(level, settings)
        for name, resolve in (("initial-q", initial_value), ("max-steps", step_cap)):
            if values.get(name) == "auto":
                values[name] = f"{readable(resolve(level, settings))}, automatic"
        if values.get("alpha") == "decay":
            alpha = step_sizes(settings)
            values["alpha"] = f"{readable(alpha.start)} falling to {readable(alpha.floor)}"
        for name, phrase in _phrases(level, values).items():
            found.setdefault(name, set()).add(phrase)
    shared = [
        phrases.pop() if len(phrases) == 1 else f"{TITLES.get(name, name)} automatic"
        for name, phrases in found.items()
        if name not in ("algorithm", *without)
    ]
    return wrapped(shared, "; ", width)


def _phrases(level: World, values: dict[str, Value]) -> dict[str, str]:
    return {
        name: f"{TITLES.get(name, name)} {readable(value)}"
        for name, value in values.items()
        if _matters(level, name, value)
    }


def _matters(level: World, name: str, value: Value) -> bool:
    if isinstance(level, Level) and name in RULE_SETTINGS and name not in level.stated_rules:
        return False
    if name not in PAID_BY or not isinstance(level, Level):
        return name not in QUIET or value != ALL_SETTINGS[name].default
    paying = [index for index, tile in enumerate(level.tiles) if tile.kind in PAID_BY[name] and tile.reward is None]
    return bool(np.isin(level.cells, paying).any()) or (name == "step" and level.rules.payout == "exit")
