"""Finding level files and reading them."""

import difflib
import os
from collections.abc import Sequence
from pathlib import Path

from simulator.errors import InputError
from simulator.world.format.lines import split_lines
from simulator.world.format.parse import LARGEST_FILE, parse_level, refuse_oversize
from simulator.world.level import Level

SHIPPED = Path(__file__).resolve().parents[2] / "levels"


def shipped_levels() -> dict[str, Path]:
    """The levels that come with the program, by name."""
    return {path.stem: path for path in sorted(SHIPPED.glob("*.txt"), key=lambda path: path.stem)}


def find_level(name_or_path: str | Path) -> Path:
    """An existing path, or else a shipped level's name, with or without .txt."""
    path, shipped = Path(name_or_path), shipped_levels()
    name = path.name.lower().removesuffix(".txt")
    names_shipped = name in shipped and path.parent in (Path(), Path(SHIPPED.name))
    # os.path answers False where pathlib raises, as for a name that is too long.
    if os.path.exists(path) and not (names_shipped and path.is_dir()):  # noqa: PTH110
        return path
    if names_shipped:
        return shipped[name]
    beside = {file.stem.lower(): str(file) for file in _text_files(path.parent)}
    choices = {**{each: each for each in shipped}, **beside}
    nearest = difflib.get_close_matches(name[:100], choices, 1)
    mend = f"did you mean {choices[nearest[0]]}?" if nearest else f"the shipped levels are {', '.join(shipped)}"
    raise InputError(f"{name_or_path}: no such file or shipped level; {mend}")


def load_level(name_or_path: str | Path, legend: Sequence[str] = ()) -> Level:
    path = find_level(name_or_path)
    if path.is_dir():
        example = next(iter(_text_files(path)), shipped_levels()["cliff"].name)
        raise InputError(f"{path}: this is a folder; give a level file, such as {example}")
    return parse_level(read_text(path), str(path), legend)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None
    refuse_oversize(len(data), str(path))
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = split_lines(error.object[: error.start].decode())
        place = f"line {len(before)}, column {len(before[-1]) + 1}"
        raise InputError(f"{path}, {place}: this is not UTF-8 text; save the file as plain text in UTF-8") from None


def _text_files(folder: Path) -> list[Path]:
    try:
        return sorted(folder.glob("*.txt"))
    except (OSError, ValueError):
        return []
