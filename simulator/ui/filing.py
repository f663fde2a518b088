"""Opening, reloading, saving and leaving, in ways that lose no work."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from simulator.errors import InputError
from simulator.files import replacing
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS, Settings
from simulator.training.checkpoints import Setup
from simulator.training.resuming import with_rival
from simulator.training.snapshot import SUFFIX, is_snapshot, load_snapshot, save_snapshot
from simulator.ui.document import Document, unused_path
from simulator.ui.screens.dialogs import Prompt, Question
from simulator.world.level import Level
from simulator.world.loading import load_level

if TYPE_CHECKING:
    from simulator.ui.app import App


def after_asking(app: "App", verb: str, then: Callable[[], object]) -> None:
    """Do something that would drop unsaved edits only once the user has said what to do with them."""
    if not app.document.unsaved:
        then()
        return
    answers = {"Save": lambda: save_level(app, then=then, level=app.document.edited), "Discard": then}
    app.ask(Question(app, f"The level has unsaved edits. Save them before you {verb}?", answers))


def leave(app: "App") -> None:
    after_asking(app, "quit", lambda: setattr(app, "running", False))


def open_file(app: "App", path: Path) -> None:
    """A level or a snapshot. One that cannot be read leaves the run as it is."""
    with app.announcing(f"Opening {path.name}…"):
        if is_snapshot(path):
            snapshot = load_snapshot(path)
            session = with_rival(snapshot.session())
            after_asking(app, "open another", lambda: app.begin(session, Document(session.level), snapshot.shown))
        else:
            open_level(app, load_level(path), path)


def open_level(app: "App", level: Level, path: Path | None = None) -> None:
    def begin() -> None:
        pair = zip(_pair(level), app.session.setup.settings, strict=True)
        settings = tuple(new if old.method.built_in else replace(new, algorithm=old.algorithm) for new, old in pair)
        app.begin(app.start(Setup(level, settings)), Document(level, path))

    after_asking(app, "open another", begin)


def reload_level(app: "App") -> None:
    """Take up what was changed in the file, and keep what has been learned."""

    def reload() -> None:
        document, session = app.document, app.session
        old = document.on_disk
        level, settings = _with_changes(session.setup, old, document.read_again())
        document.record(session.level, level)
        document.saved = level
        app.change(Setup(level, settings), "reload")
        app.tell("The level file has changed, and was loaded again.")

    if app.document.unsaved:
        text = "The level file has changed, and you have unsaved edits here."
        app.ask(Question(app, text, {"Load the file": reload}, refusal="Keep my edits"))
    else:
        reload()


def _with_changes(live: Setup, old: Level, new: Level) -> Setup:
    """The file's new map, and those of its settings that were changed. The rest stay as they are in the run."""
    kept = {name: live.level.rules.get(name) for name in RULE_SETTINGS if new.rules.get(name) == old.rules.get(name)}
    settings = tuple(
        each.changed({name: after.get(name) for name in LEARNER_SETTINGS if after.get(name) != before.get(name)})
        for each, before, after in zip(live.settings, _pair(old), _pair(new), strict=True)
    )
    return Setup(new.changed(kept), settings)


def _pair(level: Level) -> tuple[Settings, Settings]:
    return level.settings, level.settings.rival()


def save_level(
    app: "App", ask: bool = False, then: Callable[[], object] = lambda: None, level: Level | None = None
) -> None:
    document = app.document

    def write(path: Path) -> None:
        document.save(level or app.session.level, path)
        app.tell(f"Saved the level as {path.absolute()}")
        then()

    own = document.path if document.is_users_own and not ask else None
    _save(app, "level", write, ".txt", own)


def save_run(app: "App") -> None:
    def write(path: Path) -> None:
        save_snapshot(path, app.session, app.display.shown)
        app.tell(f"Saved the run as {path.absolute()}")

    _save(app, "run", write, SUFFIX, unused_path(app.document.stem, SUFFIX))


def save_picture(app: "App") -> None:
    app.hush()
    app.show_now()  # without the help, if that is where it was asked for
    picture = pygame.display.get_surface()
    assert picture is not None
    picture = picture.copy()

    def write(path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            pygame.image.save(picture, file, "png")
        app.tell(f"Saved a picture as {path.absolute()}")

    _save(app, "picture", write, ".png", unused_path(app.document.stem, ".png"))


def _save(app: "App", what: str, write: Callable[[Path], None], suffix: str, path: Path | None) -> None:
    """Write to `path`. If there is none, or that fails, ask for a name."""

    def named(text: str) -> None:
        try:
            chosen = Path(text.strip()).expanduser()
            chosen = chosen if chosen.suffix.lower() == suffix else chosen.with_name(chosen.name + suffix)
            taken = chosen.exists()
        except (ValueError, RuntimeError, OSError):
            raise InputError("that is not a file name") from None
        if taken:
            answers = {"Replace": lambda: _save(app, what, write, suffix, chosen)}
            app.ask(Question(app, f"{chosen} exists. Replace it?", answers))
        else:
            write(chosen)

    problem = ""
    if path:
        try:
            write(path)
        except InputError as error:
            problem = f"Not saved: {error}"
        else:
            return
    app.ask(Prompt(app, f"Save the {what} as", str(unused_path(app.document.stem, suffix)), named, problem))
