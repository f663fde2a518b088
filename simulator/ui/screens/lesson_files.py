"""Choosing a lesson, and adding the present moment to one."""

from functools import partial
from itertools import islice
from pathlib import Path

from simulator.errors import InputError
from simulator.lessons.capture import append_scene, scene_table
from simulator.lessons.lesson import View
from simulator.lessons.reader import SHIPPED_LESSONS, SUFFIX, load_lesson, shipped_lessons
from simulator.ui.actions.files import MAX_FILES, after_asking, typed_path
from simulator.ui.dialogs.menu import Menu, MenuItem
from simulator.ui.dialogs.prompts import Prompt
from simulator.ui.screens.lesson import LessonPlayer
from simulator.ui.state.app import App


def show_lessons(app: App) -> None:
    """A menu of the shipped lessons, and of the files in the current folder."""
    items = []
    for path in shipped_lessons().values():
        lesson = load_lesson(path)
        items.append(MenuItem(lesson.title, lesson.summary, "Shipped", partial(open_lesson, app, path)))
    for path in sorted(islice(Path().glob(f"*{SUFFIX}"), MAX_FILES)):
        if path.name != "pyproject.toml":
            items.append(MenuItem(path.name, str(path.absolute()), "Your lessons", partial(open_lesson, app, path)))
    app.ask(Menu("Play a lesson, or drop one on the window", items, 0, "k"))


def open_lesson(app: App, path: Path) -> None:
    player = LessonPlayer(app, load_lesson(path))
    after_asking(app, "open a lesson", player.begin)


def add_moment(app: App) -> None:
    """To the open lesson if it is the user's own, and otherwise to a file that they name."""
    display = app.display
    view = View(
        app.stage,
        display.layer or "",
        display.chart,
        display.exact,
        display.paths,
        display.side_by_side,
        display.shown + 1,
        app.pointed,
        display.holding,
    )
    table = scene_table(app.session, view, display.alone)
    opened = app.lesson.lesson.path if isinstance(app.lesson, LessonPlayer) else None

    def add(heading: str, path: Path) -> None:
        if path.resolve().parent == SHIPPED_LESSONS:
            raise InputError("a shipped lesson stays as it is; give another name")
        number, app.lesson_file = append_scene(path, heading, table), path
        if isinstance(app.lesson, LessonPlayer):
            app.lesson.reload_if_changed()
        app.tell(f"Added scene {number} to {path.absolute()}. Write its caption there; K plays it.")

    def headed(heading: str) -> None:
        if opened and opened.resolve().parent != SHIPPED_LESSONS:
            add(heading, opened)
        else:
            advice = "A new file is made, and an existing lesson is added to."
            name = str(app.lesson_file)
            app.ask(Prompt("Add it to", name, lambda text: add(heading, typed_path(text, SUFFIX)), advice=advice))

    suggestion = f"{app.runner.method.title}: {app.session.level.title}"[:60]
    app.ask(Prompt("The heading of the new scene", suggestion, headed))
