"""`cliffwalk lesson`: list the lessons, play one, or write it as slides."""

import argparse
from pathlib import Path

from simulator.commands.options import notice
from simulator.commands.window import window_size
from simulator.errors import InputError
from simulator.files import replacing
from simulator.lessons.reader import load_lesson, shipped_lessons
from simulator.reports.outputs import check_output, write_or_rename
from simulator.reports.text import columns
from simulator.settings import ALL_SETTINGS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lesson", nargs="?", metavar="LESSON", help="a shipped lesson's name, or a .toml file; none lists them")
    add("-o", "--output", type=Path, metavar="FILE", help="write slides to this .pdf, with no window")
    add("--seed", metavar="N", help="in place of every scene's own")
    add("--size", type=window_size, metavar="WxH", help="of the window, such as 1920x1080")
    add("--theme", choices=("dark", "light"), default="dark", help="light suits projectors and paper")


def run(args: argparse.Namespace) -> int:
    if args.lesson is None:
        if args.output:
            raise InputError(f"name the lesson to write: {', '.join(shipped_lessons())}, or a file")
        lessons = {name: load_lesson(path) for name, path in shipped_lessons().items()}
        print(columns([(name, f"{len(each.scenes)} scenes", each.title) for name, each in lessons.items()], left=3))
        return 0
    seed = None if args.seed is None else int(ALL_SETTINGS["seed"].parse(args.seed))
    lesson = load_lesson(args.lesson, seed)
    if args.output:
        if args.output.suffix.lower() != ".pdf":
            raise InputError(f"cannot write {args.output}: the name must end in .pdf")
        check_output(args.output, lesson.files)

    from simulator.session.timeline import Session
    from simulator.ui.board.display import Display
    from simulator.ui.pictures.slides import slides
    from simulator.ui.screens.lesson import LessonPlayer
    from simulator.ui.state.app import App
    from simulator.ui.state.document import Document
    from simulator.ui.window.loop import run_window

    setup = lesson.scenes[0].setup
    player = LessonPlayer(App(Session.start(setup), Document(setup.level), Display(theme=args.theme)), lesson, seed)
    player.begin()
    if not args.output:
        run_window(player.app, args.size)
        return 0
    content = slides(player)

    def write(path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(content)

    path, moved = write_or_rename(args.output, write)
    notice(moved)
    print(path)
    return 0
