"""A line chart whose labels keep clear of one another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pygame import Rect

from algorithms.mdp import Floats
from simulator.explain.numbers import brief, count, round_up
from simulator.ui.drawing.theme import Colour, mix
from simulator.ui.drawing.widgets import Ui, take_bottom, take_left, take_right

MAX_POINTS = 260
FAR_OFF = 20  # chart heights; a line to a point further off looks the same


class Series(NamedTuple):
    name: str
    colour: Colour
    x: Floats
    y: Floats  # NaN leaves a gap
    band: Floats | None = None  # half its width
    faint_after: float = math.inf


class Axes(NamedTuple):
    rect: Rect
    end: float
    low: float
    high: float

    def across(self, x: Floats) -> Floats:
        return self.rect.left + x / self.end * self.rect.width

    def down(self, y: Floats) -> Floats:
        share: Floats = np.clip((y - self.low) / (self.high - self.low), -FAR_OFF, FAR_OFF)
        return self.rect.bottom - share * self.rect.height


def _limits(series: Sequence[Series], from_zero: bool) -> tuple[float, float]:
    """The wild first episodes would flatten all the rest, so they may run off the chart."""
    settled = np.concatenate(
        [each.y[len(each.y) // 8 if len(each.y) > 24 else 0 :] for each in series] + [np.zeros(int(from_zero))]
    )
    settled = settled[np.abs(settled) < 1e200]
    low, high = (float(settled.min()), float(settled.max())) if settled.size else (0.0, 1.0)
    if from_zero:
        return 0.0, 1.3 * high if high > 1e-200 else 1.0
    margin = max(high - low, 0.02 * max(abs(low), abs(high)))
    floor = 0.0 if all((each.y >= 0).all() for each in series) else -math.inf
    return (max(low - 0.25 * margin, floor), high + 0.05 * margin) if margin > 1e-200 else (-1.0, 1.0)


def draw_chart(ui: Ui, rect: Rect, series: Sequence[Series], unit: str, from_zero: bool = False) -> Axes | None:
    if not any(len(each.x) for each in series):
        ui.label(f"No {unit} have ended yet.", rect.center, 13, ui.theme.quiet, room=rect.width, anchor="centre")
        return None
    low, high = _limits(series, from_zero)
    step = round_up((high - low) / max(2, rect.height // ui.px(40)))
    levels = np.arange(math.floor(low / step), math.ceil(high / step) + 1, dtype=np.float64) * step
    labels = [count(level) for level in levels.tolist()]
    if len(set(labels)) < len(labels):
        labels = [brief(level, 6) for level in levels.tolist()]
    rect = rect.inflate(0, -ui.px(8)).move(0, ui.px(4))
    take_left(rect, max(ui.width(label, 11.5) for label in labels) + ui.px(8))
    widest = max(ui.width(unit, 11.5), *(ui.width(each.name, 12, True) for each in series))
    names = take_right(rect, min(widest, rect.width // 4) + ui.px(8))
    foot = take_bottom(rect, ui.px(18))
    if min(rect.size) < 12:
        return None
    axes = Axes(rect, max([10.0, *(float(each.x[-1]) for each in series if len(each.x))]), levels[0], levels[-1])

    last_y = math.inf
    for label, y in zip(labels, axes.down(levels).tolist(), strict=True):
        ui.canvas.line(ui.theme.raised, (rect.left, y), (rect.right, y), 1)
        if last_y - y >= ui.px(13):
            ui.label(label, (rect.left - ui.px(6), y), 11.5, ui.theme.quiet, anchor="right")
            last_y = y
    ticks = np.arange(0, axes.end * 1.0001, max(1.0, round_up(axes.end / max(1, rect.width // ui.px(70)))))
    for tick, x in zip(ticks.tolist(), axes.across(ticks).tolist(), strict=True):
        if x < rect.right - ui.px(12):
            ui.label(count(tick), (x, foot.centery + ui.px(2)), 11.5, ui.theme.quiet, anchor="centre")
    ui.label(unit, (names.left + ui.px(8), foot.centery + ui.px(2)), 11.5, ui.theme.quiet, room=names.width)

    surface = ui.canvas.surface
    usual_clip = surface.get_clip()
    surface.set_clip(rect.inflate(ui.px(6), ui.px(4)).clip(usual_clip))
    for each in series:
        _draw_series(ui, axes, each)
    surface.set_clip(usual_clip)
    _draw_names(ui, axes, series, names)
    return axes


def _draw_series(ui: Ui, axes: Axes, series: Series) -> None:
    picks = np.linspace(0, len(series.x) - 1, min(len(series.x), MAX_POINTS)).round().astype(int)
    x, y = series.x[picks], series.y[picks]
    points, faint = np.stack([axes.across(x), axes.down(y)], axis=1), mix(series.colour, ui.theme.panel, 0.68)
    if series.band is not None and len(x) > 1 and np.isfinite(y + series.band[picks]).all():
        upper, lower = (np.stack([points[:, 0], axes.down(y + side * series.band[picks])], axis=1) for side in (1, -1))
        ui.canvas.polygon(faint, np.concatenate([upper, lower[::-1]]).tolist())
    for colour, part in ((faint, x >= series.faint_after), (series.colour, x <= series.faint_after)):
        edges = np.flatnonzero(np.diff(part & np.isfinite(y), prepend=False, append=False))
        for begin, end in edges.reshape(-1, 2).tolist():
            if end - begin > 1:
                ui.canvas.curve(colour, points[begin:end], max(1, ui.px(2) - (series.band is not None)))
            else:
                ui.canvas.disc(colour, tuple(points[begin]), ui.px(1.5))


def _draw_names(ui: Ui, axes: Axes, series: Sequence[Series], room: Rect) -> None:
    ends = [each.y[np.isfinite(each.y)][-1:] for each in series]
    wanted = [float(axes.down(end)[0]) if end.size else axes.rect.bottom for end in ends]
    lowest, gap = float(axes.rect.bottom - ui.px(5)), ui.px(15)
    order = sorted(range(len(series)), key=lambda index: -wanted[index])
    for above, index in zip(reversed(range(len(order))), order, strict=True):
        y = max(min(wanted[index], lowest), axes.rect.top + above * gap)
        each, left = series[index], room.left + ui.px(8)
        ui.label(each.name, (left, y), 12, each.colour, room=room.right - left, bold=True)
        lowest = y - gap
