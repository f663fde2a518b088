"""Where everything goes: the panels lie below the map or beside it, whichever leaves the cells larger."""

from typing import NamedTuple

from pygame import Rect

from simulator.ui.board.camera import fitting_size
from simulator.ui.drawing.widgets import columns, rows, take_bottom, take_right, take_top

# Sizes in units, of which a 1280 × 720 window has one a pixel.
GAP, CAPTION, MARGIN = 10, 22, 20
HEADER, NOTE, FOOTER = 40, 26, 28
PANEL_HEIGHTS, PANEL_WIDTHS = (178, 290), (400, 600)  # the least and the most
WIDTHS_FOR_SUMS = (520, 680)
ROOM_FOR_ALL_PANELS = 820
AMPLE_CELL = 160  # the panels have more use for the room than a larger cell has


class Needs(NamedTuple):
    """All that the layout depends on."""

    size: tuple[int, int]
    unit: float
    shape: tuple[int, ...]  # of the map
    boards: int
    drawer: int
    panels: bool
    sums: bool  # whether a planner's long sums are written out
    note: int  # its height in pixels, if one line is too little


class Layout(NamedTuple):
    header: Rect
    note: Rect
    footer: Rect
    drawer: Rect
    boards: list[Rect]  # the room for each, with its caption if there are two
    panels: Rect
    panels_below: bool


def unit_for(size: tuple[int, int], large_type: bool) -> float:
    return max(0.4, min(size[0] / 1120, size[1] / 720) * (1.22 if large_type else 1))


def width_inside(width: int, unit: float) -> int:
    return width - min(round(2 * MARGIN * unit), width // 2)


def arrange(needs: Needs) -> Layout:
    size, unit, shape, boards, drawer, panels, sums, note_height = needs

    def px(units: float) -> int:
        return round(units * unit)

    gap, caption = px(GAP), px(CAPTION) if boards > 1 else 0
    body = Rect((0, 0), size).inflate(width_inside(size[0], unit) - size[0], -min(px(14), size[1] // 2))
    header = take_top(body, px(HEADER), px(3))
    note = take_top(body, max(px(NOTE), min(note_height, body.height // 3)), px(3))
    footer = take_bottom(body, px(FOOTER), px(7))
    drawer_rect = take_right(body, px(drawer), gap * bool(drawer))

    def divide(room: Rect) -> tuple[float, list[Rect]]:
        """The largest cells for the boards, stacked or in a row."""
        choices = [split(room, [1] * boards, gap) for split in (rows, columns)]
        sizes = [fitting_size(shape, parts[0].width, parts[0].height - caption) for parts in choices]
        return max(sizes), choices[sizes.index(max(sizes))]

    def placed(below: bool) -> tuple[float, Layout]:
        take = take_bottom if below else take_right
        least, most = PANEL_HEIGHTS if below else WIDTHS_FOR_SUMS if sums else PANEL_WIDTHS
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
        return cell, Layout(header, note, footer, drawer_rect, divide(room)[1], panel_rect, below)

    (cell_below, below), (cell_beside, beside) = placed(True), placed(False)
    return beside if cell_beside > 1.08 * cell_below and not drawer else below
