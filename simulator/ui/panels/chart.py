"""A line chart whose labels keep clear of one another."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from pygame import Rect

from algorithms.mdp import Floats
from simulator.explain.charts import CHARTS, Chart, chart_after
from simulator.explain.numbers import brief, count, round_up
from simulator.ui.drawing.theme import Colour, mix
from simulator.ui.drawing.widgets import Ui, take_bottom, take_left, take_right, take_top

HALL_HEIGHT, HALL_ZOOM = 400, 1.5  # a chart this tall may be read from afar, so its curves and names are larger
MAX_POINTS, MAX_DOTS = 260, 16
TITLE, NAME, TICK = 14, 14, 13  # type sizes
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

    def value_at(self, x: float) -> float:
        return (x - self.rect.left) / self.rect.width * self.end

    def down(self, y: Floats) -> Floats:
        share: Floats = np.clip((y - self.low) / (self.high - self.low), -FAR_OFF, FAR_OFF)
        return self.rect.bottom - share * self.rect.height


def draw_heading(
    ui: Ui, room: Rect, title: str, offered: Sequence[str], chosen: str, choose: Callable[[str], object]
) -> None:
    """Cut off the top of `room`: the title, and a tab for each chart or else a button for the next."""
    line, padding = take_top(room, ui.px(22), ui.px(2)), ui.px(14)
    spare = line.width - ui.width(title, TITLE) - ui.px(6)
    tabs = {name: name for name in reversed(offered) if len(offered) > 1}
    for fewer in ({"›": chart_after(offered, chosen)}, {}):
        tabs = tabs if sum(ui.width(text, TICK) + padding for text in tabs) <= spare else fewer
    for text, name in tabs.items():
        ground = ui.theme.raised if name == chosen or len(tabs) == 1 else ui.theme.panel
        tab = take_right(line, ui.width(text, TICK) + padding)
        ui.button(tab, text, partial(choose, name), f"{CHARTS[name].title} (G)", size=TICK, ground=ground)
    title = ui.first_fitting([title, title.split(",")[0]], TITLE, line.width)
    ui.label(title, line.midleft, TITLE, ui.theme.quiet)


def _limits(series: Sequence[Series], chart: Chart) -> tuple[float, float]:
    """The wild first episodes would flatten all the rest, so they may run off the chart."""
    whole, from_zero = chart.logarithmic or chart.by_steps, chart.from_zero
    settled = np.concatenate([each.y[0 if whole or len(each.y) <= 24 else len(each.y) // 8 :] for each in series])
    settled = settled[np.abs(settled) < 1e200]
    low, high = (float(settled.min()), float(settled.max())) if settled.size else (0.0, 1.0)
    if from_zero:
        return 0.0, 1.1 * high if high > 1e-200 else 1.0
    if whole and high > low:
        return low, high
    margin = max(high - low, 0.02 * max(abs(low), abs(high)))
    floor = 0.0 if all((each.y >= 0).all() for each in series) else -math.inf
    return (max(low - 0.25 * margin, floor), high + 0.05 * margin) if margin > 1e-200 else (0.0, 1.0)


def _levels(low: float, high: float, most: int, logarithmic: bool) -> tuple[Floats, list[str]]:
    """The heights of the level lines, and their labels."""
    step = math.ceil((high - low) / most) if logarithmic else round_up((high - low) / most)
    levels = np.arange(math.floor(low / step), math.ceil(high / step) + 1, dtype=np.float64) * step
    labels = [count(10.0 ** min(level, 300) if logarithmic else level) for level in levels.tolist()]
    return levels, labels if len(set(labels)) == len(labels) else [brief(level, 6) for level in levels.tolist()]


def draw_chart(ui: Ui, rect: Rect, series: Sequence[Series], unit: str, chart: Chart) -> Axes | None:
    if not (series := [each for each in series if len(each.x)]):
        waiting = ui.first_fitting([f"It begins when the first {unit[:-1]} ends.", "Nothing yet."], TITLE, rect.width)
        ui.label(waiting, rect.center, TITLE, ui.theme.quiet, anchor="centre")
        return None
    if chart.logarithmic:
        series = [each._replace(y=np.log10(np.where(each.y > 0, each.y, np.nan))) for each in series]
    levels, labels = _levels(*_limits(series, chart), max(2, rect.height // ui.px(42)), chart.logarithmic)
    rect = rect.inflate(0, -ui.px(8)).move(0, ui.px(4))
    take_left(rect, max(ui.width(label, TICK) for label in labels) + ui.px(8))
    zoom = HALL_ZOOM if rect.height >= ui.px(HALL_HEIGHT) else 1
    widest = max(ui.width(each.name, NAME * zoom, True) for each in series)
    names_beside = widest <= 0.45 * rect.width
    if not names_beside:
        _draw_key(ui, series, take_top(rect, ui.line_height(TICK) * len(series), ui.px(8)))
    names = take_right(rect, max(ui.width(unit, TICK), widest * names_beside) + ui.px(8))
    foot = take_bottom(rect, ui.px(22)).centery + ui.px(4)
    if min(rect.size) < 12:
        return None
    axes = Axes(rect, max([5.0, *(float(each.x[-1]) for each in series)]), levels[0], levels[-1])

    last_y = math.inf
    for label, y in zip(labels, axes.down(levels).tolist(), strict=True):
        ui.canvas.line(ui.theme.raised, (rect.left, y), (rect.right, y), 1)
        if last_y - y >= ui.px(15):
            ui.label(label, (rect.left - ui.px(6), y), TICK, ui.theme.quiet, anchor="right")
            last_y = y
    ticks = np.arange(0, axes.end * 1.0001, max(1.0, round_up(axes.end / max(1, rect.width // ui.px(56)))))
    for tick, x in zip(ticks.tolist(), axes.across(ticks).tolist(), strict=True):
        if x + ui.width(count(tick), TICK) / 2 < rect.right + ui.px(4):
            ui.label(count(tick), (x, foot), TICK, ui.theme.quiet, anchor="centre")
    ui.label(unit, (names.left + ui.px(8), foot), TICK, ui.theme.quiet)

    surface = ui.canvas.surface
    usual_clip = surface.get_clip()
    surface.set_clip(rect.inflate(ui.px(6), ui.px(4)).clip(usual_clip))
    for each in series:
        _draw_series(ui, axes, each, zoom)
    surface.set_clip(usual_clip)
    if names_beside:
        _draw_names(ui, axes, series, names.left + ui.px(8), zoom)
    return axes


def draw_marks(ui: Ui, axes: Axes, marks: Sequence[tuple[float, str]]) -> None:
    """An upright line with a label at each place, which ascend. Where labels crowd, the last is kept."""
    rect, free = axes.rect, float(axes.rect.right)
    places = np.minimum(axes.across(np.array([place for place, _ in marks])), rect.right).tolist()
    for x in places:
        ui.canvas.line(ui.theme.quiet, (x, rect.top), (x, rect.bottom), 1)
    for (_, label), x in zip(reversed(marks), reversed(places), strict=True):
        width = ui.width(label, TICK) + ui.px(8)
        left = x + 1 if x + width < free else x - width
        if rect.left <= left and left + width <= free:
            tag = Rect(left, rect.bottom - ui.px(19), width, ui.px(18))
            ui.fill(ui.theme.raised, tag, 3)
            ui.label(label, tag.center, TICK, anchor="centre")
            free = left - 2


def _draw_series(ui: Ui, axes: Axes, series: Series, zoom: float) -> None:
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
                ui.canvas.curve(colour, points[begin:end], max(1, ui.px(2 * zoom)))
            if end - begin == 1 or len(x) <= MAX_DOTS:
                for point in points[begin:end].tolist():
                    ui.canvas.disc(colour, point, ui.px(3 if len(x) <= MAX_DOTS else 1.5))


def _draw_names(ui: Ui, axes: Axes, series: Sequence[Series], left: int, zoom: float) -> None:
    ends = [each.y[np.isfinite(each.y)][-1:] for each in series]
    wanted = [float(axes.down(end)[0]) if end.size else axes.rect.bottom for end in ends]
    lowest, gap = float(axes.rect.bottom - ui.px(4)), ui.px(17 * zoom)
    order = sorted(range(len(series)), key=lambda index: -wanted[index])
    for above, index in zip(reversed(range(len(order))), order, strict=True):
        y = max(min(wanted[index], lowest), axes.rect.top + above * gap)
        ui.label(series[index].name, (left, y), NAME * zoom, series[index].colour, bold=True)
        lowest = y - gap


def _draw_key(ui: Ui, series: Sequence[Series], room: Rect) -> None:
    """For names too long to stand beside their lines."""
    for each in series:
        ui.label(each.name, take_top(room, ui.line_height(TICK)).midleft, TICK, each.colour, room=room.width, bold=True)
