"""Writing users' files so that a failure loses nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from simulator.errors import InputError


class WriteError(InputError):
    """A file cannot be written under this name, though it might be under another."""


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a path that could not be written."""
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
        draft.replace(os.path.realpath(path))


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
