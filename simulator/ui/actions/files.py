"""Opening, reloading, saving and leaving, in ways that lose no work."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import pygame

from simulator.errors import InputError
from simulator.files import replacing
from simulator.own_code.loading import reloaded
from simulator.session.checkpoints import Setup
from simulator.session.choices import configure
from simulator.session.resuming import with_rival
from simulator.session.snapshot.file import SUFFIX, is_snapshot, load_snapshot, save_snapshot
from simulator.settings import Value
from simulator.ui.board.thumbnail import thumbnail
from simulator.ui.dialogs.legend import LegendDialog
from simulator.ui.dialogs.menu import Menu, MenuItem
from simulator.ui.dialogs.prompts import Confirm, Prompt
from simulator.ui.state.app import App
from simulator.ui.state.document import Document, same_level, unused_path
from simulator.ui.state.level_settings import as_set_up, is_before_saved_settings, left_out, with_file_changes
from simulator.world.format.proposal import UnknownSymbolsError
from simulator.world.level import Level
from simulator.world.loading import SHIPPED, load_level, shipped_levels

CHECK_SECONDS = 0.4  # between checks of the level file
MAX_FILES = 200  # listed from one folder


def after_asking(app: App, verb: str, then: Callable[[], object]) -> None:
    """Do something that would drop unsaved edits only once the user has said what to do with them."""
    document, shown = app.document, app.session.level
    if not document.unsaved:
        then()
        return
    hidden = document.hides_edits(shown)
    edits = "unsaved edits, made later than the map on the screen" if hidden else "unsaved edits"
    answers = {"Save": lambda: save_level(app, then=then, level=document.edited if hidden else shown), "Discard": then}
    app.ask(Confirm(f"The level has {edits}. Save them before you {verb}?", answers, default="Save"))


def leave(app: App) -> None:
    after_asking(app, "quit", lambda: setattr(app, "running", False))


def ask_to_leave(app: App) -> None:
    """Ask once: about the edits if there are any, and otherwise whether to quit."""
    if app.document.unsaved:
        leave(app)
    else:
        text = "Quit Cliffwalk? Enter quits, and Esc returns to the run."
        app.ask(Confirm(text, {"Quit": lambda: leave(app)}, default="Quit"))


def return_to_run(app: App, back: bool) -> None:
    """Undo or redo a restart, or a change of algorithm or level."""
    run = app.runs.next(back)
    if run is None:
        raise InputError(f"There is no restart, and no change of algorithm or level, to {'undo' if back else 'redo'}.")

    def go() -> None:
        app.return_to_run(back)
        app.tell("This is the earlier run. Ctrl+Y returns to the later one." if back else "This is the later run.")

    if run.document is app.document:
        go()
    else:
        after_asking(app, "go to another level", go)


def show_levels(app: App) -> None:
    """A menu of the shipped levels, and of the files in the current folder and beside the open level."""
    here = app.document.path.resolve() if app.document.path else None
    folders = {here.parent if here else SHIPPED, Path.cwd()} - {SHIPPED}
    items = {}
    for path in shipped_levels().values():
        level, action = load_level(path), partial(open_file, app, path)
        items[path] = MenuItem(level.title, f"{path.stem}: {level.note}", "Shipped", action, partial(thumbnail, level))
    for path in (path for folder in sorted(folders) for path in _openable(folder)):
        group = "Your saved runs" if path.suffix.lower() == SUFFIX else "Your levels"
        items[path] = MenuItem(path.name, str(path), group, partial(open_file, app, path))
    chosen = list(items).index(here) if here in items else 0
    app.ask(Menu("Open a level, or drop a file on the window", list(items.values()), chosen, "l"))


def _openable(folder: Path) -> list[Path]:
    with suppress(OSError):
        files = (path for path in folder.iterdir() if path.suffix.lower() in (".txt", SUFFIX))
        return sorted(islice(files, MAX_FILES), key=lambda path: (path.suffix != ".txt", path.name))
    return []


def open_file(app: App, path: Path) -> None:
    """A level or a snapshot. One that cannot be read leaves the run as it is, and the open level keeps its run."""
    with app.announcing(f"Opening {path.name}…"):
        try:
            if app.document.path and os.path.realpath(path) == os.path.realpath(app.document.path):
                reload_level(app, "This level is open already")
            elif is_snapshot(path):
                snapshot = load_snapshot(path)
                session = with_rival(snapshot.session())
                after_asking(app, "open another", lambda: app.begin(session, Document(session.level), snapshot.shown))
            else:
                open_level(app, Document(load_level(path), path))
        except UnknownSymbolsError as refusal:
            ask_for_legend(app, refusal, path, {})


def ask_for_legend(
    app: App, refusal: UnknownSymbolsError, path: Path, flags: Mapping[str, Value], legend: Sequence[str] = ()
) -> None:
    """Open a map with unknown symbols once the user has said what they are, adding to any `legend` given before."""

    def accept(chosen: list[str], save_as: bool) -> None:
        whole = [*legend, *chosen]
        level = load_level(path, whole)
        document = Document(configure(level, flags)[0], path, level, whole)
        open_level(app, document, flags, lambda: save_level(app, ask=True) if save_as else None)

    app.ask(LegendDialog(refusal, accept))


def open_level(
    app: App, document: Document, flags: Mapping[str, Value] | None = None, then: Callable[[], object] = lambda: None
) -> None:
    """Start on the level's own settings, changed by `flags`. A user's own rule that is running stays."""

    def begin() -> None:
        first = document.saved.settings.changed(flags or {})
        pair = zip((first, first.rival()), app.session.setup.settings, strict=True)
        settings = tuple(new if old.method.built_in else replace(new, algorithm=old.algorithm) for new, old in pair)
        app.begin(app.start(Setup(document.saved, settings)), document)
        then()

    after_asking(app, "open another", begin)


def reload_if_changed(app: App) -> None:
    if time.monotonic() >= app.next_file_check and not app.dialog:
        app.next_file_check = time.monotonic() + CHECK_SECONDS
        if app.document.changed_on_disk():
            with app.reporting(lasting=True):
                reload_level(app)
        with app.reporting(lasting=True):
            reload_code(app)


def reload_code(app: App) -> None:
    """Start afresh if a user's Python file has been saved. If it is broken, the run goes on."""
    level, pair = app.session.setup
    names = {name: reloaded(name) for name in dict.fromkeys(each.algorithm for each in pair)}
    if changed := [name for name, new in names.items() if new is not name]:
        app.restart(Setup(level, tuple(replace(each, algorithm=names[each.algorithm]) for each in pair)))
        app.tell(f"{changed[0]} was loaded again. Ctrl+Z brings back the run that this replaced.")


def reload_level(app: App, occasion: str = "The level file has changed") -> None:
    """Take up what was changed in the file, and keep what has been learned."""

    def reload() -> None:
        document, live = app.document, app.session.setup
        assert document.path is not None
        content = document.content_now()
        new = load_level(document.path, document.legend_for(content))
        if not document.follows_file(live.level):  # the run has gone back to before the file's last version
            old = as_set_up(live, app.display.shown)
        else:
            old = replace(document.on_disk, rules=live.level.rules) if document.unsaved else document.on_disk
        level, settings = with_file_changes(live, old, new)
        if same_level(level, live.level) and (level.text, settings) == (live.level.text, live.settings):
            app.tell(f"{occasion}. R starts its run afresh.")
        else:
            app.change(Setup(level, settings), "reload")
            app.tell(f"{occasion}, and was loaded again.")
        document.reloaded(live.level, app.session.level, new, content)

    if app.document.unsaved:
        text = f"{occasion}, and you have unsaved edits here."
        app.ask(Confirm(text, {"Load the file": reload}, refusal="Keep my edits"))
    else:
        reload()


def is_saved(app: App) -> bool:
    """Whether the file holds what is on the screen, and no edit is waiting out of sight."""
    level, document = app.session.level, app.document
    filed = as_set_up(app.session.setup._replace(level=document.on_disk), app.display.shown)
    return not document.unsaved and document.is_filed(level, filed.settings)


def save_level(
    app: App, ask: bool = False, then: Callable[[], object] = lambda: None, level: Level | None = None
) -> None:
    document, chosen = app.document, level or app.session.level

    def write(path: Path) -> None:
        filed = as_set_up(app.session.setup._replace(level=chosen), app.display.shown)
        document.save(chosen, filed, path)
        later = "Edits made later than this map are still unsaved." * document.unsaved
        lines = f"Saved the level as {path.absolute()}", later, left_out(app.session.setup, filed)
        app.tell("\n".join(filter(None, lines)))
        then()

    outdated = is_before_saved_settings(app.session, app.display.shown, document.on_disk)
    objection = "" if ask else document.objection(chosen, outdated)
    _save(app, "level", write, ".txt", None if ask or objection else document.path, objection)


def save_run(app: App) -> None:
    def write(path: Path) -> None:
        save_snapshot(path, app.session, app.display.shown)
        app.tell(f"Saved the run as {path.absolute()}")

    _save(app, "run", write, SUFFIX, unused_path(app.document.stem, SUFFIX))


def save_picture(app: App) -> None:
    app.clear_message()
    surface = app.show_now()  # drawn again, without the help if that is where it was asked for
    assert surface is not None
    picture = surface.copy()

    def write(path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            pygame.image.save(picture, file, "png")
        app.tell(f"Saved a picture as {path.absolute()}")

    _save(app, "picture", write, ".png", unused_path(app.document.stem, ".png"))


def typed_path(text: str, suffix: str) -> Path:
    try:
        path = Path(text.strip()).expanduser()
        path = path if path.suffix.lower() == suffix else path.with_name(path.name + suffix)
        path.exists()  # which refuses a name that is too long
    except (ValueError, RuntimeError, OSError):
        raise InputError("that is not a file name") from None
    return path


def _save(
    app: App, what: str, write: Callable[[Path], None], suffix: str, path: Path | None, problem: str = ""
) -> None:
    """Write to `path`. If there is none, or that fails, ask for a name."""

    def named(text: str) -> None:
        if (chosen := typed_path(text, suffix)).exists():
            answers = {"Replace": lambda: _save(app, what, write, suffix, chosen)}
            app.ask(Confirm(f"{chosen} exists. Replace it?", answers))
        else:
            write(chosen)

    if path:
        try:
            write(path)
        except InputError as error:
            problem = f"Not saved: {error}"
        else:
            return
    app.ask(Prompt(f"Save the {what} as", str(unused_path(app.document.stem, suffix)), named, problem))
