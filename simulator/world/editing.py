"""The editor's operations. Each returns a new level, or the same one if nothing changes.

`stage` says which map is meant, counted from 1. A jump turns to grass when the cell that it leads to is lost.
"""

from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.world.format.spelling import spare_symbol, spelled_tiles
from simulator.world.format.symbols import DEFAULT_TILES
from simulator.world.level import LONGEST_SIDE, STAGE_COUNT, LaterMap, Level, check_moments
from simulator.world.map_keys import MAP_KEYS, PUSH, walls_between
from simulator.world.moves import Cell, Wall
from simulator.world.tiles import GRASS, JUMP, KINDS, START, TERMINAL, Tile


class _Draft:
    """A level's maps and tiles while they are being changed, and may not make a valid level."""

    def __init__(self, level: Level) -> None:
        self.level, self.tiles, self.maps = level, list(level.tiles), [cells.copy() for cells in level.maps]

    def map(self, stage: int) -> NDArray[np.int32]:
        self.level.check_stage(stage)
        return self.maps[stage - 1]

    def index(self, tile: Tile) -> int:
        """The tile's place in the list, to which it is added if it is new."""
        for index, each in enumerate(self.tiles):
            if each.meaning == tile.meaning and tile.symbol in ("", each.symbol):
                return index
        self.tiles.append(tile)
        return len(self.tiles) - 1

    def where(self, kind: int, cells: NDArray[np.int32]) -> NDArray[np.bool_]:
        return np.array([tile.kind == kind for tile in self.tiles])[cells]

    def finished(self, **changes: object) -> Level:
        for cells in self.maps:
            if not self.where(START, cells).any():
                raise InputError("a level needs a start; move it, or add another first")
            self._drop_lost_jumps(cells)
        later = tuple(each._replace(cells=cells) for each, cells in zip(self.level.later, self.maps[1:], strict=True))
        return replace(self.level, cells=self.maps[0], tiles=tuple(self.tiles), later=later, **changes)  # type: ignore[arg-type]

    def _drop_lost_jumps(self, cells: NDArray[np.int32]) -> None:
        while any(tile.target for tile in self.tiles):
            used = {index: self.tiles[index] for index in np.flatnonzero(np.bincount(cells.ravel())).tolist()}
            targets = {tile.symbol for tile in used.values() if tile.is_target}
            lost = [index for index, tile in used.items() if tile.target and tile.target not in targets]
            if not lost:
                return
            cells[np.isin(cells, lost)] = self.index(Tile(GRASS))


def blank_level(rows: int = 5, columns: int = 8) -> Level:
    """Grass, with the start at the bottom left and, if there is room, a terminal at the top right."""
    _check_size(rows, columns)
    grass = Level("New level", np.zeros((rows, columns), np.int32), DEFAULT_TILES)
    level = paint(grass, [(rows - 1, 0)], Tile(START))
    return paint(level, [(0, columns - 1)], Tile(TERMINAL)) if rows * columns > 1 else level


def paint(level: Level, cells: Iterable[Cell], tile: Tile, stage: int = 1) -> Level:
    """Put `tile` on some cells. Those outside the map are ignored."""
    if tile.is_target or (KINDS[tile.kind].jumps and not tile.target):
        raise InputError("a jump is placed together with the one cell that it leads to")
    rows, columns = np.fromiter(chain.from_iterable(cells), np.intp).reshape(-1, 2).T
    inside = (rows >= 0) & (rows < level.rows) & (columns >= 0) & (columns < level.columns)
    rows, columns, draft = rows[inside], columns[inside], _Draft(level)
    differs = np.array([each.meaning != tile.meaning for each in level.tiles])[draft.map(stage)[rows, columns]]
    if not differs.any():
        return level
    draft.map(stage)[rows[differs], columns[differs]] = draft.index(tile)
    return draft.finished()


def move_tile(level: Level, source: Cell, target: Cell, stage: int = 1) -> Level:
    """Move a tile over whatever is at `target`, leaving grass behind. A jump follows the tile that it leads to."""
    if source == target or not on_map(level, source, target):
        return level
    draft = _Draft(level)
    cells = draft.map(stage)
    cells[target], cells[source] = cells[source], draft.index(Tile(GRASS))
    return draft.finished()


def place_jump(level: Level, source: Cell, target: Cell, reward: float | None = None, stage: int = 1) -> Level:
    """Make `source` a jump that leads to `target`, which stays what it is. Jumps to `source` stay too."""
    if source == target or not on_map(level, source, target):
        return level
    draft = _Draft(level)
    cells = draft.map(stage)
    landing = draft.tiles[cells[target]]
    if KINDS[landing.kind].blocks:
        raise InputError(f"a jump cannot lead into a {KINDS[landing.kind].name}")
    taken = {tile.symbol for tile in (*DEFAULT_TILES, *level.tiles, *spelled_tiles(level))}
    leads, chained, symbols = {**level.stage(stage).jumps, source: target}, [source], {}
    for cell in chained:  # a jump names its target, so each one that leads on to the new symbol needs one too
        symbols[cell] = spare_symbol(taken, KINDS[JUMP].symbol)
        taken.add(symbols[cell])
        chained += [each for each in leads if leads[each] == cell and each != source]
    if target not in symbols:
        if not landing.is_target:
            mark = symbols[source].lower() if symbols[source].isupper() else spare_symbol(taken)
            landing = landing._replace(symbol=mark, is_target=True)
        cells[target], symbols[target] = draft.index(landing), landing.symbol
    for cell in chained:
        pays = reward if cell == source else draft.tiles[cells[cell]].reward
        cells[cell] = draft.index(Tile(JUMP, pays, symbols[cell], symbols[leads[cell]], cell in leads.values()))
    return draft.finished()


def toggle_walls(level: Level, pairs: Iterable[Wall]) -> Level:
    """Add thin walls between pairs of cells, or remove them if all are there. They stand in every stage."""
    walls, chosen = set(level.walls), {(min(pair), max(pair)) for pair in pairs if on_map(level, *pair)}
    if not chosen:
        return level
    return replace(level, walls=walls_between(walls - chosen if chosen <= walls else walls | chosen))


def set_wind(level: Level, columns: Container[int], push: int) -> Level:
    """Give some columns this upward push, in every stage."""
    before = level.wind or (0,) * level.columns
    wind = tuple(int(PUSH.parse(push)) if column in columns else old for column, old in enumerate(before))
    return level if wind == before else replace(level, wind=wind if any(wind) else ())


def add_stage(level: Level, unit: str, count: int) -> Level:
    """Add a last stage, which begins as a copy of the one before it."""
    return _with_later(level, [*level.later, LaterMap(unit, count, level.maps[-1])])


def retime_stage(level: Level, stage: int, unit: str, count: int) -> Level:
    """Change when a later map takes over."""
    level.check_stage(stage)
    if stage == 1:
        raise InputError("the first map applies from the beginning")
    later = list(level.later)
    later[stage - 2] = LaterMap(unit, count, level.maps[stage - 1])
    return level if later[stage - 2][:2] == level.later[stage - 2][:2] else _with_later(level, later)


def remove_stage(level: Level, stage: int) -> Level:
    """If it is the first, the second applies from the beginning."""
    level.check_stage(stage)
    if not level.later:
        raise InputError("a level needs a map, and this is its only one")
    if stage == 1:
        return replace(level, cells=level.later[0].cells, later=level.later[1:])
    return replace(level, later=level.later[: stage - 2] + level.later[stage - 1 :])


def resize(level: Level, rows: int, columns: int) -> Level:
    """Crop, or add grass, at the bottom and right. If no start is left, one moves to the nearest grass."""
    _check_size(rows, columns)
    if (rows, columns) == level.shape:
        return level
    draft = _Draft(level)
    for place, old in enumerate(level.maps):
        cells = draft.maps[place] = np.full((rows, columns), draft.index(Tile(GRASS)), np.int32)
        cells[: level.rows, : level.columns] = old[:rows, :columns]
        if not draft.where(START, cells).any():
            row, column = np.argwhere(draft.where(START, old))[0]
            distance = np.abs(np.arange(rows) - row)[:, None] + np.abs(np.arange(columns) - column)
            cells.flat[np.argmin(distance + 2 * LONGEST_SIDE * ~draft.where(GRASS, cells))] = old[row, column]
    values = {name: getattr(level, name) for name in MAP_KEYS}
    return draft.finished(**{name: MAP_KEYS[name].resized(old, (rows, columns)) for name, old in values.items() if old})


def _with_later(level: Level, later: list[LaterMap]) -> Level:
    for unit, count, _ in later:
        STAGE_COUNT.parse(count)
        if unit not in ("steps", "episodes"):
            raise InputError(f"a map changes after some steps or episodes, not {unit!r}")
    check_moments([each[:2] for each in later])
    return replace(level, later=tuple(later))


def on_map(level: Level, *cells: Cell) -> bool:
    return all(0 <= row < level.rows and 0 <= column < level.columns for row, column in cells)


def _check_size(rows: int, columns: int) -> None:
    if not (1 <= rows <= LONGEST_SIDE and 1 <= columns <= LONGEST_SIDE):
        raise InputError(f"a map has 1 to {LONGEST_SIDE:,} rows and columns, not {rows:,} × {columns:,}")
