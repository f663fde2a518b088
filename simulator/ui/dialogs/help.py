"""Every key of the window."""

from collections.abc import Sequence
from functools import partial

from pygame import Rect

from simulator.ui.drawing.widgets import Key, Ui, columns, take_bottom, take_left, take_top
from simulator.ui.state.screen import Dialog

ROW, LOWEST_ROW, HEADING, AROUND = 28, 23, 28, 116
MOUSE = "Point at a cell for its values. Click the chart to go to an episode. Scroll to zoom; drag or Shift+arrows pan."


class Help(Dialog):
    """Each line is also a button. A window too small for all the groups shows them a page at a time."""

    def __init__(self, groups: dict[str, Sequence[Key]]) -> None:
        self.groups, self.page = groups, 0

    def bindings(self) -> Sequence[Key]:
        listed = [each for group in self.groups.values() for each in group]
        paging = [Key("", name, "", partial(self.scroll, by)) for name, by in (("pageup", -1), ("pagedown", 1))]
        return [*paging, *(each._replace(action=partial(self.run, each)) for each in listed)]

    def run(self, pressed: Key) -> None:
        self.dismiss()
        if not {"h", "escape"} & set(pressed.names.split()):
            pressed.action()

    def scroll(self, by: int) -> None:
        self.page += by

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(1080), ui.px(ROW * max(map(len, self.groups.values())) + AROUND)

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside, gap = self.frame(ui, rect, "Keys: press one, or click it"), ui.px(8)
        foot = take_bottom(inside, ui.px(28))
        room = max(1, (inside.height - ui.px(HEADING)) // ui.px(LOWEST_ROW))
        lists = [(name, keys[at : at + room]) for name, keys in self.groups.items() for at in range(0, len(keys), room)]
        height = min(ui.px(ROW), (inside.height - ui.px(HEADING)) // max(len(keys) for _, keys in lists))
        widths = [_caps_width(ui, keys) + max(ui.width(each.help, 13) for each in keys) for _, keys in lists]
        across = len(lists) if sum(widths) + gap * len(lists) <= inside.width else max(1, inside.width // max(widths))
        pages = -(-len(lists) // across)
        shown = slice(self.page % pages * across, (self.page % pages + 1) * across)
        if pages > 1:
            more = f"Page {self.page % pages + 1} of {pages} (PageDown)"
            ui.button(take_left(foot, ui.px(200), gap), more, partial(self.scroll, 1), size=13)
        ui.label(ui.first_fitting([MOUSE], 13, foot.width), foot.midleft, 13, ui.theme.quiet)
        for (heading, keys), column in zip(lists[shown], columns(inside, widths[shown], gap), strict=True):
            ui.label(heading, take_top(column, ui.px(HEADING)).midleft, 14, ui.theme.quiet, bold=True)
            caps = _caps_width(ui, keys)
            for each in keys:
                row = take_top(column, height)
                if ui.clickable(row, partial(self.run, each)):
                    ui.fill(ui.theme.page, row)
                ui.key_cap(each.cap, row.midleft, each.lit)
                ui.label(each.help, (row.left + caps, row.centery), 13, room=row.width - caps)


def _caps_width(ui: Ui, keys: Sequence[Key]) -> int:
    return max(ui.cap_width(each.cap) for each in keys) + ui.px(8)
