"""cliffwalk compare"""

import argparse
from pathlib import Path

import scipy.special  # noqa: F401  # if it is missing, say so before the work

from simulator.commands.options import add_jobs, add_json, add_options, check_output, count, flags, notice, read_level
from simulator.commands.progress import progress_bar
from simulator.reports.comparison_text import comparison_text
from simulator.reports.look import PLOTS, Look
from simulator.reports.records import comparison_record
from simulator.reports.saving import ROWS, check_format, save_comparison
from simulator.reports.strict_json import json_text
from simulator.settings import parse_number
from simulator.training.choices import parse_lists
from simulator.training.comparison import METRICS, USUAL_LAST, USUAL_RUNS, Comparison
from simulator.training.train import USUAL_EPISODES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = f"{parser.description}. Any setting takes a list, with spaces or commas; put LEVEL first."
    add_options(parser, resume=False, nargs="+", action="extend")
    add = parser.add_argument
    add("--episodes", type=count(), default=USUAL_EPISODES, metavar="N", help="of each run (default: %(default)s)")
    add("--runs", type=count(), default=USUAL_RUNS, metavar="N", help="run i has seed + i (default: %(default)s)")
    add("--metric", choices=METRICS, help="what to plot (default: return, or error if all evaluate a policy)")
    add("--last", type=count(), default=USUAL_LAST, metavar="N", help="last episodes scored (default: %(default)s)")
    add("-o", "--output", type=Path, nargs="+", action="extend", default=[], metavar="FILE",
        help="write .csv, .json, .png, .svg or .pdf")  # fmt: skip
    add("--per", choices=ROWS, default=ROWS[0], help="what a row of the CSV is (default: %(default)s)")
    add_jobs(parser)
    add_json(parser)
    add = parser.add_argument_group("the figure").add_argument
    add("--plot", choices=PLOTS, default=PLOTS[0], help="metric by episode; score by setting; episodes by time step")
    add("--title", default="", metavar="TEXT", help="(default: the level's)")
    add("--ylim", nargs=2, metavar=("LOW", "HIGH"), help="the range of the vertical axis")
    add("--smooth", type=count(), default=1, metavar="N", help="average each curve over blocks of N episodes")
    add("--first", type=count(), default=0, metavar="N", help="in a sweep, also score the first N episodes")


def run(args: argparse.Namespace) -> int:
    level, _ = read_level(args)
    lists = {name: [part for word in words for part in word.split(",") if part] for name, words in flags(args).items()}
    ylim = args.ylim and (parse_number(args.ylim[0]), parse_number(args.ylim[1]))
    look = Look(args.plot, args.title, ylim, args.smooth, args.first)
    for path in args.output:
        check_output(path, args)
        check_format(path)
    comparison = Comparison(level, parse_lists(lists), args.runs, args.episodes, args.metric, args.last)
    look.check(comparison)
    try:
        with progress_bar() as progress:
            comparison.run(args.jobs, progress)
    except KeyboardInterrupt:
        if comparison.variants:
            notice("stopping, and keeping the finished runs")
            _deliver(comparison, look, args)
        raise
    _deliver(comparison, look, args)
    return 0


def _deliver(comparison: Comparison, look: Look, args: argparse.Namespace) -> None:
    notice(*comparison.notices)
    for path in args.output:  # first, as a closed pipe ends the program
        save_comparison(comparison, path, look, args.per)
        notice(f"wrote {path}")
    print(json_text(comparison_record(comparison)) if args.json else comparison_text(comparison), flush=True)
