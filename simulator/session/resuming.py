"""Going on from a snapshot, under any new settings that keep what it has learned."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from simulator.errors import InputError
from simulator.session.checkpoints import Checkpoint, Setup
from simulator.session.choices import configure, rule_values
from simulator.session.create_runner import start
from simulator.session.snapshot.file import load_snapshot
from simulator.session.timeline import Session
from simulator.settings import ALL_SETTINGS, LEARNER_SETTINGS, RULE_SETTINGS, Value, show_value
from simulator.world.format.outline import read_outline
from simulator.world.level import Level


def resume_session(
    path: Path, given: Mapping[str, Value], named: Level | None = None, tell: Callable[[str], None] = print
) -> tuple[Session, int]:
    """The session, and the slot of the runner that `given` names, or else of the one that was shown.

    A level `named` beside the snapshot beats it, and `given` beats both. `tell` hears where the two differ.
    """
    snapshot = load_snapshot(path)
    session, slot = snapshot.session(), snapshot.shown
    level, settings = session.setup
    differences: list[str] = []
    if named:
        if not np.array_equal(named.kinds, level.kinds):
            raise InputError(f"{path} was learned on another map than {named.title}; leave LEVEL out to go on")
        level, edited, differences = _take_up(level, named, given)
        given = {**edited, **given}
    held = [each.algorithm for each in settings]
    wanted = str(given.get("algorithm", held[slot]))
    if wanted not in held:
        raise InputError(f"{path} holds {' and '.join(held)}, so {wanted} cannot go on from it")
    slot = slot if held[slot] == wanted else held.index(wanted)

    runner, (ruled, asked) = session.runners[slot], configure(level, given)
    given = {name: asked.policy if name == "policy" else value for name, value in given.items()}
    for name, value in given.items():
        if ALL_SETTINGS[name].restarts and not runner.can_take(level, runner.settings.changed({name: value})):
            raise InputError(
                f"{path} was learned with {name} {show_value(runner.settings.get(name))}; it cannot change"
            )
    changed = tuple(each.changed(given) if i == slot else each for i, each in enumerate(settings))
    if ruled is not session.level or changed != settings:
        label = ", ".join(f"{name} {show_value(value)}" for name, value in given.items() if name != "algorithm")
        session.change(Setup(ruled, changed), label or "edited")
    for line in differences:
        tell(line)
    return session, slot


def _take_up(saved: Level, named: Level, given: Mapping[str, Value]) -> tuple[Level, dict[str, Value], list[str]]:
    """The level to go on in, the settings that its file has changed, and a line about each difference."""
    stated = read_outline(named.text, named.title).header.values
    old, new = _values(saved), _values(named)
    edited, lines = {}, []
    for name, value in new.items():
        if name in given or value == old[name]:
            continue
        was = f"the run had {name} {show_value(old[name])}"
        if name in RULE_SETTINGS and name not in stated:  # it may have come from a flag
            lines.append(f"{was} and keeps it, as the level sets none; --{name} {show_value(value)} changes it")
        else:
            edited[name] = value
            lines.append(f"{was}, and goes on with the level's {show_value(value)}")
    level = replace(named, rules=saved.rules)
    if level.wind != saved.wind or not np.array_equal(level.rewards, saved.rewards):
        lines.append("the run had other rewards or wind, and goes on with the level's")
    elif not edited:
        level = saved
    return level, edited, lines


def _values(level: Level) -> dict[str, Value]:
    settings = level.settings
    return rule_values(level) | {name: settings.get(name) for name in LEARNER_SETTINGS}


def with_rival(session: Session) -> Session:
    """A session of two runners: a lone one is joined by its rival, which starts afresh."""
    if len(session.runners) == 2:
        return session
    tick, (level, (settings,)), states, born = session.checkpoint()
    rival = start(level, settings.rival(), session.runners[0])
    origin = Checkpoint(tick, Setup(level, (settings, rival.settings)), (*states, rival.save()), (*born, tick))
    return Session(origin, [note._replace(episodes=(*note.episodes, 0)) for note in session.notes])
