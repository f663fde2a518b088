"""What a lesson adds to the window: a panel of words, a worked example, and a dot for each scene."""

import re
from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from algorithms.mdp import NONE
from algorithms.update import Update
from simulator.explain.numbers import brief
from simulator.explain.update import Line, Role
from simulator.lessons.lesson import Example
from simulator.ui.drawing.theme import mix
from simulator.ui.drawing.widgets import Ui, columns, rows, take_bottom, take_left, take_right, take_top
from simulator.ui.panels.equations import draw_text, line_width, sizes_from, wrap
from simulator.ui.panels.update import draw_update
from simulator.world.world import World

LARGEST_TYPE, DOT = 26, 19
LONGEST_FORMULA = 44  # letters; the type shrinks a little to keep one on a line
_TERMS = re.compile(
    r"(?P<chance>\b[pπ]\([^()]*\)|\bp\b)|(?P<reward>\b[rR]\b)|(?P<read>\b[vVqQ]\*?\([sS]′[^()]*\))|(?P<ink>.)"
)


def _line(text: str) -> Line:
    """A formula has the colours that its terms have on the map."""
    if "=" not in text and "←" not in text:
        return [(text, "ink")]
    roles: dict[str | None, Role] = {"chance": "chance", "reward": "reward", "read": "read", "ink": "ink"}
    return [(match[0], roles[match.lastgroup]) for match in _TERMS.finditer(text)]


def draw_words(text: str, working: str, revealed: bool, ui: Ui, rect: Rect) -> None:
    """Room is kept for the `working`, so that nothing moves when it is revealed."""
    room = ui.panel(rect).inflate(-ui.px(8), -ui.px(14))
    asked = [_line(each) for each in text.splitlines()]
    lines = asked + [_line(each) for each in [""] * bool(text and working) + working.splitlines()]

    def height(line: Line, size: float) -> int:
        return round((len(wrap(ui, line, size, room.width)) + 0.3) * ui.line_height(size))

    def fits(size: float, whole: bool) -> bool:
        formulas = [
            each for each in lines if whole and len(each) > 1 and sum(len(text) for text, _ in each) <= LONGEST_FORMULA
        ]
        across = all(line_width(ui, wrap(ui, each, size, 10**6)[0], size) <= room.width for each in formulas)
        return across and sum(height(each, size) for each in lines) <= room.height

    sizes = sizes_from(LARGEST_TYPE)
    tries = [*((size, True) for size in sizes[:11]), *((size, False) for size in sizes[6:])]
    size = next((size for size, whole in tries if fits(size, whole)), sizes[-1])
    take_top(room, max(0, room.height - sum(height(each, size) for each in lines)) // 2)
    for line in lines if revealed else asked:
        draw_text(ui, line, take_top(room, height(line, size)), size)


def draw_example(world: World, example: Example, titles: Sequence[str], hidden: bool, ui: Ui, rect: Rect) -> None:
    table, workings = columns(rect, [1, 1.9], ui.px(12))
    _draw_table(example, hidden, ui, table)
    places = rows(workings, [1] * len(example.updates), ui.px(12))
    for title, update, place in zip(titles, example.updates, places, strict=False):
        if hidden:  # which entry it reads is part of the question
            room = ui.panel(place)
            ui.label(title, take_top(room, ui.px(44)).midleft, 22, room=room.width, bold=True)
            ui.label(f"{_entry(example, update)} ← ?", room.center, 34, anchor="centre", room=room.width)
        else:
            draw_update(world, update, ui, place, words=(title, ""))


def _entry(example: Example, update: Update) -> str:
    assert update.write
    action = "" if update.write.a == NONE else f", {example.actions[update.write.a]}"
    return f"{update.write.table}({example.states[update.write.s]}{action})"


def _draw_table(example: Example, hidden: bool, ui: Ui, rect: Rect) -> None:
    room, theme, first = ui.panel(rect), ui.theme, example.updates[0]
    step, is_q = first.step, first.write is not None and first.write.a != NONE
    after = [example.states[step.s_next], *example.actions[example.a_next :][: example.a_next != NONE]]
    story = ",  ".join([example.states[step.s], *[example.actions[step.a]] * is_q, ""])
    ending = ",  ".join(["", *(["the end"] if step.done else after)])
    experience: Line = [(story, "written"), (f"reward {brief(step.r)}", "reward"), (ending, "read")]
    foot = take_bottom(room, ui.px(96), ui.px(12))
    ui.label("The experience", take_top(foot, ui.px(30)).midleft, 17, theme.quiet)
    any(draw_text(ui, experience, foot, size) for size in sizes_from(LARGEST_TYPE))

    reads = {(step.s_next, max(read.a, 0)) for each in example.updates for read in each.reads if not hidden}
    texts = [["Q", *example.actions] if is_q else ["", "V"]]
    texts += [[name, *map(brief, row)] for name, row in zip(example.states, example.table, strict=True)]
    room.inflate_ip(0, min(0, ui.px(90) * len(texts) - room.height))
    places = [columns(row, [1] * len(texts[0]), ui.px(6)) for row in rows(room, [1] * len(texts), ui.px(6))]
    widest = max((text for row in texts for text in row), key=lambda text: ui.width(text, 30, True))
    size = next((each for each in sizes_from(30) if ui.width(widest, each, True) < places[0][0].width), 0)
    for s, (row, boxes) in enumerate(zip(texts, places, strict=True), -1):
        for a, (text, box) in enumerate(zip(row, boxes, strict=True), -1):
            lit = theme.written if (s, a) == step[:2] else theme.read if (s, a) in reads else None
            if min(s, a) >= 0:
                ui.fill(lit or theme.raised, box)
            ink = theme.panel if lit else theme.ink if min(s, a) >= 0 else theme.quiet
            ui.label(text, box.center, size, ink, room=box.width, bold=bool(lit), anchor="centre")


def draw_progress(
    wordings: Sequence[str], present: int, headings: Sequence[str], go: Callable[[int], object], ui: Ui, rect: Rect
) -> None:
    """The first of the `wordings` that fits, and dots to click on."""
    pitch = min(ui.px(DOT), rect.width // 2 // len(headings))
    dots = take_right(rect, pitch * len(headings), ui.px(12))
    ui.label(ui.first_fitting(wordings, 14, rect.width), rect.midleft, 14, ui.theme.quiet)
    for index, heading in enumerate(headings):
        place = take_left(dots, pitch)
        lit = ui.clickable(place, partial(go, index), heading) or index == present
        ui.canvas.disc(ui.theme.ink if lit else mix(ui.theme.page, ui.theme.quiet, 0.35), place.center, pitch * 0.28)
