"""Level text -> Level. docs/levels.md describes the format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from simulator.errors import InputError
from simulator.settings import Rules
from simulator.world.format.grid import read_grid, refuse_column_numbers
from simulator.world.format.header import SPACE, find_entry, one_line, read_header, title_notice
from simulator.world.format.lines import Line, excerpt, filled_lines, split_lines
from simulator.world.format.outline import Outline, read_outline
from simulator.world.format.proposal import UnknownSymbolsError, doubtful_tiles, refusal_over
from simulator.world.format.symbols import DEFAULT_TILES, LAKE_NOTICE, LAKE_VALUES, Symbols, is_word
from simulator.world.layout import Layout
from simulator.world.level import LaterMap, Level
from simulator.world.map_keys import MAP_KEYS
from simulator.world.tiles import KIND_NAMES, KINDS, START

LARGEST_FILE = 16 * 2**20


def parse_level(text: str, source: str = "level", legend: Sequence[str] = ()) -> Level:
    """`source` names the file in messages and, by its stem, gives the default title.

    The lines of `legend` become part of the level's text. Each beats any earlier one, and the file's, for its symbol.
    """
    try:
        return _parse(text, source, legend)
    except UnknownSymbolsError as refusal:
        # A fault that no legend mends is reported first. A line may also turn out to be a row, with more symbols.
        try:
            _parse(text, source, [*legend, *refusal.legend])
        except UnknownSymbolsError as further:
            raise further.after(refusal) from None
        raise


def parse_literally(text: str, source: str) -> Level:
    """As version 1.0 read it: spaces always separate cells, and a number is always a terminal."""
    refuse_oversize(len(text), source)
    return _level(read_outline(text, source, literally=True), text, source, trusts_numbers=True)


def _parse(text: str, source: str, legend: Sequence[str]) -> Level:
    refuse_oversize(len(text), source)
    text, added = _pasted(legend, text, source)
    outline = read_outline(text, source, first=1 - added)
    refuse_column_numbers(outline)
    return _level(outline, text, source)


def _pasted(legend: Sequence[str], text: str, source: str) -> tuple[str, int]:
    """The text with the legend on top, and by how many lines it has grown."""
    given = {}
    for typed in split_lines(legend if isinstance(legend, str) else "\n".join(legend)):
        entry = find_entry(Line("the legend", 1, typed))
        if entry and entry.is_legend:
            read_header([entry])
            given[entry.key] = typed.strip()
        elif typed.strip():
            raise InputError(f"{excerpt(typed)} is not a legend line; write SYMBOL: KIND [REWARD], as in '0: grass'")
    if not given:
        return text, 0
    lines = split_lines(text)
    for entry in map(find_entry, filled_lines(text, source)):
        if entry and entry.names_kind and entry.key in given:
            lines[entry.line.number - 1] = ""
    return ("\r\n" if "\r\n" in text else "\n").join([*given.values(), *lines]), len(given)


def _level(outline: Outline, text: str, source: str, trusts_numbers: bool = False) -> Level:
    header = outline.header
    cells, tiles = read_grid(outline)
    if doubtful := doubtful_tiles(outline, cells, tiles, trusts_numbers):
        raise refusal_over(doubtful, outline, cells, tiles)
    plain_title = one_line(outline.title.unquoted) if outline.title else ""
    title = header.texts.get("title") or plain_title or default_title(source)
    note = header.texts.get("note", "")
    first, *others = np.split(cells, len(outline.headings) + 1)
    later = tuple(LaterMap(unit, after, each) for (_, unit, after), each in zip(outline.headings, others, strict=True))
    values = {**LAKE_VALUES, **header.values} if outline.is_lake else header.values
    notices = (*_notices(outline), *filter(None, [title_notice(outline.title)] if outline.title else []))
    try:
        level = Level(title, first, tiles, Rules().changed(values), note=note, text=text, later=later)
        level = replace(level, notices=notices, **header.map_values).changed(values)
    except InputError as error:
        raise outline.rows[0].refusal(str(error)) from None

    for layout, rows in zip(level.all_stages, outline.maps, strict=True):
        if not (layout.kinds == START).any():
            starts = [tile.symbol for tile in outline.symbols.defined if tile.kind == START]
            mend = f"write {starts[0]} where the agent begins" if starts else "remove the legend line for S"
            raise rows[0].refusal(f"the map has no start; {mend}")
        _refuse_lost_jumps(layout, rows, outline.symbols)
    for key, value in header.map_values.items():
        if misfit := value and MAP_KEYS[key].misfit(value, level.shape):
            raise header.entries[key].line.refusal(misfit, header.entries[key].offset)
    return level


def _refuse_lost_jumps(layout: Layout, rows: list[Line], symbols: Symbols) -> None:
    for index, tile in enumerate(layout.tiles):
        if not tile.target or not (sources := layout.cells_with([index])):
            continue
        targets = layout.cells_marked(tile.target)
        if len(targets) != 1:
            fault = f"but the map has {len(targets) or 'no'} cells with that symbol; mark exactly one"
        elif KINDS[layout.kinds[targets[0]]].blocks:
            fault = f"which is a {KIND_NAMES[layout.kinds[targets[0]]]}; let it lead to a cell that can be entered"
        else:
            continue
        row, column = targets[1] if len(targets) > 1 else sources[0]
        offset = symbols.offset_of_cell(rows[row], column)
        raise rows[row].refusal(f"the jump {tile.symbol} leads to {excerpt(tile.target)}, {fault}", offset)


def default_title(source: str) -> str:
    return one_line(PurePath(source).stem) or "level"


def refuse_oversize(size: int, source: str) -> None:
    if size > LARGEST_FILE:
        raise InputError(f"{source}: a file is at most {LARGEST_FILE // 2**20} MB; use a smaller one")


def _notices(outline: Outline) -> tuple[str, ...]:
    """A legend line for t, or for the word goal, leaves T as it is, which may surprise if the map has only T."""
    if outline.is_lake:
        return (LAKE_NOTICE,)
    legend = outline.header.legend
    words = [symbol for symbol in legend if is_word(symbol) and symbol != SPACE]
    twins = [usual for usual in DEFAULT_TILES if usual.symbol.lower() in legend and usual.symbol not in legend]
    used = {cell for line in outline.rows for cell in set(outline.symbols.cells(line))} if words or twins else set()
    unused = "the legend defines {}, which the map does not use"
    notices = [unused.format(word) for word in words if word not in used]
    for kind, _, symbol, *_ in twins:
        if symbol in used and symbol.lower() not in used:
            notices.append(f"{unused.format(symbol.lower())}; {symbol} is still a plain {KIND_NAMES[kind]}")
    return tuple(notices)
