"""`cliffwalk render`: the map as a PNG or an SVG, or learning as a GIF."""

import argparse
import tempfile
from pathlib import Path

from simulator.commands.options import EPISODES_DEFAULT, add_options, choose, count, inputs, notice
from simulator.errors import InputError
from simulator.files import replacing
from simulator.reports.outputs import check_output, write_or_rename
from simulator.settings import Setting

EPISODES = Setting("episodes", 0, "", limits=(0, 1e10), whole=True)
FORMATS = (".png", ".svg", ".gif")
WIDTHS, MAX_FRAMES, MAX_GIF_PIXELS = (200, 8000), 500, 400_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="a .png, .svg or .gif")
    add("--episodes", metavar="N", help=f"episodes or sweeps to learn first {EPISODES_DEFAULT}")
    add(
        "--overlay",
        metavar="NAME",
        help="what the cells show: best or v (default), q, policy, visits, traces, chances, none",
    )
    add("--exact", action="store_true", help="lay the exact answer and the errors over the values")
    add("--no-paths", action="store_true", help="leave out the greedy paths")
    add("--alone", action="store_true", help="leave out the second learner")
    add("--window", action="store_true", help="the whole window, with its panels; not as SVG")
    add("--theme", choices=("light", "dark"), default="light", help="(default: light)")
    add("--width", type=count("width"), default=1280, metavar="N", help="the most pixels across (default: 1280)")
    add("--frames", type=count("frames"), default=60, metavar="N", help="of a GIF (default: 60)")
    add_options(parser)


def run(args: argparse.Namespace) -> int:
    kind = args.output.suffix.lower()
    _check(args, kind)
    choice = choose(args, rival=True)
    check_output(args.output, inputs(args), args.legend)

    from simulator.explain.caveats import caveat
    from simulator.ui.board.display import Display
    from simulator.ui.pictures.film import Film

    episodes = (0 if choice.resumed else None) if args.episodes is None else int(EPISODES.parse(args.episodes))
    display = Display(choice.shown, args.overlay, not args.no_paths, args.exact, theme=args.theme)
    film = Film(choice.session(), display, args.width, args.alone, args.window)
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, f"picture{kind}")
        if kind == ".gif":
            film.write_gif(draft, episodes, args.frames)
        else:
            (film.write_svg if kind == ".svg" else film.write_png)(draft, episodes)
        picture = draft.read_bytes()

    def write(path: Path) -> None:
        with replacing(path) as draft:
            draft.write_bytes(picture)

    path, moved = write_or_rename(args.output, write)
    notice(*film.notices, *map(caveat, film.runners), moved)
    print(path)
    return 0


def _check(args: argparse.Namespace, kind: str) -> None:
    if kind not in FORMATS:
        raise InputError(f"cannot write {args.output}: the name must end in .png, .svg or .gif")
    if not WIDTHS[0] <= args.width <= WIDTHS[1]:
        raise InputError(f"--width must be from {WIDTHS[0]} to {WIDTHS[1]}")
    if kind == ".gif" and (args.frames > MAX_FRAMES or args.frames * args.width**2 > MAX_GIF_PIXELS):
        raise InputError(f"a GIF has at most {MAX_FRAMES} frames, and frames × width² at most {MAX_GIF_PIXELS:,}")
    if args.window and (kind == ".svg" or args.alone):
        raise InputError("--window shows both learners, as a PNG or a GIF; leave out --alone or the .svg")
