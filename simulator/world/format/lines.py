"""The lines of a level file and the cells on a line, as typed or as a spreadsheet saves them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from simulator.errors import InputError
from simulator.world.level import LONGEST_SIDE

MAX_LINES = 20_000
LONGEST_LINE = 50_000
TOO_LARGE = f"a map has at most {LONGEST_SIDE:,} × {LONGEST_SIDE:,} cells"
DELIMITERS = ",;\t"
PADDING = DELIMITERS + " \v\f\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"

# What changes the character before it: accents, variation selectors, a keycap, skin tones.
MODIFIERS = re.compile("[\u0300-\u036f\ufe00-\ufe0f\u20e3\U0001f3fb-\U0001f3ff]")
_CHARACTER = re.compile(f".(?:{MODIFIERS.pattern}|\u200d.)*+")
_QUOTED = re.compile(r'"((?:[^"]++|"")*+)"')
_SEPARATING_COMMA = re.compile(r",(?:(?![0-9])|(?<![0-9],))")
_WORD_BETWEEN_COMMAS = re.compile(r'(?<=")[-+−]?[0-9]++,[0-9]++(?=")|[^\s,;"]+')
_WORD_WITH_DECIMAL_COMMAS = re.compile(r'[^\s;"]+')


@dataclass(frozen=True)
class Line:
    source: str
    number: int  # from 1, as editors count
    raw: str
    cells: Sequence[str] | None = None  # where they are not simply its words or characters
    packed: bool = False  # whether those cells are characters, so that a digit is no number

    def with_cells(self, cells: Sequence[str], packed: bool = True) -> "Line":
        return replace(self, cells=cells, packed=packed)

    @cached_property
    def text(self) -> str:
        """Without indentation or a spreadsheet's empty cells at either end."""
        return self.raw.strip(PADDING)

    @cached_property
    def indent(self) -> str:
        return self.raw[: len(self.raw) - len(self.raw.lstrip(PADDING))]

    @cached_property
    def unquoted(self) -> str:
        """The text without a spreadsheet's quotes around its cells."""
        if not self.text.startswith('"'):
            return self.text
        return _QUOTED.sub(lambda quoted: quoted[1].replace('""', '"'), self.text, LONGEST_SIDE).strip(PADDING)

    @cached_property
    def words(self) -> list[str]:
        """What stands between separators."""
        return self._word.findall(self.text)

    def offset_of_word(self, index: int) -> int:
        return next(islice(self._word.finditer(self.text), index, None)).start()

    def refusal(self, message: str, offset: int = 0) -> InputError:
        """An error at `offset` characters into the text."""
        return InputError(f"{self.source}, line {self.number}, column {len(self.indent) + offset + 1}: {message}")

    @cached_property
    def _word(self) -> re.Pattern[str]:
        """Commas are decimal if each is between digits and something else separates the cells."""
        decimal = not _SEPARATING_COMMA.search(self.text) and any(gap in self.text for gap in " \t;\xa0")
        return _WORD_WITH_DECIMAL_COMMAS if decimal else _WORD_BETWEEN_COMMAS


def characters(text: str) -> Sequence[str]:
    """As the eye counts them: an emoji is one, however it is composed."""
    return text if text.isascii() else _CHARACTER.findall(text)


def split_lines(text: str) -> list[str]:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def filled_lines(text: str, source: str, first: int = 1) -> list[Line]:
    """The lines that hold more than spaces and empty cells, numbered from `first`."""
    filled = (
        Line(source, number, raw)
        for number, raw in enumerate(split_lines(text), first)
        if len(raw) > LONGEST_LINE or (raw and _WORD_BETWEEN_COMMAS.search(raw.strip(PADDING)))
    )
    lines = list(islice(filled, MAX_LINES + 1))
    if len(lines) > MAX_LINES:
        limits = f"{LONGEST_SIDE:,} rows and {MAX_LINES:,} lines in all"
        raise lines[-1].refusal(f"a level has at most {limits}; shorten the file")
    for line in lines:
        if len(line.raw) > LONGEST_LINE:
            limits = f"{LONGEST_SIDE:,} cells and {LONGEST_LINE:,} characters"
            raise InputError(f"{source}, line {line.number}, column {LONGEST_LINE + 1}: a line has at most {limits}")
    return lines


def unquote(value: str) -> str:
    quoted = _QUOTED.fullmatch(value)
    return quoted[1].replace('""', '"') if quoted else value


def excerpt(text: str) -> str:
    """Some of the user's text, safe to print."""
    return repr(text if len(text) <= 40 else text[:37] + "...")
