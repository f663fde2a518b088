"""Writes the present moment of a run as a scene, at the end of a lesson file."""

import json
from collections.abc import Iterator
from pathlib import Path

from simulator.errors import InputError
from simulator.files import replacing
from simulator.formatting import counted
from simulator.lessons.lesson import View
from simulator.lessons.moments import MAX_STEPS
from simulator.lessons.reader import FORMAT, parse_lesson
from simulator.session.checkpoints import Setup
from simulator.session.choices import ALGORITHMS
from simulator.session.timeline import Move, Session
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS, RandomReward, Rules, Settings
from simulator.world.format.writing import level_text
from simulator.world.given_policy import GivenPolicy
from simulator.world.level import Level
from simulator.world.loading import load_level, read_text, shipped_levels

Table = dict[str, object]


def scene_table(session: Session, view: View, alone: bool) -> Table:
    """The keys of a scene that repeats the run exactly, except for its heading and caption."""
    origin, _ = session.script()
    if origin.states:
        raise InputError("A scene is run from its start, which this run no longer has. Restart it (R) first.")
    if session.tick > MAX_STEPS:
        raise InputError(f"A scene lies within {MAX_STEPS:,} steps of its start. Go back, or restart (R).")
    table, legs = _changes(None, origin.setup), list(_legs(session))
    first, second = origin.setup.settings
    if alone and second.algorithm == first.rival().algorithm:
        table["algorithms"] = [first.algorithm]
    usual = View(stage="chart") if view.chart else View()
    shown = {name.replace("_", "-"): value for name, value in view._asdict().items() if value != getattr(usual, name)}
    return {name: value for name, value in (table | {"moment": legs, "view": shown}).items() if value}


def _legs(session: Session) -> Iterator[object]:
    origin, done = session.script()
    now, setup = origin.tick, origin.setup
    for tick, each in [*done, (session.tick, None)]:
        if tick > now:
            yield counted(tick - now, "step").replace(",", "")
        now = tick + isinstance(each, Move)
        if isinstance(each, Move):
            yield f"{'second: ' * each.slot}go {setup.level.actions[each.action].name}"
        elif each and (entry := each.entry):
            leg: Table = {"cell": setup.level.cell(entry.state), "values": entry.values}
            leg |= {"holding": holding} if (holding := setup.level.holding_of(entry.state)) else {}
            yield leg | ({"learner": entry.slots[0] + 1} if len(entry.slots) == 1 else {})
        elif each:
            yield _changes(setup, each.setup)
            setup = each.setup


def _changes(before: Setup | None, after: Setup) -> Table:
    """What a scene, or a part of its moment, has to say to arrive at a setup."""
    first, second = after.settings
    if not all(each.method.built_in and not isinstance(each.policy, GivenPolicy) for each in after.settings):
        raise InputError("A lesson names no code and no policy file, so it cannot hold this run.")
    table: Table = {}
    level = before.level if before else None
    if level is None or not _has_map(level, after.level):
        table["level"], level = _named(after.level)
    old_first, old_second = before.settings if before else (level.settings, level.settings)
    if before is None or [each.algorithm for each in before.settings] != [first.algorithm, second.algorithm]:
        table["algorithms"] = [first.algorithm, second.algorithm]
    shared = _differences(old_first, first)
    table["settings"] = _differences(level.rules, after.level.rules) | shared
    table["second"] = _differences(old_second.changed({name: first.get(name) for name in shared}), second)
    return {name: value for name, value in table.items() if value}


def _differences(old: Rules | Settings, new: Rules | Settings) -> Table:
    names = RULE_SETTINGS if isinstance(new, Rules) else LEARNER_SETTINGS
    return {name: new.get(name) for name in names if new.get(name) != old.get(name) and name not in ALGORITHMS}


def _has_map(level: Level, other: Level) -> bool:
    """Whether the two levels are the same, apart from their rules."""
    try:
        return level.changed({name: other.rules.get(name) for name in RULE_SETTINGS}).same_world(other)
    except InputError:
        return False


def _named(level: Level) -> tuple[str, Level]:
    """What to write as `level`, and the level that this loads: a shipped one with the same map, or else the text."""
    for name, path in shipped_levels().items():
        if (shipped := load_level(path)).title == level.title and _has_map(shipped, level):
            return name, shipped
    return level_text(level), level


def append_scene(path: Path, heading: str, table: Table) -> int:
    """Add a scene to the file, and return its number. Nothing is written unless the result is a valid lesson."""
    words = {"heading": heading.replace("{", "{{").replace("}", "}}"), "caption": ""}
    added = "\n[[scene]]\n" + "".join(f"{key} = {_toml(value)}\n" for key, value in (words | table).items())
    old = read_text(path) if path.is_file() else ""
    if not old.strip():
        added = f"format = {FORMAT}\ntitle = {_toml(path.stem[:40])}\n{added}"
    added = added.replace("\n", "\r\n") if "\r\n" in old else added
    lesson = parse_lesson(old + added, path)
    with replacing(path) as draft:
        draft.write_bytes((path.read_bytes() if old else b"") + added.encode())
    return len(lesson.scenes)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_toml(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, str) and "\n" in value:
        return '"""\n' + "\n".join(_toml(line)[1:-1] for line in value.split("\n")) + '"""'
    plain = repr(value) if isinstance(value, RandomReward) else value
    return json.dumps(plain, ensure_ascii=False).replace("\x7f", "\\u007f")
