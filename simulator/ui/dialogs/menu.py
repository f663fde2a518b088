"""A list to choose from. It runs down columns, under headings, and says more about one item at the foot."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from pygame import Rect, Surface

from simulator.ui.drawing.widgets import Action, Key, Ui, columns, take_bottom, take_right, take_top
from simulator.ui.state.screen import Dialog

LEAST_WIDTH, WIDTH, COLUMN, HEADING, FOOT, GAP = 640, 1256, 200, 30, 58, 8
ROW, CARD = 30, 112  # an item's height, and its least with a picture
AROUND = 58 + FOOT + GAP  # the height of all but the list


class MenuItem(NamedTuple):
    name: str
    detail: str
    group: str  # its heading, which the items next to it may share
    action: Action
    picture: Callable[[int, int], Surface] | None = None  # draws one that fits in a width and height


class Spot(NamedTuple):
    """Where an item lies in the list."""

    column: int
    top: int
    height: int
    headed: bool


class Menu(Dialog):
    def __init__(self, title: str, items: Sequence[MenuItem], chosen: int, opener: str) -> None:
        """`opener` is the key that opened the menu, which also closes it."""
        self.title, self.items, self.chosen, self.opener = title, items, chosen, opener
        self.first = 0  # the column at the left
        self._spots: list[Spot] = []
        self._pictures: dict[tuple[int, tuple[int, int]], Surface] = {}

    def bindings(self) -> Sequence[Key]:
        return [
            Key("↑", "up", "", partial(self.scroll, -1), repeats=True),
            Key("↓", "down", "", partial(self.scroll, 1), repeats=True),
            Key("←", "left", "", partial(self.cross, -1), repeats=True),
            Key("→", "right", "", partial(self.cross, 1), repeats=True),
            Key("Enter", "return space", "", lambda: self.choose(self.chosen)),
            Key("", self.opener, "", self.dismiss),
        ]

    def scroll(self, by: int) -> None:
        self.chosen = (self.chosen + by) % len(self.items)

    def cross(self, by: int) -> None:
        """Go to the nearest item in the next column."""
        if spots := self._spots:
            here = spots[self.chosen]
            column = (here.column + by) % (spots[-1].column + 1)
            there = [index for index, spot in enumerate(spots) if spot.column == column]
            self.chosen = min(there, key=lambda index: abs(spots[index].top - here.top))

    def choose(self, index: int) -> None:
        self.dismiss()
        self.items[index].action()

    def size(self, ui: Ui) -> tuple[int, int]:
        """The least height that shows all the columns. A menu with pictures fills the window."""
        across, down = ui.canvas.surface.get_size()
        width, most = min(ui.px(WIDTH), across - ui.px(24)), down - ui.px(24 + AROUND)
        fitting = (width - ui.px(32)) // ui.px(COLUMN)
        pictures = any(item.picture for item in self.items)
        heights = () if pictures else range(ui.px(HEADING + 8 * ROW), most, ui.px(ROW))
        height = next((each for each in heights if self._arrange(ui, each)[-1].column < fitting), most)
        needed = (self._arrange(ui, height)[-1].column + 1) * ui.px(COLUMN + 2 * GAP) + ui.px(32)
        return width if pictures else min(width, max(needed, ui.px(LEAST_WIDTH))), height + ui.px(AROUND)

    def _arrange(self, ui: Ui, height: int) -> list[Spot]:
        """A group begins a new column, unless all of it fits below the one before."""
        spots: list[Spot] = []
        column, top, heading = 0, 0, ui.px(HEADING)
        card = max(ui.px(ROW), (height - heading) // max(1, (height - heading) // ui.px(CARD)))
        for _, group in groupby(self.items, lambda item: item.group):
            sizes = [card if item.picture else ui.px(ROW) for item in group]
            if top and top + heading + sum(sizes) > height:
                column, top = column + 1, 0
            top += heading
            for index, size in enumerate(sizes):
                if index and top + size > height:
                    column, top = column + 1, heading
                spots.append(Spot(column, top, size, index == 0))
                top += size
            top += ui.px(GAP)
        return spots

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, self.title)
        foot = take_bottom(inside, ui.px(FOOT), ui.px(GAP))
        spots = self._spots = self._arrange(ui, inside.height)
        total, at = spots[-1].column + 1, spots[self.chosen].column
        shown = min(total, max(1, inside.width // ui.px(COLUMN)))
        self.first = min(max(self.first, at - shown + 1), at, total - shown)
        lanes, described = columns(inside, [1] * shown, ui.px(GAP)), self.chosen
        for index, spot in enumerate(spots):
            if 0 <= spot.column - self.first < shown:
                lane = lanes[spot.column - self.first]
                place = Rect(lane.left, lane.top + spot.top, lane.width, spot.height)
                if spot.headed:
                    middle = place.left + ui.px(10), place.top - ui.px(HEADING / 2)
                    ui.label(self.items[index].group, middle, 13, ui.theme.quiet, room=place.width - ui.px(10))
                described = index if self._draw_item(ui, place, index) else described
        ui.fill(ui.theme.raised, take_top(foot, 1, ui.px(9)), 0)
        if shown < total:
            for arrow, by in (("→", 1), ("←", -1)):
                place = take_right(foot, ui.px(40), ui.px(GAP)).inflate(0, -ui.px(8))
                ui.button(place, arrow, partial(self._turn_page, by, shown), "More")
        ui.paragraph(self.items[described].detail, foot.inflate(-ui.px(20), 0), 15)

    def _turn_page(self, by: int, shown: int) -> None:
        total = self._spots[-1].column + 1
        self.first = min(max(self.first + by * shown, 0), total - shown)
        self.chosen = next(index for index, spot in enumerate(self._spots) if spot.column == self.first)

    def _draw_item(self, ui: Ui, place: Rect, index: int) -> bool:
        """Returns whether the pointer is on it."""
        item, chosen = self.items[index], index == self.chosen
        pointed = ui.clickable(place, partial(self.choose, index))
        if chosen or pointed:
            ui.fill(ui.theme.ink if chosen else ui.theme.raised, place)
        line, ink = take_bottom(place, ui.px(ROW)).inflate(-ui.px(20), 0), ui.theme.page if chosen else None
        if item.picture:
            room = place.inflate(-ui.px(20), -ui.px(8)).move(0, ui.px(4))
            if (index, room.size) not in self._pictures:
                self._pictures[index, room.size] = item.picture(*room.size)
            picture = self._pictures[index, room.size]
            ui.canvas.surface.blit(picture, picture.get_rect(center=room.center))
        at = line.center if item.picture else line.midleft
        ui.label(item.name, at, 14, ink, room=line.width, anchor="centre" if item.picture else "left")
        return pointed
