"""What a key can open: a dialog, which lies over the window, or a mode, which changes how the map is used."""

from collections.abc import Hashable, Sequence
from typing import Literal

from pygame import Rect

from simulator.ui.board.board import Scene
from simulator.ui.drawing.widgets import Action, Key, Painter, Ui, take_right, take_top
from simulator.world.world import Cell

Stage = Literal["everything", "equation", "map", "chart"]  # the equation comes with the map


class Screen:
    dismiss: Action  # closes it; set when it is opened

    def bindings(self) -> Sequence[Key]:
        """Its own keys, which come before the window's."""
        return ()

    def draw(self, ui: Ui, rect: Rect) -> None:
        """Draw the dialog, or the mode's drawer."""

    def scroll(self, by: int) -> None: ...

    def frame(self, ui: Ui, rect: Rect, title: str) -> Rect:
        """A panel with a title and a button to close it. Returns the room inside."""
        inside = ui.panel(rect)
        line = take_top(inside, ui.px(32), ui.px(6))
        corner = take_right(line, ui.px(30)).inflate(0, -ui.px(4))
        ui.button(corner, "×", self.dismiss, "Close (Esc)", size=18, ground=ui.theme.panel)
        ui.label(title, line.midleft, 17, room=line.width, bold=True)
        return inside


class Dialog(Screen):
    field: Rect | None = None  # where it last drew the text that is being typed; text input is on only then
    composing = ""  # what an input method has not yet turned into text

    def write(self, text: str) -> None:
        """Take what was typed."""

    def size(self, ui: Ui) -> tuple[int, int]:
        return ui.px(560), ui.px(190)


class Mode(Screen):
    drawer = 0  # its width, if it has one
    stage: Stage | None = None  # in place of the one that the user chose
    holds_run = False
    outlives_level = False
    takes_cells = False  # whether a press on the map is for this screen, rather than for panning
    hides_agent = False  # whether the creatures and their update are left off, to keep the numbers clear
    shows_run = True  # whether the agent, tooltips and paths belong on the map
    hides_update = False  # whether the result of the last update is kept back
    pinned: Cell | None = None  # pointed at while the pointer is off the map
    hint = ""

    def page_keys(self) -> Sequence[Key]:
        """A lesson's keys that work in other modes too."""
        return ()

    def heading(self) -> tuple[str, str] | None:
        """A heading and its caption, to take the place of the controls and the task."""
        return None

    def footer(self) -> Painter | None:
        """A painter to take the place of the keys."""
        return None

    def panels(self) -> Sequence[Painter] | None:
        """Painters to take the place of the usual panels."""
        return None

    def scene(self, usual: Scene, slot: int) -> Scene:
        return usual

    def stamp(self) -> Hashable:
        """A value that changes whenever `scene` would, so that the map is redrawn."""
        return None

    def press(self, cell: Cell, side: Cell) -> None:
        """`side` points at the edge of the cell that is nearest to the pointer."""

    def drag(self, cell: Cell) -> None: ...

    def release(self) -> None: ...

    def poll(self) -> None:
        """Called every frame."""

    def close(self) -> None: ...
