"""The window's keys. This one table gives the handlers, the footer and the help."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from simulator.ui.actions import files as filing
from simulator.ui.actions import playback as transport
from simulator.ui.actions import settings as tuning
from simulator.ui.actions import view as viewing
from simulator.ui.board.display import check_layer
from simulator.ui.board.overlays import Layer
from simulator.ui.dialogs.menu import AlgorithmMenu, Help, LevelMenu
from simulator.ui.screens.drive import Drive
from simulator.ui.screens.editor import Editor
from simulator.ui.screens.options import Options
from simulator.ui.screens.quiz import Quiz
from simulator.ui.screens.seeds import ManySeeds
from simulator.ui.state.screen import Key, Screen
from simulator.ui.window import desktop
from simulator.world.dynamics import ACTION_NAMES, OFFSETS

if TYPE_CHECKING:
    from simulator.ui.state.app import App


def _key(cap: str, names: str, label: str, text: str, action: Callable[["App"], object], repeats: bool = False) -> Key:
    return Key(cap, tuple(names.split()), label, text, action, repeats=repeats)


def _switch(cap: str, label: str, text: str, name: str) -> Key:
    def flip(app: "App") -> None:
        setattr(app.display, name, not getattr(app.display, name))
        if name == "exact":
            app.display.chart, app.display.layer = "", None

    return Key(cap, (cap.lower(),), label, text, flip, lambda app: bool(getattr(app.display, name)))


def _layer(cap: str, label: str, text: str, layer: Layer) -> Key:
    def is_on(app: "App") -> bool:
        return app.display.layer_for(app.session.runners) == layer

    def flip(app: "App") -> None:
        check_layer(None if is_on(app) else layer, app.runner)
        app.display.layer = ("none" if layer in ("q", "v") else None) if is_on(app) else layer

    return Key(cap, (cap.lower(),), label, text, flip, is_on)


def _mode(cap: str, label: str, text: str, kind: type[Screen]) -> Key:
    return Key(cap, (cap.lower(),), label, text, lambda app: app.toggle(kind), lambda app: isinstance(app.mode, kind))


GROUPS: dict[str, Sequence[Key]] = {
    "RUN": (
        _key("Tab", "tab", "switch", "show the other learner", viewing.show_other),
        _key("↑", "up", "", "more exploring (ε)", lambda app: tuning.explore(app, 1), repeats=True),
        _key("↓", "down", "", "less exploring", lambda app: tuning.explore(app, -1), repeats=True),
        _key("→", "right + =", "", "faster (also +)", lambda app: app.pace.shift(1), repeats=True),
        _key("←", "left -", "", "slower (also −)", lambda app: app.pace.shift(-1), repeats=True),
        _key("Space", "space", "", "pause, or go on", transport.pause),
        _key("N", "n", "", "one step", transport.step, repeats=True),
        _key("Enter", "return", "", "finish the episode or sweep", transport.finish_episode, repeats=True),
        _key("B", "b", "", "one step back", transport.step_back, repeats=True),
        _key("Shift+B", "shift+b", "", "one episode back", transport.episode_back, repeats=True),
        _key("End", "end", "", "forward to the latest step", transport.go_to_present),
        _key("R", "r", "", "restart with the same seed", lambda app: app.restart()),
        _key("Shift+R", "shift+r", "", "restart with a new seed", tuning.reseed),
        _key("Ctrl+Z", "ctrl+z", "", "undo a restart, A or L", partial(filing.return_to_run, back=True)),
    ),
    "SEE": (
        _layer("Q", "Q-values", "Q-values, with the best marked", "q"),
        _layer("V", "values", "state values and policy arrows", "v"),
        _switch("P", "paths", "greedy paths", "paths"),
        _switch("X", "exact", "exact answer and errors", "exact"),
        _switch("C", "side by side", "both learners side by side", "side_by_side"),
        _layer("I", "", "visits", "visits"),
        _layer("T", "", "eligibility traces", "traces"),
        _key("G", "g", "", "next chart", viewing.next_chart),
        _key("]", "] pageup", "", "zoom in (Shift and arrows pan)", partial(viewing.zoom, 1.5), repeats=True),
        _key("[", "[ pagedown", "", "zoom out", partial(viewing.zoom, 1 / 1.5), repeats=True),
        _key("0", "0 home", "", "the whole map", partial(viewing.zoom, 0)),
        Key("F", ("f",), "", "follow the agent", viewing.follow, lambda app: app.camera.follows),
        _switch("U", "", "larger type", "large_type"),
        Key(
            "W", ("w",), "", "light theme, for projectors", viewing.next_theme, lambda app: app.display.theme == "light"
        ),
    ),
    "DO": (
        _key("A", "a", "algorithm", "choose the algorithm", lambda app: app.ask(AlgorithmMenu(app))),
        _key("L", "l", "level", "choose the level", lambda app: app.ask(LevelMenu(app))),
        _mode("O", "options", "options", Options),
        _mode("E", "edit", "edit the level", Editor),
        _mode("D", "drive", "drive the agent yourself", Drive),
        _mode("M", "seeds", "many seeds at once", ManySeeds),
        _mode("Z", "quiz", "quiz", Quiz),
        _key("Ctrl+Y", "ctrl+y ctrl+shift+z", "", "redo what Ctrl+Z undid", partial(filing.return_to_run, back=False)),
        _key("Ctrl+S", "ctrl+s", "", "save the run", filing.save_run),
        _key("F12", "f12", "", "save a picture", filing.save_picture),
        _key("F11", "f11", "", "full screen", lambda app: desktop.toggle_full_screen(app.display)),
        _key("H", "h f1 ?", "all keys", "these keys (also F1, ?)", lambda app: app.ask(Help(app, GROUPS))),
        _key("Esc", "escape", "", "close what is open, or ask to quit", lambda app: app.escape()),
    ),
}
_PANNING = [
    _key("", f"shift+{name}", "", "", partial(viewing.pan, *way), repeats=True)
    for name, way in zip(ACTION_NAMES, OFFSETS, strict=True)
]
KEYS = [each for group in (*GROUPS.values(), _PANNING) for each in group]
BY_CAP = {each.cap: each for each in KEYS}


def press(app: "App", name: str, text: str = "", repeated: bool = False) -> None:
    """Hand a key to the dialog if one is open, and otherwise to the mode and then the window."""
    dialog = app.dialog
    if dialog and dialog.typed(name, text):
        return
    if dialog and name == "escape":
        dialog.dismiss()
        return
    listed = dialog.bindings() if dialog else [*(app.mode.bindings() if app.mode else ()), *KEYS]
    plain = name.removeprefix("shift+")
    found = next((each for wanted in (name, plain) for each in listed if wanted in each.names), None)
    if found and (found.repeats or not repeated):
        found.action(app)
