"""`cliffwalk render`: the map as a PNG, an SVG or a PDF, or learning as a GIF."""

import argparse
from pathlib import Path

from simulator.commands.options import EPISODES_DEFAULT, add_options, choose, count, inputs, notice
from simulator.errors import InputError
from simulator.files import replacing
from simulator.reports.look import DEFAULT_FRAMES, PICTURE_WIDTH, THEME, map_alone
from simulator.reports.outputs import check_output, write_or_rename
from simulator.settings import Setting

EPISODES = Setting("episodes", 0, "", limits=(0, 1e10), whole=True)
FORMATS = (".png", ".svg", ".pdf", ".gif")
MAX_FRAMES, MAX_GIF_PIXELS = 500, 400_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="a .png, .svg, .pdf or .gif")
    add("--episodes", metavar="N", help=f"episodes or sweeps to learn first {EPISODES_DEFAULT}")
    add(
        "--overlay",
        metavar="NAME",
        help="what the cells show: best or v (default), q, policy, visits, traces, chances, none",
    )
    add("--exact", action="store_true", help="lay the exact answer and the errors over the values")
    add("--no-paths", action="store_true", help="leave out the greedy paths")
    add("--alone", action="store_true", help="leave out the second learner")
    add("--window", action="store_true", help="the whole window, with its panels; a GIF of it tells the opening story")
    add("--title", default="", metavar="TEXT", help="(default: the level and the algorithm)")
    add("--holding", type=count("holding", 0), metavar="N", help="what the agent has collected (default: 0, nothing)")
    add("--stage", type=count("stage"), metavar="N", help="learn on this map alone, of a level that changes")
    add("--theme", choices=THEME.words, default="light", help="(default: light)")
    add("--width", type=count("width"), default=1280, metavar="N", help="the most pixels across (default: 1280)")
    add("--frames", type=count("frames"), metavar="N", help="of a GIF (default: 60)")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    kind = args.output.suffix.lower()
    _check(args, kind)
    choice = choose(args, rival=True)
    check_output(args.output, inputs(args), args.legend)

    from simulator.explain.caveats import caveat
    from simulator.ui.board.display import Display
    from simulator.ui.pictures.film import Film, WindowFilm

    episodes = (0 if choice.resumed else None) if args.episodes is None else int(EPISODES.parse(args.episodes))
    if args.stage:
        if choice.resumed:
            raise InputError("--stage is for a level, and a saved run is drawn on the map that it has reached")
        choice = choice._replace(level=map_alone(choice.level, args.stage))
    display = Display(choice.shown, args.overlay, not args.no_paths, args.exact, theme=args.theme, holding=args.holding)
    shared = choice.session(), display, kind, args.width
    film = WindowFilm(*shared) if args.window else Film(*shared, args.alone, args.title)
    picture = film.document(episodes, args.frames)

    def write(path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(picture)

    path, moved = write_or_rename(args.output, write)
    notice(*film.notices, *map(caveat, film.runners), moved)
    print(path)
    return 0


def _check(args: argparse.Namespace, kind: str) -> None:
    if kind not in FORMATS:
        raise InputError(f"cannot write {args.output}: the name must end in .png, .svg, .pdf or .gif")
    PICTURE_WIDTH.parse(args.width)
    frames = args.frames or DEFAULT_FRAMES
    if kind == ".gif" and (frames > MAX_FRAMES or frames * args.width**2 > MAX_GIF_PIXELS):
        raise InputError(f"a GIF has at most {MAX_FRAMES} frames, and frames × width² at most {MAX_GIF_PIXELS:,}")
    if args.window and (kind in (".svg", ".pdf") or args.alone or args.title):
        raise InputError("--window makes a PNG or a GIF, and takes neither --alone nor --title")
