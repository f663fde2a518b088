"""Which lines of a level file are header, title, comments and map.

A line that may be a row with a typo in it counts as a row, so that it is refused rather than dropped.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from simulator.errors import InputError
from simulator.world.format.floor import as_characters
from simulator.world.format.header import (
    KEYS,
    Entry,
    Header,
    find_entry,
    may_be_title,
    read_header,
    refuse_setting_without_colon,
)
from simulator.world.format.lines import PADDING, Line, filled_lines, split_lines
from simulator.world.format.lists import find_list
from simulator.world.format.stages import Heading, find_headings
from simulator.world.format.symbols import (
    BORROWED_TILES,
    DEFAULT_TILES,
    LAKE_TILES,
    Symbols,
    defined_tiles,
    looks_numeric,
)
from simulator.world.tiles import START

_SIZE = re.compile(r"([1-9][0-9]{0,3})(?:(?:[\s,;]+|\s*[x×]\s*)([0-9]{1,4}))?")
_IMPORT = re.compile(r"(?:from \S+ )?import \S")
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
    wrapping: list[Line] = field(default_factory=list)  # a list's lines or a size line; dropped with the rows
    headings: list[Heading] = field(default_factory=list)  # the lines that begin the later maps

    @property
    def maps(self) -> list[list[Line]]:
        """The rows of each stage."""
        fences = [-math.inf, *(heading.line.number for heading in self.headings), math.inf]
        return [[row for row in self.rows if above < row.number < below] for above, below in pairwise(fences)]


def read_outline(text: str, source: str, first: int = 1, literally: bool = False) -> Outline:
    """`first` is the number of the first line. `literally` leaves out the forms of other people's maps."""
    lines = [line for line in filled_lines(text, source, first) if not _SEPARATOR_HINT.fullmatch(line.unquoted)]
    if not lines:
        raise InputError(f"{source}, line 1, column 1: the file is empty; write a map such as S..T")
    if literally:
        return _plain(lines, literally=True)
    spaces = enumerate(split_lines(text), first)
    blanks = [Line(source, number, raw) for number, raw in spaces if raw and not raw.strip(" ")]
    if headings := find_headings(lines):
        taken = {heading.line.number for heading in headings}
        lines = [line for line in lines if line.number not in taken]
        if not lines:
            raise headings[0].line.refusal("the file has no map; add rows such as S..T above and below this line")
        return replace(_with_floor(_plain(lines), blanks), headings=headings)
    return _listed(lines) or _sized(lines, blanks) or _with_floor(_plain(lines), blanks)


def _listed(lines: list[Line]) -> Outline | None:
    """The map as a list, if the rest of the file is header, comments and imports."""
    listing = find_list(lines)
    if listing is None:
        return None
    taken = {line.number for line in listing.lines}
    entries, others = _split_off_entries([line for line in lines if line.number not in taken])
    imports = [line for line in others if _IMPORT.match(line.text)]
    comments = [line for line in others if _has_hash(line)]
    if len(imports) + len(comments) < len(others) or any(entry.key == "[" for entry in entries):
        return None
    header = read_header(entries)
    symbols = Symbols(defined_tiles(header.legend), BORROWED_TILES)
    rows = [row if row.cells or row.words else row.with_cells(row.raw) for row in listing.rows]
    rows = as_characters(rows, [], symbols, has_margins=False) or rows
    return _lake_if_it_is(Outline(header, symbols, False, None, comments, rows, [*imports, *listing.lines]))


def _sized(lines: list[Line], blanks: list[Line]) -> Outline | None:
    """The map below a line that gives its size."""
    top = next((line for line in lines if not _has_hash(line) and not find_entry(line)), None)
    size = top and _SIZE.fullmatch(top.unquoted)
    if not top or not size or top is lines[-1] or top.unquoted == "1":
        return None
    try:
        outline = _with_floor(_plain([line for line in lines if line is not top]), blanks)
    except InputError:
        return None
    height, width = len(outline.rows), len(outline.symbols.cells(outline.rows[0]))
    fits = len(outline.symbols.cells(top)) == width
    if outline.rows[0].number < top.number or (fits and outline.header.legend.keys() >= set(top.words)):
        return None
    if sorted(map(int, size.groups(size[1]))) == sorted((height, width)):
        return replace(outline, wrapping=[top])
    if size[2] and not fits:
        raise top.refusal(f"this is not the size of the map below, {height} × {width}; correct the line, or remove it")
    return None


def _with_floor(outline: Outline, blanks: list[Line]) -> Outline:
    if outline.is_lake:  # its floor is F
        return outline
    symbols, title = outline.symbols, outline.title
    if title and _shares_unknown_symbols(title, outline.rows, symbols):
        outline = replace(outline, title=None, rows=[title, *outline.rows])
    rows = outline.rows
    walls = [line for line in outline.comments if _may_be_floor(line, rows[0], symbols)]
    is_foreign = not all(map(symbols.spell, rows))
    among = [line for line in walls if is_foreign or rows[0].number < line.number < rows[-1].number]
    surely = sorted([*rows, *(line for line in among if len(line.raw) == len(rows[0].raw))], key=lambda row: row.number)
    if floored := as_characters(surely, [*walls, *blanks], symbols):
        numbers = {row.number for row in floored}
        comments = [line for line in outline.comments if line.number not in numbers]
        outline = replace(outline, rows=floored, comments=comments)
    return _lake_if_it_is(outline)


def _shares_unknown_symbols(line: Line, rows: list[Line], symbols: Symbols) -> bool:
    """A line of letters is a row after all, if it is as wide as the others and they have its letters too."""
    if len(symbols.cells(line)) != len(symbols.cells(rows[0])) and len(line.raw) != len(rows[0].raw):
        return False
    unknown = set(filter(str.isalpha, line.text)).difference(symbols.tiles)
    return any(not unknown.isdisjoint(row.text) and not symbols.spell(row) for row in rows)


def _may_be_floor(comment: Line, row: Line, symbols: Symbols) -> bool:
    if _prose(comment, symbols) or any(map(looks_numeric, comment.words)):
        return len(comment.text) == len(row.text) and comment.text.endswith("#")
    return True


def _lake_if_it_is(outline: Outline) -> Outline:
    if outline.header.legend:
        return outline
    lake, used = Symbols(LAKE_TILES), set[str]()
    for row in outline.rows:
        used.update(outline.symbols.cells(row))
        if not lake.tiles.keys() >= used:
            return outline
    return replace(outline, symbols=lake, is_lake=True) if used - {"S", "s"} else outline


def _plain(lines: list[Line], literally: bool = False) -> Outline:
    entries, others = _split_off_entries(lines, literally)
    header = read_header(entries)
    usual = Symbols(defined_tiles(header.legend), () if literally else BORROWED_TILES, literally)
    symbols = Symbols(LAKE_TILES) if not header.legend and _is_lake(others, usual) else usual

    model = _model_row(others, symbols)
    if model is None:
        raise lines[-1].refusal("the file has no map; add rows such as S..T below this line")
    legend = {entry.line.number for entry in entries if entry.is_legend}  # it may have been pasted above the title
    top = next((line for line in lines if not _has_hash(line) and line.number not in legend), model)
    # G is a symbol only where the map has one, so that it does not make a row of "Gusts".
    has_goal = any("G" in line.text.upper() for line in others if line is not top and not _has_hash(line))
    in_title = symbols if has_goal or symbols.spell(top) else Symbols(symbols.defined)
    is_titled = top.number < model.number and top in others and _is_title(top, model, in_title)
    if top.number < model.number and top in others and not symbols.spell(top) and not literally:
        refuse_setting_without_colon(top, is_titled)
    if is_titled:
        others.remove(top)

    # The map lies between two header lines, or an end of the file.
    fences = [entry.line.number for entry in entries] + [top.number] * is_titled
    above = max((number for number in fences if number < model.number), default=lines[0].number - 1)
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
    is_lake = symbols is not usual and all(map(symbols.spell, rows))
    return Outline(header, symbols if is_lake else usual, is_lake, top if is_titled else None, comments, rows)


def _split_off_entries(lines: list[Line], literally: bool = False) -> tuple[list[Entry], list[Line]]:
    found = [find_entry(line) for line in lines]
    top = next((i for i, entry in enumerate(found) if not (_has_hash(lines[i]) or (entry and entry.is_legend))), 0)
    if lines and (entry := found[top]) and may_be_title(entry, literally):
        found[top] = None
    # With = or : in the legend, a row such as S==T has the shape of a setting.
    signs = {entry.key for entry in found if entry and entry.names_kind}
    characters = {*signs, *map(str.swapcase, signs), *Symbols(DEFAULT_TILES).tiles, *PADDING, *"0123456789+-"}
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
            if usual.spell(line) and not fits_lake and not (lake.spell(line) and "G" in line.text.upper()):
                return False
            frozen |= fits_lake and not usual.spell(line)
    return frozen


def _model_row(lines: list[Line], symbols: Symbols) -> Line | None:
    """The line that is most surely a row. Doubtful lines are compared with it."""
    starts = {symbol for symbol, tile in symbols.tiles.items() if tile.kind == START}
    best, best_score = None, (False, False, False)
    for line in lines:
        spelled = symbols.spell(line)
        has_start = spelled and not starts.isdisjoint(symbols.cells(line))
        is_figures = _has_hash(line) and any(map(looks_numeric, line.words))  # as in "# 4 x 3"
        score = (has_start, has_start or (spelled and not is_figures), not _has_hash(line))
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
        if line.text.upper() == "# G" and symbols.tiles["G"] not in symbols.defined:
            return width == 2 or len(model.text) == 3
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
