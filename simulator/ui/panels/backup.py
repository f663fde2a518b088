"""A planner's backup: the sum over outcomes, and a bar for each action."""

import math
from collections.abc import Sequence

from pygame import Rect

from algorithms.update import Backup
from simulator.explain.backup import Bar, Product, Sum, backup_in_symbols, rounding_of, sum_of
from simulator.explain.rounding import Rounding
from simulator.explain.update import UNKNOWN
from simulator.ui.drawing.theme import mix
from simulator.ui.drawing.widgets import Ui, take_bottom, take_left, take_right, take_top
from simulator.ui.panels.equations import draw_text, line_width, sizes_from, wrap
from simulator.world.world import World


def draw_backup(ui: Ui, world: World, backup: Backup, room: Rect, size: float, wide: bool, hidden: bool) -> None:
    total, rounding, small, gap = sum_of(world, backup), rounding_of(backup), 0.8 * size, ui.px(0.3 * size)
    symbols = backup_in_symbols(backup.formula)
    if wide:
        bars = take_right(room, room.width * 3 // 8, ui.px(size))
    else:
        bars = take_bottom(room, min(len(total.bars) * ui.line_height(small), room.height * 2 // 5), gap)
    if not hidden:
        _draw_bars(ui, total.bars, rounding, bars, small)
    fitting = [each for each in sizes_from(size) if len(wrap(ui, symbols, each, room.width)) == 1]
    if fitting and draw_text(ui, symbols, room, fitting[0]):
        take_top(room, gap * (not wide))
    _draw_sum(ui, total, rounding, room, 0.9 * size, hidden)
    draw_text(ui, [(backup.remark, "quiet")], room, 0.7 * size)


def _draw_sum(ui: Ui, total: Sum, rounding: Rounding, room: Rect, size: float, hidden: bool) -> None:
    """A row for each outcome. Those for which there is no room share the last."""
    products = total.products
    results = [
        UNKNOWN if hidden else text for text in (*(rounding.padded(each.value) for each in products), total.total)
    ]

    def column(size: float) -> int:
        return max(ui.width(each, size, True) for each in results)

    def fits_across(size: float) -> bool:
        return max(line_width(ui, each.factors, size) for each in products) + column(size) + ui.px(8) <= room.width

    sizes = sizes_from(size)
    size = next(
        (s for s in sizes if fits_across(s) and (len(products) + 1) * ui.line_height(s) < room.height), sizes[-1]
    )
    height, room.width = ui.line_height(size), min(room.width, ui.px(24 * size))
    rows = room.height // height - 1
    if rows < 0:
        return
    if 0 < rows < len(products):
        rest = products[rows - 1 :]
        others = Product([(f"{len(rest)} more outcomes", "quiet")], sum(each.value for each in rest))
        products = [*products[: rows - 1], others]
    for each in products[:rows]:
        row = take_top(room, height)
        factors = each.factors if fits_across(size) else [*each.factors[:1], (" × […]" * bool(each.factors[1:]), "ink")]
        ui.spans(factors, row.midleft, ui.type_px(size))
        ui.label(UNKNOWN if hidden else rounding.padded(each.value), row.midright, size, anchor="right")
    row = take_top(room, height)
    ui.canvas.box(ui.theme.quiet, (row.right - column(size), row.top, column(size), max(1, ui.px(1))))
    taken = ui.label(results[-1], row.move(0, 1).midright, size, ui.theme.written, bold=True, anchor="right")
    caption = ui.first_fitting([total.caption], size, row.width - max(taken, column(size)) - ui.px(10))
    ui.label(caption, (row.right - column(size) - ui.px(10), row.centery + 1), size, ui.theme.quiet, anchor="right")


def _draw_bars(ui: Ui, bars: Sequence[Bar], rounding: Rounding, room: Rect, size: float) -> None:
    """From zero, to the right or the left. Short of room, the worst actions are left out."""
    size = next((each for each in sizes_from(size) if len(bars) * ui.line_height(each) <= room.height), 0)
    best = sorted(bars, key=lambda bar: (not bar.counts, -bar.value))[: room.height // ui.line_height(size)]
    if not (bars := [bar for bar in bars if bar in best]):
        return
    height, gap = min(room.height // len(bars), ui.line_height(size) * 4 // 3), ui.px(8)
    names = max(ui.width(bar.name, size, True) for bar in bars)
    weights = max(ui.width(f"{bar.weight} ×", size, True) if bar.weight else 0 for bar in bars)
    values = max(ui.width(rounding.padded(bar.value), size, True) for bar in bars)
    if names + weights + values + 2 * gap > room.width:
        weights = 0
    finite = [0.0, *(bar.value for bar in bars if math.isfinite(bar.value))]
    low, high = min(finite), max(finite)
    for bar in bars:
        row, colour = take_top(room, height), ui.theme.written if bar.counts else ui.theme.quiet
        ui.label(
            rounding.padded(bar.value), take_right(row, values).midright, size, colour, bold=bar.counts, anchor="right"
        )
        if weights:
            at = take_right(row, weights + gap // 2).move(-gap // 2, 0).midright
            ui.label(f"{bar.weight} ×", at, size, ui.theme.chance, bold=True, anchor="right")
        if row.width < names:
            continue
        ui.label(bar.name, take_left(row, names, gap).midleft, size, colour, bold=bar.counts)
        if (length := row.width - gap) > 2 * gap:
            ends = (0.0, min(max(bar.value, low), high) if not math.isnan(bar.value) else 0.0)
            start, end = sorted(row.left + length * (each - low) / ((high - low) or 1) for each in ends)
            fill, thickness = colour if bar.counts else mix(ui.theme.panel, colour, 0.45), ui.type_px(size) * 0.8
            ui.canvas.box(fill, (start, row.centery - thickness / 2, max(end - start, 2), thickness), ui.px(3))
