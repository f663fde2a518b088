"""The rows of a level file -> an array of tiles."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.formatting import counted
from simulator.world.format.header import refuse_setting_without_colon
from simulator.world.format.lines import DELIMITERS, PADDING, TOO_LARGE, Line
from simulator.world.format.outline import Outline
from simulator.world.format.symbols import EMOJI_SELECTOR
from simulator.world.level import LONGEST_SIDE, Tile

UNKNOWN = 255  # the kind of a symbol that has no meaning yet

_EMPTY_CELL = re.compile(rf'([{DELIMITERS}])[ "]*+\1')


def read_grid(outline: Outline) -> tuple[NDArray[np.int32], tuple[Tile, ...]]:
    """The cells of all the maps, one below another, and the tiles. These include unused and unknown ones."""
    rows, symbols = outline.rows, outline.symbols
    _refuse_wrong_heights(outline)
    places = {tile: index for index, tile in enumerate(symbols.defined)}
    known: tuple[dict[str, int], ...] = ({}, {})  # a digit is a number among separated cells only
    unknown: dict[str, Tile] = {}
    grid = []
    for line in rows:
        cells, is_packed = symbols.cells(line), symbols.is_packed(line)
        if len(cells) > LONGEST_SIDE:
            raise line.refusal(f"{TOO_LARGE}; shorten this row", symbols.offset_of_cell(line, LONGEST_SIDE))
        indices = known[is_packed]
        for cell in [cell for cell in dict.fromkeys(cells) if cell not in indices]:
            try:
                tile = symbols.tiles.get(cell) if is_packed else symbols.tile(cell)
            except InputError as error:
                raise line.refusal(str(error), symbols.offset_of_cell(line, cells.index(cell))) from None
            tile = tile or unknown.setdefault(cell.replace(EMOJI_SELECTOR, ""), Tile(UNKNOWN, None, cell))
            indices[cell] = places.setdefault(tile, len(places))
        if not symbols.spell(line):
            refuse_setting_without_colon(line)
        _refuse_empty_cells(line, rows[0])
        grid.append(np.fromiter(map(indices.__getitem__, cells), np.int32, len(cells)))
    _refuse_ragged_rows(outline, [len(row) for row in grid])
    return np.stack(grid), tuple(places)


def refuse_column_numbers(outline: Outline) -> None:
    """Refuse a first row 0, 1, 2, ..., which pandas writes above a table by default."""
    line = outline.rows[0]
    cells = list(outline.symbols.cells(line)) if not outline.symbols.is_packed(line) else []
    counts = len(cells) > 2 - ("," in line.text) and cells == [str(column) for column in range(len(cells))]
    if counts and not outline.header.legend.keys() >= set(cells):
        mend = "remove it and any row numbers, as to_csv(header=False, index=False) does"
        raise line.refusal(f"this row only numbers the columns; {mend}. If these are terminals, write +0 for 0")


def _refuse_wrong_heights(outline: Outline) -> None:
    first, *later = outline.maps
    if len(first) > LONGEST_SIDE:
        raise first[LONGEST_SIDE].refusal(f"{TOO_LARGE}, and this one has {len(first):,} rows; remove some")
    for heading, rows in zip(outline.headings, later, strict=True):
        if not first:
            raise heading.line.refusal("the first map is missing; write it above this line")
        if len(rows) != len(first):
            heights = f"the map below has {counted(len(rows), 'row')}, but the first has {len(first):,}"
            raise heading.line.refusal(f"{heights}; give every stage a whole map of the same size")


def _refuse_empty_cells(line: Line, first: Line) -> None:
    if line.cells is not None or len(line.words) == 1:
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
    if len(set(widths)) == 1:
        return
    symbols = outline.symbols
    spelled = [width for line, width in zip(outline.rows, widths, strict=True) if symbols.spell(line)]
    usual = Counter(spelled or widths).most_common(1)[0][0]
    line, width = next(pair for pair in zip(outline.rows, widths, strict=True) if pair[1] != usual)
    other = outline.rows[widths.index(usual)].number
    mend = f"{'add' if width < usual else 'remove'} {abs(width - usual)} so that all rows are equally long"
    if " " in line.text and line.cells is None:
        mend += ". Spaces separate the cells here, so write . for grass, or add 'space: grass' if each is floor"
    if not symbols.spell(line):
        is_top = line is outline.rows[0] and outline.title is None
        mend += ". If this line is the title, begin it with 'title: '" * is_top
        mend += ". A comment needs a line of its own that begins with '# '"
    elif line.unquoted.startswith("#"):
        mend += ". A comment needs a word in it"
    offset = len(line.text) if width < usual else symbols.offset_of_cell(line, usual)
    cells = "1 cell" if width == 1 else f"{width} cells"
    raise line.refusal(f"this row has {cells}, but the row on line {other} has {usual}; {mend}", offset)
