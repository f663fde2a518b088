"""Reads a map of arrows: as typed, as a spreadsheet saves it, or amid all that `solve` and `train` print."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from algorithms.mdp import Floats
from simulator.errors import InputError
from simulator.formatting import counted
from simulator.world.format.lines import LONGEST_LINE, MODIFIERS, PADDING, characters, excerpt, split_lines
from simulator.world.format.writing import map_symbols
from simulator.world.given_policy import GivenPolicy
from simulator.world.level import Level
from simulator.world.moves import MOVES

_ALL = MOVES[9]
_SIGNS = ("^↑⬆⇧▲△uU", "↗⬈", ">→➡⮕⇨▶►▷rR", "↘⬊", "vV↓⬇⇩▼▽∨dD", "↙⬋", "<←⬅⇦◀◄◁lL", "↖⬉", "o○")
_BY_SIGN = {sign: (a,) for a, signs in enumerate(_SIGNS) for sign in signs} | {"↔": (2, 6), "↕": (0, 4)}
_BY_WORD = {action.name: a for a, action in enumerate(_ALL)} | {"->": 2, "<-": 6}
_BY_WORD |= {"north": 0, "east": 2, "south": 4, "west": 6}
_DRAWN = re.compile(f"[{re.escape(''.join(sign for sign in _BY_SIGN if not sign.isalpha()))}]")
_DECORATION = re.compile(r"[\[\]\"'`]|^[-+=|: ]{3,}$")  # lists, quotes and the rules of a table


class _Row(NamedTuple):
    number: int  # of its line
    cells: list[str]
    heading: str  # the words above its paragraph


def is_drawn(text: str) -> bool:
    """Whether this is a map of arrows, and not the name of a file."""
    return "\n" in text or bool(_DRAWN.search(text))


def parse_arrows(text: str, name: str, level: Level) -> GivenPolicy:
    """The map with the most arrows is the policy. One under a line such as "Holding key:" is for that holding."""
    maps, titles = _maps(_from_json(text), level), {}
    for holding in range(1, level.layers):
        titles[f"holding {level.holdings.name(holding)}"] = holding
    by_holding: dict[int, list[list[_Row]]] = {}
    for rows in maps:
        by_holding.setdefault(titles.get(rows[0].heading.lower().rstrip(":"), 0), []).append(rows)
    if 0 not in by_holding:
        example = " ".join(each.arrow for each in level.actions)
        size = f"{level.rows:,} rows of {level.columns:,} cells"
        raise InputError(f"{name} has no map of arrows; write {size}, with arrows from {example} and no words")
    layers = {holding: _weights(_fullest(found, name, level), name, level) for holding, found in by_holding.items()}
    return GivenPolicy.of(name, level, np.concatenate([layers.get(each, layers[0]) for each in range(level.layers)]))


def _from_json(text: str) -> str:
    """The `policy` in the JSON of `solve` or `train`, or a list of rows, as lines. Other text stays as it is."""
    try:
        found: Any = json.loads(text)
        if not isinstance(found, dict):
            return _lines(found)
        later = zip(found.get("holdings", [])[1:], found.get("policy_by_holding", [])[1:], strict=False)
        return _lines(found["policy"]) + "".join(f"\n\nHolding {name}:\n{_lines(rows)}" for name, rows in later)
    except (ValueError, LookupError, TypeError, RecursionError):
        return text


def _lines(rows: Any) -> str:
    return "\n".join(map(_joined, rows))


def _joined(row: Any) -> str:
    if isinstance(row, str):
        return row
    return "".join((cell if isinstance(cell, str) else "/".join(cell)) + " ;" if cell else ". ;" for cell in row)


def _maps(text: str, level: Level) -> list[list[_Row]]:
    """The paragraphs of cells that have an arrow in them."""
    symbols = {symbol for row in map_symbols(level) for symbol in row}
    paragraphs: list[list[_Row]] = [[]]
    heading = ""
    for number, raw in enumerate(split_lines(text), 1):
        line = _without_comment(_DECORATION.sub("", raw[:LONGEST_LINE]), level.columns)
        if raw.strip(PADDING) and not line.strip(PADDING):
            continue
        cells = _cells(MODIFIERS.sub("", line), level.columns)
        is_prose = any(_is_word(word) for word in re.split(r"[\s,;|]+", line) if word not in symbols)
        if is_prose or not any(cells):
            heading = raw.strip(PADDING) or ("" if paragraphs[-1] else heading)
            paragraphs.append([])
        elif len(cells) < 3 or cells not in ([str(n + first) for n in range(len(cells))] for first in (0, 1)):
            paragraphs[-1].append(_Row(number, cells, heading))
    maps = [rows for rows in paragraphs if _count(rows)]
    whole = [row for rows in paragraphs for row in rows if len(row.cells) == level.columns]
    if len(whole) == level.rows and all(len(rows) < level.rows for rows in maps) and maps:
        return [whole]  # it has blank lines or comments between its rows
    return maps


def _without_comment(line: str, columns: int) -> str:
    """A # is a rock, unless words follow it at the end of a whole row."""
    row, _, comment = line.rpartition(" #")
    return row if row and any(map(_is_word, comment.split())) and len(_cells(row, columns)) == columns else line


def _cells(line: str, columns: int) -> list[str]:
    """The first way of splitting the line that gives this many cells, or else the most natural."""
    ways = list(_splittings(line, columns))
    return next((cells for cells in ways if len(cells) == columns), ways[0])


def _splittings(line: str, columns: int) -> Iterator[list[str]]:
    text = line.strip(PADDING + "|")
    words = [word for word in re.split(r"[\s,;|]+", text) if word]
    yield list(characters(text)) if len(words) == 1 and columns > 1 else words
    if len(words) > 1 and words[0].rstrip(":").isdigit():
        yield words[1:]
    if delimiter := next((each for each in "|;\t," if each in line), ""):  # some cells may be empty
        cells = [cell.strip(PADDING) for cell in line.split(delimiter)]
        cells = cells[line.lstrip().startswith("|") :]
        if not any(cells[columns:]):
            yield cells[:columns]
    else:
        yield list(characters(line))


@lru_cache(maxsize=1024)
def _is_word(word: str) -> bool:
    letters = {each for each in word if each.islower()}
    return len(letters - {"v", "o"}) > 1 and not _actions(word) and not _DRAWN.search(word)


@lru_cache(maxsize=1024)
def _actions(cell: str) -> tuple[int, ...]:
    """The moves in a cell, as indices into all nine. Empty unless the whole cell is arrows or their names."""
    found: set[int] = set()
    for part in re.split(r"[\s/+&,]+", cell):
        if part.lower() in _BY_WORD:
            found.add(_BY_WORD[part.lower()])
        elif all(sign in _BY_SIGN for sign in part):
            found.update(a for sign in part for a in _BY_SIGN[sign])
        else:
            return ()
    return tuple(sorted(found))


def _count(rows: list[_Row]) -> int:
    return sum(bool(_actions(cell)) for row in rows for cell in row.cells)


def _fullest(maps: list[list[_Row]], name: str, level: Level) -> list[_Row]:
    """The map with the most arrows. `train` also prints its path as a map, which has fewer."""

    def rank(rows: list[_Row]) -> tuple[int, bool]:
        return _count(rows), len(rows) == level.rows and all(len(row.cells) == level.columns for row in rows)

    best, *others = sorted(maps, key=rank, reverse=True)
    for rival in others:
        if rank(rival) == rank(best) and rank(best)[1] and [r.cells for r in rival] != [r.cells for r in best]:
            raise InputError(f"{name} has two policies, from lines {best[0].number} and {rival[0].number}; keep one")
    return best


def _weights(rows: list[_Row], name: str, level: Level) -> Floats:
    """[cell, action]. Any symbol but an arrow leaves its cell empty."""
    size = f"{level.title} has {level.rows:,} rows of {level.columns:,} cells"
    if misfit := next((row for row in rows if len(row.cells) != level.columns), None):
        raise InputError(f"{name}, line {misfit.number}: this row has {len(misfit.cells):,} cells, and {size}")
    if len(rows) != level.rows:
        raise InputError(f"{name}, line {rows[0].number}: this map has {counted(len(rows), 'row')}, and {size}")
    weights, acting = np.zeros((*level.shape, len(_ALL))), {*level.cells_of(level.mdp.states)}
    known = [_ALL.index(each) for each in level.actions]
    # Among real arrows, a D on a door is the door and not down.
    has_signs = any(_DRAWN.search(cell) for row in rows for cell in row.cells)
    printed = [each.arrow for each in level.actions]
    for r, (row, symbols) in enumerate(zip(rows, map_symbols(level), strict=True)):
        for c, (cell, symbol) in enumerate(zip(row.cells, symbols, strict=True)):
            actions = () if has_signs and cell == symbol and cell not in printed else _actions(cell)
            if {*actions} <= {*known} and (actions or not _DRAWN.search(cell)):
                weights[r, c, actions] = 1
            elif (r, c) in acting and cell != symbol:
                place = f"{name}, line {row.number}: {excerpt(cell)} in cell [{r}, {c}]"
                raise InputError(f"{place} is not among this level's moves, which are {' '.join(printed)}")
    return weights[..., known].reshape(level.cells.size, -1)
