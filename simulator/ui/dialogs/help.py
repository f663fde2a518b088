"""Every key of the window."""

from collections.abc import Sequence
from functools import partial

from pygame import Rect

from simulator.ui.dialogs.menu import ROW
from simulator.ui.drawing.widgets import Key, Ui, columns, take_top
from simulator.ui.state.screen import Dialog


class Help(Dialog):
    """Each line is also a button."""

    def __init__(self, groups: dict[str, Sequence[Key]]) -> None:
        self.groups = groups

    def bindings(self) -> Sequence[Key]:
        listed = [each for group in self.groups.values() for each in group]
        return [each._replace(action=partial(self.run, each)) for each in listed]

    def run(self, pressed: Key) -> None:
        self.dismiss()
        if not {"h", "escape"} & set(pressed.names.split()):
            pressed.action()

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(1040), ui.px(ROW) * max(map(len, self.groups.values())) + ui.px(130)

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, "Keys: press one, or click it")
        mouse = (
            "Point at a cell for its exact values. Click the chart to go to an episode. Scroll to zoom; drag to pan."
        )
        ui.label(mouse, (inside.left, inside.bottom - ui.px(12)), 13, ui.theme.quiet, room=inside.width)
        height = min(ui.px(ROW), (inside.height - ui.px(56)) // max(map(len, self.groups.values())))
        for (heading, keys), column in zip(
            self.groups.items(), columns(inside, [1] * len(self.groups), ui.px(12)), strict=True
        ):
            ui.label(heading, take_top(column, ui.px(26)).midleft, 12, ui.theme.quiet, bold=True)
            caps = max(ui.cap_width(each.cap) for each in keys) + ui.px(12)
            for each in keys:
                row = take_top(column, height)
                if ui.clickable(row, partial(self.run, each)):
                    ui.fill(ui.theme.page, row)
                ui.key_cap(each.cap, (row.left + ui.px(2), row.centery), each.lit)
                ui.label(each.help, (row.left + caps, row.centery), 13, room=row.width - caps)
