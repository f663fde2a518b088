"""The line above the map: a note, and the colour scale."""

from pygame import Rect

from simulator.explain.names import names
from simulator.explain.update import Span
from simulator.judging.answers import ExactAnswer
from simulator.ui.board.camera import View
from simulator.ui.board.cell_style import SMALLEST_FOUR_NUMBERS, SMALLEST_ONE_NUMBER, SMALLEST_THREE_LINES
from simulator.ui.board.overlays import Scale, is_detailed
from simulator.ui.drawing.widgets import Action, Ui, columns, take_right
from simulator.ui.panels.data import PanelData

SIZE, SMALLEST_SIZE = 13.5, 12


def exact_legend(data: PanelData, answer: ExactAnswer, view: View) -> str:
    """Explains the exact answer's marks, of those that cells of this size have room for."""
    runners, layer = data.session.runners, data.display.layer_for(data.session.runners)
    targets = {
        each.description: names(runners)[slot] for slot in data.display.slots(runners) if (each := data.answers[slot])
    }
    parts = [f"Exact{f' for {name}' * (len(targets) > 1)}: {target}." for target, name in targets.items()]
    if answer.endless:
        parts.append(f"{answer.endless:,} cells have no finite value.")
    if layer in ("q", "v") and is_detailed(view):
        if view.size >= (SMALLEST_FOUR_NUMBERS if layer == "q" else SMALLEST_ONE_NUMBER):
            all_three = layer == "v" and view.size >= SMALLEST_THREE_LINES
            parts.append("Cells: learned, exact, error." if all_three else "Cells: errors.")
        parts.append("Circled: a wrong action.")
    if data.display.paths:
        parts.append(f"Dotted: {'where the exact policy goes' if answer.stream else 'the exact path'}.")
    return " ".join(parts)


def height_of_note(ui: Ui, text: str, width: int) -> int:
    """0 if it fits on one line."""
    return 0 if _is_one_line(ui, text, width) else ui.paragraph_height(text, SIZE, width) + ui.px(4)


def _is_one_line(ui: Ui, text: str, width: int) -> bool:
    return "\n" not in text and ui.width(text[:400], SMALLEST_SIZE) <= width


def draw_note(note: Span, scale: Scale | None, on_click: Action | None, ui: Ui, rect: Rect) -> None:
    text, colour = note[0], getattr(ui.theme, note[1])
    if on_click:
        ui.clickable(rect, on_click)
    if not _is_one_line(ui, text, rect.width):
        ui.paragraph(text, rect, SIZE, colour)
        return
    taken = ui.label(text, rect.midleft, SIZE, colour, room=rect.width)
    if scale:
        _draw_scale(ui, take_right(rect, rect.width - taken - ui.px(12)), scale)


def _draw_scale(ui: Ui, room: Rect, scale: Scale) -> None:
    """The colour scale, if there is room for it."""
    low, high = scale.ends
    low = f"{scale.meaning}  {low}"
    before, after = (ui.width(each, 12) + ui.px(6) for each in (low, high))
    if before + ui.px(72) + after <= room.width:
        ui.label(high, take_right(room, after).midright, 12, ui.theme.quiet, anchor="right")
        ramp, shades = take_right(room, ui.px(72)), scale.ramp[2::3]
        ramp.inflate_ip(0, ui.px(10) - ramp.height)
        for place, colour in zip(columns(ramp, [1] * len(shades), 0), shades, strict=True):
            ui.fill(colour, place, 0)
        ui.label(low, take_right(room, before).midleft, 12, ui.theme.quiet)
