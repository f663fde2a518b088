"""A map written as a Python or JSON list: of rows, or of lists of cells. Nothing is evaluated."""

import re
from typing import NamedTuple

from simulator.world.format.header import KEYS, key_name
from simulator.world.format.lines import TOO_LARGE, Line
from simulator.world.level import LONGEST_SIDE

_OPENING = re.compile(
    r"""(?:(["']?\w[^=\[\]]{0,60}?(?:\[[\w\[\]]*\])?) *[=:] *)?(?:[\w.]{1,40}\( *)?(?=\[|\($|\(["'(])"""
)
# A string, a bracket, a comment, or a cell without quotes, which may be a #.
_TOKEN = re.compile(r"""(["'])(.*?)\1|[\[\]()]|(#(?![,\]]|[^"']*\]).*)|[^\s,;\[\]()]+""")
_CLOSING = re.compile(r"[^\[\"']*|, *dtype=.*")  # what may follow the list on its last line


class Listing(NamedTuple):
    rows: list[Line]
    lines: list[Line]  # those of the file that the list takes up


def find_list(lines: list[Line]) -> Listing | None:
    for index, line in enumerate(lines):
        opening = _OPENING.match(line.text)
        if opening and key_name(opening[1] or "") not in KEYS:
            return _read(lines[index:], opening.end())
    return None


def _read(lines: list[Line], offset: int) -> Listing | None:
    """Each innermost list is a row, unless the only list is one of strings. Rows may go without the outer brackets."""
    lists: list[Line] = []
    items: list[Line | str] = []  # of the list that is open: a string as a line, and anything else as typed
    depth = 0
    for count, line in enumerate(lines, 1):
        for token in _TOKEN.finditer(line.text, offset if count == 1 else 0):
            if token[0] in "[(":
                depth, items = depth + 1, []
            elif token[0] in "])":
                depth -= 1
                if depth == 0 and not lists and all(isinstance(item, Line) for item in items):
                    lists = [item for item in items if isinstance(item, Line) and item.raw]
                elif items:
                    cells = [item if isinstance(item, str) else item.text or " " for item in items]
                    lists.append(line.with_cells(cells, packed=False))
                items = []
            elif token[1]:
                items.append(Line(line.source, line.number, token[2]))
            elif not token[3]:
                items.append(token[0])
            if max(len(items), len(lists)) > LONGEST_SIDE:
                raise line.refusal(f"{TOO_LARGE}; shorten the list", token.start())
            if depth == 0:
                if not _CLOSING.fullmatch(line.text, token.end()):
                    return None
                break
        following = lines[count].text if count < len(lines) else ""
        if depth == 0 and not following.startswith("["):
            return Listing(lists, lines[: count + (following == ")")]) if lists else None
    return None
