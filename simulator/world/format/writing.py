"""Level -> level text, changing as little as possible of the text that it was read from."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest

import numpy as np

from simulator.errors import InputError
from simulator.settings import RULE_SETTINGS, show_value
from simulator.world.format.header import Header, legend_value, one_line
from simulator.world.format.lines import DELIMITERS, MODIFIERS, PADDING, Line, characters, split_lines, unquote
from simulator.world.format.outline import Outline, read_outline
from simulator.world.format.parse import default_title, parse_level
from simulator.world.format.spelling import completed_legend, spelled_tiles, used_tiles
from simulator.world.format.symbols import Symbols, defined_tiles, is_word, looks_numeric
from simulator.world.level import Level, Tile
from simulator.world.map_keys import MAP_KEYS
from simulator.world.tiles import TERMINAL

_BARE_MAP = "S\n"


def map_symbols(level: Level) -> list[list[str]]:
    """[row][column]: each cell's symbol, as the level's text has it."""
    symbols: list[list[str]] = np.array([tile.symbol for tile in spelled_tiles(level)], object)[level.cells].tolist()
    return symbols


def level_text(level: Level, source: str = "level") -> str:
    """Text from which `parse_level(text, source)` gives this level back.

    An unedited level gives its own text, with a title line added if it was named after another file than `source`.
    """
    for text in _drafts(level, source):
        if _describes(text, level, source):
            return text
    return _afresh(level, source)


def _drafts(level: Level, source: str) -> Iterator[str]:
    """Texts that may describe the level, those that keep most of its own text first."""
    yield level.text
    try:
        outline = read_outline(level.text, source)
    except InputError:
        return
    if not outline.is_lake:
        yield _revised(level.text, outline, level, source, outline.header.legend, rows=None)
    # Beside the edited map, a comment such as "# . ." would be taken for a row.
    guarded = split_lines(level.text)
    for comment in outline.comments:
        if not (comment.text.startswith("# ") and comment.text[2:5].isalpha()) or "." in comment.words:
            guarded[comment.number - 1] = f"# comment: {comment.text}"
    for plainly in (False, True):
        legend = _legend_for(level, outline.header.legend, plainly)
        rows = _row_texts(level, [] if plainly or outline.rows[0].cells else outline.rows, legend)
        for text in (level.text, "\n".join(guarded)):
            yield _revised(text, outline, level, source, legend, rows)


def _afresh(level: Level, source: str) -> str:
    legend = _legend_for(level, {}, plainly=True)
    outline = read_outline(_BARE_MAP, source)
    return _revised(_BARE_MAP, outline, level, source, legend, _row_texts(level, [], legend))


def _legend_for(level: Level, old: Mapping[str, Tile], plainly: bool) -> dict[str, Tile]:
    """`plainly` names the first numbers too, so that they are not taken for floor, a size or column numbers."""
    tiles = used_tiles(level)
    kept = {symbol: tile for symbol, tile in old.items() if not is_word(symbol) and not MODIFIERS.match(symbol)}
    if plainly:
        spelled = spelled_tiles(level)
        numbers = [tile for tile in tiles if looks_numeric(tile.symbol) and tile.kind == TERMINAL]
        named = [*numbers[:1], *(spelled[index] for index in level.cells[0])]
        kept |= {tile.symbol: tile for tile in named if looks_numeric(tile.symbol)}
    return completed_legend(kept, tiles)


def _describes(text: str, level: Level, source: str) -> bool:
    try:
        read = parse_level(text, source)
    except InputError:
        return False
    same_header = (read.title, read.note, read.options) == (level.title, level.note, level.options)
    return same_header and read.same_world(level)


def _revised(
    text: str, outline: Outline, level: Level, source: str, legend: Mapping[str, Tile], rows: list[str] | None
) -> str:
    """`text`, with the header lines that no longer hold for `level` replaced, and the map too if `rows` are given."""
    lines = [[line] for line in split_lines(text)]
    old = outline.header
    stated = _stated(old)
    wanted = _stated(_header_for(level, old, legend))
    if "title" not in stated:
        if outline.title:
            lines[outline.title.number - 1] = [f"title: {wanted.pop('title')}"]
        elif level.title == default_title(source):
            del wanted["title"]

    for key, entry in old.entries.items():
        if key in stated and wanted.get(key) != stated[key]:
            start = entry.line.indent + entry.line.unquoted[: entry.offset]
            comment = entry.comment and "  # " + entry.comment.lstrip(PADDING + "#")
            lines[entry.line.number - 1] = [f"{start}{wanted[key]}{comment}"] if key in wanted else []

    if rows is not None:
        _replace_maps(lines, outline, level, rows)

    added = [f"{key}: {value}" for key, value in wanted.items() if key not in old.entries]
    top = min(line.number for line in (*outline.wrapping, outline.rows[0]))
    header_lines = [entry.line for entry in old.entries.values()] + ([outline.title] if outline.title else [])
    above = [line.number for line in header_lines if line.number < top]
    if above:
        lines[max(above) - 1] += added
    elif added:
        lines[top - 1][:0] = [*added, ""]
    return ("\r\n" if "\r\n" in text else "\n").join(line for group in lines for line in group)


def _replace_maps(lines: list[list[str]], outline: Outline, level: Level, rows: list[str]) -> None:
    """Put each new row in the place of an old one, so that comments stay where they are."""
    for line in (*outline.wrapping, *outline.rows):
        lines[line.number - 1] = []
    for old, later in zip_longest(outline.headings, level.later):
        if old and (later is None or (old.unit, old.after) != (later.unit, later.after)):
            comment = "".join(old.line.text.partition("#")[1:])
            lines[old.line.number - 1] = [f"{old.line.indent}{later.heading}  {comment}".rstrip()] if later else []
    maps = [rows[top : top + level.rows] for top in range(0, len(rows), level.rows)]
    for old_rows, new_rows in zip(outline.maps, maps, strict=False):
        for index, line in enumerate(old_rows):
            lines[line.number - 1] += new_rows[index:] if line is old_rows[-1] else new_rows[index : index + 1]
    for later, new_rows in list(zip(level.later, maps[1:], strict=True))[len(outline.headings) :]:
        lines[outline.rows[-1].number - 1] += ["", later.heading, *new_rows]


def _header_for(level: Level, old: Header, legend: Mapping[str, Tile]) -> Header:
    """What the text has to say. A default is written out only if it was before."""
    rules = {name: level.rules.get(name) for name in RULE_SETTINGS}
    kept = {name: value for name, value in rules.items() if name in old.values or value != RULE_SETTINGS[name].default}
    texts = {"title": level.title} | ({"note": level.note} if level.note or "note" in old.texts else {})
    map_values = {key: getattr(level, key) for key in MAP_KEYS if getattr(level, key) or key in old.map_values}
    return Header(values={**kept, **level.options}, texts=texts, legend=dict(legend), map_values=map_values)


def _stated(header: Header) -> dict[str, str]:
    """A header's values in one spelling, by key."""
    stated = {key: _quoted_if_needed(one_line(text)) for key, text in header.texts.items()}
    stated |= {key: show_value(value) for key, value in header.values.items()}
    stated |= {key: MAP_KEYS[key].text(value) for key, value in header.map_values.items()}
    return stated | {key: legend_value(tile) for key, tile in header.legend.items()}


def _quoted_if_needed(text: str) -> str:
    survives = text == unquote(text).strip(PADDING) and not text.startswith("#")
    return text if survives else '"' + text.replace('"', '""') + '"'


def _row_texts(level: Level, old: list[Line], legend: Mapping[str, Tile]) -> list[str]:
    """All the maps, indented and separated as the `old` rows were. Numbers turn a packed map into a separated one."""
    cells, spelled = np.concatenate(level.maps), [tile.symbol for tile in spelled_tiles(level)]
    rows, indent = np.array(spelled, object)[cells].tolist(), old[0].indent if old else ""
    separated = next((line for line in old if len(line.words) > 1), None)
    known = Symbols(defined_tiles(legend)).tiles
    if separated is None and all(
        tile.symbol in known and len(characters(tile.symbol)) == 1 for tile in used_tiles(level)
    ):
        return [indent + "".join(row) for row in rows]
    between = separated.text[: separated.offset_of_word(1)].replace(separated.words[0], "", 1) if separated else ""
    for delimiter in DELIMITERS[::-1]:
        if delimiter in between:
            gap = delimiter + " " * between.endswith(" ")
            return [indent + gap.join(row) for row in rows]
    widths = np.array([len(symbol) for symbol in spelled])[cells].max(axis=0).tolist()
    return [indent + " ".join(map(str.rjust, row, widths)) for row in rows]
