"""Snapshots go on as if unbroken, and no file can do worse than be refused."""

import json
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from algorithms.methods import METHODS
from simulator.errors import InputError
from simulator.explain.caveats import caveat
from simulator.session.learner import Learner
from simulator.session.snapshot import file as snapshot
from simulator.session.snapshot.file import is_snapshot, load_snapshot, save_snapshot
from tests.session.support import YARD, go_on, session_bits, session_on

pytestmark = pytest.mark.usefixtures("plain")

HEADER = "cliffwalk.json"
ODD_VALUES = [None, True, -2, -1, 0, 1, 3, 11, 12, 10**7, 2**59, 2**64, 0.5, 1e140, np.nan, np.inf, "", "a\0", [], {}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.cliffwalk"


def saved(path, *algorithms, **settings):
    """The members of a snapshot taken in mid-episode, with a note and a driven step that waits."""
    session = go_on(session_on(YARD, *algorithms, **settings), 47)
    session.change(session.setup, "a note")
    session.drive(0, 1)
    save_snapshot(path, session)
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)


@pytest.mark.parametrize("settings", [{}, {"features": "tiles", "policy": "optimal", "initial_values": "random"}])
@pytest.mark.parametrize("algorithm", METHODS)
def test_saving_resuming_and_going_on_equals_an_unbroken_run(path, algorithm, settings):
    save_snapshot(path, go_on(session_on(YARD, algorithm, "sarsa", **settings), 37), shown=1)
    opened, unbroken = load_snapshot(path), session_on(YARD, algorithm, "sarsa", **settings)
    assert opened.shown == 1 and is_snapshot(path)
    assert session_bits(go_on(opened.session(), 100)) == session_bits(go_on(unbroken, 137))


@pytest.mark.parametrize("name", ["sarsa-lambda+policy-iteration", "dyna-q+monte-carlo", "double-q+td0"])
def test_a_kept_snapshot_of_format_1_goes_on_as_it_always_did(name):
    session = load_snapshot(Path(__file__).with_name("format-1") / f"{name}.cliffwalk").session()
    unbroken = session_on(YARD, *name.split("+"))
    assert session.tick == 50
    assert session_bits(go_on(session, 100)) == session_bits(go_on(unbroken, 150))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format": 1', b'"format": 2', "format 2.*upgrade"),
        (b'"algorithm": "sarsa"', b'"algorithm": "mine.py"', "the rule 'mine.py'"),
        (b'"epsilon": 0.1', b'"epsilon": 7', "epsilon must be"),
        (b'"runners"', b'"walkers"', "damaged"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(path, old, new, message):
    members = saved(path, "sarsa")
    write(path, members | {HEADER: members[HEADER].replace(old, new)})
    with pytest.raises(InputError, match=f"{path.name}.*{message}"):
        load_snapshot(path)


def test_missing_cut_and_oversized_files_are_refused(path, monkeypatch):
    with pytest.raises(InputError, match="no such file"):
        load_snapshot(path)
    members = saved(path, "sarsa")
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match="damaged"):
        load_snapshot(path)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(HEADER, members[HEADER] + b" " * 200_000)
    monkeypatch.setattr(snapshot, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="unpacked, it is larger"):
        load_snapshot(path)


def test_a_failed_save_keeps_the_old_file_and_leaves_no_other(path, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    saved(path, "sarsa")
    before = path.read_bytes()
    monkeypatch.setattr(zipfile.ZipFile, "writestr", full_disk)
    with pytest.raises(InputError, match="No space left"):
        save_snapshot(path, session_on(YARD, "q-learning"))
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def opens(path):
    """Whether it is accepted. If so it must go on: as plain Python, where an index out of range raises."""
    try:
        session = load_snapshot(path).session()
    except InputError:
        return False
    with np.errstate(all="raise", under="ignore"):
        if isinstance(session.runners[0], Learner):
            session.drive(0, 2)
        session.pursue(go_on(session, 15).rewind(session.tick - 3))
        for runner in session.runners:
            assert np.isfinite(runner.action_values(runner.mdp.states)).all()
            assert runner.method.plans or np.isfinite(runner.history.values).all()  # a planner's may have been infinite
            assert caveat(runner).isprintable()
    assert all(note.label.isprintable() for note in session.notes)
    return True


def places(value):
    """Every (container, key) within some JSON."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def with_odd_header(members, dice):
    header = json.loads(members[HEADER])
    container, key = dice.choice(list(places(header)))
    container[key] = dice.choice(ODD_VALUES)
    if dice.random() < 0.05:
        del container[key]
    return members | {HEADER: json.dumps(header)}


def with_odd_number(members, dice):
    name = dice.choice([name for name, data in members.items() if data and name != HEADER])
    data, at = members[name], 8 * dice.randrange(len(members[name]) // 8)
    whole, real = dice.choice([-2, -1, 0, 4, 12, 2**63 - 1]), dice.choice([np.nan, np.inf, 1e140, -1.0, 0.5])
    return members | {name: data[:at] + np.array(dice.choice([whole, real])).tobytes() + data[at + 8 :]}


def fuzz(path, algorithms, trials):
    dice, members = random.Random(str(algorithms)), saved(path, *algorithms)
    whole, accepted = path.read_bytes(), 0
    for _ in range(trials):
        for damage in (with_odd_header, with_odd_number):
            write(path, damage(members, dice))
            accepted += opens(path)
        at = dice.randrange(len(whole))
        path.write_bytes(whole[:at] + dice.randbytes(dice.choice([0, 1, 1, 1, 4])) + whole[at + 1 :])
        accepted += opens(path)
    assert 0 < accepted < 3 * trials


@pytest.mark.parametrize(
    "algorithms",
    [
        ("sarsa-lambda", "dyna-q"),
        ("n-step-sarsa", "policy-iteration"),
        ("monte-carlo", "double-q"),
        ("td-policy-iteration", "policy-evaluation"),
    ],
)
def test_a_damaged_file_is_refused_or_goes_on_safely(path, algorithms):
    fuzz(path, algorithms, 60)
