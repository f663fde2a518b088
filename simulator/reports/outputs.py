"""Where results may be written: never over an input or a level, and under another name rather than not at all."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from simulator.errors import InputError
from simulator.files import WriteError, check_writable
from simulator.world.loading import load_level


def check_output(path: Path, inputs: Iterable[Path] = (), legend: Sequence[str] = ()) -> None:
    """Refuse a path that cannot be written, or whose file must not be lost."""
    check_writable(path)
    if not path.exists():
        return
    if any(each.exists() and path.samefile(each) for each in inputs):
        raise WriteError(f"{path} is the input; give another name for the output")
    if _reads_as_level(path, ()) or (legend and _reads_as_level(path, legend)):
        raise WriteError(f"{path} is a level, and no output replaces one; put LEVEL first, or give another name")


def write_or_rename(path: Path, write: Callable[[Path], None]) -> tuple[Path, str]:
    """Write to `path`, or else to a new name beside it or in the temporary folder. Returns it, and why it changed."""
    try:
        write(path)
    except WriteError as error:
        for folder in (path.parent, Path(tempfile.gettempdir())):
            names = (folder / f"{path.stem}-{number}{path.suffix}" for number in count(2))
            with suppress(WriteError, OSError):
                write(other := next(name for name in names if not name.exists()))
                return other, f"{error}; wrote {other} instead"
        raise
    return path, ""


def _reads_as_level(path: Path, legend: Sequence[str]) -> bool:
    try:
        load_level(path, legend)
    except InputError:
        return False
    return True
