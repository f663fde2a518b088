"""Where everything goes: the panels lie below the map or beside it, whichever leaves the cells larger.

Nothing here depends on the run, so neither a pause nor a message can move anything.
"""

from typing import NamedTuple

from pygame import Rect

from simulator.ui.board.camera import fitting_size
from simulator.ui.drawing.widgets import columns, rows, take_bottom, take_left, take_right, take_top
from simulator.ui.state.screen import Stage

USUAL_SIZE, SMALL_SIZE = (1280, 720), (900, 600)  # from the one to the other, a unit is a pixel
LARGE_TYPE = 1.2

# Sizes in units.
GAP, MARGIN, EDGE = 12, 20, 7
HEADER, NOTE, FOOTER, HEADING = 38, 48, 26, 96
CAPTION = 22  # above each of two boards
RULER = 18  # left of a board and above it, for the numbers of its rows and columns
PANEL_HEIGHTS, PANEL_WIDTHS = (164, 330), (354, 760)  # the least and the most
WIDTH_FOR_TWO, HEIGHT_FOR_TWO = 700, 440  # panels side by side, or one above the other
STANDINGS, SHORTEST_CHART = 150, 150
AMPLE_CELL = 180  # the panels have more use for the room than a larger cell has


class Needs(NamedTuple):
    """All that the layout depends on."""

    size: tuple[int, int]
    unit: float
    shape: tuple[int, ...]  # of the map
    boards: int
    drawer: int
    stage: Stage
    heading: bool  # in place of the controls and the note
    bare: bool  # with no note and no footer


class Layout(NamedTuple):
    """A part that is left out has an empty rectangle."""

    header: Rect
    note: Rect
    footer: Rect
    drawer: Rect
    boards: list[Rect]  # the room for each, with its caption if there are two
    panels: Rect
    panels_below: bool


def unit_for(size: tuple[int, int], large_type: bool) -> float:
    usual, small = (min(size[0] / width, size[1] / height) for width, height in (USUAL_SIZE, SMALL_SIZE))
    return max(0.4, usual, min(small, 1.0)) * (LARGE_TYPE if large_type else 1)


def arrange(needs: Needs) -> Layout:
    size, unit, shape, boards, drawer, stage, heading, bare = needs

    def px(units: float) -> int:
        return round(units * unit)

    gap, caption, ruler = px(GAP), px(CAPTION) if boards > 1 else 0, px(RULER)
    body = Rect((0, 0), size).inflate(-min(2 * px(MARGIN), size[0] // 2), -min(2 * px(EDGE), size[1] // 2))
    header = take_top(body, px(HEADING if heading else HEADER), px(4))
    note = take_top(body, px(NOTE) * (not heading and not bare))
    footer = take_bottom(body, px(FOOTER) * (not bare), px(8) * (not bare))
    drawer_rect = take_right(body, min(px(drawer), body.width * 3 // 5), gap * bool(drawer))
    if stage == "chart":
        return Layout(header, note, footer, drawer_rect, [], body, True)

    def divide(room: Rect) -> tuple[float, list[Rect]]:
        """The largest cells for the boards, stacked or in a row."""
        choices = [split(room, [1] * boards, gap) for split in (rows, columns)]
        for part in (part for parts in choices for part in parts):
            take_left(part, ruler)
            take_top(part, ruler)
        sizes = [fitting_size(shape, parts[0].width, parts[0].height - caption) for parts in choices]
        return max(sizes), choices[sizes.index(max(sizes))]

    def placed(below: bool) -> tuple[float, Layout]:
        take, panels = take_bottom if below else take_right, stage != "map" and body.width >= px(PANEL_WIDTHS[0])
        least, most = PANEL_HEIGHTS if below else PANEL_WIDTHS
        room = body.copy()
        take(room, px(least) * panels, gap * panels)
        cell, parts = divide(room)
        cell = min(cell, px(AMPLE_CELL))
        # The panels get whatever the map has no use for.
        if below:
            spare = (parts[0].height - caption - round(cell * shape[0])) * len({part.top for part in parts})
        else:
            spare = (parts[0].width - round(cell * shape[1])) * len({part.left for part in parts})
        room = body.copy()
        panel_rect = take(room, min(px(most), px(least) + max(0, spare - 1)) * panels, gap * panels)
        if not below:
            take_top(panel_rect, ruler)
        return cell, Layout(header, note, footer, drawer_rect, divide(room)[1], panel_rect, below)

    (cell_below, below), (cell_beside, beside) = placed(True), placed(False)
    return beside if cell_beside >= cell_below and not drawer else below


def place_panels(layout: Layout, unit: float, first: str) -> dict[str, Rect]:
    """The update, the standings and the chart. Short of room, only the `first` of the former two, or that alone."""
    room, gap, below = layout.panels, round(GAP * unit), layout.panels_below
    wide, tall = room.width >= WIDTH_FOR_TWO * unit, room.height >= (STANDINGS + GAP + SHORTEST_CHART) * unit
    if wide and tall:
        update, chart = columns(room, [1.1, 1], gap)
        return {"update": update, "standings": take_top(chart, round(STANDINGS * unit), gap), "chart": chart}
    if wide and below:
        return dict(zip((first, "chart"), columns(room, [1.25, 1], gap), strict=True))
    if room.height >= HEIGHT_FOR_TWO * unit:
        return dict(zip((first, "chart"), rows(room, [1.75, 1], gap), strict=True))
    return {first: room}
