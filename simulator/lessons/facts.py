"""The numbers and words that a lesson's text can quote in braces. They are looked up, and never evaluated."""

import math
import re
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from algorithms.exact.solve import BEYOND_EXACT
from algorithms.mdp import NONE, Floats, Indices
from algorithms.update import Backup, Update
from simulator.errors import InputError
from simulator.explain.numbers import brief, number, place
from simulator.judging.targets import best_value_of, exact_state_values, rms_error, target_of
from simulator.judging.verdicts import verdict_on
from simulator.lessons.fields import cell_in, naming, one_of
from simulator.lessons.lesson import Scene
from simulator.session.runner import Runner
from simulator.session.timeline import Session
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, RandomReward, Value
from simulator.world.world import Cell, World

RECENT_EPISODES = 100
_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|[{}]")
_QUOTE = re.compile(
    r"(second\.)?([a-z-]+)(?: ([0-9]{1,5}) ([0-9]{1,5})(?: ([a-z -]+))?(?: @([0-9]{1,9}))?)?(?::([0-9%]))?"
)


def _exact(runner: Runner) -> Floats:
    return exact_state_values(runner.method, target_of(runner).solution())


def _mean_return(runner: Runner) -> float:
    history = runner.history
    means = history.per_episode("total_return", max(1, RECENT_EPISODES // history.stride))
    return float(means[-1]) if len(means) else math.nan


def _last_length(runner: Runner) -> float:
    lengths, episodes = runner.arrays().get("lengths"), runner.counters.episodes
    return lengths.item((episodes - 1) % len(lengths)) if episodes and lengths is not None else math.nan


def _changed_cells(runner: Runner) -> int:
    states = runner.mdp.states
    values = runner.state_values(states)[:, None] if runner.method.has_state_values else runner.action_values(states)
    return len(set(runner.world.cells_of(states[(values != runner.batch.storage.first_guess).any(axis=1)])))


def _outcome(runner: Runner, name: str) -> float:
    return getattr(verdict.outcome, name) if (verdict := verdict_on(runner)) else math.nan


def _of_learner(value: Callable[[Any], Value]) -> Callable[[Runner], Value]:
    return lambda runner: math.nan if runner.method.plans else value(runner.counters)


def _best(runner: Runner, s: Indices) -> str:
    return " or ".join(runner.world.actions[a].name for a in np.flatnonzero(runner.best_actions(s)[0]))


OF_RUN: dict[str, Callable[[Runner], Value]] = {
    "algorithm": lambda runner: runner.method.title,
    "steps": lambda runner: runner.counters.steps,
    "episodes": lambda runner: runner.counters.episodes,
    "sweeps": lambda runner: runner.counters.episodes,
    "falls": _of_learner(lambda counters: counters.falls),
    "total-reward": _of_learner(lambda counters: counters.total_return + counters.episode_return),
    "mean-return": _mean_return,
    "last-length": _last_length,
    "changed-cells": _changed_cells,
    "path-steps": lambda runner: path.steps if (path := runner.greedy_path()).reaches_terminal else math.nan,
    "path-return": lambda runner: path.paid if (path := runner.greedy_path()).reaches_terminal else math.nan,
    "value": lambda runner: _outcome(runner, "value"),
    "finishes": lambda runner: _outcome(runner, "finishes"),
    "best-value": lambda runner: best_value_of(runner.world, runner.settings.gamma),
    "error": lambda runner: float(rms_error(runner.state_values(s := runner.mdp.states), _exact(runner)[s])),
    "change": lambda runner: float(runner.history.column("change")[-1]),
}
OF_CELL: dict[str, Callable[[Runner, Indices], Value]] = {
    "v": lambda runner, s: runner.state_values(s).item(),
    "exact": lambda runner, s: _exact(runner)[s].item(),
    "best": _best,
    "visits": lambda runner, s: math.nan if (visits := runner.visits(s)) is None else int(visits.sum()),
}
OF_MOVE: dict[str, Callable[[Runner, Indices, int], Value]] = {
    "q": lambda runner, s, a: runner.action_values(s).item(a),
    "exact-q": lambda runner, s, a: target_of(runner).solution().q[s].item(a),
    "chance": lambda runner, s, a: math.nan if (row := runner.action_chances(s.item())) is None else row.item(a),
}
OF_UPDATE = ("cell", "action", "reward", "future", "target", "td-error", "step-size", "old", "new")
NAMES = (*OF_RUN, *OF_CELL, *OF_MOVE, *OF_UPDATE, "letter", *(name for name in ALL_SETTINGS if name not in OF_RUN))


class Quote(NamedTuple):
    slot: int
    name: str
    cell: Cell
    holding: int | None
    action: int
    form: str  # decimals, or %


def read_quote(text: str, world: World) -> Quote:
    """Parse what stands between braces, such as `second.q 2 0 right:1`."""
    with naming(f"{{{text[:40]}}}"):
        if not (match := _QUOTE.fullmatch(" ".join(text.split()))):
            raise InputError("write it like {episodes}, {second.v 0 2} or {q 0 2 right:1}; {{ and }} give braces")
        second, name, row, column, action, holding, form = match.groups()
        one_of(name, NAMES, "quantity")
        if (bool(row), bool(action)) != (name in OF_CELL or name in OF_MOVE, name in OF_MOVE):
            raise InputError(f"write it as {{{name}{' 0 2 right' if name in OF_MOVE else ' 0 2' * (name in OF_CELL)}}}")
        cell = cell_in(world, [int(row), int(column)]) if row else (0, 0)
        if holding and int(holding) >= world.layers:
            raise InputError(f"this level has the holdings 0 to {world.layers - 1}")
        held = int(holding) if holding else None
        return Quote(int(bool(second)), name, cell, held, action_named(world, action) if action else NONE, form or "")


def action_named(world: World, name: str) -> int:
    names = [each.name for each in world.actions]
    return names.index(one_of(name, names, "move"))


def filled(text: str, look_up: Callable[[str], object]) -> str:
    def replacement(match: re.Match[str]) -> str:
        return match[0][0] if match[0] in ("{{", "}}") else str(look_up(match[0] if match[1] is None else match[1]))

    return _BRACES.sub(replacement, text)


def path_letters(scene: Scene) -> str:
    """The letter of each runner's path. The order is fixed for a scene, but students cannot guess it."""
    return "AB" if zlib.crc32(f"{scene.heading} {scene.setup.settings[0].seed}".encode()) % 2 else "BA"


class Facts:
    """`facts["v 0 2"]` is the number itself. What a run does not have is NaN, and is written as "none"."""

    def __init__(self, scene: Scene, session: Session) -> None:
        self.scene, self.session = scene, session

    def __getitem__(self, text: str) -> Any:
        return self._value(read_quote(text, self.session.level))

    def fill(self, text: str) -> str:
        return filled(text, self._written)

    def _written(self, text: str) -> str:
        quote = read_quote(text, self.session.level)
        value = self._value(quote)
        if isinstance(value, str | RandomReward):
            return str(value)
        if quote.form == "%" and math.isfinite(value):
            return f"{brief(100 * value, 3)}%"
        if quote.form.isdigit():
            return number(value, int(quote.form))
        return f"{int(value):,}".replace("-", "−") if 1000 <= abs(value) < 1e15 and value % 1 == 0 else brief(value, 3)

    def _value(self, quote: Quote) -> Value:
        runner, name = self.session.runners[quote.slot], quote.name
        holding = self.scene.view.holding if quote.holding is None else quote.holding
        s = np.array([runner.world.state_at(quote.cell, holding or 0)], np.uint32)
        try:
            if name in OF_RUN:
                return OF_RUN[name](runner)
            if name in OF_CELL:
                return OF_CELL[name](runner, s)
            if name in OF_MOVE:
                return OF_MOVE[name](runner, s, quote.action)
        except BEYOND_EXACT:
            return math.nan
        if name in OF_UPDATE:
            return self._of_update(quote.slot).get(name, math.nan)
        if name == "letter":
            return path_letters(self.scene)[quote.slot]
        return runner.level.rules.get(name) if name in RULE_SETTINGS else runner.settings.get(name)

    def _of_update(self, slot: int) -> dict[str, Value]:
        runner, example = self.session.runners[slot], self.scene.example
        world, update = runner.world, (*example.updates, None)[slot] if example else runner.last_update()
        if isinstance(update, Backup):
            action = world.actions[update.main_action].name
            return {"cell": place(world.cell(update.s)), "action": action, "old": update.old, "new": update.new}
        if not isinstance(update, Update):
            return {}
        s, a = update.step[:2]
        cell, action = (
            (example.states[s], example.actions[a]) if example else (place(world.cell(s)), world.actions[a].name)
        )
        found: dict[str, Value] = {"cell": cell, "action": action, "reward": update.step.r}
        if write := update.write:
            found |= {"future": update.future, "target": update.target, "step-size": update.alpha}
            found |= {"old": write.old, "new": write.new, "td-error": update.target - write.old}
        return found
