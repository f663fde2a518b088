"""Every setting that applies, changed while the run goes on."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from simulator.explain.names import SYMBOLS, names, sentence
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Value, show_value
from simulator.ui.actions import settings
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.drawing.widgets import Action, Key, Ui, take_bottom, take_right, take_top
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode

ROW = 27
SCOPE = "changes apply to"


def setting_row(
    ui: Ui, row: Rect, label: str, value: str, step: Callable[[int], object], edit: Action, hint: str = ""
) -> None:
    row = row.inflate(-ui.px(4), -ui.px(3))
    ui.stepper(take_right(row, ui.px(172)), value, step, hint, edit)
    ui.label(label, (row.left + ui.px(5), row.centery), 13, room=row.width - ui.px(8))


def value_text(value: Value) -> str:
    text = f"{value:.6g}" if isinstance(value, float) else show_value(value)
    return text if isinstance(value, str) else text.replace("-", "−")


def type_setting(app: App, name: str, accept: Callable[[Value], object]) -> None:
    setting = ALL_SETTINGS[name]
    title = f"{name}: {setting.allowed}"
    app.ask(Prompt(title, show_value(settings.value_of(app, name)), lambda text: accept(setting.parse(text))))


class Options(Mode):
    drawer, outlives_level = 350, True

    def __init__(self, app: App) -> None:
        self.app = app
        self.current, self.first = SCOPE, 0
        self.scroll(1)

    def rows(self) -> list[str]:
        applicable = sorted(self.app.runner.settings.applicable, key=lambda name: name == "seed")
        return [SCOPE, *applicable, *self.app.session.level.applicable_rules]

    def bindings(self) -> Sequence[Key]:
        return [
            Key("↑", "up", "previous", partial(self.scroll, -1), repeats=True),
            Key("↓", "down", "next", partial(self.scroll, 1), repeats=True),
            Key("←", "left", "less", lambda: self.step(self.chosen, -1), repeats=True),
            Key("→", "right", "more", lambda: self.step(self.chosen, 1), repeats=True),
            Key("Enter", "return", "type a value", lambda: self.edit(self.chosen)),
        ]

    @property
    def chosen(self) -> str:
        return self.current if self.current in self.rows() else SCOPE

    def scroll(self, by: int) -> None:
        rows = self.rows()
        self.current = rows[(rows.index(self.chosen) + by) % len(rows)]

    def step(self, name: str, by: int) -> None:
        self.current = name
        if name == SCOPE:
            self.app.both = not self.app.both
        else:
            settings.nudge(self.app, name, by)

    def edit(self, name: str) -> None:
        self.current = name
        if name == SCOPE or ALL_SETTINGS[name].limits is None:
            self.step(name, 1)
        else:
            type_setting(self.app, name, partial(settings.set_value, self.app, name))

    def draw(self, ui: Ui, rect: Rect) -> None:
        app, rows, chosen = self.app, self.rows(), self.chosen
        name_of_shown = names(app.session.runners)[app.display.shown]
        inside = self.frame(ui, rect, f"Options: {name_of_shown}")
        foot = take_bottom(inside, ui.px(56), ui.px(4))
        room = max(1, inside.height // ui.px(ROW - 3))
        height, place = min(ui.px(ROW), inside.height // min(room, len(rows))), rows.index(chosen)
        self.first = max(0, min(max(self.first, place - room + 1), place, len(rows) - room))
        for name in rows[self.first : self.first + room]:
            row = take_top(inside, height)
            if name == chosen:
                ui.fill(ui.theme.raised, row)
            elif name in (rows[1], next(iter(RULE_SETTINGS))):
                ui.fill(ui.theme.raised, Rect(row.left, row.top, row.width, 1), 0)
            ui.clickable(row, partial(setattr, self, "current", name))
            value = ("both" if app.both else "this one") if name == SCOPE else value_text(settings.value_of(app, name))
            label = f"{name} {SYMBOLS[name]}" if name in SYMBOLS and name != "n-steps" else name
            setting_row(ui, row, label, value, partial(self.step, name), partial(self.edit, name))
        if chosen == SCOPE:
            text = f"A changed setting reaches both learners, or {name_of_shown} alone."
        else:
            setting = ALL_SETTINGS[chosen]
            text = sentence(setting.help) + "." + " Changing it starts the learning afresh." * setting.restarts
        hidden = len(rows) - room - self.first
        ui.paragraph(text + (f" ({hidden} more below)" if hidden > 0 else ""), foot, 12.5, ui.theme.quiet)
