"""cliffwalk compare"""

import argparse
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

from simulator.commands.options import (
    EPISODES_DEFAULT,
    add_jobs,
    add_json,
    add_options,
    count,
    flags,
    inputs,
    notice,
    read_level,
)
from simulator.commands.progress import holding_signals, progress_bar
from simulator.experiments.comparison import DEFAULT_LAST, DEFAULT_RUNS, Comparison
from simulator.experiments.metrics import METRICS
from simulator.files import WriteError
from simulator.reports.comparison_text import comparison_text
from simulator.reports.look import PLOTS, Look
from simulator.reports.outputs import check_output, write_or_rename
from simulator.reports.records import comparison_record
from simulator.reports.saving import ROWS, check_format, write_comparison
from simulator.reports.strict_json import json_text
from simulator.session.choices import configure, parse_lists
from simulator.settings import RULE_SETTINGS, Value, parse_number
from simulator.world.level import Level
from simulator.world.reach import remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description = f"{parser.description}. Any setting takes a list, with spaces or commas; put LEVEL first."
    add_options(parser, resume=False, nargs="+", action="extend")
    add = parser.add_argument
    add("--episodes", type=count(), metavar="N", help=f"of each run {EPISODES_DEFAULT}")
    add("--steps", type=count(), metavar="N", help="a budget in place of episodes; curves then run against steps")
    add("--runs", type=count(), default=DEFAULT_RUNS, metavar="N", help="run i has seed + i (default: %(default)s)")
    add(
        "--metric",
        choices=METRICS,
        help="what to plot (default: return; cumulative with --steps; error for prediction and planning)",
    )
    add("--last", type=count(), metavar="N", help=f"last episodes scored (default: {DEFAULT_LAST}), or steps (a fifth)")
    add("-o", "--output", type=Path, nargs="+", action="extend", default=[], metavar="FILE",
        help="write .csv, .json, .png, .svg or .pdf")  # fmt: skip
    add("--per", choices=ROWS, default=ROWS[0], help="what a row of the CSV is (default: %(default)s)")
    add_jobs(parser)
    add_json(parser)
    add = parser.add_argument_group("the figure").add_argument
    add("--plot", choices=PLOTS, default=PLOTS[0], help="metric by episode; score by setting; episodes by time step")
    add("--title", default="", metavar="TEXT", help="(default: the level's)")
    add("--ylim", nargs=2, metavar=("LOW", "HIGH"), help="the range of the vertical axis")
    add("--smooth", type=count(), metavar="N", help="average curves over N episodes or steps (default: if noisy)")
    add("--first", type=count(), default=0, metavar="N", help="in a sweep, also score the first N episodes")


def run(args: argparse.Namespace) -> int:
    for path in args.output:
        check_output(path, inputs(args), args.legend)
        check_format(path)
    if args.level is None and len(args.output) > 1 and _is_foreign_data(last := args.output[-1]):
        raise WriteError(f"-o would replace {last}, which may be your level; put LEVEL first, as in: compare cliff -o")
    level, _ = read_level(args)
    lists = {name: [part for word in words for part in word.split(",") if part] for name, words in flags(args).items()}
    ylim = args.ylim and (parse_number(args.ylim[0]), parse_number(args.ylim[1]))
    look = Look(args.plot, args.title, ylim, args.smooth, args.first)
    choices = parse_lists(lists)
    comparison = Comparison(level, choices, args.runs, args.episodes, args.metric, args.last, args.steps)
    look.check(comparison)
    notice(*_remarks(level, choices))
    with holding_signals() as interruptible:
        try:
            with progress_bar(f"{comparison.unit}s") as progress:
                comparison.run(args.jobs, interruptible(progress))
        except KeyboardInterrupt:
            if comparison.variants:
                _deliver(comparison, look, args, "stopped, and kept the finished runs")
            raise
        _deliver(comparison, look, args)
    return 0


def _is_foreign_data(path: Path) -> bool:
    """A map that lacks its legend does not read as a level. Our own files have a version in their first line."""
    if path.suffix.lower() not in (".csv", ".json") or not path.exists():
        return False
    with path.open("rb") as file:
        return b"version" not in file.readline()


def _remarks(level: Level, choices: Mapping[str, Sequence[Value]]) -> list[str]:
    """Of the level under each combination of the rules that are compared."""
    names = [name for name in choices if name in (*RULE_SETTINGS, "gamma")]
    combinations = product(*(choices[name] for name in names))
    worlds = (configure(level, dict(zip(names, values, strict=True))) for values in combinations)
    return list(dict.fromkeys(line for ruled, settings in worlds for line in remarks(ruled, settings.gamma)))


def _deliver(comparison: Comparison, look: Look, args: argparse.Namespace, remark: str = "") -> None:
    """Files come first, as printing fails once the terminal or the pipe has closed."""
    lines, failures = [remark, *comparison.notices], []
    for path in args.output:
        try:
            _, moved = write_or_rename(path, lambda name: write_comparison(comparison, name, look, args.per))
            lines.append(moved or f"wrote {path}")
        except WriteError as error:
            failures.append(str(error))
    notice(*lines)
    print(json_text(comparison_record(comparison)) if args.json else comparison_text(comparison), flush=True)
    if failures:
        raise WriteError("\n".join(failures))
