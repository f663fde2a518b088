"""The lines of a level file that are not map: settings, legend lines, title and note."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from simulator.errors import InputError
from simulator.settings import ALL_SETTINGS, Setting, Value, show_value
from simulator.world.format.lines import DELIMITERS, PADDING, Line, excerpt, unquote
from simulator.world.format.symbols import can_be_symbol, looks_numeric, parse_reward
from simulator.world.map_keys import MAP_KEYS
from simulator.world.tiles import BASIC_KINDS, KIND_NAMES, KINDS, Tile

FORMAT = 1
LONGEST_TEXT = 500
SPACE = "space"  # its name in a legend
TEXT_KEYS = ("title", "note")
KEYS = (*TEXT_KEYS, "format", *MAP_KEYS, *ALL_SETTINGS)

_GREEK = {"α": "alpha", "γ": "gamma", "ε": "epsilon", "λ": "lambda"}
# What other programs call a key or a kind. These are only suggested.
_OTHER_NAMES = {"discount": "gamma", "learning-rate": "alpha", "lr": "alpha", "eps": "epsilon", "noise": "slip"}
_OTHER_NAMES |= {"reward": "step", "living-reward": "step", "goal": "terminal", "name": "title"}
_OTHER_KINDS = {"wall": "rock", "goal": "terminal", "cliff": "pit", "hole": "pit", "empty": "grass", "floor": "grass"}
_JOINERS = "\u200c\u200d"  # invisible, but part of Persian words and of emoji
_KEY = r"(?:--)?[^\W\d_][\w -]{0,40}?"
_ENTRY = re.compile(rf"(\S|{_KEY})[^\S\n]*+[:=：＝][,;]?\s*+")
_TWO_CELLS = re.compile(rf"({_KEY}) *+[{DELIMITERS}]\s*+")
_KIND = re.compile(rf"((?ai:{'|'.join(KIND_NAMES)}))(?![^\W\d])[\s,;]*")
_LONG_SYMBOL = re.compile(rf"([^\s#]\S{{1,29}}?) *+[:=：＝][,;]?\s*+(?={_KIND.pattern})")
_FORMAT = Setting("format", 0, "version of the level format", limits=(1, 10**9), whole=True)
# What version 1.0 knew. A line with no colon that begins with any other key was a title there, and still is.
_FIRST_KEYS = """title note format wind step pit terminal slip payout algorithm versus seed gamma exploration epsilon
epsilon-decay temperature temperature-decay alpha alpha-decay half-life lambda traces n-steps planning-steps
evaluation-episodes sampling policy features block-size tilings initial-q max-steps sweeps initial-values""".split()  # noqa: SIM905
_FIRST_WORDS = """arrival exit q-learning sarsa expected-sarsa double-q n-step-sarsa monte-carlo dyna-q q-lambda
sarsa-lambda td0 td-lambda td-policy-iteration policy-evaluation value-iteration q-iteration
policy-iteration auto epsilon-greedy softmax none time visits decay 1/k replacing accumulating
episodes uniform random optimal learner table one-hot blocks tiles coordinates synchronous in-place
zero""".split()  # noqa: SIM905


class Entry(NamedTuple):
    """A `key: value` line. The key is a setting's name or a legend's symbol."""

    line: Line
    key: str
    value: str
    offset: int  # of the value in the line's unquoted text
    comment: str  # what follows the value
    is_legend: bool

    @property
    def names_kind(self) -> bool:
        return self.is_legend and bool(_KIND.match(self.value))


@dataclass
class Header:
    entries: dict[str, Entry] = field(default_factory=dict)
    values: dict[str, Value] = field(default_factory=dict)  # rules and learner settings
    texts: dict[str, str] = field(default_factory=dict)  # title and note
    legend: dict[str, Tile] = field(default_factory=dict)
    map_values: dict[str, Any] = field(default_factory=dict)  # by the names in MAP_KEYS


def find_entry(line: Line) -> Entry | None:
    """The line as a key and a value, if it has that shape. The key may be unknown."""
    text = line.unquoted
    long = _LONG_SYMBOL.match(text)
    if long and not (can_be_symbol(long[1]) and (long[1] in KIND_NAMES or key_name(long[1]) not in KEYS)):
        long = None
    match = long or _ENTRY.match(text)
    if not match:
        match = _TWO_CELLS.match(text)
        if not match or len(match[1]) == 1 or key_name(match[1]) not in KEYS:
            return None
    rest = text[match.end() :]
    key = match[1] if long or (len(match[1]) == 1 and _KIND.match(rest)) else key_name(match[1])
    # A title may hold a #, so only a wide gap starts a comment there.
    value = rest.partition("  # " if key in TEXT_KEYS else "#")[0].rstrip(PADDING)
    entry = Entry(line, key, unquote(value), match.end(), rest[len(value) :], bool(long) or len(key) == 1)
    if entry.is_legend and not entry.names_kind and not re.match(r"[-+−]?[^\W_]", value):
        return None
    if key == "#" and not value.lower().startswith(tuple(KIND_NAMES[kind] for kind in BASIC_KINDS)):
        return None  # a comment, such as "#: key to the symbols"
    return entry


def legend_key(symbol: str) -> str:
    return SPACE if symbol == " " else symbol


def legend_value(tile: Tile) -> str:
    reward = "" if tile.reward is None else show_value(tile.reward)
    return " ".join(filter(None, (KIND_NAMES[tile.kind], tile.target, reward)))


def legend_line(tile: Tile) -> str:
    return f"{legend_key(tile.symbol)}: {legend_value(tile)}"


def key_name(typed: str) -> str:
    if len(typed) == 1:
        return _GREEK.get(typed, typed)
    return re.sub(r"[\s_-]+", "-", typed.lower()).strip("-").ljust(2, "-")


def nearest_key(key: str, cutoff: float = 0.6, keys: Sequence[str] = KEYS) -> str | None:
    return _OTHER_NAMES.get(key) or next(iter(difflib.get_close_matches(key, keys, 1, cutoff)), None)


def refuse_setting_without_colon(line: Line, is_title: bool = False) -> None:
    """`slip 0.2` must not pass for a title, nor `moves 8` for a row."""
    if found := _without_colon(line, _FIRST_KEYS if is_title else KEYS):
        raise line.refusal(f"a setting needs a colon; write {excerpt(found)}", len(line.unquoted.split()[0]))


def title_notice(line: Line) -> str:
    """A notice for a title that looks like a setting, such as `moves 8`. Version 1.0 read it as a title."""
    found = _without_colon(line, [key for key in KEYS if key not in _FIRST_KEYS], cutoff=1)
    return found and f"{excerpt(line.unquoted)} is the title; if it is meant as a setting, write {excerpt(found)}"


def _without_colon(line: Line, keys: Sequence[str], cutoff: float = 0.8) -> str:
    """The setting that the line would be with a colon, if any."""
    words = line.unquoted[:200].split()
    for count in range(1, min(len(words), 3)):
        key, value = nearest_key(key_name(" ".join(words[:count])), cutoff, keys), " ".join(words[count:])
        known = value.lower() in _words_of(key or "") and (key not in _FIRST_KEYS or value.lower() in _FIRST_WORDS)
        if key and (all(map(looks_numeric, words[count:])) or known):
            return f"{key}: {value}"
    return ""


def may_be_title(entry: Entry, literally: bool) -> bool:
    """Whether a top line of two cells, such as "Walls, pits and rocks", is not surely a setting.

    A spreadsheet leaves no space after its comma.
    """
    before = entry.line.unquoted[: entry.offset]
    if entry.key in _FIRST_KEYS or entry.is_legend or _ENTRY.match(before):
        return False
    try:
        _read_value(entry, Header())
    except InputError:
        return True
    return literally or before.endswith(" ")


def one_line(text: str) -> str:
    """A title or note with single spaces and no control characters."""
    composed = unicodedata.normalize("NFC", text[: 10 * LONGEST_TEXT])
    printable = "".join(each if each.isprintable() or each in _JOINERS else " " for each in composed)
    return " ".join(printable.split())[:LONGEST_TEXT].rstrip()


def read_header(entries: Iterable[Entry]) -> Header:
    header = Header()
    # A newer format may have keys unknown here, so its number is looked at first.
    for entry in sorted(entries, key=lambda entry: entry.key != "format"):
        if entry.key in header.entries:
            first = header.entries[entry.key].line.number
            raise entry.line.refusal(f"{entry.key} is already set on line {first}; remove one of the two")
        if not entry.is_legend and entry.key not in KEYS:
            raise entry.line.refusal(_unknown_key(entry))
        header.entries[entry.key] = entry
        try:
            _read_value(entry, header)
        except InputError as error:
            raise entry.line.refusal(str(error), entry.offset) from None
    return header


def _read_value(entry: Entry, header: Header) -> None:
    if entry.is_legend:
        header.legend[entry.key] = _legend_tile(entry.key, entry.value)
    elif entry.key in TEXT_KEYS:
        header.texts[entry.key] = one_line(entry.value)
    elif entry.key in MAP_KEYS:
        header.map_values[entry.key] = () if entry.value.lower() == "none" else MAP_KEYS[entry.key].parse(entry.value)
    elif entry.key != "format":
        header.values[entry.key] = ALL_SETTINGS[entry.key].parse(entry.value)
    elif (version := _FORMAT.parse(entry.value)) != FORMAT:
        raise InputError(f"this level has format {version}, and this version reads format {FORMAT}; upgrade Cliffwalk")


def _legend_tile(symbol: str, meaning: str) -> Tile:
    if not can_be_symbol(symbol):
        raise InputError(f"{symbol!r} cannot be a symbol; use a letter or a sign")
    match = _KIND.match(meaning)
    if not match:
        meant = f"terminal {meaning}" if looks_numeric(meaning) else _OTHER_KINDS.get(meaning.lower(), "terminal 1")
        example = f"{symbol}: {meant}"
        kinds = ", ".join(KIND_NAMES)
        raise InputError(f"{excerpt(meaning)} is not a kind of tile; write one of {kinds}, as in {excerpt(example)}")
    kind, reward, target = KIND_NAMES.index(match[1].lower()), meaning[match.end() :], ""
    if KINDS[kind].jumps:
        target, reward = [*re.split(r"[\s;]+|,\s*", reward, maxsplit=1), ""][:2]
        if not can_be_symbol(target):
            raise InputError(f"a jump names the symbol of the cell that it leads to, as in '{symbol}: jump a 10'")
    return Tile(kind, parse_reward(reward) if reward else None, " " if symbol == SPACE else symbol, target)


def _unknown_key(entry: Entry) -> str:
    nearest = nearest_key(entry.key) or next((word for word in entry.key.split("-") if word in KEYS), None)
    if entry.key in KIND_NAMES or _KIND.match(entry.value):
        mend = "a legend line is one symbol and then a kind, as in 'w: rock'"
    elif entry.key in ("episodes", "runs"):
        mend = f"it belongs on the command line, as --{entry.key}"
    elif not entry.value.strip("\"'\\"):
        mend = "a map needs no heading; remove this line, or begin it with '# ' or 'title: '"
    elif entry.value.startswith(("[", "{")) or "([" in entry.value:
        mend = "if this is the map, keep one whole list of rows in the file, and no other code"
    elif nearest:
        mend = f"did you mean {nearest}?"
    else:
        mend = "begin a comment with '# ' or a title with 'title: '. The keys are " + ", ".join(KEYS)
    return f"unknown key {excerpt(entry.key.strip('-'))}; {mend}"


def _words_of(key: str) -> tuple[str, ...]:
    return ALL_SETTINGS[key].words if key in ALL_SETTINGS else ()
