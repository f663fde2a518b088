"""Choosing a symbol for every tile of a level, and the legend lines that those symbols need."""

from collections.abc import Container, Mapping
from contextlib import suppress
from itertools import chain

import numpy as np

from simulator.errors import InputError
from simulator.settings import RandomReward, show_value
from simulator.world.format.lines import MODIFIERS
from simulator.world.format.symbols import DEFAULT_TILES, Symbols, can_be_symbol, defined_tiles, is_word, looks_numeric
from simulator.world.level import Level, Tile
from simulator.world.tiles import KINDS, TERMINAL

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
    spelled = []
    for tile in level.tiles:
        own = by_symbol.get(tile.symbol)
        if own is None or own.meaning != tile.meaning:
            if tile.meaning not in by_meaning:
                is_plain = tile.reward is not None and not isinstance(tile.reward, RandomReward) and not tile.is_target
                if has_numbers and tile.kind == TERMINAL and is_plain:
                    reward = float(tile.reward or 0.0)
                    symbol = ("+" if reward >= 0 else "") + show_value(reward)
                else:
                    symbol = spare_symbol(by_symbol, KINDS[tile.kind].symbol)
                by_meaning[tile.meaning] = tile._replace(symbol=symbol)
                by_symbol.setdefault(symbol, by_meaning[tile.meaning])
            own = by_meaning[tile.meaning]
        spelled.append(own)
    targets = {old.symbol: new.symbol for old, new in zip(level.tiles, spelled, strict=True) if old.is_target}
    return [tile._replace(target=targets[tile.target]) if tile.target else tile for tile in spelled]


def used_tiles(level: Level) -> list[Tile]:
    """The spelled tiles that stand on any of the maps."""
    tiles = spelled_tiles(level)
    return [tiles[index] for index in np.flatnonzero(np.bincount(np.ravel(level.maps)))]


def completed_legend(legend: Mapping[str, Tile], tiles: list[Tile]) -> dict[str, Tile]:
    """`legend` with the lines added or changed that make each tile's symbol mean that tile."""
    symbols = Symbols(defined_tiles(legend))
    misread = {tile.symbol: tile for tile in tiles if not _reads_back(tile, symbols)}
    # A new line changes other symbols too: one for w changes W, and a jump defines its target. So look again.
    jumps = {symbol: tile for symbol, tile in misread.items() if tile.target}
    return completed_legend({**legend, **(jumps or misread)}, tiles) if misread else dict(legend)


def spare_symbol(taken: Container[str], preferred: str = "A") -> str:
    """A symbol that is free in both cases."""
    for symbol in chain(preferred, _SPARE_SYMBOLS, map(chr, _MORE_SYMBOLS)):
        if symbol not in taken and symbol.lower() not in taken:
            return symbol
    raise InputError("the level has too many different tiles to write; use fewer rewards")


def _can_keep_symbol(tile: Tile) -> bool:
    """False for a space, a word, and a mark that would merge with the cell before it."""
    fits = can_be_symbol(tile.symbol) and not is_word(tile.symbol) and not MODIFIERS.match(tile.symbol)
    return fits or _reads_back(tile, _USUAL)


def _reads_back(tile: Tile, symbols: Symbols) -> bool:
    with suppress(InputError):
        read = symbols.tile(tile.symbol)
        return read is not None and (read.kind, read.reward, read.target) == (tile.kind, tile.reward, tile.target)
    return False
