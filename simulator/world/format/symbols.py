"""What the symbols of a map mean."""

import re
from collections.abc import Mapping, Sequence
from typing import cast

from simulator.errors import InputError
from simulator.settings import LARGEST_REWARD, RULE_SETTINGS, Value
from simulator.world.format.lines import MODIFIERS, PADDING, Line, characters
from simulator.world.level import LONGEST_SIDE
from simulator.world.tiles import BASIC_KINDS, GRASS, KINDS, START, TERMINAL, Tile

DEFAULT_TILES = (*(Tile(kind, None, KINDS[kind].symbol) for kind in BASIC_KINDS), Tile(GRASS, None, "_"))
# What these mean in other people's maps, if no legend says otherwise.
BORROWED_TILES = (Tile(TERMINAL, None, "G"), Tile(GRASS, None, " "))
LAKE_TILES = (Tile(GRASS, None, "F"), Tile(START, None, "S"), Tile(TERMINAL, 0.0, "H"), Tile(TERMINAL, None, "G"))
LAKE_VALUES: Mapping[str, Value] = {"step": 0.0, "terminal": 1.0, "slip": 2 / 3, "gamma": 0.99}
LAKE_NOTICE = (
    "a map of S, F, H and G is read as Gymnasium's FrozenLake: "
    "step 0, H terminal 0, G terminal 1, slip 2/3 and gamma 0.99, unless set otherwise"
)

EMOJI_SELECTOR = "\ufe0f"

_NUMBER_CHARACTERS = "0123456789+-−–.,/%eE"
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]++(?:\.[0-9]++)?")


class Symbols:
    """The meaning of each symbol. One that is not defined takes that of its other case or spelling."""

    def __init__(self, tiles: Sequence[Tile], fallbacks: Sequence[Tile] = (), literally: bool = False) -> None:
        defined = {tile.symbol: tile for tile in tiles}
        self.tiles = {other: tile for tile in (*fallbacks, *defined.values()) for other in _spellings(tile.symbol)}
        self.tiles |= defined
        self.defined = tuple(defined.values())
        numbers = [] if literally else [symbol for symbol in defined if _PLAIN_NUMBER.fullmatch(symbol)]
        self._by_value = {float(symbol): defined[symbol] for symbol in numbers if symbol[0] != "+"}
        self._splits_emoji = any(map(MODIFIERS.fullmatch, defined))

    def tile(self, cell: str) -> Tile | None:
        """The meaning of a symbol or number. A number that cannot be a reward raises an InputError."""
        if cell in self.tiles:
            return self.tiles[cell]
        # A fast path for plain numbers, of which a map may hold a million.
        if _PLAIN_NUMBER.fullmatch(cell) and abs(reward := float(cell)) <= LARGEST_REWARD:
            symbol = cell
        elif looks_numeric(cell):
            reward, symbol = parse_reward(cell), cell.replace(",", ".").replace("−", "-").replace("–", "-")
        else:
            return None
        # A legend line for 1 also holds for 1.0, as NumPy writes it, but +1 is always a reward.
        named = None if cell[0] == "+" else self._by_value.get(reward)
        return named or Tile(TERMINAL, reward + 0.0, symbol)

    def is_packed(self, line: Line) -> bool:
        """Whether each character is a cell. A number or a named word alone on a line is one cell."""
        if line.cells is not None:
            return line.packed
        word = line.words[0]
        if len(line.words) > 1 or (word in self.tiles and len(characters(word)) > 1):
            return False
        return not looks_numeric(word) or self.tiles.keys() >= set(word)

    def cells(self, line: Line) -> Sequence[str]:
        if line.cells is not None:
            return line.cells
        if not self.is_packed(line):
            return line.words
        return (line.words[0] if self._splits_emoji else characters(line.words[0]))[: LONGEST_SIDE + 1]

    def offset_of_cell(self, line: Line, index: int) -> int:
        if line.cells is not None:
            return index - len(line.indent) if line.packed else 0
        return line.offset_of_word(0) + index if self.is_packed(line) else line.offset_of_word(index)

    def spell(self, line: Line) -> bool:
        """Whether a line consists of cells and nothing else."""
        unknown = set(self.cells(line)).difference(self.tiles)
        return not unknown or (not self.is_packed(line) and all(map(looks_numeric, unknown)))


def defined_tiles(legend: Mapping[str, Tile]) -> list[Tile]:
    """The usual tiles and a legend's. The symbol that a jump leads to is grass, unless it means something else."""
    defined = {tile.symbol: tile for tile in (*DEFAULT_TILES, *legend.values())}
    borrowed = {tile.symbol: tile for tile in BORROWED_TILES}
    for target in [tile.target for tile in legend.values() if tile.target]:
        tile = defined.get(target) or borrowed.get(target) or Tile(GRASS, None, target)
        defined[target] = tile._replace(is_target=True)
    return list(defined.values())


def looks_numeric(word: str) -> bool:
    return not word.strip(_NUMBER_CHARACTERS) and bool(word.strip("+-−–.,/%eE")) and ".." not in word


def can_be_symbol(text: str) -> bool:
    """One character, or among separated cells a number or a word."""
    if len(characters(text)) == 1:
        return text.replace("\u200d", "").isprintable() and text[0] not in PADDING + '"\u200d'
    return len(text) <= 30 and (looks_numeric(text) or text.isalnum())


def is_word(symbol: str) -> bool:
    return len(characters(symbol)) > 1 and not looks_numeric(symbol)


def _spellings(symbol: str) -> list[str]:
    """In either case, and with or without an emoji's variation selector."""
    bare = symbol.replace(EMOJI_SELECTOR, "") or symbol
    other_case = [symbol.swapcase()] if len(symbol.swapcase()) == 1 else []
    return [symbol, *other_case] if symbol.isascii() else [symbol, *other_case, bare, bare + EMOJI_SELECTOR]


def parse_reward(text: str) -> float:
    setting = RULE_SETTINGS["terminal"]
    try:
        return cast(float, setting.parse(text))
    except InputError as error:
        raise InputError(str(error).replace(setting.name, "the reward", 1)) from None
