"""`cliffwalk LEVEL`: watch two algorithms learn."""

import argparse
import re

from simulator.commands.options import add_options, choose, notice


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
    choice = choose(args, rival=True)

    from simulator.ui.document import Document

    # Before the slow part of the start, so that a change to the file meanwhile is seen.
    document = Document(choice.level) if choice.resumed else Document(choice.level, choice.path, choice.as_filed)

    from simulator.ui.app import App, wait_for
    from simulator.ui.display import Display
    from simulator.ui.loop import run_window

    if not choice.resumed:
        notice(wait_for(choice.level, (choice.settings, choice.settings.rival())))
    run_window(App(choice.session(), document, Display(choice.shown, theme=args.theme)), args.size)
    return 0
