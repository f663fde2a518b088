"""Snapshots go on as if unbroken, and no file can do worse than be refused."""

import io
import json
import pickle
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

HERE = Path(__file__).parent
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
    return members_of(path)


def members_of(path):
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


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize("name", ["sarsa-lambda+policy-iteration", "dyna-q+monte-carlo", "double-q+td0"])
def test_a_kept_snapshot_goes_on_as_an_unbroken_run(folder, name):
    session = load_snapshot(HERE / folder / f"{name}.cliffwalk").session()
    unbroken = session_on(YARD, *name.split("+"))
    assert session.tick == 50
    found, wanted = session_bits(go_on(session, 100)), session_bits(go_on(unbroken, 150))
    if folder == "format-1":  # it did not keep this curve
        del found[-1]["history.change"], wanted[-1]["history.change"]
    assert found == wanted


def test_what_a_file_does_not_hold_gets_its_default(path):
    members = saved(path, "sarsa-lambda", lambda_=0.5)
    (whole,), header = load_snapshot(path).session().runners, json.loads(members[HEADER])
    (entry,) = header["runners"]
    del entry["settings"]["lambda"], entry["records"]["counters"]["falls"], entry["records"]["last"]
    for name in ("visits", "z.alpha", "history.change"):
        entry["arrays"].remove(name)
        del members[f"0/{name}.npy"]
    write(path, members | {HEADER: json.dumps(header)})
    (learner,) = load_snapshot(path).session().runners
    arrays = learner.arrays()
    assert learner.settings.get("lambda") == 0.8 and learner.last_update() is None
    assert learner.counters.falls == 0 < whole.counters.falls
    assert not arrays["visits"].any() and arrays["z.alpha"].tolist() == [0] * len(whole.arrays()["z.s"]) != []
    assert np.isnan(learner.history.column("change")).all()
    assert np.array_equal(arrays["q"], whole.arrays()["q"]) and learner.advance(50) == 50


def npy(array):
    file = io.BytesIO()
    np.save(file, array, allow_pickle=True)
    return file.getvalue()


class Trap:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_nothing_is_unpickled(path):
    members, sprung = saved(path, "sarsa"), path.with_name("sprung")
    for data in (npy(np.array([Trap(sprung)])), pickle.dumps(Trap(sprung))):
        write(path, members | {"0/q.npy": data})
        assert not opens(path) and not sprung.exists()


@pytest.mark.parametrize("name", ["q", "visits", "history.values", "history.steps", "history.probes"])
def test_an_array_of_the_wrong_shape_or_type_is_refused(path, name):
    members, member = saved(path, "sarsa"), f"0/{name}.npy"
    array = np.load(io.BytesIO(members[member]))
    for wrong in (array[1:], array[0], array[None], array.astype(complex), array.astype(str), np.zeros((10**12, 0))):
        write(path, members | {member: npy(wrong)})
        assert not opens(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'"format": 2', b'"format": 3', "format 3.*upgrade"),
        (b'"algorithm": "sarsa"', b'"algorithm": "newer"', "'newer'.*upgrade"),
        (b'"epsilon":', b'"newer":', "the setting 'newer'.*upgrade"),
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
    name = dice.choice([name for name, data in members.items() if len(data) >= 8 and name != HEADER])
    data, first = members[name], 128 if name.endswith(".npy") and len(members[name]) >= 136 else 0  # past its header
    at = first + 8 * dice.randrange((len(data) - first) // 8)
    whole, real = dice.choice([-2, -1, 0, 4, 12, 2**63 - 1]), dice.choice([np.nan, np.inf, 1e140, -1.0, 0.5])
    return members | {name: data[:at] + np.array(dice.choice([whole, real])).tobytes() + data[at + 8 :]}


def with_odd_array_header(members, dice):
    name, at = dice.choice([name for name in members if name != HEADER]), dice.randrange(75)
    return members | {
        name: members[name][:at] + bytes([dice.choice(b"(){}',019<>fiObT\0\n")]) + members[name][at + 1 :]
    }


def fuzz(path, seed, trials=10):
    dice, members, whole, accepted = random.Random(seed), members_of(path), path.read_bytes(), 0
    for _ in range(trials):
        for damage in (with_odd_header, with_odd_number, with_odd_array_header):
            write(path, damage(members, dice))
            accepted += opens(path)
        at = dice.randrange(len(whole))
        path.write_bytes(whole[:at] + dice.randbytes(dice.choice([0, 1, 1, 1, 4])) + whole[at + 1 :])
        accepted += opens(path)
    assert 0 < accepted < 4 * trials


@pytest.mark.parametrize("algorithm", METHODS)
def test_a_damaged_file_is_refused_or_goes_on_safely(path, algorithm):
    saved(path, *["sarsa"] * METHODS[algorithm].plans, algorithm)
    fuzz(path, algorithm)


@pytest.mark.parametrize("name", ["sarsa-lambda+policy-iteration", "dyna-q+monte-carlo", "double-q+td0"])
def test_so_is_one_of_format_1(path, name):
    path.write_bytes((HERE / f"format-1/{name}.cliffwalk").read_bytes())
    fuzz(path, name)
