"""The lines of the editor's drawer: the map's size, its rules and its stages."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from simulator.explain.options import wording
from simulator.settings import ALL_SETTINGS, Reward, Setting, Value, show_value
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.drawing.widgets import Action
from simulator.ui.screens.editor.edits import Edits
from simulator.ui.state.app import App
from simulator.world import editing
from simulator.world.level import LONGEST_SIDE, STAGE_COUNT

_COUNT = STAGE_COUNT._replace(stops=tuple(digit * 10**power for power in range(8) for digit in (1, 2, 3, 5)))
_UNIT = Setting("the unit", "steps", "", ("steps", "episodes"))
_STAGE_LENGTHS = {"steps": 1000, "episodes": 100}  # of the stage before a new one


class Row(NamedTuple):
    """A value to step or type. With no `step`, it is a button."""

    label: str
    advice: str
    enter: Action
    value: Value = ""
    step: Callable[[int], object] | None = None


def value_row(app: App, label: str, advice: str, setting: Setting, value: Value, take: Callable[..., object]) -> Row:
    """`take` is given each new value."""

    def offer(new: Value) -> None:
        if new != value:
            take(new)

    def step(by: int) -> None:
        offer(setting.after(0.0 if value == "usual" else value, by))

    def enter() -> None:
        allowed = f"{' or '.join(('a number', *setting.words))}, or a random reward: -12 or 10, or -1 +- 2"
        hint = f"Type {allowed if isinstance(setting, Reward) else setting.allowed}."
        app.ask(Prompt(label, show_value(value), lambda text: offer(setting.parse(text)), advice=hint))

    return Row(label, advice, enter if setting.limits else partial(step, 1), value, step)


def _counter(name: str, value: int, most: int) -> Setting:
    return Setting(name, value, "", limits=(1, most), whole=True, stops=(value - 1, value + 1))


def size_rows(edits: Edits) -> list[Row]:
    def resize(side: str, size: int) -> None:
        level = edits.level
        edits.apply(editing.resize(level, **{"rows": level.rows, "columns": level.columns, side: size}))

    advice, sizes = "Resize (Ctrl and an arrow)", zip(("rows", "columns"), edits.level.shape, strict=True)
    return [
        value_row(edits.app, side.capitalize(), advice, _counter(side, size, LONGEST_SIDE), size, partial(resize, side))
        for side, size in sizes
    ]


def rule_rows(edits: Edits) -> list[Row]:
    def take(name: str, value: Value) -> None:
        edits.apply(edits.level.changed({name: value}))

    return [
        value_row(edits.app, *wording(name), ALL_SETTINGS[name], edits.level.rules.get(name), partial(take, name))
        for name in edits.level.applicable_rules
    ]


def stage_rows(edits: Edits) -> list[Row]:
    app, level, stage = edits.app, edits.level, edits.stage

    def add() -> None:
        unit, count = level.later[-1][:2] if level.later else ("steps", 0)
        edits.apply(editing.add_stage(edits.level, unit, count + _STAGE_LENGTHS[unit]))
        edits.choose_stage(len(edits.level.maps))

    def remove() -> None:
        edits.apply(editing.remove_stage(edits.level, stage))

    def retime(unit: str, count: int) -> None:
        edits.apply(editing.retime_stage(edits.level, stage, unit, count))

    rows = [Row("Add a stage", "A copy of the last map, to paint on. It takes over during the run.", add)]
    if level.later:
        advice = "The map that is shown and painted. Walls, wind and rules hold in every stage."
        setting = _counter("the stage", stage, len(level.maps))
        rows.append(value_row(app, "Stage to edit", advice, setting, stage, edits.choose_stage))
        if stage > 1:
            unit, count, _ = level.later[stage - 2]
            advice = "When this map takes over, counted from the beginning of the run."
            rows.append(value_row(app, "Begins after", advice, _COUNT, count, partial(retime, unit)))
            rows.append(value_row(app, "Counted in", advice, _UNIT, unit, partial(retime, count=count)))
        rows.append(Row(f"Remove stage {stage}", "The other stages stay as they are.", remove))
    return rows
