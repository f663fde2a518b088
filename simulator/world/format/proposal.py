"""The refusal of a map whose symbols are unknown or in doubt, and the legend that it proposes."""

import re
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from simulator.errors import InputError
from simulator.world.format.grid import UNKNOWN
from simulator.world.format.header import legend_key, legend_line
from simulator.world.format.lines import Line, excerpt
from simulator.world.format.outline import Outline
from simulator.world.format.symbols import BORROWED_TILES, EMOJI_SELECTOR, can_be_symbol, looks_numeric, parse_reward
from simulator.world.level import Tile
from simulator.world.reach import reachable_among
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL

MAX_SYMBOLS = 40

# What symbols tend to mean elsewhere. This only shapes a proposal, and never the reading of a map.
_CUSTOMS = {
    GRASS: "f o : false none empty free floor grass road path ⬜ 🟩 🟦 ◻ □ ░ · ❄ 🧊 🌱 🌿",
    START: "p a @ > < ^ start agent player 🤖 🐭 🐁 🧍 🚶 🙂 😀 🚗 🏠",
    PIT: "h l v c ~ pit hole lava cliff trap fire water 🔥 🕳 💀 💣 🌊 🟥",
    TERMINAL: "e $ * goal exit end terminal 🏁 🧀 🎯 🏆 ⭐ 💎 💰 🎁 🚩",
    ROCK: "w b % + - | = true wall rock block ⬛ 🧱 🪨 🌲 🌳 █ ■ ▓",
}
_CUSTOMARY = {symbol: kind for kind, symbols in _CUSTOMS.items() for symbol in symbols.split()}


class UnknownSymbolsError(InputError):
    """A map that needs a legend. The message ends with one that makes it load."""

    def __init__(
        self, message: str, source: str, cells: NDArray[np.int32], tiles: Sequence[Tile], proposed: Sequence[int]
    ) -> None:
        self.source, self.cells, self.tiles = source, cells, tuple(tiles)  # the map, as that legend would have it
        self.proposed = tuple(proposed)  # indices into `tiles`
        self.legend = [legend_line(tiles[index]) for index in proposed]
        self.cause = message
        super().__init__("\n".join([message, *self.legend]))

    def after(self, earlier: "UnknownSymbolsError") -> "UnknownSymbolsError":
        """This refusal, with the legend that was proposed before it."""
        kept = [index for index, tile in enumerate(self.tiles) if legend_line(tile) in earlier.legend]
        return UnknownSymbolsError(self.cause, self.source, self.cells, self.tiles, sorted({*kept, *self.proposed}))


def doubtful_tiles(
    outline: Outline, cells: NDArray[np.int32], tiles: Sequence[Tile], trusts_numbers: bool
) -> list[int]:
    """The unknown symbols, and with them the numbers of a map in which they can hardly all be terminals."""
    unknown = [index for index, tile in enumerate(tiles) if tile.kind == UNKNOWN]
    first_new = len(outline.symbols.defined)
    numbers = [index for index in range(first_new, len(tiles)) if tiles[index].reward is not None]
    vouched = any(tile.kind == TERMINAL and looks_numeric(tile.symbol) for tile in outline.symbols.defined)
    if not numbers or vouched or trusts_numbers:
        return unknown
    kinds = _kinds(tiles)[cells]
    has_start = (kinds == START).any()
    if has_start and (kinds == GRASS).any():
        return unknown
    if has_start and not unknown:
        opened = np.where(np.isin(cells, numbers), np.uint8(GRASS), kinds)
        if np.array_equal(reachable_among(kinds), reachable_among(opened)):
            return []
    elif not unknown and (kinds == GRASS).any() and not any(map(looks_numeric, outline.header.legend)):
        return []  # one of our own maps, which only lacks its S
    commonest = np.argsort(-np.bincount(cells.ravel())[numbers], kind="stable")[: MAX_SYMBOLS // 2]
    return sorted([*unknown, *(numbers[place] for place in commonest)])


def refusal_over(doubtful: list[int], outline: Outline, cells: NDArray[np.int32], tiles: Sequence[Tile]) -> InputError:
    unknown = [tiles[index].symbol for index in doubtful if tiles[index].kind == UNKNOWN]
    first = next((index for index in doubtful if tiles[index].kind == UNKNOWN), doubtful[0])
    row, column = divmod(int(np.argmax(cells == first)), int(cells.shape[1]))
    line = outline.rows[row]
    offset = outline.symbols.offset_of_cell(line, column)
    names = [f"'{symbol}'" if can_be_symbol(symbol) else excerpt(symbol) for symbol in unknown[:MAX_SYMBOLS]]
    named = ", ".join(names) + ", ..." * (len(unknown) > MAX_SYMBOLS)
    cause = f"unknown symbol{'s' * (len(unknown) > 1)} {named}"
    if not unknown:
        cause = "this map has numbers and no grass, so its numbers can hardly all be terminals, as they usually are"
    if mend := _other_mend(unknown, line):
        return line.refusal(f"{cause}; {mend}", offset)

    guessed = _guessed(doubtful, cells, tiles, set(outline.header.legend.values()))
    used = np.unique(cells).tolist()
    borrowed = [index for index in used if tiles[index] in BORROWED_TILES and index >= len(outline.symbols.defined)]
    proposed = [index for index in used if index in doubtful or index in borrowed or guessed[index] != tiles[index]]
    for index in proposed:
        if guessed[index].kind == START and (count := np.count_nonzero(cells == index)) > 1:
            symbol = legend_key(tiles[index].symbol)
            cause += f". No one cell is marked as the start, so each of the {count:,} cells of {symbol} is one"
    advice = "Check this legend, then paste it at the top of the file, or give its lines to --legend:"
    return UnknownSymbolsError(str(line.refusal(f"{cause}. {advice}", offset)), line.source, cells, guessed, proposed)


def _other_mend(unknown: list[str], line: Line) -> str:
    """What to do if a legend is not the answer."""
    if len(unknown) > MAX_SYMBOLS:
        return "this does not look like a map; docs/levels.md describes one"
    if any(mark in symbol for symbol in unknown for mark in "[]{}'"):
        return "write the map as plain rows, or as one whole list of rows with no other code in the file"
    if re.search(r"\s# ?[^\W\d_]{3}", line.text):
        return "a comment cannot follow a row; give it a line of its own"
    if "…" in unknown:
        return "it is three dots joined by autocorrect; type them again"
    if not all(map(can_be_symbol, unknown)):
        return "separate all the cells of a row, or none, and use only visible characters"
    return ""


def _kinds(tiles: Sequence[Tile]) -> NDArray[np.uint8]:
    return np.array([tile.kind for tile in tiles], np.uint8)


def _guessed(doubtful: list[int], cells: NDArray[np.int32], tiles: Sequence[Tile], legend: set[Tile]) -> list[Tile]:
    """The tiles, with a likely meaning for each doubtful one. A floor that leads to a terminal is the likelier."""
    counts = np.bincount(cells.ravel(), minlength=len(tiles)).tolist()
    sure = {tile.kind for index, tile in enumerate(tiles) if counts[index] and index not in doubtful}
    # What the file's own legend says stays, as a second line for a symbol would be refused.
    counts = [0 if tile in legend else count for tile, count in zip(tiles, counts, strict=True)]
    rim = np.unique(np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])).tolist()
    floors = sorted(doubtful, key=lambda i: (rim == [i], _custom(tiles[i]) not in (GRASS, None), -counts[i]))
    floors[:2] = sorted(floors[:2], key=lambda i: rim == [i] or _custom(tiles[i]) != GRASS or counts[i] == 1)
    choices = product((ROCK, GRASS), [None] if GRASS in sure else floors[:2])
    guesses = [_guess(doubtful, counts, tiles, sure, floor, rest) for rest, floor in choices]
    for guess in guesses:
        kinds = _kinds(guess)[cells]
        if (reachable_among(kinds) & (kinds == TERMINAL)).any():
            return guess
    return guesses[0]


def _guess(
    doubtful: list[int], counts: list[int], tiles: Sequence[Tile], sure: set[int], floor: int | None, rest: int
) -> list[Tile]:
    """`floor` is the tile to take for grass, if the map has none. `rest` is the kind of letters that suggest none."""
    kinds = {index: _custom(tiles[index]) for index in doubtful}
    starts = sorted((index for index in doubtful if kinds[index] == START), key=lambda i: tiles[i].symbol.islower())
    for index in starts if START in sure else starts[1:]:
        kinds[index] = None
    if floor is not None:
        kinds |= {index: None for index in doubtful if _number(tiles[index]) == 0} | {floor: GRASS}

    def single() -> list[int]:
        return [index for index, kind in kinds.items() if counts[index] == 1 and kind is None]

    if START not in sure and START not in kinds.values():
        codes = [index for index in single() if 0 <= (_number(tiles[index]) or 0) <= 9]
        grass = [index for index, count in enumerate(counts) if count and kinds.get(index, tiles[index].kind) == GRASS]
        for index in [*sorted(codes, key=lambda i: _number(tiles[i]) or 0), *grass][:1]:
            kinds[index] = START
    if TERMINAL not in sure and TERMINAL not in kinds.values():
        has_spaces = any(tile.symbol == " " for tile in tiles)
        dots = [index for index, tile in enumerate(tiles) if has_spaces and tile.symbol == "." and counts[index] == 1]
        for index in [*single(), *dots][:1]:
            kinds[index] = TERMINAL

    guess = list(tiles)
    for index, kind in kinds.items():
        number = _number(tiles[index])
        if kind is None and number is None:
            kind = rest
        elif kind is None and number in (0, 1, 255) and floor is not None:
            kind = ROCK
        elif kind is None:
            kind = PIT if counts[index] > 1 and (number or 0) < -1 else TERMINAL
        pays = number is not None and kind != ROCK and (number < 0 or kind == TERMINAL)
        guess[index] = Tile(kind, number if pays else None, tiles[index].symbol)
    return guess


def _custom(tile: Tile) -> int | None:
    return GRASS if _number(tile) == 0 else _CUSTOMARY.get(tile.symbol.lower().replace(EMOJI_SELECTOR, ""))


def _number(tile: Tile) -> float | None:
    return parse_reward(tile.symbol) if looks_numeric(tile.symbol) else None
