"""The strips above and below the map: controls, the line of notes, captions and keys."""

from collections.abc import Hashable
from functools import partial

from pygame import Rect

from simulator.training.caveats import caveat
from simulator.ui import tuning
from simulator.ui.app import App
from simulator.ui.board.readings import Scale
from simulator.ui.display import describe, names
from simulator.ui.drawing.numbers import brief
from simulator.ui.drawing.theme import LEARNERS
from simulator.ui.drawing.widgets import Span, Ui, columns, take_left, take_right
from simulator.ui.keys import BY_CAP, KEYS
from simulator.ui.panels.update import standing


def header_stamp(app: App) -> Hashable:
    return app.runner.now.episodes, app.pace.label, app.pace.paused


def draw_header(app: App, ui: Ui, rect: Rect) -> None:
    runner, gap, titles = app.runner, ui.px(10), names(app.session.runners)
    buttons = {
        "R": ":restart",
        "B": ":back",
        "Space": ":play" if app.pace.paused else ":pause",
        "N": ":step",
        "Enter": ":finish",
    }
    tab_widths = [min(ui.width(title, 14, True), ui.px(140)) + ui.px(24) for title in titles]
    controls = sum(tab_widths) + ui.px(8 + 122 + 158 + 32 * len(buttons)) + 4 * gap
    title = take_left(
        rect, min(ui.width(app.session.level.title[:200], 21, True) + ui.px(8), rect.width - controls, ui.px(260)), gap
    )
    ui.label(app.session.level.title, title.midleft, 21, room=title.width, bold=True)
    ui.clickable(title, partial(BY_CAP["L"].action, app), "Choose the level (L)")

    tabs = take_left(rect, sum(tab_widths) + ui.px(8), gap)
    ui.fill(ui.theme.panel, tabs, 9)
    for slot, place in enumerate(columns(tabs.inflate(-ui.px(8), -ui.px(8)), tab_widths, 0)):
        in_front = slot == app.display.shown
        cap, hint = ("A", "Choose the algorithm (A)") if in_front else ("Tab", "Show this learner (Tab)")
        action = partial(BY_CAP[cap].action, app)
        ui.button(place, titles[slot], action, hint, ground=ui.theme.panel, chosen=LEARNERS[slot] if in_front else None)

    name = tuning.exploration_setting(app)
    value = float(runner.settings.get(name))
    exploring = (
        f"T {brief(value)}"
        if name == "temperature"
        else f"ε {value:.2f}"
        if round(value, 2) == value
        else f"ε {brief(value, 2)}"
    )
    used = name in runner.settings.applicable
    ui.stepper(
        take_left(rect, ui.px(122), gap),
        exploring if used else "no ε",
        partial(tuning.explore, app),
        "How much it explores (↑ ↓)",
    )
    ui.stepper(take_left(rect, ui.px(158), gap), app.pace.label, app.pace.shift, "Speed (← →)")
    strip = take_left(rect, ui.px(32 * len(buttons)), gap)
    ui.fill(ui.theme.panel, strip)
    for (cap, icon), place in zip(buttons.items(), columns(strip, [1] * len(buttons), 0), strict=True):
        text = BY_CAP[cap].help
        ui.button(
            place, icon, partial(BY_CAP[cap].action, app), f"{text[0].upper()}{text[1:]} ({cap})", ground=ui.theme.panel
        )

    facts = [f"{'sweep' if runner.method.plans else 'episode'} {runner.now.episodes + (not runner.stopped):,}"]
    facts += [
        describe(runner.settings, each) for each in ("gamma", "alpha", "seed") if each in runner.settings.applicable
    ]
    while facts and ui.width("    ".join(facts), 13) > rect.width:
        facts.pop()
    ui.label("    ".join(facts), rect.midright, 13, ui.theme.quiet, anchor="right")


def note_of(app: App, hint: str) -> Span:
    """The one thing most worth saying now."""
    answer, message = app.answers[app.display.shown], app.message
    if message.text:
        return " ".join(message.text.split()), "warning" if message.is_error else "ink"
    if hint:
        return hint, "ink"
    if app.goal:
        return "On the way there… Space stops.", "ink"
    if app.mode and app.mode.hint:
        return app.mode.hint, "ink"
    if app.session.in_the_past:
        return (
            f"{app.session.last_tick - app.session.tick:,} steps back. End returns; a change here goes on from here.",
            "ink",
        )
    if app.display.exact and not answer:
        return app.solving, "quiet"
    if answer:
        endless = f" {answer.endless:,} cells have no finite value." if answer.endless else ""
        legend = {"v": " Cells: learned, exact, error.", "q": " Cells: errors."}.get(
            app.display.layer_for(app.session.runners), ""
        )
        return f"Exact: {answer.description}.{endless}{legend} Circled: a wrong action. Dotted: the exact path.", "ink"
    if warning := caveat(app.runner) or " ".join(app.remarks):
        return warning[0].upper() + warning[1:], "warning"
    return app.session.level.note, "quiet"


def draw_note(note: Span, scale: Scale | None, ui: Ui, rect: Rect) -> None:
    text, role = note
    if scale:
        low, high = scale.ends
        parts = [ui.width(each, 12) + ui.px(6) for each in (f"{scale.meaning}  {low}", high)]
        if sum(parts) + ui.px(90) + ui.width(text, 13) <= rect.width:
            ui.label(high, take_right(rect, parts[1]).midright, 12, ui.theme.quiet, anchor="right")
            ramp = take_right(rect, ui.px(72)).inflate(0, -ui.px(16))
            for place, colour in zip(columns(ramp, [1] * 8, 0), scale.ramp[2::3], strict=True):
                ui.fill(colour, place, 0)
            ui.label(f"{scale.meaning}  {low}", take_right(rect, parts[0]).midleft, 12, ui.theme.quiet)
    if ui.width(text, 11) > rect.width:
        ui.paragraph(text, rect, 11, getattr(ui.theme, role))
    else:
        ui.label(text, rect.midleft, 13.5, getattr(ui.theme, role), room=rect.width)


def draw_caption(app: App, slot: int, ui: Ui, rect: Rect) -> None:
    runner, name = app.session.runners[slot], names(app.session.runners)[slot]
    taken = ui.label(name, rect.midleft, 14, ui.theme.learners[slot], room=rect.width, bold=True) + ui.px(10)
    if app.mode is None or app.mode.shows_run:
        ui.label(standing(runner), (rect.left + taken, rect.centery), 13, ui.theme.quiet, room=rect.width - taken)


def draw_footer(app: App, ui: Ui, rect: Rect) -> None:
    """As many keys as fit. The last one, which leads to the rest or back, always does."""
    own = [each for each in app.mode.bindings() if each.cap] if app.mode else []
    *keys, last = [*own, BY_CAP["Esc"]._replace(label="close")] if app.mode else [each for each in KEYS if each.label]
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
