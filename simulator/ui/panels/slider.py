"""An estimate sliding from its old value towards the target."""

from pygame import Rect

from simulator.explain.update import Move
from simulator.ui.drawing.canvas import Anchor, arrowhead
from simulator.ui.drawing.theme import mix
from simulator.ui.drawing.widgets import Ui, take_bottom, take_top
from simulator.ui.panels.equations import draw_text, line_width, sizes_from


def slider_height(ui: Ui, size: float) -> int:
    return ui.line_height(0.85 * size) * 2 + ui.px(2.45 * size)


def draw_slider(ui: Ui, move: Move, travelled: float, now: str, rect: Rect, size: float) -> None:
    """The knob has `travelled` a share of its way to the new value, and reads `now`."""
    theme, canvas, small = ui.theme, ui.canvas, 0.85 * size
    labels = take_bottom(rect, ui.line_height(small))
    track, badge = take_bottom(rect, ui.px(0.85 * size)), take_bottom(rect, ui.px(1.45 * size))
    if fitting := [each for each in sizes_from(small) if line_width(ui, move.caption, each) <= rect.width]:
        draw_text(ui, move.caption, take_top(rect, ui.line_height(small)), fitting[0])

    radius, knob, y = ui.px(0.3 * size), ui.px(0.35 * size), track.centery
    left, right, faint = track.left + knob, track.right - knob, mix(theme.panel, theme.quiet, 0.45)
    share = 0.5 if move.share is None else min(max(move.share, 0.0), 1.0) * travelled
    x = left + (right - left) * share
    canvas.line(faint, (left, y), (right, y), ui.px(3))
    is_there = move.share is None and move.old == move.target
    if is_there:
        left = right = round(x)
    canvas.disc(theme.quiet, (right, y), radius)
    if move.share is not None and x - left > 4 * radius:
        canvas.line(theme.written, (left, y), (x - 2 * radius, y), ui.px(4))
        canvas.shape(theme.written, (x - 2.1 * radius, y), arrowhead(1, 1.8 * radius))
    canvas.disc(theme.written, (left, y), radius)
    canvas.disc(theme.panel, (left, y), radius * 0.55)
    canvas.disc(theme.written, (x, y), knob)

    pill = Rect(0, badge.top, max(ui.width(now, size, True) + ui.px(size), badge.height), badge.height)
    pill.centerx = round(x)
    pill.clamp_ip(badge)
    canvas.box(theme.written, (pill.x, pill.y, pill.width, pill.height), pill.height / 2)
    ui.label(now, pill.center, size, theme.panel, bold=True, anchor="centre")

    if is_there:
        ui.label("old = target", labels.center, small, theme.quiet, anchor="centre")
        return
    ends: list[tuple[str, str, Anchor, int]] = [("old", move.old, "left", labels.left)]
    ends += [("target", move.target, "right", labels.right)] if move.target else []
    named = sum(ui.width(f"{name} {value} ", small) for name, value, _, _ in ends) <= labels.width
    for name, value, anchor, at in ends:
        ui.label(f"{name} {value}" if named else value, (at, labels.centery), small, theme.quiet, anchor=anchor)
