"""What every dialog, drawer and mode has in common, and the form in which keys are declared."""

from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from pygame import Rect

from simulator.ui.board.board import Scene
from simulator.ui.drawing.widgets import Ui, take_right, take_top
from simulator.world.world import Cell

if TYPE_CHECKING:
    from simulator.ui.state.app import App


class Key(NamedTuple):
    """One row gives a key its handler, its button in the footer and its line in the help."""

    cap: str
    names: tuple[str, ...]  # as `events.key_name` spells them
    label: str  # for the footer; empty to leave it out
    help: str
    action: Callable[["App"], object]
    lit: Callable[["App"], bool] = lambda _: False
    repeats: bool = False  # while held down


class Screen:
    drawer = 0  # its width, if it has one
    has_panels = True
    holds_run = False
    outlives_level = False
    takes_cells = False  # whether a press on the map is for this screen, rather than for panning
    shows_run = True  # whether the agent, tooltips and paths belong on the map
    hint = ""

    def __init__(self, app: "App") -> None:
        self.app = app

    def bindings(self) -> Sequence[Key]:
        """These come before the window's own."""
        return ()

    def typed(self, name: str, text: str) -> bool:
        """Take a key that no table lists. Returns whether it was used."""
        return False

    def size(self, ui: Ui) -> tuple[int, int]:
        """Of a dialog."""
        return ui.px(560), ui.px(190)

    def draw(self, ui: Ui, rect: Rect) -> None:
        """The dialog or the drawer."""

    def panels(self) -> Sequence[Callable[[Ui, Rect], None]] | None:
        """Painters to take the place of the usual panels."""
        return None

    def scene(self, usual: Scene, slot: int) -> Scene:
        return usual

    def stamp(self) -> Hashable:
        """Changes when what it adds to the map does."""
        return None

    def press(self, cell: Cell) -> None: ...

    def drag(self, cell: Cell) -> None: ...

    def release(self) -> None: ...

    def scroll(self, by: int) -> None: ...

    def poll(self) -> None:
        """Called every frame."""

    def close(self) -> None: ...

    def dismiss(self) -> None:
        if self.app.dialog is self:
            self.app.ask(None)
        elif self.app.mode is self:
            self.app.open(None)

    def frame(self, ui: Ui, rect: Rect, title: str) -> Rect:
        """A panel with a title and a button to close it. Returns the room inside."""
        inside = ui.panel(rect)
        line = take_top(inside, ui.px(32), ui.px(6))
        corner = take_right(line, ui.px(30)).inflate(0, -ui.px(4))
        ui.button(corner, "×", self.dismiss, "Close (Esc)", size=18, ground=ui.theme.panel)
        ui.label(title, line.midleft, 17, room=line.width, bold=True)
        return inside


def key(cap: str, name: str, label: str, action: Callable[[], object], repeats: bool = False) -> Key:
    """A key of one screen."""
    return Key(cap, tuple(name.split()), label, label, lambda _: action(), repeats=repeats)
