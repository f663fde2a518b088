"""Level -> level text, changing as little as possible of the text that it was read from."""

from collections.abc import Mapping
from contextlib import suppress

import numpy as np

from algorithms.mdp import Floats
from simulator.errors import InputError
from simulator.settings import RULE_SETTINGS, show_value
from simulator.world.header import Header, one_line
from simulator.world.level import KIND_NAMES, Level, Tile
from simulator.world.lines import DELIMITERS, PADDING, split_lines, unquote
from simulator.world.outline import Outline, read_outline
from simulator.world.parse import default_title, parse_level
from simulator.world.spelling import completed_legend, spelled_tiles, used_tiles
from simulator.world.symbols import USUAL_TILES, Symbols

_BARE_MAP = "S\n"


def map_symbols(level: Level) -> list[list[str]]:
    """[row][column]: each cell's symbol, as the level's text has it."""
    symbols: list[list[str]] = np.array([tile.symbol for tile in spelled_tiles(level)], object)[level.cells].tolist()
    return symbols


def level_text(level: Level, source: str = "level") -> str:
    """Text from which `parse_level(text, source)` gives this level back.

    An unedited level gives its own text, with a title line added if it was named after another file than `source`.
    """
    if _describes(level.text, level, source):
        return level.text
    with suppress(InputError):
        outline = read_outline(level.text, source)
        text = _revised(level.text, outline, level, source)
        if not outline.comments or _describes(text, level, source):
            return text
        # Beside the edited map, a comment such as "# . ." would be taken for a row.
        lines = split_lines(level.text)
        for comment in outline.comments:
            if not (comment.text.startswith("# ") and comment.text[2:5].isalpha()) or "." in comment.words:
                lines[comment.number - 1] = f"# comment: {comment.text}"
        text = _revised("\n".join(lines), outline, level, source)
        if _describes(text, level, source):
            return text
    return _revised(_BARE_MAP, read_outline(_BARE_MAP, source), level, source)


def _describes(text: str, level: Level, source: str) -> bool:
    try:
        read = parse_level(text, source)
    except InputError:
        return False
    return (
        (read.title, read.note, read.rules, read.wind) == (level.title, level.note, level.rules, level.wind)
        and read.options == level.options
        and np.array_equal(read.kinds, level.kinds)
        and np.array_equal(_own_rewards(read), _own_rewards(level), equal_nan=True)
    )


def _own_rewards(level: Level) -> Floats:
    """NaN where a tile follows the rules, which differs from paying the same by its own reward."""
    return np.array([tile.meaning[1] for tile in level.tiles], np.float64)[level.cells]


def _revised(text: str, outline: Outline, level: Level, source: str) -> str:
    """`text`, with the lines that no longer hold for `level` replaced."""
    lines = [[line] for line in split_lines(text)]
    old, tiles = outline.header, used_tiles(level)
    legend = completed_legend(old.legend, tiles)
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

    rows = _row_texts(level, outline, Symbols([*USUAL_TILES, *legend.values()]), tiles)
    for index, line in enumerate(outline.rows):
        lines[line.number - 1] = rows[index:] if line is outline.rows[-1] else rows[index : index + 1]

    added = [f"{key}: {value}" for key, value in wanted.items() if key not in old.entries]
    top = outline.rows[0].number
    header_lines = [entry.line for entry in old.entries.values()] + ([outline.title] if outline.title else [])
    above = [line.number for line in header_lines if line.number < top]
    if above:
        lines[max(above) - 1] += added
    elif added:
        lines[top - 1][:0] = [*added, ""]
    return ("\r\n" if "\r\n" in text else "\n").join(line for group in lines for line in group)


def _header_for(level: Level, old: Header, legend: Mapping[str, Tile]) -> Header:
    """What the text has to say. A default is written out only if it was before."""
    rules = {name: level.rules.get(name) for name in RULE_SETTINGS}
    kept = {name: value for name, value in rules.items() if name in old.values or value != RULE_SETTINGS[name].default}
    texts = {"title": level.title} | ({"note": level.note} if level.note or "note" in old.texts else {})
    return Header(values={**kept, **level.options}, texts=texts, legend=dict(legend), wind=level.wind)


def _stated(header: Header) -> dict[str, str]:
    """A header's values in one spelling, by key."""
    stated = {key: _quoted_if_needed(one_line(text)) for key, text in header.texts.items()}
    stated |= {key: show_value(value) for key, value in header.values.items()}
    if header.wind or "wind" in header.entries:
        stated["wind"] = " ".join(map(str, header.wind)) or "none"
    for symbol, tile in header.legend.items():
        kind, reward = tile.meaning
        stated[symbol] = KIND_NAMES[kind] + ("" if reward is None else f" {show_value(float(reward))}")
    return stated


def _quoted_if_needed(text: str) -> str:
    survives = text == unquote(text).strip(PADDING) and not text.startswith("#")
    return text if survives else '"' + text.replace('"', '""') + '"'


def _row_texts(level: Level, outline: Outline, symbols: Symbols, tiles: list[Tile]) -> list[str]:
    """The map, indented and separated as it was. Numbers turn a packed map into a separated one."""
    rows, indent = map_symbols(level), outline.rows[0].indent
    separated = next((line for line in outline.rows if len(line.words) > 1), None)
    if separated is None and all(tile.symbol in symbols.tiles for tile in tiles):
        return [indent + "".join(row) for row in rows]
    between = separated.text[: separated.offset_of_word(1)].replace(separated.words[0], "", 1) if separated else ""
    for delimiter in DELIMITERS[::-1]:
        if delimiter in between:
            gap = delimiter + " " * between.endswith(" ")
            return [indent + gap.join(row) for row in rows]
    widths = np.array([len(tile.symbol) for tile in spelled_tiles(level)])[level.cells].max(axis=0).tolist()
    return [indent + " ".join(map(str.rjust, row, widths)) for row in rows]
