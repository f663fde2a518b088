"""Every setting that applies, changed while the run goes on."""

from collections.abc import Callable, Sequence
from functools import partial

from pygame import Rect

from simulator.explain.names import names
from simulator.explain.options import wording
from simulator.settings import ALL_SETTINGS, RULE_SETTINGS, Value, show_value
from simulator.ui.actions import settings
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.drawing.widgets import Action, Key, Ui, take_bottom, take_right, take_top
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode
from simulator.world.tiles import PIT, TERMINAL

ROW, FOOT = 28, 80
SCOPE = "Changes apply to"
NEEDS = {"pit": PIT, "terminal": TERMINAL, "payout": TERMINAL}  # the tile without which a rule does nothing


def setting_row(
    ui: Ui, row: Rect, label: str, value: str, step: Callable[[int], object], edit: Action, hint: str = ""
) -> None:
    row = row.inflate(-ui.px(4), -ui.px(3))
    ui.stepper(take_right(row, ui.px(176)), value, step, hint, edit)
    ui.label(label, (row.left + ui.px(5), row.centery), 14, room=row.width - ui.px(8))


def value_text(value: Value) -> str:
    text = f"{value:.6g}" if type(value) is float else show_value(value).replace("+-", "±")
    return text if isinstance(value, str) else text.replace("-", "−")


def type_setting(app: App, name: str, accept: Callable[[Value], object]) -> None:
    setting = ALL_SETTINGS[name]
    title = f"{wording(name).name}: {setting.allowed}"
    app.ask(Prompt(title, show_value(settings.value_of(app, name)), lambda text: accept(setting.parse(text))))


class Options(Mode):
    drawer, outlives_level = 380, True

    def __init__(self, app: App) -> None:
        self.app = app
        self.current, self.first = SCOPE, 0
        self.scroll(1)

    def rows(self) -> list[str]:
        applicable = sorted(self.app.runner.settings.applicable, key=lambda name: name == "seed")
        level = self.app.session.level
        kinds = {tile.kind for tile in level.used_tiles}
        rules = [name for name in level.applicable_rules if name not in NEEDS or NEEDS[name] in kinds]
        return [SCOPE, *applicable, *rules]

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
        title = ui.first_fitting([f"Options: {name_of_shown}"], 17, rect.width - ui.px(70), True)
        inside = self.frame(ui, rect, title or "Options")
        self._draw_advice(ui, take_bottom(inside, ui.px(FOOT), ui.px(6)), name_of_shown)
        room, place = max(1, inside.height // ui.px(ROW)), rows.index(chosen)
        self.first = max(0, min(max(self.first, place - room + 2), place - 1, len(rows) - room), place - room + 1)
        if room < len(rows):
            bar = Rect(inside.right + ui.px(5), inside.top, ui.px(5), inside.height * room // len(rows))
            ui.fill(ui.theme.quiet, bar.move(0, inside.height * self.first // len(rows)), 2)
        for name in rows[self.first : self.first + room]:
            row = take_top(inside, ui.px(ROW))
            if name == chosen:
                ui.fill(ui.theme.raised, row)
            elif name in (rows[1], next(iter(RULE_SETTINGS))):
                ui.fill(ui.theme.raised, Rect(row.left, row.top, row.width, 1), 0)
            ui.clickable(row, partial(setattr, self, "current", name))
            value = ("both" if app.both else "this one") if name == SCOPE else value_text(settings.value_of(app, name))
            label = name if name == SCOPE else wording(name).name
            setting_row(ui, row, label, value, partial(self.step, name), partial(self.edit, name))

    def _draw_advice(self, ui: Ui, rect: Rect, name_of_shown: str) -> None:
        ui.fill(ui.theme.raised, take_top(rect, 1, ui.px(5)), 0)
        if self.chosen == SCOPE:
            ui.paragraph(f"A changed setting reaches both learners, or {name_of_shown} alone.", rect, 13)
            return
        flag = f"--{self.chosen}" + "   A change restarts the run." * ALL_SETTINGS[self.chosen].restarts
        ui.label(flag, take_bottom(rect, ui.px(18)).midleft, 13, ui.theme.quiet, room=rect.width)
        ui.paragraph(wording(self.chosen).advice, rect, 13)
