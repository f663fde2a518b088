"""Whether the spaces of a map separate its cells or are its floor."""

import re
from collections.abc import Sequence

import numpy as np

from simulator.world.format.lines import DELIMITERS, Line, characters
from simulator.world.format.symbols import Symbols, can_be_symbol, is_word, looks_numeric
from simulator.world.level import LONGEST_SIDE
from simulator.world.reach import reachable_among
from simulator.world.tiles import GRASS, ROCK, START

_EVENLY_SPACED = re.compile(r"\S(?: \S){2,}")
_MINIGRID = re.compile(r"WG(?:..)*WG")  # it prints each cell as a thing and a colour


def as_characters(rows: list[Line], spare: list[Line], symbols: Symbols, has_margins: bool = True) -> list[Line] | None:
    """The rows with each character as a cell, spaces included, or None if that is not how they are meant.

    `spare` lines seem blank or comments, and may be rows of floor. `has_margins` says that rows may be indented.
    """
    if any(row.cells and not row.packed for row in rows) or len(rows) > LONGEST_SIDE:
        return None
    if any(mark in row.raw.lstrip() for row in rows for mark in DELIMITERS + '"'):
        return None
    if all(_MINIGRID.fullmatch(row.text) for row in rows):
        return [row.with_cells(row.text[::2]) for row in rows]
    is_block = len({len(row.text) for row in rows}) == 1 and all(len(row.words) == 1 for row in rows)
    if is_block and any(row.text.isdigit() and len(row.text) > 1 and row.text not in symbols.tiles for row in rows):
        return [row.with_cells(characters(row.text)) for row in rows]  # 0110 is four cells
    sure = _joined(rows, [line for line in spare if not line.text])
    grid, whole = _cut(sure, trim=has_margins), _cut(sure, trim=False)
    if not _has_floor(whole) or max(map(len, grid)) > LONGEST_SIDE or not _means_floor(rows, grid, whole, symbols):
        return None
    lines = _joined(rows, spare)
    grid, whole = _cut(lines, trim=has_margins), _cut(lines, trim=False)
    if whole != grid and _is_rectangle(whole) and _is_sealed(grid, symbols) and not _is_sealed(whole, symbols):
        grid = whole  # the only path leads through the margin, so keep it
    return [line.with_cells(cells) for line, cells in zip(lines, _padded(grid), strict=True)]


def _means_floor(rows: list[Line], grid: list[Sequence[str]], whole: list[Sequence[str]], symbols: Symbols) -> bool:
    if any(tile.symbol == " " for tile in symbols.defined):
        return True
    separated = [symbols.cells(row) for row in rows]
    used = set[str]().union(*separated)
    unknown = used.difference(symbols.tiles)
    has_grass = any(symbols.tiles[cell].kind == GRASS for cell in used - unknown - {" "})

    if _is_rectangle(separated) and all(_can_be_cell(cell, symbols) for cell in unknown):
        # Both readings hold. Spaces are floor only if there is no other, and they do more than separate.
        if has_grass or any(looks_numeric(cell) or is_word(cell) for cell in used):
            return False
        if not _is_even(rows, grid, widest_gap=3 if unknown or len(rows) > 1 else 1):
            return True
        floor = whole if _is_rectangle(whole) else grid
        return not unknown and _is_sealed(separated, symbols) and not _is_sealed(floor, symbols)

    # The separated cells make no rectangle. A typo can cause that too, and must not turn separators into floor.
    is_spaced = any(_EVENLY_SPACED.fullmatch(row.text) for row in rows)
    is_solid = any(" " not in each for each in grid)
    if not _has_floor(grid) or (not is_solid and any(map(looks_numeric, used))):
        return False
    if not has_grass:
        return not is_spaced or any(set(each[1::2]) - {" "} for each in grid)
    is_walled = bool(unknown) and len({end for row in rows for end in (row.text[:1], row.text[-1:])}) == 1
    return (_is_rectangle(grid) or _is_rectangle(whole) or is_walled) and (is_solid or not is_spaced)


def _is_even(rows: list[Line], grid: list[Sequence[str]], widest_gap: int) -> bool:
    """Whether the symbols stand in columns, all equally far apart."""
    texts = ["".join(each).rstrip() for each in grid]
    return any(texts == [(" " * gap).join(row.words) for row in rows] for gap in range(1, widest_gap + 1))


def _can_be_cell(cell: str, symbols: Symbols) -> bool:
    return can_be_symbol(cell) and not symbols.tiles.keys() >= set(cell)


def _joined(rows: list[Line], spare: list[Line]) -> list[Line]:
    """The rows, with the spare lines that lie among them or touch them and could be part of the same map."""
    width = max(len(row.raw) for row in rows)
    free = {line.number: line for line in spare if len(line.raw) == width > 1 or (line.text and len(line.raw) < width)}
    top, bottom = rows[0].number, rows[-1].number
    while top - 1 in free:
        top -= 1
    while bottom + 1 in free:
        bottom += 1
    free |= {row.number: row for row in rows}
    return [free[number] for number in sorted(free) if top <= number <= bottom]


def _cut(lines: list[Line], trim: bool) -> list[Sequence[str]]:
    """Each line's characters. `trim` drops the indentation that all share, and trailing spaces."""
    if not trim:
        return [characters(line.raw) for line in lines]
    margin = min(len(line.indent) for line in lines if line.text)
    return [characters(line.raw[margin : len(line.indent) + len(line.text)] if line.text else " ") for line in lines]


def _padded(grid: Sequence[Sequence[str]]) -> list[Sequence[str]]:
    """Fill short rows with floor, since editors strip the spaces that end a line."""
    width = max(map(len, grid))
    return [row if len(row) == width else [*row, *" " * (width - len(row))] for row in grid]


def _is_rectangle(grid: Sequence[Sequence[str]]) -> bool:
    return len(set(map(len, grid))) == 1


def _has_floor(grid: Sequence[Sequence[str]]) -> bool:
    return any(" " in row for row in grid)


def _is_sealed(grid: Sequence[Sequence[str]], symbols: Symbols) -> bool:
    """Whether some symbol that is neither rock nor floor is out of reach."""
    kind_of = {symbol: tile.kind for symbol, tile in symbols.tiles.items()}
    kinds = np.array([[kind_of.get(cell, ROCK) for cell in row] for row in _padded(grid)], np.uint8)
    return bool((kinds == START).any() and ((kinds != ROCK) & (kinds != GRASS) & ~reachable_among(kinds)).any())
