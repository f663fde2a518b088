"""Changing the settings, the algorithm and the seed of the run."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from algorithms.methods import METHODS, OWN_METHODS, find_method
from simulator.errors import InputError
from simulator.explain.names import describe, exploration_setting
from simulator.session.checkpoints import Setup
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Value
from simulator.ui.dialogs.menu import Menu, MenuItem
from simulator.ui.state.app import App


def value_of(app: App, name: str) -> Value:
    return app.session.level.rules.get(name) if name in RULE_SETTINGS else app.runner.settings.get(name)


def set_value(app: App, name: str, value: Value) -> None:
    """Change one setting of the level, or of the runners that changes apply to."""
    level, settings = app.session.setup
    if name in RULE_SETTINGS:
        changed = Setup(level.changed({name: value}), settings) if value != level.rules.get(name) else None
        label = f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"
    else:
        changed, label = _with(app, {name: value}), describe(app.runner.settings.changed({name: value}), name)
    if changed and changed != app.session.setup:
        both_restart = not any(
            runner.can_take(changed.level, each)
            for runner, each in zip(app.session.runners, changed.settings, strict=True)
        )
        if both_restart and changed.settings[app.display.shown].in_effect.policy != "learner":
            app.restart(changed)
        else:
            app.change(changed, label)


def _with(app: App, values: Mapping[str, Value]) -> Setup:
    level, settings = app.session.setup
    reached = [app.both or slot == app.display.shown for slot in range(len(settings))]
    return Setup(
        level, tuple(each.changed(values) if yes else each for each, yes in zip(settings, reached, strict=True))
    )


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
    methods, items = METHODS | OWN_METHODS, []
    for name, method in methods.items():
        group = method.family if method.built_in else "your own"
        items.append(MenuItem(method.title, method.summary, group, partial(choose_algorithm, app, name)))
    title, chosen = f"Algorithm in place of {app.runner.method.title}", [*methods].index(app.runner.settings.algorithm)
    app.ask(Menu(title, items, chosen, "a", 700, app.display.shown))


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
