"""The editor's operations. Each returns a new level, or the same one if nothing changes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import numpy as np

from simulator.errors import InputError
from simulator.world.format.symbols import DEFAULT_TILES
from simulator.world.level import LONGEST_SIDE, Level, Tile
from simulator.world.tiles import GRASS, START, TERMINAL
from simulator.world.world import Cell


def blank_level(rows: int = 5, columns: int = 8) -> Level:
    """Grass, with the start at the bottom left and, if there is room, a terminal at the top right."""
    _check_size(rows, columns)
    grass = Level("New level", np.zeros((rows, columns), np.int32), DEFAULT_TILES)
    level = paint(grass, [(rows - 1, 0)], Tile(START))
    return paint(level, [(0, columns - 1)], Tile(TERMINAL)) if rows * columns > 1 else level


def paint(level: Level, cells: Iterable[Cell], tile: Tile) -> Level:
    """Put `tile` on some cells. Those outside the map are ignored."""
    painted = _painted(level, cells, tile)
    return level if painted is level else _with_a_start(painted)


def move_tile(level: Level, source: Cell, target: Cell) -> Level:
    """Move a tile over whatever is at `target`, leaving grass behind."""
    if source == target or not all(0 <= row < level.rows and 0 <= at < level.columns for row, at in (source, target)):
        return level
    moved = _painted(level, [target], level.tiles[level.cells[source]])
    return _with_a_start(_painted(moved, [source], Tile(GRASS)))


def resize(level: Level, rows: int, columns: int) -> Level:
    """Crop, or add grass, at the bottom and right. If no start is left, one moves to the nearest grass."""
    _check_size(rows, columns)
    if (rows, columns) == level.cells.shape:
        return level
    tiles, grass = _including(level.tiles, Tile(GRASS))
    cells = np.full((rows, columns), grass, np.int32)
    cells[: level.rows, : level.columns] = level.cells[:rows, :columns]
    wind = (level.wind + (0,) * columns)[:columns] if level.wind else ()
    resized = replace(level, cells=cells, tiles=tiles, wind=wind)
    if (resized.kinds == START).any():
        return resized
    row, column = level.cell(int(np.argmax(level.kinds == START)))
    distance = np.abs(np.arange(rows) - row)[:, None] + np.abs(np.arange(columns) - column)
    nearest = np.argmin(distance + 2 * LONGEST_SIDE * (resized.kinds != GRASS))
    return _painted(resized, [resized.cell(int(nearest))], level.tiles[level.cells[row, column]])


def _painted(level: Level, cells: Iterable[Cell], tile: Tile) -> Level:
    rows, columns = np.fromiter(chain.from_iterable(cells), np.intp).reshape(-1, 2).T
    inside = (rows >= 0) & (rows < level.rows) & (columns >= 0) & (columns < level.columns)
    rows, columns = rows[inside], columns[inside]
    differs = np.array([each.meaning != tile.meaning for each in level.tiles])[level.cells[rows, columns]]
    if not differs.any():
        return level
    tiles, index = _including(level.tiles, tile)
    painted = level.cells.copy()
    painted[rows[differs], columns[differs]] = index
    return replace(level, cells=painted, tiles=tiles)


def _including(tiles: tuple[Tile, ...], tile: Tile) -> tuple[tuple[Tile, ...], int]:
    """The tiles, with this one added if it is new, and its index."""
    for index, each in enumerate(tiles):
        if each.meaning == tile.meaning and tile.symbol in ("", each.symbol):
            return tiles, index
    return (*tiles, tile), len(tiles)


def _with_a_start(level: Level) -> Level:
    if not (level.kinds == START).any():
        raise InputError("a level needs a start; move it, or add another first")
    return level


def _check_size(rows: int, columns: int) -> None:
    if not (1 <= rows <= LONGEST_SIDE and 1 <= columns <= LONGEST_SIDE):
        raise InputError(f"a map has 1 to {LONGEST_SIDE:,} rows and columns, not {rows:,} × {columns:,}")
