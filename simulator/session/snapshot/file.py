"""Writes and reads a snapshot: a ZIP archive of one JSON header and named arrays. Opening it runs no code."""

import io
import json
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.engine.storage import Arrays
from algorithms.methods import METHODS, OWN_METHODS, find_method
from simulator import __version__
from simulator.errors import InputError
from simulator.files import replacing
from simulator.own_code.own_method import why_unsaved
from simulator.session.checkpoints import Checkpoint, Setup
from simulator.session.create_runner import blank
from simulator.session.history import History
from simulator.session.runner import Runner, State
from simulator.session.snapshot.migrations import MIGRATIONS, Header, Members
from simulator.session.snapshot.validation import check_runner, check_stored, count, require
from simulator.session.timeline import MAX_NOTES, Note, Session
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.format.parse import parse_level
from simulator.world.format.writing import level_text
from simulator.world.given_policy import GivenPolicy
from simulator.world.level import Level

FORMAT = 2
SUFFIX = ".cliffwalk"
HEADER = "cliffwalk.json"
GIVEN = "given_policy"  # the array of a policy that the user gave
MAX_BYTES = 1_000_000_000  # unpacked
MAX_HEADER_BYTES = 40_000_000

# What reading a damaged archive, or a header of the wrong shape, can raise.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, MemoryError, RuntimeError, OverflowError)
_WRONG_SHAPE = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, TokenError)


class Snapshot(NamedTuple):
    checkpoint: Checkpoint
    notes: list[Note]
    shown: int  # the slot in front

    def session(self) -> Session:
        return Session(self.checkpoint, self.notes)


def save_snapshot(path: Path, session: Session, shown: int = 0) -> None:
    if reason := next(filter(None, (why_unsaved(runner.method) for runner in session.runners)), ""):
        raise InputError(reason)
    runners, members = [], Arrays()
    for slot, (runner, born) in enumerate(zip(session.runners, session.born, strict=True)):
        held = runner.arrays() | {f"history.{name}": array for name, array in runner.history.arrays().items()}
        given = runner.settings.policy if isinstance(runner.settings.policy, GivenPolicy) else None
        held |= {GIVEN: given.chances} if given else {}
        records = {name: held.pop(name) for name, array in [*held.items()] if array.dtype.names}
        runners.append(
            {
                "settings": {name: runner.settings.get(name) for name in LEARNER_SETTINGS},
                "given_actions": given.actions if given else None,
                "born": born,
                "stride": runner.history.stride,
                "records": {name: dict(zip(a.dtype.names or (), a.item(), strict=True)) for name, a in records.items()},
                "arrays": [*held],
            }
        )
        members |= {f"{slot}/{name}.npy": array for name, array in held.items()}
    header = {
        "format": FORMAT,
        "version": __version__,
        "title": session.level.title,
        "level": level_text(session.level),
        "tick": session.tick,
        "shown": shown,
        "notes": [note for note in session.notes if note.tick <= session.tick],
        "runners": runners,
    }
    text = json.dumps(header, indent=1)
    if len(text) > MAX_HEADER_BYTES or len(text) + sum(array.nbytes + 128 for array in members.values()) > MAX_BYTES:
        raise InputError(f"cannot write {path}: this run is larger than the {MAX_BYTES:,} bytes a snapshot may hold")
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(HEADER, text)
        for name, array in members.items():
            with archive.open(name, "w") as member:
                np.save(member, array, allow_pickle=False)


def is_snapshot(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX or (path.is_file() and zipfile.is_zipfile(path))


def load_snapshot(path: Path) -> Snapshot:
    try:
        if not path.is_file():
            raise InputError("there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the {MAX_BYTES:,} bytes that a snapshot may hold")
        with zipfile.ZipFile(path) as archive:
            return _snapshot(*_unpack(archive))
    except InputError as error:
        raise InputError(f"cannot open the snapshot {path}: {error}") from None
    except (*_DAMAGE, *_WRONG_SHAPE) as error:
        cause = error.strerror if isinstance(error, PermissionError) else "it is damaged, or not a Cliffwalk snapshot"
        raise InputError(f"cannot open the snapshot {path}: {cause}") from None


def _unpack(archive: zipfile.ZipFile) -> tuple[Header, Members]:
    """The contents in the present format."""
    listed = archive.infolist()
    if sum(member.file_size for member in listed) > MAX_BYTES:
        raise InputError(f"unpacked, it is larger than the {MAX_BYTES:,} bytes that a snapshot may hold")
    require(all(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in listed))
    require(archive.getinfo(HEADER).file_size <= MAX_HEADER_BYTES)

    def read(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(archive.getinfo(name).file_size)

    header = json.loads(read(HEADER))
    if count(header["format"]) > FORMAT:
        raise InputError(
            f"it has format {header['format']}, and this Cliffwalk reads up to {FORMAT}; upgrade Cliffwalk"
        )
    members: Members = {}
    for name in {*archive.namelist()} - {HEADER}:
        if name.endswith(".npy"):
            members[name] = np.lib.format.read_array(io.BytesIO(read(name)), allow_pickle=False)
        else:
            members[name] = np.frombuffer(read(name), np.uint8)
    for version in range(header["format"], FORMAT):
        header, members = MIGRATIONS[version](header, members)
    return header, members


def _snapshot(header: Header, members: Members) -> Snapshot:
    require(len(header["runners"]) in (1, 2) and isinstance(header["level"], str) and len(header["notes"]) <= MAX_NOTES)
    level = replace(parse_level(header["level"], "its level"), title=_printable(header["title"]))
    runners = [
        _runner(level, entry, {name: members.pop(f"{slot}/{name}.npy") for name in entry["arrays"]})
        for slot, entry in enumerate(header["runners"])
    ]
    tick, shown = count(header["tick"]), count(header["shown"])
    born = tuple(count(entry["born"]) for entry in header["runners"])
    notes = [Note(count(at), tuple(map(count, counts)), _printable(label)) for at, counts, label in header["notes"]]
    require(shown < len(runners) and max(born) <= tick and all(len(note.episodes) == len(runners) for note in notes))
    setup = Setup(level, tuple(runner.settings for runner in runners))
    states = tuple(State(runner.arrays(), runner.history) for runner in runners)
    return Snapshot(Checkpoint(tick, setup, states, born), notes, shown)


def _runner(level: Level, entry: dict[str, Any], stored: Arrays) -> Runner:
    """Whatever the file does not hold keeps the value that a new run starts with."""
    values = dict(entry["settings"])
    given = {"policy": _given_policy(values.pop("policy"), stored.pop(GIVEN), entry)} if GIVEN in stored else {}
    runner = blank(level, _settings(values).changed(given))
    arrays = runner.arrays()
    for name, record in entry["records"].items():
        if name in arrays:
            stored[name] = arrays[name].copy()
            for field in {*record} & {*(arrays[name].dtype.names or ())}:
                stored[name][field] = record[field]
    check_stored(runner, stored)
    history = {name.removeprefix("history."): array for name, array in stored.items() if name.startswith("history.")}
    runner.restore(State(stored, History.from_arrays(history, count(entry["stride"]))))
    check_runner(runner)
    return runner


def _given_policy(name: Any, chances: NDArray[Any], entry: dict[str, Any]) -> GivenPolicy:
    actions = [_printable(each) for each in entry["given_actions"]]
    require(chances.dtype.kind == "f" and chances.shape[3:] == (len(actions),) and chances.size > 0)
    require(bool(chances.min() >= 0 and chances.max() <= 1))
    return GivenPolicy(_printable(name), chances.astype(np.float64), actions)


def _settings(stored: dict[str, Any]) -> Settings:
    name = stored.pop("algorithm")
    if name not in METHODS and name not in OWN_METHODS:
        if not str(name).lower().endswith(".py"):
            raise InputError(f"it was made with {str(name)[:80]!r}, which this Cliffwalk does not have; upgrade it")
        raise InputError(f"it was made with the rule {str(name)[:80]!r}; name that file with --algorithm to go on")
    if newer := sorted(stored.keys() - LEARNER_SETTINGS.keys()):
        raise InputError(f"it has the setting {newer[0][:80]!r}, which this Cliffwalk does not have; upgrade it")
    return Settings(find_method(name).name).changed(
        {key: LEARNER_SETTINGS[key].parse(value) for key, value in stored.items()}
    )


def _printable(text: Any) -> str:
    require(isinstance(text, str))
    return "".join(filter(str.isprintable, text))
