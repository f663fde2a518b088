"""The strips above and below the map: controls, captions and keys."""

from collections.abc import Hashable
from functools import partial

from pygame import Rect

from simulator.explain.numbers import brief
from simulator.judging.verdicts import Verdict
from simulator.session.planner import Planner
from simulator.session.runner import Runner
from simulator.ui.actions import settings as tuning
from simulator.ui.board.display import describe, names
from simulator.ui.drawing.theme import LEARNERS, Colour
from simulator.ui.drawing.widgets import Ui, columns, take_left
from simulator.ui.panels.update import standing
from simulator.ui.state.app import App
from simulator.ui.window.keys import BY_CAP, KEYS

EXPLORING_WIDTH, SPEED_WIDTH, BUTTON_WIDTH, WIDEST_TAB, WIDEST_TITLE = 122, 158, 32, 140, 260


def header_stamp(app: App) -> Hashable:
    return _progress(app.runner), app.pace.label, app.pace.paused


def _progress(runner: Runner) -> str:
    """The episode under way, or the sweep that the values on the map come from."""
    if isinstance(runner, Planner):
        return f"sweep {runner.counters.episodes + (runner.counters.position > 0):,}"
    return f"episode {runner.counters.episodes + (not runner.stopped):,}"


def _exploring(app: App) -> str:
    name, settings = tuning.exploration_setting(app), app.runner.settings
    value = float(settings.get(name))
    if name not in settings.applicable:
        return "no ε"
    if name == "temperature":
        return f"T {brief(value)}"
    return f"ε {value:.2f}" if round(value, 2) == value else f"ε {brief(value, 2)}"


def draw_header(app: App, ui: Ui, rect: Rect) -> None:
    gap, title, titles = ui.px(10), app.session.level.title[:200], names(app.session.runners)
    play = ":play" if app.pace.paused else ":pause"
    icons = {"R": ":restart", "B": ":back", "Space": play, "N": ":step", "Enter": ":finish"}
    tab_widths = [min(ui.width(each, 14, True), ui.px(WIDEST_TAB)) + ui.px(24) for each in titles]
    widths = [sum(tab_widths) + ui.px(8), *map(ui.px, (EXPLORING_WIDTH, SPEED_WIDTH, BUTTON_WIDTH * len(icons)))]
    spare = rect.width - sum(widths) - gap * len(widths)
    title_width = min(ui.width(title, 21, True) + ui.px(8), spare, ui.px(WIDEST_TITLE))
    heading, tabs, exploring, speed, transport = (take_left(rect, width, gap) for width in (title_width, *widths))

    ui.label(title, heading.midleft, 21, room=heading.width, bold=True)
    ui.clickable(heading, partial(BY_CAP["L"].action, app), "Choose the level (L)")
    ui.fill(ui.theme.panel, tabs, 9)
    for slot, place in enumerate(columns(tabs.inflate(-ui.px(8), -ui.px(8)), tab_widths, 0)):
        in_front = slot == app.display.shown
        _key_button(app, ui, place, "A" if in_front else "Tab", titles[slot], LEARNERS[slot] if in_front else None)
    ui.stepper(exploring, _exploring(app), partial(tuning.explore, app), "How much it explores (↑ ↓)")
    ui.stepper(speed, app.pace.label, app.pace.shift, "Speed (← →)")
    ui.fill(ui.theme.panel, transport)
    for (cap, icon), place in zip(icons.items(), columns(transport, [1] * len(icons), 0), strict=True):
        _key_button(app, ui, place, cap, icon)
    _draw_facts(ui, rect, app.runner)


def _key_button(app: App, ui: Ui, rect: Rect, cap: str, text: str, chosen: Colour | None = None) -> None:
    key = BY_CAP[cap]
    ui.button(
        rect, text, partial(key.action, app), f"{key.help.capitalize()} ({cap})", ground=ui.theme.panel, chosen=chosen
    )


def _draw_facts(ui: Ui, room: Rect, runner: Runner) -> None:
    """As many as fit."""
    settings = runner.settings
    facts = [
        _progress(runner),
        *(describe(settings, each) for each in ("gamma", "alpha", "seed") if each in settings.applicable),
    ]
    while facts and ui.width("    ".join(facts), 13) > room.width:
        facts.pop()
    ui.label("    ".join(facts), room.midright, 13, ui.theme.quiet, anchor="right")


def draw_caption(app: App, slot: int, verdict: Verdict | None, ui: Ui, rect: Rect) -> None:
    runner, name = app.session.runners[slot], names(app.session.runners)[slot]
    taken = ui.label(name, rect.midleft, 14, ui.theme.learners[slot], room=rect.width, bold=True) + ui.px(10)
    if app.mode is None or app.mode.shows_run:
        ui.label(
            standing(runner, verdict), (rect.left + taken, rect.centery), 13, ui.theme.quiet, room=rect.width - taken
        )


def draw_footer(app: App, ui: Ui, rect: Rect) -> None:
    """As many keys as fit. The last one, which leads to the rest or back, always does."""
    if app.mode:
        *keys, last = (
            *(each for each in app.mode.bindings() if each.cap),
            BY_CAP["H"],
            BY_CAP["Esc"]._replace(label="close"),
        )
    else:
        *keys, last = (each for each in KEYS if each.label)
    widths = {
        each: ui.cap_width(each.cap) + (ui.width(each.label, 13) + ui.px(19) if each.label else ui.px(3))
        for each in [*keys, last]
    }
    for each in [*keys, last]:
        if each is not last and widths[each] + widths[last] - ui.px(14) > rect.width:
            continue
        place = take_left(rect, widths[each])
        hovered = ui.clickable(place, partial(each.action, app))
        cap = ui.key_cap(each.cap, place.midleft, each.lit(app))
        ui.label(each.label, (cap.right + ui.px(5), cap.centery), 13, ui.theme.ink if hovered else ui.theme.quiet)
