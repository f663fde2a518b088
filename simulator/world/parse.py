"""Level text -> Level. docs/levels.md describes the format."""

from collections.abc import Sequence
from pathlib import PurePath

from simulator.errors import InputError
from simulator.world.grid import read_grid
from simulator.world.header import one_line
from simulator.world.level import KIND_NAMES, START, Level
from simulator.world.outline import Outline, read_outline
from simulator.world.symbols import LAKE_NOTICE, LAKE_VALUES, USUAL_TILES

LARGEST_FILE = 16 * 2**20


def parse_level(text: str, source: str = "level", legend: Sequence[str] = ()) -> Level:
    """`source` names the file in messages and, by its stem, gives the default title."""
    refuse_oversize(len(text), source)
    text = "".join(f"{line}\n" for line in legend) + text
    outline = read_outline(text, source)
    header = outline.header
    cells, tiles = read_grid(outline)
    plain_title = one_line(outline.title.unquoted) if outline.title else ""
    title = header.texts.get("title") or plain_title or default_title(source)
    notices = (LAKE_NOTICE,) if outline.is_lake else _case_notices(outline)
    note = header.texts.get("note", "")
    level = Level(title, cells, tiles, wind=header.wind, note=note, text=text, notices=notices)
    level = level.changed({**LAKE_VALUES, **header.values} if outline.is_lake else header.values)

    if not (level.kinds == START).any():
        starts = [tile.symbol for tile in outline.symbols.defined if tile.kind == START]
        mend = f"write {starts[0]} where the agent begins" if starts else "remove the legend line for S"
        raise outline.rows[0].refusal(f"the map has no start; {mend}")
    if level.wind and len(level.wind) != level.columns:
        entry = header.entries["wind"]
        counts = f"the map has {level.columns} columns, but wind gives {len(level.wind)}"
        raise entry.line.refusal(f"{counts}; write one number for each column, with spaces between", entry.offset)
    return level


def default_title(source: str) -> str:
    return one_line(PurePath(source).stem) or "level"


def refuse_oversize(size: int, source: str) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"{source}: a level file is at most {LARGEST_FILE // 2**20} MB; use a smaller one")


def _case_notices(outline: Outline) -> tuple[str, ...]:
    """A legend line for t leaves T as it is, which may surprise if the map has only T."""
    legend, notices = outline.header.legend, []
    for usual in USUAL_TILES:
        lower = usual.symbol.lower()
        if lower in legend and usual.symbol not in legend:
            used = {cell for line in outline.rows for cell in set(outline.symbols.cells(line))}
            if usual.symbol in used and lower not in used:
                meaning = f"{usual.symbol} is still a plain {KIND_NAMES[usual.kind]}"
                notices.append(f"the legend defines {lower}, which the map does not use; {meaning}")
    return tuple(notices)
