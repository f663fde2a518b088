"""A whole run in one file: a ZIP archive of one JSON header and plain numbers. Opening it runs no code."""

import json
import zipfile
import zlib
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.table import ALGORITHMS, OWN_RULES
from simulator import __version__
from simulator.errors import InputError
from simulator.files import replacing
from simulator.session.checkpoints import Checkpoint, Setup
from simulator.session.create_runner import blank
from simulator.session.history import MAX_MARKS, MAX_PROBES, History, Mark
from simulator.session.learner import Learner
from simulator.session.runner import Arrays, Runner, State
from simulator.session.snapshot.validation import LARGEST_COUNT, check_counters, check_tables, require
from simulator.session.timeline import MAX_NOTES, Note, Session
from simulator.settings import LEARNER_SETTINGS, Settings
from simulator.world.format.parse import parse_level, parse_literally
from simulator.world.format.writing import level_text
from simulator.world.level import Level

FORMAT = 1
SUFFIX = ".cliffwalk"
MAX_BYTES = 1_000_000_000  # unpacked
MAX_HEADER_BYTES = 40_000_000

# What reading a damaged archive, or a header of the wrong shape, can raise.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, RuntimeError, OverflowError)


class Snapshot(NamedTuple):
    checkpoint: Checkpoint
    notes: list[Note]
    shown: int  # the slot in front

    def session(self) -> Session:
        return Session(self.checkpoint, self.notes)


def save_snapshot(path: Path, session: Session, shown: int = 0) -> None:
    runners = []
    members: Arrays = {}
    for slot, runner in enumerate(session.runners):
        history = runner.history
        runners.append(
            {
                "settings": {name: runner.settings.get(name) for name in LEARNER_SETTINGS},
                "counters": {
                    field.name: _number(field.type, getattr(runner.now, field.name)) for field in fields(runner.now)
                },
                "born": session.born[slot],
                "stride": history.stride,
                "marks": len(history.rows),
                "probes": history.probes.tolist(),
            }
        )
        members |= {f"{slot}/{name}": array for name, array in (runner.arrays() | {"history": history.table}).items()}
    header = {
        "format": FORMAT,
        "version": __version__,
        "title": session.level.title,
        "level": level_text(session.level),
        "level-forms": 2,
        "tick": session.tick,
        "shown": shown,
        "notes": [note for note in session.notes if note.tick <= session.tick],
        "runners": runners,
    }
    text = json.dumps(header, indent=1)
    if len(text) > MAX_HEADER_BYTES or len(text) + sum(array.nbytes for array in members.values()) > MAX_BYTES:
        raise InputError(f"cannot write {path}: this run is larger than the {MAX_BYTES:,} bytes a snapshot may hold")
    with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("cliffwalk.json", text)
        for name, array in members.items():
            archive.writestr(name, array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes())


def is_snapshot(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX or (path.is_file() and zipfile.is_zipfile(path))


def load_snapshot(path: Path) -> Snapshot:
    try:
        if not path.is_file():
            raise InputError("there is no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is larger than the {MAX_BYTES:,} bytes that a snapshot may hold")
        with zipfile.ZipFile(path) as archive:
            return _read(archive)
    except InputError as error:
        raise InputError(f"cannot open the snapshot {path}: {error}") from None
    except (OSError, *_DAMAGE) as error:
        cause = error.strerror if isinstance(error, PermissionError) else "it is damaged, or not a Cliffwalk snapshot"
        raise InputError(f"cannot open the snapshot {path}: {cause}") from None


def _read(archive: zipfile.ZipFile) -> Snapshot:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise InputError(f"unpacked, it is larger than the {MAX_BYTES:,} bytes that a snapshot may hold")
    require(all(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()))
    header = json.loads(_member(archive, "cliffwalk.json", MAX_HEADER_BYTES))
    if _count(header["format"]) > FORMAT:
        raise InputError(
            f"it has format {header['format']}, and this Cliffwalk reads up to {FORMAT}; upgrade Cliffwalk"
        )
    require(header["format"] == FORMAT and len(header["runners"]) in (1, 2))
    require(isinstance(header["level"], str) and len(header["notes"]) <= MAX_NOTES)
    level = (parse_level if "level-forms" in header else parse_literally)(header["level"], "its level")
    level = replace(level, title=_printable(header["title"]))

    runners = [_read_runner(archive, slot, level, entry) for slot, entry in enumerate(header["runners"])]
    tick, shown = _count(header["tick"]), _count(header["shown"])
    born = tuple(_count(entry["born"]) for entry in header["runners"])
    notes = [Note(_count(at), tuple(map(_count, counts)), _printable(label)) for at, counts, label in header["notes"]]
    require(shown < len(runners) and max(born) <= tick and all(len(note.episodes) == len(runners) for note in notes))
    states = tuple(State(runner.now, runner.arrays(), runner.history) for runner in runners)
    return Snapshot(
        Checkpoint(tick, Setup(level, tuple(runner.settings for runner in runners)), states, born), notes, shown
    )


def _read_runner(archive: zipfile.ZipFile, slot: int, level: Level, entry: dict[str, Any]) -> Runner:
    runner = blank(level, _read_settings(dict(entry["settings"])))
    counters = {field.name: _number(field.type, entry["counters"][field.name]) for field in fields(runner.now)}
    checked = replace(runner.now, **counters)
    check_counters(runner, checked)
    if isinstance(runner, Learner):
        runner.make_room(counters["episode"])
    vars(runner.now).update(counters)
    for name, array in runner.arrays().items():
        array[...] = _read_array(archive, f"{slot}/{name}", array)

    probes, marks, stride = np.array(entry["probes"], np.uint32), _count(entry["marks"]), _count(entry["stride"])
    require(probes.ndim == 1 and len(probes) <= MAX_PROBES and bool((probes < level.cells.size).all()))
    require(0 < marks <= MAX_MARKS and (marks - 1) * stride <= runner.now.episodes < marks * stride)
    table = _read_array(archive, f"{slot}/history", np.empty((marks, len(Mark._fields) + len(probes))))
    runner.history = History(probes, tuple(table.astype(np.float64)), stride)
    check_tables(runner)
    return runner


def _read_settings(stored: dict[str, Any]) -> Settings:
    name = stored.pop("algorithm")
    if name not in ALGORITHMS and name not in OWN_RULES:
        raise InputError(f"it was made with the rule {str(name)[:80]!r}; name that file with --algorithm to go on")
    return Settings(name).changed({key: LEARNER_SETTINGS[key].parse(value) for key, value in stored.items()})


def _read_array(archive: zipfile.ZipFile, name: str, like: NDArray[Any]) -> NDArray[Any]:
    return np.frombuffer(_member(archive, name, like.nbytes), like.dtype.newbyteorder("<")).reshape(like.shape)


def _member(archive: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    require(archive.getinfo(name).file_size <= most_bytes)
    with archive.open(name) as member:
        return member.read(most_bytes + 1)


def _number(kind: object, value: Any) -> Any:
    return float(value) if kind is float else int(value)


def _printable(text: Any) -> str:
    require(isinstance(text, str))
    return "".join(filter(str.isprintable, text))


def _count(value: object) -> int:
    if not isinstance(value, int) or not 0 <= value < LARGEST_COUNT:
        raise ValueError(value)
    return value
