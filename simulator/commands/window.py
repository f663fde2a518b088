"""`cliffwalk LEVEL`: watch two algorithms learn."""

import argparse
import re

from simulator.commands.options import add_options, choose, flags, notice
from simulator.errors import InputError
from simulator.own_code.own_method import why_unsaved
from simulator.session.choices import parse_choices
from simulator.world.format.proposal import UnknownSymbolsError
from simulator.world.loading import find_level


def window_size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{3,4}) ?[x×] ?([0-9]{3,4})", text.strip().lower())
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")
    return int(match[1]), int(match[2])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--size", type=window_size, metavar="WxH", help="of the window, such as 1920x1080")
    parser.add_argument("--theme", choices=("dark", "light"), default="dark", help="light suits projectors")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    from simulator.ui.state.document import Document

    try:
        choice = choose(args, rival=True)
    except UnknownSymbolsError as refusal:
        if args.resume:
            raise
        _ask_for_legend(args, refusal)
        return 0
    # Before the slow part of the start, so that a change to the file meanwhile is seen.
    document = (
        Document(choice.level) if choice.resumed else Document(choice.level, choice.path, choice.as_filed, args.legend)
    )

    from simulator.ui.board.display import Display
    from simulator.ui.state.app import App, slow_start_notice
    from simulator.ui.window.loop import run_window

    notice(*{why_unsaved(each.method) for each in (choice.settings, choice.settings.rival())})
    if not choice.resumed:
        notice(slow_start_notice(choice.level, (choice.settings, choice.settings.rival())))
    run_window(App(choice.session(), document, Display(choice.shown, theme=args.theme)), args.size)
    return 0


def _ask_for_legend(args: argparse.Namespace, refusal: UnknownSymbolsError) -> None:
    """Open the window on a blank level, with the dialog for the map's symbols over it."""
    from simulator.session.checkpoints import Setup
    from simulator.session.timeline import Session
    from simulator.ui.actions import files
    from simulator.ui.board.display import Display
    from simulator.ui.state.app import App
    from simulator.ui.state.document import Document
    from simulator.ui.window.loop import run_window
    from simulator.world.editing import blank_level

    level, path = blank_level(), find_level(args.level)
    session = Session.start(Setup(level, (level.settings, level.settings.rival())))
    app = App(session, Document(level), Display(theme=args.theme))
    app.tell(f"{path.name} needs a legend, so this is a blank level. Drop the file here to try again.", lasting=True)
    files.ask_for_legend(app, refusal, path, parse_choices(flags(args)), args.legend)
    try:
        run_window(app, args.size)
    except InputError:  # there is no display, and the refusal says what to do without one
        raise refusal from None
