"""The lines above the map: the task with the colour legend, and a note."""

from collections.abc import Sequence

from pygame import Rect

from simulator.explain.names import names
from simulator.explain.update import Span
from simulator.judging.answers import ExactAnswer
from simulator.ui.board.camera import View
from simulator.ui.board.labels import SMALLEST_FOR_ALL, SMALLEST_FOR_TEXT, SMALLEST_FOR_THREE_LINES
from simulator.ui.board.overlays import is_detailed
from simulator.ui.board.scale import Legend
from simulator.ui.drawing.theme import Colour
from simulator.ui.drawing.widgets import Ui, columns, take_right, take_top
from simulator.ui.panels.data import PanelData

TASK_SIZES, NOTE_SIZES, LEGEND_SIZE = (18, 16, 14), (16, 15, 14, 13), 13
RAMP_WIDTH, ROOM_FOR_SWATCHES = 72, 700


def exact_legend(data: PanelData, answer: ExactAnswer, view: View) -> str:
    """Explains the exact answer's marks, of those that cells of this size have room for."""
    runners, layer = data.session.runners, data.display.layer_for(data.session.runners)
    targets = {
        each.description: names(runners)[slot] for slot in data.display.slots(runners) if (each := data.answers[slot])
    }
    parts = [f"Exact{f' for {name}' * (len(targets) > 1)}: {target}." for target, name in targets.items()]
    if answer.endless:
        parts.append(f"{answer.endless:,} cells have no finite value.")
    if layer in ("best", "q", "v") and is_detailed(view):
        if view.size >= (SMALLEST_FOR_ALL if layer != "v" else SMALLEST_FOR_TEXT):
            all_three = layer == "v" and view.size >= SMALLEST_FOR_THREE_LINES
            parts.append("Cells: learned, exact, error." if all_three else "Cells: errors.")
        parts.append("Circled: a wrong action.")
    if data.display.paths and data.runner.method.target != "policy":
        parts.append(f"Dotted: {'where the exact policy goes' if answer.stream else 'the exact path'}.")
    return " ".join(parts)


def draw_note(task: Sequence[str], note: Span, legend: Legend | None, ui: Ui, rect: Rect) -> None:
    """`task` has ever shorter wordings. A note that needs both lines takes the task's place."""
    text, colour = note[0], getattr(ui.theme, note[1])
    size = next((size for size in NOTE_SIZES if ui.width(text[:400], size) <= rect.width), None)
    if size is None:
        ui.paragraph(text, rect, NOTE_SIZES[-1], colour)
        return
    line = take_top(rect, rect.height * 13 // 24)
    ui.label(text, rect.midleft, size, colour)
    if legend:
        _draw_legend(ui, line, legend)
    wordings = ((each, size) for each in task for size in TASK_SIZES if ui.width(each, size) <= line.width)
    wording, size = next(wordings, ("", 0))
    ui.label(wording, line.midleft, size)


def _draw_legend(ui: Ui, line: Rect, legend: Legend) -> None:
    """Cut it off the right of the line."""

    def write(text: str) -> None:
        place = take_right(line, ui.width(text, LEGEND_SIZE), ui.px(6))
        ui.label(text, place.midleft, LEGEND_SIZE, ui.theme.quiet)

    def paint(colours: Sequence[Colour], width: int) -> None:
        strip = take_right(line, ui.px(width), ui.px(6))
        strip.inflate_ip(0, ui.px(12) - strip.height)
        for place, colour in zip(columns(strip, [1] * len(colours), 0), colours, strict=True):
            ui.fill(colour, place, 0)

    if legend.ramp:
        write(legend.ends[1])
        paint(legend.ramp[:: max(1, len(legend.ramp) // 12)], RAMP_WIDTH)
        write(f"  {legend.ends[0]}")
    for label, colour in legend.swatches if line.width > ui.px(ROOM_FOR_SWATCHES) else ():
        paint([colour], 14)
        write(f"  {label}")
    if legend.ramp or legend.swatches:
        write(f"  {legend.meaning}")
