"""The algorithm in a few lines."""

from collections.abc import Sequence

from pygame import Rect

from simulator.ui.drawing.widgets import Ui, take_top


def draw_pseudocode(lines: Sequence[str], ui: Ui, rect: Rect) -> None:
    inside = ui.panel(rect, "PSEUDOCODE")
    height = min(ui.px(26), inside.height // len(lines))
    size = ui.steady_size([[(text, "ink")] for text in lines], min(15, height / ui.unit / 1.25), inside.width)
    for text in lines:
        ui.spans([(text, "ink")], take_top(inside, height).midleft, size)
