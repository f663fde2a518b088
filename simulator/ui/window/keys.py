"""The window's keys. This one table gives the handlers, the footer and the help."""

import sys
from collections.abc import Callable, Sequence
from functools import partial

from simulator.ui.actions import files, playback, settings, values, view
from simulator.ui.board.overlays import Layer
from simulator.ui.dialogs.help import Help
from simulator.ui.dialogs.pseudocode import Pseudocode
from simulator.ui.drawing.widgets import Key
from simulator.ui.screens.drive import Drive
from simulator.ui.screens.editor.mode import Editor
from simulator.ui.screens.lesson_files import add_moment, show_lessons
from simulator.ui.screens.options import Options
from simulator.ui.screens.quiz import Quiz
from simulator.ui.screens.seeds import ManySeeds
from simulator.ui.state.app import App
from simulator.ui.state.screen import Mode
from simulator.world.moves import MOVES

FULL_SCREEN = "Ctrl+F" if sys.platform == "darwin" else "F11"  # a Mac keeps F11 for itself


def key_groups(app: App) -> dict[str, Sequence[Key]]:
    """The keys under their headings in the help, bound to the window as it is now."""
    shown_layer = app.display.layer_for(app.session.runners)

    def key(cap: str, names: str, label: str, text: str, action: Callable[[App], object], **flags: bool) -> Key:
        return Key(cap, names, label, partial(action, app), help=text, **flags)

    def switch(cap: str, label: str, text: str, name: str) -> Key:
        return key(cap, cap.lower(), label, text, partial(view.toggle, name=name), lit=getattr(app.display, name))

    def layer(cap: str, label: str, text: str, name: Layer) -> Key:
        return key(cap, cap.lower(), label, text, partial(view.toggle_layer, layer=name), lit=name == shown_layer)

    def mode(cap: str, label: str, text: str, kind: Callable[[App], Mode]) -> Key:
        is_open = type(app.mode) is kind
        return key(cap, cap.lower(), label, text, lambda app: app.open(None if is_open else kind(app)), lit=is_open)

    return {
        "Run": (
            key("Tab", "tab", "other learner", "show the other learner", view.show_other),
            key("↑", "up", "", "more exploring (ε)", lambda app: settings.explore(app, 1), repeats=True),
            key("↓", "down", "", "less exploring", lambda app: settings.explore(app, -1), repeats=True),
            key("→", "right + =", "", "faster (also +)", lambda app: app.pace.shift(1), repeats=True),
            key("←", "left -", "", "slower (also −)", lambda app: app.pace.shift(-1), repeats=True),
            key("Space", "space", "", "pause, or go on", playback.pause),
            key("N", "n", "", "one step", playback.step, repeats=True),
            key("Enter", "return", "", "finish the episode or sweep", playback.finish_episode, repeats=True),
            key("J", "j", "", "next policy improvement", playback.next_improvement),
            key("B", "b", "", "one step back", playback.step_back, repeats=True),
            key("Shift+B", "shift+b", "", "one episode back", playback.episode_back, repeats=True),
            key("End", "end", "", "forward to the latest step", playback.go_to_present),
            key("R", "r", "", "restart with the same seed", App.restart),
            key("Shift+R", "shift+r", "", "restart with a new seed", settings.reseed),
            key("Ctrl+Z", "ctrl+z", "", "undo a restart, A or L", partial(files.return_to_run, back=True)),
            key(
                "Ctrl+Y", "ctrl+y ctrl+shift+z", "", "redo what Ctrl+Z undid", partial(files.return_to_run, back=False)
            ),
        ),
        "See": (
            key("Q", "q", "Q-values", "Q-values: best, all, none", view.next_q_layer, lit=shown_layer == "q"),
            layer("V", "", "state values and arrows", "v"),
            switch("P", "paths", "greedy paths", "paths"),
            switch("X", "exact answer", "exact answer and errors", "exact"),
            switch("C", "side by side", "both learners side by side", "side_by_side"),
            layer("I", "", "visits", "visits"),
            layer("Y", "", "the policy alone", "policy"),
            key("T", "t", "", "traces, chances and more", view.next_further_layer),
            key("Shift+H", "shift+h", "", "next holding of items", view.next_holding),
            key("G", "g", "", "next chart", view.next_chart),
            key("]", "] pageup", "", "zoom in", partial(view.zoom, factor=1.5), repeats=True),
            key("[", "[ pagedown", "", "zoom out", partial(view.zoom, factor=1 / 1.5), repeats=True),
            key("0", "0 home", "", "the whole map", partial(view.zoom, factor=0)),
            key("F", "f", "", "follow the agent", view.follow, lit=app.camera.follows),
            key("S", "s", "", "stage: one part, large", view.next_stage),
            switch("U", "", "larger type", "large_type"),
            key("W", "w", "", "light theme, for projectors", view.next_theme, lit=app.display.theme == "light"),
        ),
        "Do": (
            key("A", "a", "algorithms", "choose the algorithm", settings.show_algorithms),
            key("Shift+A", "shift+a", "", "its pseudocode", lambda app: app.ask(Pseudocode(app.runner.method))),
            key("L", "l", "levels", "choose the level", files.show_levels),
            key("K", "k", "lessons", "play a lesson", show_lessons),
            key("Shift+K", "shift+k", "", "add this to a lesson", add_moment),
            key("Shift+Q", "shift+q", "", "type in a cell's values", values.type_values),
            mode("O", "", "options", Options),
            mode("E", "", "edit the level", Editor),
            mode("D", "", "drive the agent yourself", Drive),
            mode("M", "", "many seeds at once", ManySeeds),
            mode("Z", "", "quiz", Quiz),
            key("Ctrl+S", "ctrl+s", "", "save the run", files.save_run),
            key("F12", "f12", "", "save a picture", files.save_picture),
            key(FULL_SCREEN, "f11 ctrl+f", "", "full screen", partial(view.toggle, name="full_screen")),
            key(
                "H", "h f1 ?", "everything else", "these keys (also F1, ?)", lambda app: app.ask(Help(key_groups(app)))
            ),
            key("Esc", "escape", "", "close, or ask to quit", _escape),
        ),
    }


def window_keys(app: App) -> list[Key]:
    ways = [(action.name, action.direction) for action in MOVES[4]]
    panning = [Key("", f"shift+{name}", "", partial(view.pan, app, *way), repeats=True) for name, way in ways]
    return [each for group in (*key_groups(app).values(), panning) for each in group]


def keys_by_cap(app: App) -> dict[str, Key]:
    return {each.cap: each for each in window_keys(app)}


def footer_keys(app: App) -> list[Key]:
    if app.mode is None:
        return [each for each in window_keys(app) if each.label]
    keys = keys_by_cap(app)
    return [
        *(each for each in app.mode.bindings() if each.cap),
        keys["H"]._replace(label="all keys"),
        keys["Esc"]._replace(label="close"),
    ]


def _escape(app: App) -> None:
    if app.mode:
        app.open(None)
    elif app.stage != "everything":
        app.stage = "everything"
    elif app.display.full_screen:
        app.display.full_screen = False
    elif app.let_go:
        app.let_go()
    else:
        files.ask_to_leave(app)


def press(app: App, name: str, repeated: bool = False) -> None:
    """Hand a key to the dialog if one is open, and otherwise to the mode and then the window."""
    dialog = app.dialog
    if dialog and name == "escape":
        dialog.dismiss()
        return
    own = [*(app.lesson.page_keys() if app.lesson else ()), *(app.mode.bindings() if app.mode else ())]
    listed = dialog.bindings() if dialog else [*own, *window_keys(app)]
    plain = name.removeprefix("shift+")
    found = next((each for wanted in (name, plain) for each in listed if wanted in each.names.split()), None)
    if found and (found.repeats or not repeated):
        found.action()
