"""A method in a few lines."""

from collections.abc import Sequence

from pygame import Rect

from algorithms.method import Method
from simulator.ui.drawing.widgets import Key, Ui, take_left, take_top
from simulator.ui.state.screen import Dialog

SIZES = (20, 17, 15, 13)  # of the type
AROUND = (56, 76)  # the room that the frame takes, across and down


class Pseudocode(Dialog):
    def __init__(self, method: Method) -> None:
        self.method = method

    def bindings(self) -> Sequence[Key]:
        return [Key("", "a return space", "", self.dismiss)]

    def _measure(self, ui: Ui) -> tuple[float, tuple[int, int]]:
        """The largest type that fits in the window, and the dialog's size with it."""
        lines, window = self.method.pseudocode, ui.canvas.surface.get_rect().inflate(-ui.px(24), -ui.px(24))
        for size in SIZES:
            width = max(ui.px(420), *(ui.width(line, size) for line in lines)) + ui.px(AROUND[0])
            height = ui.px(1.6 * size) * len(lines) + ui.px(AROUND[1])
            if width <= window.width and height <= window.height:
                break
        return size, (width, height)

    def size(self, ui: Ui) -> tuple[int, int]:
        return self._measure(ui)[1]

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside, size = self.frame(ui, rect, self.method.title), self._measure(ui)[0]
        take_left(inside, ui.px(12))
        for line in self.method.pseudocode:
            ui.label(line, take_top(inside, ui.px(1.6 * size)).midleft, size, room=inside.width)
