"""The strips above and below the map: controls, captions and keys."""

from collections.abc import Callable, Mapping, Sequence

from pygame import Rect

from simulator.explain.names import describe, exploring, progress
from simulator.explain.standing import standing
from simulator.session.runner import Runner
from simulator.ui.drawing.theme import LEARNERS, Colour
from simulator.ui.drawing.widgets import Key, Ui, columns, take_left
from simulator.ui.panels.data import PanelData

EXPLORING_WIDTH, SPEED_WIDTH, BUTTON_WIDTH, WIDEST_TAB, WIDEST_TITLE = 122, 158, 32, 140, 260


def draw_header(data: PanelData, speed: str, paused: bool, keys: Mapping[str, Key], ui: Ui, rect: Rect) -> None:
    """Each control does what one of `keys` does, which are listed by their caps."""

    def button(place: Rect, cap: str, text: str, chosen: Colour | None = None) -> None:
        hint = f"{keys[cap].help.capitalize()} ({cap})"
        ui.button(place, text, keys[cap].action, hint, ground=ui.theme.panel, chosen=chosen)

    def either(less: str, more: str) -> Callable[[int], object]:
        return lambda by: keys[more if by > 0 else less].action()

    gap, title, titles = ui.px(10), data.session.level.title[:200], data.names
    play = ":play" if paused else ":pause"
    icons = {"R": ":restart", "B": ":back", "Space": play, "N": ":step", "Enter": ":finish"}
    tab_widths = [min(ui.width(each, 14, True), ui.px(WIDEST_TAB)) + ui.px(24) for each in titles]
    widths = [sum(tab_widths) + ui.px(8), *map(ui.px, (EXPLORING_WIDTH, SPEED_WIDTH, BUTTON_WIDTH * len(icons)))]
    spare = rect.width - sum(widths) - gap * len(widths)
    title_width = min(ui.width(title, 21, True) + ui.px(8), spare, ui.px(WIDEST_TITLE))
    heading, tabs, epsilon, pace, playback = (take_left(rect, width, gap) for width in (title_width, *widths))

    ui.label(title, heading.midleft, 21, room=heading.width, bold=True)
    ui.clickable(heading, keys["L"].action, "Choose the level (L)")
    ui.fill(ui.theme.panel, tabs, 9)
    for slot, place in enumerate(columns(tabs.inflate(-ui.px(8), -ui.px(8)), tab_widths, 0)):
        in_front = slot == data.display.shown
        button(place, "A" if in_front else "Tab", titles[slot], LEARNERS[slot] if in_front else None)
    ui.stepper(epsilon, exploring(data.runner.settings), either("↓", "↑"), "How much it explores (↑ ↓)")
    ui.stepper(pace, speed, either("←", "→"), "Speed (← →)")
    ui.fill(ui.theme.panel, playback)
    for (cap, icon), place in zip(icons.items(), columns(playback, [1] * len(icons), 0), strict=True):
        button(place, cap, icon)
    _draw_facts(ui, rect, data.runner)


def _draw_facts(ui: Ui, room: Rect, runner: Runner) -> None:
    """The progress and the main settings, as many as fit."""
    shown = [name for name in ("gamma", "alpha", "seed") if name in runner.settings.applicable]
    facts = [progress(runner), *(describe(name, runner.settings.get(name)) for name in shown)]
    while facts and ui.width("    ".join(facts), 13) > room.width:
        facts.pop()
    ui.label("    ".join(facts), room.midright, 13, ui.theme.quiet, anchor="right")


def draw_caption(data: PanelData, slot: int, with_standing: bool, ui: Ui, rect: Rect) -> None:
    runner, name = data.session.runners[slot], data.names[slot]
    taken = ui.label(name, rect.midleft, 14, ui.theme.learners[slot], room=rect.width, bold=True) + ui.px(10)
    if with_standing:
        text = standing(runner, data.verdicts[slot])
        ui.label(text, (rect.left + taken, rect.centery), 13, ui.theme.quiet, room=rect.width - taken)


def draw_footer(listed: Sequence[Key], ui: Ui, rect: Rect) -> None:
    """As many keys as fit. The last one, which leads to the rest or back, always does."""
    last = listed[-1]
    widths = {
        each: ui.cap_width(each.cap) + (ui.width(each.label, 13) + ui.px(19) if each.label else ui.px(3))
        for each in listed
    }
    for each in listed:
        if each is not last and widths[each] + widths[last] - ui.px(14) > rect.width:
            continue
        place = take_left(rect, widths[each])
        hovered = ui.clickable(place, each.action)
        cap = ui.key_cap(each.cap, place.midleft, each.lit)
        ui.label(each.label, (cap.right + ui.px(5), cap.centery), 13, ui.theme.ink if hovered else ui.theme.quiet)
