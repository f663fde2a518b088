"""A list to choose from."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from pygame import Rect

from simulator.ui.drawing.theme import LEARNERS, WHITE
from simulator.ui.drawing.widgets import Action, Key, Ui, take_left, take_right, take_top
from simulator.ui.state.screen import Dialog

ROW = 27


class MenuItem(NamedTuple):
    name: str
    detail: str
    group: str
    action: Action


class Menu(Dialog):
    def __init__(self, title: str, items: Sequence[MenuItem], chosen: int, opener: str, width: int, slot: int) -> None:
        """The key that opened it also closes it. The chosen row has the colour of the learner in `slot`."""
        self.title, self.items, self.chosen, self.first = title, items, chosen, 0
        self.opener, self.width, self.colour = opener, width, LEARNERS[slot]

    def bindings(self) -> Sequence[Key]:
        return [
            Key("↑", "up", "", partial(self.scroll, -1), repeats=True),
            Key("↓", "down", "", partial(self.scroll, 1), repeats=True),
            Key("Enter", "return space", "", lambda: self.choose(self.chosen)),
            Key("", self.opener, "", self.dismiss),
        ]

    def scroll(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.items)

    def choose(self, index: int) -> None:
        self.dismiss()
        self.items[index].action()

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(self.width), ui.px(ROW) * len(self.items) + ui.px(64)

    def draw(self, ui: Ui, rect: Rect) -> None:
        room = max(1, (rect.height - ui.px(56)) // ui.px(ROW))
        more = f" ({self.chosen + 1} of {len(self.items)})" if room < len(self.items) else ""
        inside = self.frame(ui, rect, self.title + more)
        self.first = min(max(self.first, self.chosen - room + 1), self.chosen)
        for index, item in islice(enumerate(self.items), self.first, self.first + room):
            row, chosen = take_top(inside, ui.px(ROW)), index == self.chosen
            if ui.clickable(row, partial(self.choose, index)) or chosen:
                ui.fill(self.colour if chosen else ui.theme.raised, row)
            row.inflate_ip(-ui.px(20), 0)
            name, group = take_left(row, ui.px(185)), take_right(row, ui.px(90))
            quiet = WHITE if chosen else ui.theme.quiet
            ui.label(item.name, name.midleft, 14, WHITE if chosen else None, room=name.width - ui.px(8), bold=True)
            ui.label(item.detail, row.midleft, 13, quiet, room=row.width)
            if index == self.first or item.group != self.items[index - 1].group:
                ui.label(item.group, group.midright, 12, quiet, room=group.width, anchor="right")
