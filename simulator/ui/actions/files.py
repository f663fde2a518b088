"""Opening, reloading, saving and leaving, in ways that lose no work."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pygame

from simulator.errors import InputError
from simulator.files import replacing
from simulator.session.checkpoints import Setup
from simulator.session.choices import configure
from simulator.session.resuming import with_rival
from simulator.session.snapshot.file import SUFFIX, is_snapshot, load_snapshot, save_snapshot
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS, Settings, Value
from simulator.ui.board.display import describe
from simulator.ui.dialogs.legend import LegendDialog
from simulator.ui.dialogs.prompts import Prompt, Question
from simulator.ui.state.document import Document, same_level, unused_path
from simulator.world.format.proposal import UnknownSymbolsError
from simulator.world.level import Level
from simulator.world.loading import load_level

if TYPE_CHECKING:
    from simulator.ui.state.app import App


def after_asking(app: "App", verb: str, then: Callable[[], object]) -> None:
    """Do something that would drop unsaved edits only once the user has said what to do with them."""
    document, shown = app.document, app.session.level
    if not document.unsaved:
        then()
        return
    hidden = document.hides_edits(shown)
    edits = "unsaved edits, made later than the map on the screen" if hidden else "unsaved edits"
    answers = {"Save": lambda: save_level(app, then=then, level=document.edited if hidden else shown), "Discard": then}
    app.ask(Question(app, f"The level has {edits}. Save them before you {verb}?", answers, default="Save"))


def leave(app: "App") -> None:
    after_asking(app, "quit", lambda: setattr(app, "running", False))


def ask_to_leave(app: "App") -> None:
    """One question, whether or not there are edits to ask about."""
    if app.document.unsaved:
        leave(app)
    else:
        text = "Quit Cliffwalk? Enter quits, and Esc returns to the run."
        app.ask(Question(app, text, {"Quit": lambda: leave(app)}, default="Quit"))


def return_to_run(app: "App", back: bool) -> None:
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


def open_file(app: "App", path: Path) -> None:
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
    app: "App", refusal: UnknownSymbolsError, path: Path, flags: Mapping[str, Value], legend: Sequence[str] = ()
) -> None:
    """Open a map with unknown symbols once the user has said what they are, adding to any `legend` given before."""

    def accept(chosen: list[str], save_as: bool) -> None:
        whole = [*legend, *chosen]
        level = load_level(path, whole)
        document = Document(configure(level, flags)[0], path, level, whole)
        open_level(app, document, flags, lambda: save_level(app, ask=True) if save_as else None)

    app.ask(LegendDialog(app, refusal, accept))


def open_level(
    app: "App", document: Document, flags: Mapping[str, Value] | None = None, then: Callable[[], object] = lambda: None
) -> None:
    """With the level's own settings, but for `flags` and for any rule of the user's own that is running."""

    def begin() -> None:
        first = document.saved.settings.changed(flags or {})
        pair = zip((first, first.rival()), app.session.setup.settings, strict=True)
        settings = tuple(new if old.method.built_in else replace(new, algorithm=old.algorithm) for new, old in pair)
        app.begin(app.start(Setup(document.saved, settings)), document)
        then()

    after_asking(app, "open another", begin)


def reload_level(app: "App", occasion: str = "The level file has changed") -> None:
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
        level, settings = _with_changes(live, old, new)
        if same_level(level, live.level) and (level.text, settings) == (live.level.text, live.settings):
            app.tell(f"{occasion}. R starts its run afresh.")
        else:
            app.change(Setup(level, settings), "reload")
            app.tell(f"{occasion}, and was loaded again.")
        document.reloaded(live.level, app.session.level, new, content)

    if app.document.unsaved:
        text = f"{occasion}, and you have unsaved edits here."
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


def as_set_up(setup: Setup, shown: int) -> Level:
    """The level with the run's algorithms and settings, so that its file opens as the window is now.

    A file has one value for each setting: that of the runner in front, unless only the other has a use for it.
    """
    level, pair = setup
    (first, second), front, other = pair, pair[shown], pair[1 - shown]
    only_others = set(other.applicable) - set(front.applicable)
    values = {name: (other if name in only_others else front).get(name) for name in LEARNER_SETTINGS}
    filed = level.settings
    values["algorithm"] = first.algorithm if first.method.built_in else filed.algorithm
    implied = replace(filed, algorithm=str(values["algorithm"])).rival().algorithm
    values["versus"] = second.algorithm if second.method.built_in and second.algorithm != implied else filed.versus
    return level.changed({name: value for name, value in values.items() if value != filed.get(name)})


def _left_out(app: "App", filed: Level) -> str:
    """What the run has that a level file cannot hold."""
    left = []
    for live, kept in zip(app.session.setup.settings, _pair(filed), strict=True):
        differing = [describe(live, name) for name in live.applicable if live.get(name) != kept.get(name)]
        if not live.method.built_in:
            left.append(f"A level cannot name your rule {live.algorithm}.")
        elif differing:
            left.append(f"A level has one value for each setting, so it lacks the other's {', '.join(differing)}.")
    return " ".join(left)


def is_saved(app: "App") -> bool:
    """Whether the file holds what is on the screen, and no edit is waiting out of sight."""
    level, document = app.session.level, app.document
    filed = as_set_up(app.session.setup._replace(level=document.on_disk), app.display.shown)
    return not document.unsaved and document.is_filed(level, filed.settings)


def _before_saved_settings(app: "App") -> bool:
    """Whether the file has settings that the run had only later than the moment on the screen."""
    filed, setups = app.document.on_disk, [app.session.setup, *app.session.setups_ahead]
    now, *later = (as_set_up(each._replace(level=filed), app.display.shown).settings for each in setups)
    return now != filed.settings and filed.settings in later


def save_level(
    app: "App", ask: bool = False, then: Callable[[], object] = lambda: None, level: Level | None = None
) -> None:
    document, chosen = app.document, level or app.session.level

    def write(path: Path) -> None:
        filed = as_set_up(app.session.setup._replace(level=chosen), app.display.shown)
        document.save(chosen, filed, path)
        later = "Edits made later than this map are still unsaved." * document.unsaved
        app.tell("\n".join(filter(None, [f"Saved the level as {path.absolute()}", later, _left_out(app, filed)])))
        then()

    objection = "" if ask else document.objection(chosen, _before_saved_settings(app))
    _save(app, "level", write, ".txt", None if ask or objection else document.path, objection)


def save_run(app: "App") -> None:
    def write(path: Path) -> None:
        save_snapshot(path, app.session, app.display.shown)
        app.tell(f"Saved the run as {path.absolute()}")

    _save(app, "run", write, SUFFIX, unused_path(app.document.stem, SUFFIX))


def save_picture(app: "App") -> None:
    app.clear_message()
    app.show_now()  # without the help, if that is where it was asked for
    picture = pygame.display.get_surface()
    assert picture is not None
    picture = picture.copy()

    def write(path: Path) -> None:
        with replacing(path) as draft, draft.open("wb") as file:
            pygame.image.save(picture, file, "png")
        app.tell(f"Saved a picture as {path.absolute()}")

    _save(app, "picture", write, ".png", unused_path(app.document.stem, ".png"))


def _save(
    app: "App", what: str, write: Callable[[Path], None], suffix: str, path: Path | None, problem: str = ""
) -> None:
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

    if path:
        try:
            write(path)
        except InputError as error:
            problem = f"Not saved: {error}"
        else:
            return
    app.ask(Prompt(app, f"Save the {what} as", str(unused_path(app.document.stem, suffix)), named, problem))
