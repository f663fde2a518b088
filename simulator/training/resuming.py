"""Going on from a snapshot, under any new settings that keep what it has learned."""

from collections.abc import Mapping
from pathlib import Path

from simulator.errors import InputError
from simulator.settings import ALL_SETTINGS, Value, show_value
from simulator.training.checkpoints import Checkpoint, Setup
from simulator.training.choices import configure
from simulator.training.session import Session
from simulator.training.snapshot import load_snapshot
from simulator.training.starting import start


def resume_session(path: Path, given: Mapping[str, Value]) -> tuple[Session, int]:
    """The session, and the slot of the runner that `given` names, or else of the one that was shown."""
    snapshot = load_snapshot(path)
    session, slot = snapshot.session(), snapshot.shown
    level, settings = session.setup
    held = [each.algorithm for each in settings]
    wanted = str(given.get("algorithm", held[slot]))
    if wanted not in held:
        raise InputError(f"{path} holds {' and '.join(held)}, so {wanted} cannot go on from it")
    slot = slot if held[slot] == wanted else held.index(wanted)

    runner = session.runners[slot]
    for name, value in given.items():
        if ALL_SETTINGS[name].restarts and not runner.can_take(runner.settings.changed({name: value})):
            raise InputError(
                f"{path} was learned with {name} {show_value(runner.settings.get(name))}; it cannot change"
            )
    ruled, _ = configure(level, given)
    changed = tuple(each.changed(given) if i == slot else each for i, each in enumerate(settings))
    if ruled is not level or changed != settings:
        label = ", ".join(f"{name} {show_value(value)}" for name, value in given.items() if name != "algorithm")
        session.change(Setup(ruled, changed), label)
    return session, slot


def with_rival(session: Session) -> Session:
    """A session of two runners: a lone one is joined by its rival, which starts afresh."""
    if len(session.runners) == 2:
        return session
    tick, (level, (settings,)), states, born = session.checkpoint()
    rival = start(level, settings.rival(), session.runners[0])
    origin = Checkpoint(tick, Setup(level, (settings, rival.settings)), (*states, rival.save()), (*born, tick))
    return Session(origin, [note._replace(episodes=(*note.episodes, 0)) for note in session.notes])
