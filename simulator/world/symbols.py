"""What the symbols of a map mean."""

import re
from collections.abc import Mapping, Sequence

from simulator.errors import InputError
from simulator.settings import LARGEST_REWARD, RULE_SETTINGS, Value
from simulator.world.level import GRASS, LONGEST_SIDE, PIT, ROCK, START, TERMINAL, Tile
from simulator.world.lines import PADDING, Line

USUAL_TILES = (
    Tile(GRASS, None, "."),
    Tile(START, None, "S"),
    Tile(PIT, None, "X"),
    Tile(TERMINAL, None, "T"),
    Tile(ROCK, None, "#"),
    Tile(GRASS, None, "_"),
)
LAKE_TILES = (Tile(GRASS, None, "F"), Tile(START, None, "S"), Tile(TERMINAL, 0.0, "H"), Tile(TERMINAL, None, "G"))
LAKE_VALUES: Mapping[str, Value] = {"step": 0.0, "terminal": 1.0, "slip": 2 / 3, "gamma": 0.99}
LAKE_NOTICE = (
    "a map of S, F, H and G is read as Gymnasium's FrozenLake: "
    "step 0, H terminal 0, G terminal 1, slip 2/3 and gamma 0.99, unless set otherwise"
)

_NUMBER_CHARACTERS = "0123456789+-−–.,/%eE"
_PLAIN_NUMBER = re.compile(r"[+-]?[0-9]++(?:\.[0-9]++)?")


class Symbols:
    """A symbol means what it is defined as, or failing that what its other case is defined as."""

    def __init__(self, tiles: Sequence[Tile]) -> None:
        defined = {tile.symbol: tile for tile in tiles}
        self.tiles = {symbol.swapcase(): tile for symbol, tile in defined.items() if len(symbol.swapcase()) == 1}
        self.tiles |= defined
        self.defined = tuple(defined.values())

    def tile(self, cell: str) -> Tile | None:
        """The meaning of a symbol or number. A number that cannot be a reward raises an InputError."""
        if cell in self.tiles:
            return self.tiles[cell]
        # Most numbers need none of the tolerances, and a map may hold a million of them.
        if _PLAIN_NUMBER.fullmatch(cell) and abs(reward := float(cell)) <= LARGEST_REWARD:
            return Tile(TERMINAL, reward + 0.0, cell)
        if not looks_numeric(cell):
            return None
        return Tile(TERMINAL, parse_reward(cell), cell.replace(",", ".").replace("−", "-").replace("–", "-"))

    def is_packed(self, line: Line) -> bool:
        """Whether each character is a cell. A number alone on a line is one cell."""
        word = line.words[0]
        return len(line.words) == 1 and (not looks_numeric(word) or self.tiles.keys() >= set(word))

    def cells(self, line: Line) -> Sequence[str]:
        return line.words[0][: LONGEST_SIDE + 1] if self.is_packed(line) else line.words

    def offset_of_cell(self, line: Line, index: int) -> int:
        return line.offset_of_word(0) + index if self.is_packed(line) else line.offset_of_word(index)

    def spell(self, line: Line) -> bool:
        """Whether a line consists of cells and nothing else."""
        unknown = set(self.cells(line)).difference(self.tiles)
        return not unknown or (not self.is_packed(line) and all(map(looks_numeric, unknown)))


def looks_numeric(word: str) -> bool:
    return not word.strip(_NUMBER_CHARACTERS) and bool(word.strip("+-−–.,/%eE")) and ".." not in word


def can_be_symbol(text: str) -> bool:
    return len(text) == 1 and text.isprintable() and text not in PADDING + '"'


def parse_reward(text: str) -> float:
    setting = RULE_SETTINGS["terminal"]
    try:
        return float(setting.parse(text))
    except InputError as error:
        raise InputError(str(error).replace(setting.name, "the reward", 1)) from None
