"""The rows of a level file -> an array of tiles."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.world.header import refuse_setting_without_colon
from simulator.world.level import LONGEST_SIDE, Tile
from simulator.world.lines import DELIMITERS, PADDING, Line, excerpt
from simulator.world.outline import Outline
from simulator.world.symbols import can_be_symbol

_EMPTY_CELL = re.compile(rf'([{DELIMITERS}])[ "]*+\1')
_TOO_LARGE = f"a map has at most {LONGEST_SIDE:,} × {LONGEST_SIDE:,} cells"


def read_grid(outline: Outline) -> tuple[NDArray[np.int32], tuple[Tile, ...]]:
    """`Level.cells` and `Level.tiles`. The tiles include those that are defined but not used."""
    rows, symbols = outline.rows, outline.symbols
    if len(rows) > LONGEST_SIDE:
        raise rows[LONGEST_SIDE].refusal(f"{_TOO_LARGE}, and this one has {len(rows):,} rows; remove some")
    tiles = list(symbols.defined)
    places = {tile: index for index, tile in enumerate(tiles)}
    indices = {symbol: places[tile] for symbol, tile in symbols.tiles.items()}
    grid = []
    for line in rows:
        cells = symbols.cells(line)
        if symbols.is_packed(line) and not symbols.spell(line):
            raise _unknown_symbol(outline, line, [cell in symbols.tiles for cell in cells].index(False))
        for cell in [cell for cell in dict.fromkeys(cells) if cell not in indices]:
            indices[cell] = len(tiles)
            tiles.append(_number_tile(outline, line, cell))
        if len(cells) > LONGEST_SIDE:
            raise line.refusal(f"{_TOO_LARGE}; shorten this row", symbols.offset_of_cell(line, LONGEST_SIDE))
        _refuse_empty_cells(line, rows[0])
        grid.append(np.fromiter(map(indices.__getitem__, cells), np.int32, len(cells)))
    _refuse_ragged_rows(outline, [len(row) for row in grid])
    return np.stack(grid), tuple(tiles)


def _number_tile(outline: Outline, line: Line, cell: str) -> Tile:
    try:
        tile = outline.symbols.tile(cell)
    except InputError as error:
        raise line.refusal(str(error), line.offset_of_word(line.words.index(cell))) from None
    if tile is None:
        raise _unknown_symbol(outline, line, line.words.index(cell))
    return tile


def _unknown_symbol(outline: Outline, line: Line, index: int) -> InputError:
    refuse_setting_without_colon(line)
    symbols = outline.symbols
    cells = symbols.cells(line)
    cell = cells[index]
    known = " ".join(tile.symbol for tile in symbols.defined[:20])
    if outline.is_lake:
        mend = f"a bare FrozenLake map has only {known}; for more, give each letter a legend line such as 'F: grass'"
    elif re.search(r"\s# ?[^\W\d_]{3}", line.text):
        mend = "a comment cannot follow a row; give it a line of its own"
    elif len(cell) > 1 and any(each in "._#" for each in cell):
        mend = "separate all the cells of a row, or none, and write . for grass"
    elif cell in "0123456789+-−" and any(each.isdigit() for each in cells[index : index + 2]):
        mend = f"a number needs separated cells, as in 'S . . +1', or add a legend line such as '{cell}: terminal 1'"
    elif cell == "…":
        mend = "it is three dots joined by autocorrect; type them again"
    elif can_be_symbol(cell):
        mend = f"use one of {known}, or add a legend line such as '{cell}: rock' or '{cell}: terminal 1'"
    else:
        mend = f"a cell is a number or one of {known}, and a legend line such as 'w: rock' adds a symbol"
    if line.unquoted.startswith("#"):
        mend += ". If this line is a comment, begin it with '# ' and a word"
    elif line is outline.rows[0] and outline.title is None:
        mend += ". If this line is the title, begin it with 'title: '"
    elif (len(cell) > 1 and cell.isalpha()) or symbols.tiles.keys().isdisjoint(cells):
        mend += ". If this line is a comment, begin it with '# '"
    return line.refusal(f"unknown symbol {excerpt(cell)}; {mend}", symbols.offset_of_cell(line, index))


def _refuse_empty_cells(line: Line, first: Line) -> None:
    if len(line.words) == 1:
        return
    mend = "write . for grass"
    inside = line.text.strip(PADDING + '"')
    if gap := _EMPTY_CELL.search(inside):
        raise line.refusal(f"a cell is empty; {mend}", line.text.find(inside) + gap.start() + 1)
    for delimiter in DELIMITERS:
        if delimiter in inside and delimiter in first.text:
            shift = _margin(line).count(delimiter) - _margin(first).count(delimiter)
            if shift:
                shifted = line if shift > 0 else first
                raise shifted.refusal(f"this row begins with an empty cell; {mend}", -len(shifted.indent))


def _margin(line: Line) -> str:
    return line.indent + line.text[: line.offset_of_word(0)]


def _refuse_ragged_rows(outline: Outline, widths: Sequence[int]) -> None:
    usual = Counter(widths).most_common(1)[0][0]
    for line, width in zip(outline.rows, widths, strict=True):
        if width != usual:
            other = outline.rows[widths.index(usual)].number
            mend = f"{'add' if width < usual else 'remove'} {abs(width - usual)} so that all rows are equally long"
            if line.unquoted.startswith("#"):
                mend += ". A space is not a cell, and a comment needs a word in it"
            offset = len(line.text) if width < usual else outline.symbols.offset_of_cell(line, usual)
            cells = "1 cell" if width == 1 else f"{width} cells"
            raise line.refusal(f"this row has {cells}, but the row on line {other} has {usual}; {mend}", offset)
