"""cliffwalk train"""

import argparse
import zipfile
from pathlib import Path

from algorithms.methods import METHODS
from simulator.commands.against import check_against
from simulator.commands.options import (
    EPISODES_DEFAULT,
    Choice,
    add_jobs,
    add_json,
    add_options,
    choose,
    count,
    inputs,
    notice,
)
from simulator.commands.progress import CleanInterrupt, holding_signals, progress_bar
from simulator.errors import InputError
from simulator.experiments.budget import DEFAULT_EPISODES
from simulator.experiments.results import Training
from simulator.experiments.rule_check import REFERENCES
from simulator.experiments.training import teacher_for, train, train_runner
from simulator.files import WriteError
from simulator.formatting import counted
from simulator.own_code.own_method import why_unsaved
from simulator.reports.outputs import check_output, write_or_rename
from simulator.reports.records import training_record
from simulator.reports.strict_json import json_text
from simulator.reports.training_text import training_text
from simulator.session.checkpoints import Checkpoint, Setup
from simulator.session.create_runner import start
from simulator.session.snapshot.file import SUFFIX, save_snapshot
from simulator.session.timeline import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    add = parser.add_argument
    episodes = f"episodes to learn {EPISODES_DEFAULT}, or a planner's sweeps (default: until it settles)"
    add("--episodes", type=count(), metavar="N", help=episodes)
    add("--steps", type=count(), metavar="N", help="a budget of steps, in place of episodes")
    add("--runs", type=count(), default=1, metavar="N", help="run i has seed + i (default: 1)")
    add("--save", type=Path, metavar="FILE", help=f"keep the run as a snapshot, such as run{SUFFIX}")
    add("--force", action="store_true", help="let --save replace another run's snapshot")
    add("--against", choices=REFERENCES, help="find where your own code first differs from this method")
    add("--tables", action="store_true", help="also print the learned values and the whole policy")
    add_jobs(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    choice = choose(args)
    level, settings = choice.level, choice.settings
    one_run = "--against" if args.against else "--resume" if choice.resumed else "--save" if args.save else ""
    if one_run and args.runs > 1:
        raise InputError(f"{one_run} works on one run; leave out --runs")
    if args.against:
        if choice.resumed or args.save:
            raise InputError("--against starts afresh and keeps nothing; leave out --resume and --save")
        if args.steps:
            raise InputError("--against counts episodes; leave out --steps")
        return check_against(level, settings, METHODS[args.against], args.episodes or DEFAULT_EPISODES, args.json)
    unit = "sweeps" if settings.method.plans else "episodes"
    if args.save:
        _check_save(args.save, choice, args)
        _train_and_save(choice, args, unit)
        return 0
    with progress_bar("steps" if args.steps else unit) as progress:
        if choice.resumed:
            training = train_runner(choice.resumed.runners[choice.shown], args.episodes, progress, args.steps)
        else:
            options = {"steps": args.steps, "jobs": args.jobs, "tables": args.tables, "progress": progress}
            training = train(level, settings, args.episodes, args.runs, **options)
    _print(training, args)
    return 0


def _print(training: Training, args: argparse.Namespace) -> None:
    notice(*training.notices)
    if args.json:
        print(json_text(training_record(training, args.tables)))
    else:
        print(training_text(training, args.tables, bool(args.steps)))


def _check_save(path: Path, choice: Choice, args: argparse.Namespace) -> None:
    if reason := why_unsaved(choice.settings.method):
        raise InputError(f"{reason}; leave out --save, and repeat the run by its seed")
    goes_on = choice.resumed and path.exists() and path.samefile(choice.path)
    check_output(path, () if goes_on else inputs(args), args.legend)
    if goes_on or not path.exists() or not path.stat().st_size:
        return
    if not _holds_snapshot(path):
        raise InputError(f"{path} exists and is not a snapshot; save under another name, such as run{SUFFIX}")
    if not args.force:
        mend = f"go on from it with --resume {path}, replace it with --force, or save under another name"
        raise InputError(f"{path} holds another run; {mend}")


def _holds_snapshot(path: Path) -> bool:
    """Many documents are ZIP archives too."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "cliffwalk.json" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _stamp(path: Path) -> tuple[int, int] | None:
    """Changes when the file does."""
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None


def _train_and_save(choice: Choice, args: argparse.Namespace, unit: str) -> None:
    """Advance the chosen runner alone. Another that the snapshot holds is saved as it was."""
    stamp = _stamp(args.save)
    level, settings, session = choice.level, choice.settings, choice.resumed
    if session is None:
        fresh = start(level, settings, teacher_for(level, settings))
        session = Session(Checkpoint(0, Setup(level, (settings,)), (fresh.save(),), (0,)))
    runner = session.runners[choice.shown]
    before = runner.counters.steps

    def write(path: Path) -> None:
        if _stamp(path) not in (None, stamp):
            raise WriteError(f"{path} was written by something else during this run")
        save_snapshot(path, session, choice.shown)

    def save() -> None:
        session.tick += runner.counters.steps - before
        path, moved = write_or_rename(args.save, write)
        notice(moved, f"saved {path} after {counted(runner.counters.episodes, unit.removesuffix('s'))}")

    with holding_signals() as interruptible:
        try:
            with progress_bar("steps" if args.steps else unit) as progress:
                training = train_runner(runner, args.episodes, interruptible(progress), args.steps)
        except CleanInterrupt:
            save()
            raise
        try:
            save()
        finally:
            _print(training, args)
