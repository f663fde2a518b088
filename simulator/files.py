"""Writing users' files so that a failure loses nothing."""

import os
import re
import shutil
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simulator.errors import InputError

REPLACE_SECONDS = 0.5
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\x00-\x1f]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


class WriteError(InputError):
    """A file cannot be written under this name, though it might be under another."""


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a path that could not be written."""
    if sys.platform == "win32" and (found := _NOT_ON_WINDOWS.search(path.name)):
        raise WriteError(f"cannot write {path}: Windows does not allow {found[1] or found[0]!r} in a file's name")
    with _draft_for(path) as draft:
        if path.is_dir():
            raise WriteError(f"cannot write {path}: it is a folder; give a file name")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise WriteError(f"cannot write {path}: it is read-only or not a regular file")
        draft.touch()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` only once it is whole."""
    check_writable(path)
    with _draft_for(path) as draft:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        _replace(path, draft)


def _replace(path: Path, draft: Path) -> None:
    """Windows replaces no file that is open, and a virus scanner opens each new one for a moment."""
    deadline = time.monotonic() + REPLACE_SECONDS
    while True:
        try:
            draft.replace(os.path.realpath(path))
            return
        except PermissionError as error:
            if time.monotonic() > deadline:
                problem = f"cannot write {path}, which another program may have open: {error.strerror}"
                raise WriteError(problem) from None
            time.sleep(0.02)


@contextmanager
def _draft_for(path: Path) -> Iterator[Path]:
    draft = Path(os.path.realpath(path)).parent / f".cliffwalk-{uuid.uuid4().hex[:8]}{path.suffix}"
    try:
        yield draft
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
