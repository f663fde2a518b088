"""Changing the settings, the algorithm and the seed of the run."""

import secrets
from dataclasses import replace
from functools import partial

from algorithms.method import Method
from algorithms.methods import METHODS, OWN_METHODS, find_method
from simulator.errors import InputError
from simulator.explain.names import describe, exploration_setting
from simulator.session.checkpoints import Setup
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Value
from simulator.ui.dialogs.menu import Menu, MenuItem
from simulator.ui.state.app import App

GROUPS = ONE_STEP, MANY_STEPS, MODEL, GRADIENT, PREDICTION, PLANNING, YOUR_OWN = (
    "Learn from one step",
    "Learn from many steps",
    "Learn with a model",
    "Learn the policy itself",
    "Evaluate a given policy",
    "Plan, knowing the world",
    "Your own",
)
_BY_FAMILY = {"prediction": PREDICTION, "planning": PLANNING}
_BY_CHAPTER = {"4": MODEL, "6": ONE_STEP, "8": MODEL, "13": GRADIENT}  # of Sutton and Barto


def value_of(app: App, name: str) -> Value:
    return app.session.level.rules.get(name) if name in RULE_SETTINGS else app.runner.settings.get(name)


def set_value(app: App, name: str, value: Value) -> None:
    """Change one setting of the level, or of the runners that changes apply to."""
    level, pair = app.session.setup
    if name not in RULE_SETTINGS:
        slots = (0, 1) if app.both else (app.display.shown,)
        pair = tuple(each.changed({name: value}) if slot in slots else each for slot, each in enumerate(pair))
    elif value != level.rules.get(name):
        level = level.changed({name: value})
    if (changed := Setup(level, pair)) == app.session.setup:
        return
    if any(app.keeps_learning(changed)) or pair[app.display.shown].in_effect.policy == "learner":
        app.change(changed, describe(name, value))
    else:
        app.restart(changed)


def nudge(app: App, name: str, by: int) -> None:
    """Go to the next of a setting's listed values."""
    value = value_of(app, name)
    set_value(
        app, name, max(0, min(int(value) + by, 2**32 - 1)) if name == "seed" else ALL_SETTINGS[name].after(value, by)
    )


def explore(app: App, by: int) -> None:
    name = exploration_setting(app.runner.settings)
    if name not in app.runner.settings.applicable:
        raise InputError(f"{app.runner.method.title} makes no use of ε here.")
    nudge(app, name, by)


def show_algorithms(app: App) -> None:
    methods = sorted((METHODS | OWN_METHODS).items(), key=lambda pair: GROUPS.index(_group_of(pair[1])))
    items = [
        MenuItem(method.title, _about(name, method), _group_of(method), partial(choose_algorithm, app, name))
        for name, method in methods
    ]
    chosen = [name for name, _ in methods].index(app.runner.settings.algorithm)
    app.ask(Menu(f"Algorithm in place of {app.runner.method.title}", items, chosen, "a"))


def _group_of(method: Method) -> str:
    if not method.built_in:
        return YOUR_OWN
    return _BY_FAMILY.get(method.family) or _BY_CHAPTER.get(method.section.partition(".")[0], MANY_STEPS)


def _about(name: str, method: Method) -> str:
    source = f"Sutton and Barto, section {method.section}.   " if method.built_in else ""
    return f"{method.title}: {method.summary}.\n{source}--algorithm {name}"


def choose_algorithm(app: App, name: str) -> None:
    """Both start afresh, for a fair race; but one that evaluates a policy leaves the other what it knows."""
    level, settings = app.session.setup
    if name == app.runner.settings.algorithm:
        return
    pair = tuple(
        replace(each, algorithm=name) if slot == app.display.shown else each for slot, each in enumerate(settings)
    )
    if find_method(name).target == "policy":
        app.change(Setup(level, pair), find_method(name).title)
    else:
        app.restart(Setup(level, pair))
    app.both = pair[0].algorithm != pair[1].algorithm
    if not app.both:
        app.tell("Both are the same algorithm, so a changed setting now applies only to the one in front.")


def reseed(app: App) -> None:
    level, settings = app.session.setup
    seed = (settings[0].seed + 1 + secrets.randbelow(9999)) % 10_000
    app.restart(Setup(level, tuple(replace(each, seed=seed) for each in settings)))
    app.tell(f"The seed is now {seed}. {app.message.text}".strip())
