"""The algorithm in a few lines."""

from typing import TYPE_CHECKING

from pygame import Rect

from simulator.ui.drawing.widgets import Ui, take_top

if TYPE_CHECKING:
    from simulator.ui.state.app import App


def stage_of(phase: float) -> int:
    """Which of a step's three parts is being shown."""
    return min(int(phase * 3), 2)


def draw_pseudocode(app: "App", ui: Ui, rect: Rect) -> None:
    lines = app.runner.method.pseudocode
    inside = ui.panel(rect, "PSEUDOCODE")
    height = min(ui.px(26), inside.height // len(lines))
    size = ui.steady_size([[(text, "ink")] for text in lines], min(15, height / ui.unit / 1.25), inside.width)
    for text in lines:
        ui.spans([(text, "ink")], take_top(inside, height).midleft, size)
