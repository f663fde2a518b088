"""Which lines of a level file are header, title, comments and map.

A line that may be a row with a typo in it counts as a row, so that it is refused rather than dropped.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from simulator.errors import InputError
from simulator.world.header import KEYS, Entry, Header, find_entry, read_header, refuse_setting_without_colon
from simulator.world.level import START
from simulator.world.lines import PADDING, Line, filled_lines
from simulator.world.symbols import LAKE_TILES, USUAL_TILES, Symbols, looks_numeric

_LETTERS = re.compile(r"[^\W\d_]{2,}")
_NUMBERED_TITLE = re.compile(r"[^\W\d_]+ [0-9.]+ ?: [^\W\d_]")  # Lesson 3: the cliff
_SEPARATOR_HINT = re.compile(r"sep=[,;]?")  # Excel's first line
_GROUND = frozenset("._#")
_GLANCE = 2000  # characters enough to tell words from cells


@dataclass(frozen=True)
class Outline:
    header: Header
    symbols: Symbols
    is_lake: bool
    title: Line | None  # a plain line on top
    comments: list[Line]
    rows: list[Line]


def read_outline(text: str, source: str) -> Outline:
    lines = [line for line in filled_lines(text, source) if not _SEPARATOR_HINT.fullmatch(line.unquoted)]
    if not lines:
        raise InputError(f"{source}, line 1, column 1: the file is empty; write a map such as S..T")
    entries, others = _split_off_entries(lines)
    header = read_header(entries)
    symbols = Symbols([*USUAL_TILES, *header.legend.values()])
    is_lake = not header.legend and _is_lake(others, symbols)
    if is_lake:
        symbols = Symbols(LAKE_TILES)

    model = _model_row(others, symbols)
    if model is None:
        raise lines[-1].refusal("the file has no map; add rows such as S..T below this line")
    top = next((line for line in lines if not _has_hash(line)), model)
    is_titled = top.number < model.number and top in others and _is_title(top, model, symbols)
    if is_titled:
        refuse_setting_without_colon(top)
        others.remove(top)

    # The map lies between two header lines, or an end of the file.
    fences = [entry.line.number for entry in entries] + [top.number] * is_titled
    above = max((number for number in fences if number < model.number), default=0)
    below = min((number for number in fences if number > model.number), default=lines[-1].number + 1)
    rows: list[Line] = []
    comments: list[Line] = []
    for line in others:
        if above < line.number < below:
            is_row = line is model or not _has_hash(line) or _is_rock_row(line, model, symbols)
        else:
            is_row = not _has_hash(line) or _is_stray_row(line, model, symbols)
            if is_row and symbols.spell(line):
                fence = above if line.number < above else below
                raise line.refusal(f"line {fence} splits the map; keep the rows together, with settings above or below")
        (rows if is_row else comments).append(line)
    banners = _banners(rows, model, symbols)
    comments += [line for line in rows if line.number in banners]
    rows = [line for line in rows if line.number not in banners]
    _refuse_boxed_comment(rows, comments)
    return Outline(header, symbols, is_lake, top if is_titled else None, comments, rows)


def _split_off_entries(lines: list[Line]) -> tuple[list[Entry], list[Line]]:
    found = [find_entry(line) for line in lines]
    # With = or : in the legend, a row such as S==T has the shape of a setting.
    signs = {entry.key for entry in found if entry and entry.names_kind}
    characters = {*signs, *(sign.swapcase() for sign in signs), *Symbols(USUAL_TILES).tiles, *PADDING, *"0123456789+-"}
    entries, others = [], []
    for line, entry in zip(lines, found, strict=True):
        if entry and (entry.names_kind or entry.key in KEYS or not characters.issuperset(line.unquoted)):
            entries.append(entry)
        else:
            others.append(line)
    if entries and entries[0].key not in KEYS and _NUMBERED_TITLE.match(entries[0].line.unquoted):
        others = sorted([*others, entries.pop(0).line], key=lambda line: line.number)
    return entries, others


def _has_hash(line: Line) -> bool:
    return line.unquoted.startswith("#")


def _is_lake(lines: list[Line], usual: Symbols) -> bool:
    lake, frozen = Symbols(LAKE_TILES), False
    for line in lines:
        if not _has_hash(line):
            fits_lake = lake.tiles.keys() >= set(lake.cells(line))
            if usual.spell(line) and not fits_lake:
                return False
            frozen |= fits_lake and not usual.spell(line)
    return frozen


def _model_row(lines: list[Line], symbols: Symbols) -> Line | None:
    """The line that is most surely a row. Doubtful lines are compared with it."""
    starts = {symbol for symbol, tile in symbols.tiles.items() if tile.kind == START}
    best, best_score = None, (False, False, False)
    for line in lines:
        spelled = symbols.spell(line)
        score = (spelled and not starts.isdisjoint(symbols.cells(line)), spelled, not _has_hash(line))
        if all(score):
            return line
        if any(score) and score >= best_score:
            best, best_score = line, score
    return best


def _is_title(line: Line, model: Line, symbols: Symbols) -> bool:
    if symbols.spell(line):
        return False
    return _is_title_word(line.unquoted[:_GLANCE], model, symbols) or _is_title_phrase(line, model, symbols)


def _is_title_word(word: str, model: Line, symbols: Symbols) -> bool:
    """Whether this is one word, such as Test or HW3, that no single typo would make of a row."""
    if not (word.isalnum() and word[0].isalpha() and len(set(word)) > max(1, len(word) / 2)):
        return False
    width, unknown = len(symbols.cells(model)), [each for each in word if each not in symbols.tiles]
    if not symbols.is_packed(model):
        return width > 1
    if len(word) != width:
        return len(unknown) > 1 or len(word) != width + 1
    capitalised = word[:3].isalpha() and word.istitle() and model.unquoted.isupper()
    return capitalised or len(set(filter(str.isalpha, unknown))) > 2


def _is_title_phrase(line: Line, model: Line, symbols: Symbols) -> bool:
    text, words = line.unquoted[:_GLANCE], _prose(line, symbols)
    if not words or _ground_words(line.words) > len(words) / 2:
        return False
    characters = [each for each in text if each not in PADDING]
    unknown = [each for each in characters if each not in symbols.tiles]
    capitalised = text[:3].isalpha() and text[:3].istitle() and 2 * sum(map(text.count, _GROUND)) < len(characters)
    wordy = len(set(unknown)) > 1 and 2 * len(unknown) >= len(characters)
    excess = abs(len(symbols.cells(line)) - len(symbols.cells(model)))
    if excess <= 1 and symbols.is_packed(line) and not _GROUND.isdisjoint(text):
        return False
    if excess:
        return capitalised or wordy
    if symbols.is_packed(line):
        return capitalised and wordy
    return wordy and 2 * len(words) > len(line.words)


def _is_rock_row(line: Line, model: Line, symbols: Symbols) -> bool:
    """Whether a line beside the map that begins with # is a row, with or without a typo."""
    cells, width = symbols.cells(line), len(symbols.cells(model))
    if symbols.spell(line):
        if len(cells) == 1:
            return width == 1
        is_figures = any(map(looks_numeric, cells[1:])) and not _ground_words(cells[1:])  # as in "# 4 x 3"
        return not (is_figures and symbols.is_packed(model) and not symbols.is_packed(line))
    text, words = line.unquoted[:_GLANCE], _prose(line, symbols)
    if re.search(r"\S ?[:=] \S", text) and symbols.tiles.keys().isdisjoint(":="):
        return False
    if words and not symbols.is_packed(line):
        return len(cells) == width and not symbols.is_packed(model) and _ground_words(cells[1:]) >= len(words)
    characters = [each for each in text[1:] if each not in PADDING]
    known = sum(each in symbols.tiles or each in _GROUND for each in characters)
    if words:
        return not _GROUND.isdisjoint(text[1:]) and (len(cells) == width or 2 * known > len(characters))
    same_layout = len(cells) == width and symbols.is_packed(line) == symbols.is_packed(model)
    return same_layout or 2 * known > len(characters) or (known > 0 and len(line.text) == len(model.text))


def _is_stray_row(line: Line, model: Line, symbols: Symbols) -> bool:
    """Whether a line that begins with #, among the settings, can only have been meant as a row."""
    cells = symbols.cells(line)
    fits = len(cells) == len(symbols.cells(model)) and symbols.spell(line)
    return fits and set(cells) != {"#"} and _is_rock_row(line, model, symbols)


def _banners(rows: list[Line], model: Line, symbols: Symbols) -> set[int]:
    """The numbers of the lines of #### that decorate comments: wider or narrower than the map, and apart from it."""
    banners: set[int] = set()
    width = len(symbols.cells(model))
    for inwards in (rows, rows[::-1]):
        run: list[int] = []
        for line, following in pairwise(inwards):
            if line.unquoted.strip("#") or len(line.unquoted) == width:
                break
            run.append(line.number)
            if abs(following.number - line.number) > 1:
                banners.update(run)
                run = []
    return banners


def _refuse_boxed_comment(rows: list[Line], comments: list[Line]) -> None:
    """Lines of #### around a comment, and as wide as the map, may be decoration or rocks."""
    for pair in (rows[:2], rows[-2:]):
        is_box = len(pair) == 2 and all(len(line.text) > 1 and not line.text.strip("#") for line in pair)
        if is_box and any(pair[0].number < comment.number < pair[1].number for comment in comments):
            raise pair[0].refusal("this may be rocks or a box around a comment; remove the box, or move the comment")


def _prose(line: Line, symbols: Symbols) -> list[str]:
    """The runs of letters that are neither symbols nor one letter repeated."""
    runs = _LETTERS.findall(line.unquoted[:_GLANCE])
    return [run for run in runs if len(set(run)) > 1 and not symbols.tiles.keys() >= set(run)]


def _ground_words(words: Sequence[str]) -> int:
    return sum(word in _GROUND for word in words)
