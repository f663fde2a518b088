"""Text in the colours of its terms, wrapped, and equations set under one another."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from pygame import Rect

from simulator.explain.update import Line
from simulator.ui.drawing.widgets import BOLD_ROLES, SMALLEST_TYPE, Ui, take_top

AT_SPACES = r"(?= )"
AT_SIGNS = r"(?= [+=≈] )"


def line_width(ui: Ui, line: Line, size: float) -> int:
    return sum(ui.width(text, size, role in BOLD_ROLES) for text, role in line)


def wrap(ui: Ui, line: Line, size: float, width: int, breaks: str = AT_SPACES) -> list[Line]:
    """A piece between two breaks that is wider than `width` still gets one line."""
    pieces: list[Line] = [[]]
    for text, role in line:
        first, *rest = re.split(breaks, text)
        pieces[-1].append((first, role))
        pieces += [[(each, role)] for each in rest]
    lines: list[Line] = []
    for piece in filter(None, pieces):
        if lines and line_width(ui, longer := _joined(lines[-1] + piece), size) <= width:
            lines[-1] = longer
        else:
            lines.append(_joined([(piece[0][0].lstrip(), piece[0][1]), *piece[1:]]))
    return [each for each in lines if each]


def _joined(line: Line) -> Line:
    groups = groupby((span for span in line if span[0]), key=lambda span: span[1])
    return [("".join(text for text, _ in spans), role) for role, spans in groups]


def draw_text(ui: Ui, line: Line, room: Rect, size: float, breaks: str = AT_SPACES) -> bool:
    """Write at the top of `room`, which shrinks. Returns False, and writes nothing, if it does not all fit."""
    lines, height = wrap(ui, line, size, room.width, breaks), ui.line_height(size)
    if len(lines) * height > room.height or any(line_width(ui, each, size) > room.width for each in lines):
        return False
    for each in lines:
        ui.spans(each, take_top(room, height).midleft, ui.type_px(size))
    return True


def sizes_from(size: float) -> list[float]:
    """Type sizes to try, from this one down to the smallest that is allowed."""
    return [*range(round(size), SMALLEST_TYPE, -1), SMALLEST_TYPE]


def draw_equation(ui: Ui, name: str, steps: Sequence[Line], room: Rect, size: float) -> None:
    """`name = … = … = result`, at the top of `room`, which shrinks. Short of room, steps share rows or are left out."""
    sizes = sizes_from(size)
    for each in sizes[:4]:
        widest = ui.width(f"{name} ", each) + max((line_width(ui, step, each) for step in steps), default=0)
        if widest <= room.width and _draw_steps(ui, name, steps, room, each):
            return
    for allowed in (sizes[:4], sizes):
        for kept in _shorter_forms(steps, complete=allowed is not sizes):
            for each in allowed:
                if _draw_steps(ui, name, kept, room, each):
                    return


def _shorter_forms(steps: Sequence[Line], complete: bool) -> Iterator[Sequence[Line]]:
    yield steps
    if len(steps) > 2:
        *before, last, result = steps
        ending = [*last, (" ", "ink"), *result]
        yield [*before, ending]
        if not complete:
            yield [steps[0], ending]
            yield [ending]
    if not complete:
        yield steps[-1:]


def _indented(ui: Ui, row: Line, size: float, width: int) -> Line:
    longer: Line = [("    ", "ink"), *row]
    return longer if line_width(ui, longer, size) <= width else row


def _draw_steps(ui: Ui, name: str, steps: Sequence[Line], room: Rect, size: float) -> bool:
    indent, height = ui.width(f"{name} ", size), ui.line_height(size)
    rows = [row for step in steps for row in wrap(ui, step, size, room.width - indent, AT_SIGNS)]
    rows = [_indented(ui, row, size, room.width - indent) if row[0][0].startswith("+") else row for row in rows]
    if len(rows) * height > room.height or any(line_width(ui, row, size) > room.width - indent for row in rows):
        return False
    for index, row in enumerate(rows):
        x, y = take_top(room, height).midleft
        ui.spans([(name * (index == 0), "ink")], (x, y), ui.type_px(size))
        ui.spans(row, (x + indent, y), ui.type_px(size))
    return True
