"""The strips above and below the map: controls, captions and keys."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

from pygame import Rect

from simulator.explain.names import describe, exploration_setting, exploring, progress, sentence
from simulator.explain.standing import standing
from simulator.session.runner import Runner
from simulator.ui.board.creatures import colours_of, draw_creature
from simulator.ui.drawing.theme import WHITE, mix
from simulator.ui.drawing.widgets import Key, Painter, Ui, columns, take_left, take_right, take_top
from simulator.ui.panels.data import PanelData

EXPLORING_WIDTH, SPEED_WIDTH, BUTTON_WIDTH, CREATURE = 116, 156, 33, 28
SHORT_TITLE, TITLE_WIDTH = 200, 260  # the widest in large type, and the widest that controls give way to
TITLE, LONG_TITLE, TAB = 22, 17, 15  # type sizes


def draw_header(data: PanelData, speed: str, paused: bool, keys: Mapping[str, Key], ui: Ui, rect: Rect) -> None:
    """Each control does what one of `keys` does, which are listed by their caps. The least needed give way first."""

    def stepper(text: str, less: str, more: str, hint: str) -> Painter:
        return lambda ui, place: ui.stepper(place, text, lambda by: keys[more if by > 0 else less].action(), hint)

    def buttons(*caps: str) -> tuple[int, Painter]:
        return ui.px(BUTTON_WIDTH) * len(caps), partial(_draw_buttons, {icons[cap]: keys[cap] for cap in caps})

    icons = {"R": ":restart", "B": ":back", "Space": ":play" if paused else ":pause", "N": ":step", "Enter": ":finish"}
    settings, gap = data.runner.settings, ui.px(10)
    controls = [(ui.px(SPEED_WIDTH), stepper(speed, "←", "→", "Speed (← →)"))]
    if exploration_setting(settings) in settings.applicable:
        controls.insert(
            0, (ui.px(EXPLORING_WIDTH), stepper(exploring(settings), "↓", "↑", "How much it explores (↑ ↓)"))
        )
    few = buttons("R", "Space", "N")
    choices = ([*controls, buttons(*icons)], [*controls, few], [controls[-1], few], [few])
    title = _title(data, ui)[2]
    spare = rect.width - sum(_tab_widths(data, ui)) - min(title, ui.px(TITLE_WIDTH)) - 4 * gap
    rooms = [spare - ui.width("episode 1,000", 14)] * 2 + [spare] * 2
    fitting = (each for each, room in zip(choices, rooms, strict=True) if sum(width + gap for width, _ in each) <= room)
    chosen = next(fitting, [])
    _draw_title_and_tabs(data, keys, ui, rect, sum(width + gap for width, _ in chosen))
    for width, paint in chosen:
        paint(ui, take_left(rect, width, gap))
    _draw_progress(ui, rect, data.runner, with_exploring=controls[0] not in chosen)


def draw_stage_header(data: PanelData, keys: Mapping[str, Key], ui: Ui, rect: Rect) -> None:
    """With no controls, but for the way back."""
    back = keys["S"]._replace(label="stage")
    draw_footer([back], ui, take_right(rect, ui.px(76), ui.px(20)))
    _draw_title_and_tabs(data, keys, ui, rect, 0)
    _draw_progress(ui, rect, data.runner, with_exploring=True)


def draw_heading(heading: str, caption: str, ui: Ui, rect: Rect) -> None:
    line = take_top(rect, ui.px(44))
    size = next((each for each in (30, 26, 22) if ui.width(heading, each, True) <= line.width), 17)
    ui.label(heading, line.midleft, size, room=line.width, bold=True)
    caption = re.sub(r"(?<=\d,) (?=\d+\])", "\N{NO-BREAK SPACE}", caption)  # a cell stays on one line
    size = next((each for each in (19, 17, 15) if ui.paragraph_height(caption, each, rect.width) <= rect.height), 13)
    ui.paragraph(caption, rect, size, mix(ui.theme.quiet, ui.theme.ink, 0.4))


def _title(data: PanelData, ui: Ui) -> tuple[str, int, int]:
    """The level's title, its type size and its width."""
    title = data.session.level.title[:200]
    size = TITLE if ui.width(title, TITLE, True) <= ui.px(SHORT_TITLE) else LONG_TITLE
    return title, size, ui.width(title, size, True)


def _tab_widths(data: PanelData, ui: Ui) -> list[int]:
    return [ui.width(name, TAB, True) + ui.px(CREATURE + 20) for name in data.names]


def _draw_title_and_tabs(data: PanelData, keys: Mapping[str, Key], ui: Ui, rect: Rect, kept: int) -> None:
    """Takes their room from `rect`, and leaves at least `kept`."""
    (title, size, width), widths, pad = _title(data, ui), _tab_widths(data, ui), ui.px(4)
    room = rect.width - kept - sum(widths) - 2 * pad - ui.px(28)
    heading = take_left(rect, min(width, max(room, 0)), ui.px(18))
    ui.label(title, heading.midleft, size, room=heading.width, bold=True)
    ui.clickable(heading, keys["L"].action, _hint(keys["L"]))
    tabs = take_left(rect, sum(widths) + 2 * pad, ui.px(10))
    ui.fill(ui.theme.panel, tabs, 10)
    for slot, place in enumerate(columns(tabs.inflate(-2 * pad, -2 * pad), widths, 0)):
        in_front, colour = slot == data.display.shown, colours_of(data.session.runners)[slot]
        key = keys["A" if in_front else "Tab"]
        ui.button(place, "", key.action, _hint(key), ground=ui.theme.panel, chosen=colour if in_front else None)
        icon = take_left(place, ui.px(CREATURE + 8))
        draw_creature(ui.canvas, (icon.centerx, icon.centery - ui.px(1)), ui.px(10), colour)
        ui.label(data.names[slot], place.midleft, TAB, WHITE if in_front else None, room=place.width, bold=in_front)


def _draw_buttons(keys: Mapping[str, Key], ui: Ui, rect: Rect) -> None:
    """`keys` are listed by their icons."""
    ui.fill(ui.theme.panel, rect)
    for (icon, key), place in zip(keys.items(), columns(rect, [1] * len(keys), 0), strict=True):
        ui.button(place, icon, key.action, _hint(key), size=15, ground=ui.theme.panel)


def _hint(key: Key) -> str:
    return f"{sentence(key.help)} ({key.cap})"


def _draw_progress(ui: Ui, room: Rect, runner: Runner, with_exploring: bool) -> None:
    """`with_exploring` adds ε, for a bar that has no control to show it. Other settings follow where they fit."""
    settings = runner.settings
    parts = [describe(name, settings.get(name)) for name in ("seed", "gamma", "alpha") if name in settings.applicable]
    if with_exploring and exploration_setting(settings) in settings.applicable:
        parts.append(exploring(settings))
    wordings = ["    ".join([*parts[first:], progress(runner)]) for first in range(len(parts) + 1)]
    ui.label(ui.first_fitting(wordings, 14, room.width), room.midright, 14, ui.theme.quiet, anchor="right")


def draw_caption(data: PanelData, slot: int, with_standing: bool, ui: Ui, rect: Rect) -> None:
    runner, name = data.session.runners[slot], data.names[slot]
    colour = ui.theme.legible(colours_of(data.session.runners)[slot])
    taken = ui.label(name, rect.midleft, 14, colour, room=rect.width, bold=True) + ui.px(10)
    if with_standing:
        clauses = re.split(r"(?=[,;] )", standing(runner, data.verdicts[slot]))
        wordings = ["".join(clauses[:kept]) for kept in range(len(clauses), 0, -1)]
        ui.label(
            ui.first_fitting(wordings, 13, rect.width - taken), (rect.left + taken, rect.centery), 13, ui.theme.quiet
        )


def draw_footer(listed: Sequence[Key], ui: Ui, rect: Rect) -> None:
    """As many keys as fit. The last three lead to the rest or back, so they are the last to go."""

    def width(key: Key) -> int:
        return ui.cap_width(key.cap) + (ui.width(key.label, 14) + ui.px(24) if key.label else ui.px(3))

    kept = list(listed)
    while len(kept) > 1 and sum(map(width, kept)) - ui.px(18) > rect.width:
        del kept[max(len(kept) - 4, 0)]
    for each in kept:
        place = take_left(rect, width(each))
        hovered = ui.clickable(place, each.action)
        cap = ui.key_cap(each.cap, place.midleft, each.lit)
        ui.label(each.label, (cap.right + ui.px(6), cap.centery), 14, ui.theme.ink if hovered else ui.theme.quiet)
