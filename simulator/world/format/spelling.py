"""Choosing a symbol for every tile of a level, and the legend lines that those symbols need."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain

import numpy as np

from simulator.errors import InputError
from simulator.settings import show_value
from simulator.world.format.lines import MODIFIERS
from simulator.world.format.symbols import DEFAULT_TILES, Symbols, can_be_symbol, is_word, looks_numeric
from simulator.world.level import Level, Tile
from simulator.world.tiles import TERMINAL

_SPARE_SYMBOLS = "ABCDEFGHIJKLMNOPQRUVWYZ~*@&$!?^"
_MORE_SYMBOLS = range(0x4E00, 0x9FA0)
_USUAL = Symbols(DEFAULT_TILES)


def spelled_tiles(level: Level) -> list[Tile]:
    """`level.tiles`, each with a symbol that stands for no other meaning. Tiles keep their own where they can."""
    by_symbol: dict[str, Tile] = {}
    for tile in chain(filter(_can_keep_symbol, level.tiles), DEFAULT_TILES):
        by_symbol.setdefault(tile.symbol, tile)
    by_meaning = {tile.meaning: tile for tile in reversed(by_symbol.values())}
    has_numbers = any(tile.kind == TERMINAL and looks_numeric(symbol) for symbol, tile in by_symbol.items())
    spare = _spare_symbols(by_symbol)
    spelled = []
    for tile in level.tiles:
        own = by_symbol.get(tile.symbol)
        if own is None or own.meaning != tile.meaning:
            if tile.meaning not in by_meaning:
                kind, reward = tile.meaning
                if has_numbers and kind == TERMINAL and reward is not None:
                    symbol = ("+" if reward >= 0 else "") + show_value(float(reward) + 0.0)
                else:
                    symbol = next(spare)
                by_meaning[tile.meaning] = Tile(kind, reward, symbol)
            own = by_meaning[tile.meaning]
        spelled.append(own)
    return spelled


def used_tiles(level: Level) -> list[Tile]:
    tiles = spelled_tiles(level)
    return [tiles[index] for index in np.flatnonzero(np.bincount(level.cells.ravel()))]


def completed_legend(legend: Mapping[str, Tile], tiles: list[Tile]) -> dict[str, Tile]:
    """`legend` with the lines added or changed that make each tile's symbol mean that tile."""
    symbols = Symbols([*DEFAULT_TILES, *legend.values()])
    misread = {tile.symbol: tile for tile in tiles if not _reads_back(tile, symbols)}
    # A new line for w also changes what W means, so look again.
    return completed_legend({**legend, **misread}, tiles) if misread else dict(legend)


def _can_keep_symbol(tile: Tile) -> bool:
    """Spaces and words are spelled anew, and so is a mark that would merge with the cell before it."""
    fits = can_be_symbol(tile.symbol) and not is_word(tile.symbol) and not MODIFIERS.match(tile.symbol)
    return fits or _reads_back(tile, _USUAL)


def _reads_back(tile: Tile, symbols: Symbols) -> bool:
    with suppress(InputError):
        read = symbols.tile(tile.symbol)
        return read is not None and read.meaning == tile.meaning
    return False


def _spare_symbols(taken: Mapping[str, Tile]) -> Iterator[str]:
    for symbol in chain(_SPARE_SYMBOLS, map(chr, _MORE_SYMBOLS)):
        if symbol not in taken and symbol.lower() not in taken:
            yield symbol
    raise InputError("the level has too many different tiles to write; use fewer rewards")
