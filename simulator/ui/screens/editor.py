"""Editing the level while the agents go on learning."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

from pygame import Rect

from simulator.errors import InputError
from simulator.explain.options import wording
from simulator.session.checkpoints import Setup
from simulator.settings import ALL_SETTINGS, Setting, Value
from simulator.ui.actions import files
from simulator.ui.board.board import Scene
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.drawing import theme
from simulator.ui.drawing.widgets import Action, Key, Ui, columns, take_bottom, take_top
from simulator.ui.screens.options import ROW, setting_row, type_setting, value_text
from simulator.ui.state.app import App
from simulator.ui.state.document import Document
from simulator.ui.state.screen import Mode
from simulator.world import editing
from simulator.world.dynamics import ACTION_NAMES, OFFSETS
from simulator.world.format.header import one_line
from simulator.world.level import LONGEST_SIDE, Level, Tile
from simulator.world.tiles import GRASS, PIT, ROCK, START, TERMINAL
from simulator.world.world import Cell

MOVE = -1
BRUSHES = {"grass": GRASS, "rock": ROCK, "pit": PIT, "terminal": TERMINAL, "start": START, "move": MOVE}
SWATCHES = {GRASS: theme.GRASS, ROCK: theme.ROCK, PIT: theme.BLACK, TERMINAL: theme.GOAL, START: theme.WHITE}
RULES = ("step", "pit", "terminal", "slip")
GAP = 6
MAX_OUTLINED = 2000  # cells of a stroke
_REWARD = ALL_SETTINGS["step"]
OWN_REWARD = Setting("reward", 0, "", ("usual",), _REWARD.limits, stops=_REWARD.stops)


class Editor(Mode):
    drawer = 380
    takes_cells = outlives_level = True
    hint = "Click or drag on the map to paint. The learners keep what they know, and adapt."

    def __init__(self, app: App) -> None:
        self.app = app
        self.brush = "rock"
        self.reward: Value = "usual"
        self.stroke: list[Cell] = []
        self._cursor: Cell | None = None  # shown once an arrow key has been pressed

    @property
    def level(self) -> Level:
        return self.app.session.level

    @property
    def cursor(self) -> Cell:
        row, column = self._cursor or (0, 0)
        return min(max(row, 0), self.level.rows - 1), min(max(column, 0), self.level.columns - 1)

    def bindings(self) -> Sequence[Key]:
        app, ways = self.app, list(zip("↑→↓←", ACTION_NAMES, OFFSETS, strict=True))
        return [
            *(Key(cap, name, "cursor" * (name == "left"), partial(self.move, by), True) for cap, name, by in ways),
            Key("Enter", "return", "paint", self.paint_at_cursor),
            Key("=", "=", "tile's reward", self.type_reward),
            Key("Ctrl+Z", "ctrl+z", "undo", partial(self.travel, True), repeats=True),
            Key("Ctrl+Y", "ctrl+y ctrl+shift+z", "redo", partial(self.travel, False), repeats=True),
            Key("Ctrl+S", "ctrl+s", "save", partial(files.save_level, app)),
            Key("", "ctrl+shift+s", "", partial(files.save_level, app, ask=True)),
            Key("Ctrl+N", "ctrl+n", "blank level", self.begin_blank),
            Key("F2", "f2", "title", self.type_title),
            Key("F3", "f3", "note", self.type_note),
            *(Key("", f"ctrl+{name}", "", partial(self.grow, *way), True) for _, name, way in ways),
            *(Key("", str(n), "", partial(self.take_brush, name)) for n, name in enumerate(BRUSHES, 1)),
        ]

    def take_brush(self, brush: str) -> None:
        self.brush, self.reward, self.stroke = brush, "usual", []

    def move(self, way: Cell) -> None:
        row, column = self.cursor
        self._cursor = (row + way[0], column + way[1]) if self._cursor else (row, column)

    def paint_at_cursor(self) -> None:
        """With the move brush, the first press picks a tile up and the second puts it down."""
        self._cursor = self.cursor
        self.stroke.append(self.cursor)
        if BRUSHES[self.brush] != MOVE or len(self.stroke) > 1:
            self.release()

    def press(self, cell: Cell) -> None:
        self.stroke = [cell]

    def drag(self, cell: Cell) -> None:
        if not self.stroke:
            return
        if BRUSHES[self.brush] == MOVE:
            self.stroke = [self.stroke[0], cell]
            return
        row, column = self.stroke[-1]
        down, across = cell[0] - row, cell[1] - column
        steps = max(abs(down), abs(across))  # a fast pointer skips cells
        self.stroke += [
            (row + round(down * k / steps), column + round(across * k / steps)) for k in range(1, steps + 1)
        ]

    def release(self) -> None:
        stroke, kind, self.stroke = self.stroke, BRUSHES[self.brush], []
        if stroke and kind == MOVE:
            self.apply(editing.move_tile(self.level, stroke[0], stroke[-1]))
        elif stroke:
            reward = None if isinstance(self.reward, str) else self.reward
            self.apply(editing.paint(self.level, stroke, Tile(kind, reward)))

    def apply(self, level: Level) -> None:
        if level is not (before := self.level):
            hidden = self.app.document.hides_edits(before)
            self.app.change(Setup(level, self.app.session.setup.settings), "edit")
            self.app.document.record(before, level)
            if hidden:
                self.app.tell("You have edited an earlier map. Undo twice to get the later one back.")

    def travel(self, back: bool) -> None:
        level = self.app.document.travel(self.level, back)
        if level is None:
            raise InputError(f"There is nothing to {'undo' if back else 'redo'}.")
        self.app.change(Setup(level, self.app.session.setup.settings), "undo" if back else "redo")

    def grow(self, rows: int, columns: int) -> None:
        self.apply(editing.resize(self.level, self.level.rows + rows, self.level.columns + columns))

    def step_side(self, side: str, by: int) -> None:
        self.grow(by * (side == "rows"), by * (side == "columns"))

    def type_side(self, side: str) -> None:
        setting, size = Setting(side, 0, "", limits=(1, LONGEST_SIDE), whole=True), getattr(self.level, side)
        title = f"{side}: {setting.allowed}"
        self.app.ask(Prompt(title, str(size), lambda text: self.step_side(side, int(setting.parse(text)) - size)))

    def set_rule(self, name: str, value: Value) -> None:
        if value != self.level.rules.get(name):
            self.apply(self.level.changed({name: value}))

    def step_rule(self, name: str, by: int) -> None:
        self.set_rule(name, ALL_SETTINGS[name].after(self.level.rules.get(name), by))

    def set_reward(self, value: Value) -> None:
        if BRUSHES[self.brush] not in (GRASS, PIT, TERMINAL):
            raise InputError("Only grass, pits and terminals can have a reward of their own.")
        self.reward = value

    def step_reward(self, by: int) -> None:
        self.set_reward(OWN_REWARD.after(0.0 if self.reward == "usual" else self.reward, by))

    def type_reward(self) -> None:
        title = "Reward of the tiles to paint: a number, or usual"
        self.app.ask(Prompt(title, value_text(self.reward), lambda text: self.set_reward(OWN_REWARD.parse(text))))

    def type_title(self) -> None:
        self.app.ask(Prompt("The level's title", self.level.title, lambda text: self.set_text(text, self.level.note)))

    def type_note(self) -> None:
        title = "The level's note: what to watch for"
        self.app.ask(Prompt(title, self.level.note, partial(self.set_text, self.level.title)))

    def set_text(self, title: str, note: str) -> None:
        title, note = one_line(title), one_line(note)
        if not title:
            raise InputError("A level needs a title.")
        if (title, note) != (self.level.title, self.level.note):
            self.apply(replace(self.level, title=title, note=note))

    def begin_blank(self) -> None:
        files.open_level(self.app, Document(editing.blank_level()))

    def stamp(self) -> Hashable:
        return len(self.stroke), tuple(self.stroke[-1:])

    def scene(self, usual: Scene, slot: int) -> Scene:
        level, colour = self.level, SWATCHES.get(BRUSHES[self.brush], theme.WHITE)
        marked = [(cell, colour) for cell in self.stroke] + [(self.cursor, theme.GOAL)] * (self._cursor is not None)
        inside = [(level.state_at(at), colour) for at, colour in marked if at[0] < level.rows and at[1] < level.columns]
        return usual._replace(outlined=tuple(inside[-MAX_OUTLINED:]))

    def draw(self, ui: Ui, rect: Rect) -> None:
        inside = self.frame(ui, rect, "Edit the level" + " (unsaved)" * (not files.is_saved(self.app)))
        self._draw_brushes(ui, inside)
        self._draw_actions(ui, inside)
        self._draw_settings(ui, inside)

    def _draw_brushes(self, ui: Ui, room: Rect) -> None:
        gap = ui.px(GAP)
        places = [place for _ in range(2) for place in columns(take_top(room, ui.px(34), gap), [1] * 3, gap)]
        for number, ((name, kind), place) in enumerate(zip(BRUSHES.items(), places, strict=True), 1):
            hint = "Drag any tile to another cell" if kind == MOVE else f"Paint with {name}"
            chosen = ui.theme.ink if name == self.brush else None
            ui.button(place, f"{number} {name}", partial(self.take_brush, name), hint, size=13, chosen=chosen)
            if kind != MOVE:
                swatch = Rect(place.left, place.bottom - ui.px(7), place.width, ui.px(4))
                ui.fill(SWATCHES[kind], swatch.inflate(-ui.px(24), 0), 2)

    def _draw_settings(self, ui: Ui, room: Rect) -> None:
        def row(space: int = 0) -> Rect:
            return take_top(room, ui.px(ROW), ui.px(space))

        hint = "A reward for the tiles that you paint next; usual follows the rules below"
        setting_row(ui, row(8), "Reward of the tile", value_text(self.reward), self.step_reward, self.type_reward, hint)
        for side, space in (("rows", 0), ("columns", 8)):
            step, edit = partial(self.step_side, side), partial(self.type_side, side)
            setting_row(
                ui,
                row(space),
                side.capitalize(),
                str(getattr(self.level, side)),
                step,
                edit,
                "Resize (Ctrl and an arrow)",
            )
        for name in RULES[: room.height // ui.px(ROW)]:  # the options have them all
            step = partial(self.step_rule, name)
            edit = partial(type_setting, self.app, name, partial(self.set_rule, name))
            setting_row(
                ui, row(), wording(name).name, value_text(self.level.rules.get(name)), step, edit, wording(name).advice
            )

    def _draw_actions(self, ui: Ui, room: Rect) -> None:
        gap, save = ui.px(GAP), partial(files.save_level, self.app)
        lines: tuple[dict[str, Action], ...] = (
            {"Title…": self.type_title, "Note…": self.type_note, "Save": save, "Save as…": partial(save, ask=True)},
            {"Undo": partial(self.travel, True), "Redo": partial(self.travel, False), "Blank level": self.begin_blank},
        )
        take_bottom(room, gap)
        for actions in lines:
            line = take_bottom(room, ui.px(30), gap)
            for (name, action), place in zip(actions.items(), columns(line, [1] * len(actions), gap), strict=True):
                ui.button(place, name, action, size=13)
