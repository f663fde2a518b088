"""The editor's pages, keys and strokes."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

from pygame import Rect

from simulator.errors import InputError
from simulator.settings import Value
from simulator.ui.actions import files
from simulator.ui.board.board import Scene
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.drawing import theme
from simulator.ui.drawing.widgets import Action, Key, Ui, take_bottom, take_top
from simulator.ui.screens.editor import brushes, drawer
from simulator.ui.screens.editor.brushes import ADVICE, BASIC, FURTHER, PAIRED
from simulator.ui.screens.editor.edits import Edits
from simulator.ui.screens.editor.rows import Row, rule_rows, size_rows, stage_rows, value_row
from simulator.ui.state.app import App
from simulator.ui.state.document import Document
from simulator.ui.state.screen import Mode
from simulator.world import editing
from simulator.world.format.header import one_line
from simulator.world.moves import MOVES, Cell

PAGES = TILES, MORE, RULES, STAGES = "Tiles", "7 More", "8 Rules", "9 Stages"
BRUSHES = {TILES: BASIC, MORE: FURTHER}
MAX_OUTLINED = 2000  # cells of a stroke


class Editor(Mode):
    drawer = 380
    takes_cells = outlives_level = True

    def __init__(self, app: App) -> None:
        self.app, self.edits = app, Edits(app)
        self.page, self.brush, self._focus = TILES, "rock", 0
        self.value: Value = "usual"  # of the brush's setting
        self.stroke: list[Cell] = []
        self._side = (0, 1)  # the edge of the stroke's first cell that was pressed
        self._picked = False  # whether the stroke's one cell waits for a second, or for a side
        self._cursor: Cell | None = None  # shown once an arrow key has been pressed
        self._holding, app.display.holding = app.display.holding, 0  # so that nothing collected is hidden

    @property
    def hint(self) -> str:  # type: ignore[override]
        work = "move a tile" if self.brush == "move" else f"paint ({self.brush})"
        return f"Click or drag on the map to {work}. The learners keep what they know, and adapt."

    def close(self) -> None:
        self.app.display.holding = self._holding

    def bindings(self) -> Sequence[Key]:
        app, ways = self.app, list(zip("↑→↓←", MOVES[4], strict=True))
        paints = self.page in BRUSHES
        arrow, label = (self.move_cursor, "cursor") if paints else (self.move_in_rows, "choose, change")
        return [
            *(Key(cap, way.name, label * (cap == "←"), partial(arrow, way.direction), True) for cap, way in ways),
            Key("Enter", "return", *(("paint", self.paint_at_cursor) if paints else ("type, do", self.enter_row))),
            Key("=" * paints, "=", "wind's push" if self.brush == "wind" else "tile's reward", self.type_value),
            Key("Ctrl+Z", "ctrl+z", "undo", partial(self.edits.travel, True), repeats=True),
            Key("Ctrl+Y", "ctrl+y ctrl+shift+z", "redo", partial(self.edits.travel, False), repeats=True),
            Key("Ctrl+S", "ctrl+s", "save", partial(files.save_level, app)),
            Key("", "ctrl+shift+s", "", partial(files.save_level, app, ask=True)),
            Key("Ctrl+N", "ctrl+n", "blank level", self.begin_blank),
            Key("F2", "f2", "title", self.type_title),
            Key("F3", "f3", "note", self.type_note),
            *(Key("", f"ctrl+{way.name}", "", partial(self.grow, *way.direction), True) for _, way in ways),
            *(Key("", str(n), "", partial(self.take_brush, name)) for n, name in enumerate(BASIC, 1)),
            Key("", "7", "", self.take_next_further_brush),
            *(Key("", page[0], "", partial(self.turn_to, page)) for page in (RULES, STAGES)),
            Key("", "escape" * self._picked, "", self.drop_stroke),
        ]

    def turn_to(self, page: str) -> None:
        self.page, self._focus = page, 0
        if page in BRUSHES and self.brush not in BRUSHES[page]:
            self.take_brush("rock" if page == TILES else FURTHER[0])

    def take_brush(self, brush: str) -> None:
        setting = brushes.setting_of(brush)
        self.brush, self.value = brush, setting.default if setting else ""
        self.page, self._focus = TILES if brush in BASIC else MORE, 0
        self.drop_stroke()

    def take_next_further_brush(self) -> None:
        if self.page == MORE:
            self.take_brush(FURTHER[(FURTHER.index(self.brush) + 1) % len(FURTHER)])
        else:
            self.turn_to(MORE)

    def rows(self) -> list[Row]:
        if self.page in BRUSHES:
            return self._brush_rows() + (size_rows(self.edits) if self.page == TILES else [])
        return (rule_rows if self.page == RULES else stage_rows)(self.edits)

    def _brush_rows(self) -> list[Row]:
        setting, take = brushes.setting_of(self.brush), partial(setattr, self, "value")
        label = "Push of the wind" if self.brush == "wind" else "Reward of the tile"
        return [value_row(self.app, label, "For what you paint next (=)", setting, self.value, take)] if setting else []

    @property
    def focus(self) -> int:
        return max(0, min(self._focus, len(self.rows()) - 1))

    def scroll(self, by: int) -> None:
        self._focus = max(0, self.focus + by)

    def move_in_rows(self, way: Cell) -> None:
        self.scroll(way[0])
        if way[1] and (step := self.rows()[self.focus].step):
            step(way[1])

    def enter_row(self) -> None:
        self.rows()[self.focus].enter()

    def type_value(self) -> None:
        if not (rows := self._brush_rows()):
            raise InputError(f"The {self.brush} brush has no reward of its own.")
        rows[0].enter()

    @property
    def cursor(self) -> Cell:
        (row, column), level = self._cursor or (0, 0), self.edits.level
        return min(max(row, 0), level.rows - 1), min(max(column, 0), level.columns - 1)

    def move_cursor(self, way: Cell) -> None:
        row, column = self.cursor
        if self._picked and self.brush == "wall":
            self._side = way
            self._finish_stroke()
        else:
            self._cursor = (row + way[0], column + way[1]) if self._cursor else (row, column)

    def paint_at_cursor(self) -> None:
        self._cursor = self.cursor
        if self.brush == "wall":
            self.stroke, self._picked = [self.cursor], True
        else:
            self.press(self.cursor, self._side)
            self.release()

    def press(self, cell: Cell, side: Cell) -> None:
        self._picked = self._picked and self.brush in PAIRED
        self.stroke, self._side = [self.stroke[0], cell] if self._picked else [cell], side

    def drag(self, cell: Cell) -> None:
        if self.stroke:
            self.stroke = brushes.extended(self.stroke, cell, self.brush, self._side)

    def release(self) -> None:
        if self.stroke and self.brush in PAIRED and self.stroke[0] == self.stroke[-1] and not self._picked:
            self._picked = True
        elif self.stroke:
            self._finish_stroke()

    def _finish_stroke(self) -> None:
        stroke, edits = self.stroke, self.edits
        self.drop_stroke()
        edits.apply(brushes.painted(edits.level, edits.stage, self.brush, self.value, stroke, self._side))

    def drop_stroke(self) -> None:
        self.stroke, self._picked = [], False

    def grow(self, rows: int, columns: int) -> None:
        level = self.edits.level
        self.edits.apply(editing.resize(level, level.rows + rows, level.columns + columns))

    def type_title(self) -> None:
        self.app.ask(Prompt("The level's title", self.edits.level.title, partial(self._set_text, "title")))

    def type_note(self) -> None:
        self.app.ask(
            Prompt("The level's note: what to watch for", self.edits.level.note, partial(self._set_text, "note"))
        )

    def _set_text(self, name: str, text: str) -> None:
        level = self.edits.level
        texts = {"title": level.title, "note": level.note, name: one_line(text)}
        if not texts["title"]:
            raise InputError("A level needs a title.")
        if texts[name] != getattr(level, name):
            self.edits.apply(replace(level, title=texts["title"], note=texts["note"]))

    def begin_blank(self) -> None:
        files.open_level(self.app, Document(editing.blank_level()))

    @property
    def shows_run(self) -> bool:  # type: ignore[override]
        """Not on a stage that the run is not in."""
        runners = self.app.session.runners
        return all(runners[slot].stage + 1 == self.edits.stage for slot in self.app.display.slots(runners))

    def stamp(self) -> Hashable:
        return len(self.stroke), tuple(self.stroke[-1:]), self.edits.stage

    def scene(self, usual: Scene, slot: int) -> Scene:
        level = self.edits.level.stage(self.edits.stage)
        marked = [(self.cursor, theme.GOAL)] * (self._cursor is not None)
        marked += [(cell, theme.WHITE) for cell in self.stroke[-MAX_OUTLINED:]]
        inside = [(level.state_at(at), colour) for at, colour in marked if editing.on_map(level, at)]
        return (usual if self.shows_run else Scene(level))._replace(outlined=tuple(inside))

    def draw(self, ui: Ui, rect: Rect) -> None:
        edits, save = self.edits, partial(files.save_level, self.app)
        subject = f"stage {edits.stage} of {len(edits.level.maps)}" if edits.level.later else "the level"
        room = self.frame(ui, rect, f"Edit {subject}" + " (unsaved)" * (not files.is_saved(self.app)))
        height, gap = ui.px(drawer.BUTTON), ui.px(drawer.GAP)
        lines: tuple[dict[str, Action], ...] = (
            {"Title…": self.type_title, "Note…": self.type_note, "Save": save, "Save as…": partial(save, ask=True)},
            {
                "Undo": partial(edits.travel, True),
                "Redo": partial(edits.travel, False),
                "Blank level": self.begin_blank,
            },
        )
        take_bottom(room, gap)
        for actions in lines:
            drawer.draw_buttons(ui, take_bottom(room, height, gap), actions)
        pages = {page: partial(self.turn_to, page) for page in PAGES}
        drawer.draw_buttons(ui, take_top(room, height, 2 * gap), pages, self.page)
        if paints := self.page in BRUSHES:
            drawer.draw_brushes(ui, room, BRUSHES[self.page], self.brush, self.take_brush)
        rows = self.rows()
        drawer.draw_rows(ui, room, rows, None if paints else self.focus, partial(setattr, self, "_focus"))
        drawer.draw_advice(ui, room, self._advice() if paints else rows[self.focus].advice)

    def _advice(self) -> str:
        if not self._picked:
            return ADVICE[self.brush]
        return f"Now {'press the arrow for its side' if self.brush == 'wall' else 'choose where it goes'}. Esc cancels."
