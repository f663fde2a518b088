"""cliffwalk train"""

import argparse
import zipfile
from pathlib import Path

from algorithms.table import ALGORITHMS
from simulator.commands.against import check_against
from simulator.commands.options import Choice, add_jobs, add_json, add_options, check_output, choose, count, notice
from simulator.commands.progress import CleanInterrupt, interrupting_cleanly, progress_bar
from simulator.errors import InputError
from simulator.files import check_writable
from simulator.reports.records import training_record
from simulator.reports.strict_json import json_text
from simulator.reports.text import counted
from simulator.reports.training_text import training_text
from simulator.training.checkpoints import Checkpoint, Setup
from simulator.training.replay import REFERENCES
from simulator.training.session import Session
from simulator.training.snapshot import SUFFIX, save_snapshot
from simulator.training.starting import start
from simulator.training.train import USUAL_EPISODES, Progress, Training, go_on, teacher_for, train
from simulator.world.reach import remarks


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser)
    add = parser.add_argument
    episodes = f"episodes to learn (default: {USUAL_EPISODES}), or a planner's sweeps (default: until it settles)"
    add("--episodes", type=count(), metavar="N", help=episodes)
    add("--runs", type=count(), default=1, metavar="N", help="run i has seed + i (default: 1)")
    add("--save", type=Path, metavar="FILE", help=f"keep the run as a snapshot, such as run{SUFFIX}")
    add("--against", choices=REFERENCES, help="find the first update in which your own rule differs from this one")
    add("--tables", action="store_true", help="also print the learned values")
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
        return check_against(level, settings, ALGORITHMS[args.against], args.episodes or USUAL_EPISODES, args.json)
    if args.save:
        _check_save(args.save, choice, args)

    with progress_bar("sweeps" if settings.method.plans else "episodes") as progress:
        if args.save:
            training = _train_and_save(choice, args.episodes, args.save, progress)
        elif choice.resumed:
            training = go_on(choice.resumed.runners[choice.shown], args.episodes, progress)
        else:
            options = {"jobs": args.jobs, "tables": args.tables, "progress": progress}
            training = train(level, settings, args.episodes, args.runs, **options)
    if not any(run.path.reaches_terminal for run in training.runs):
        notice(*(line for line in remarks(level) if line not in level.notices))
    notice(*training.notices)
    print(json_text(training_record(training, args.tables)) if args.json else training_text(training, args.tables))
    return 0


def _check_save(path: Path, choice: Choice, args: argparse.Namespace) -> None:
    if choice.resumed:
        check_writable(path)
    else:
        check_output(path, args)
    if path.exists() and path.stat().st_size and not _holds_snapshot(path):
        raise InputError(f"{path} exists and is not a snapshot; save under another name, such as run{SUFFIX}")


def _holds_snapshot(path: Path) -> bool:
    """Many documents are ZIP archives too."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "cliffwalk.json" in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def _train_and_save(choice: Choice, episodes: int | None, path: Path, progress: Progress) -> Training:
    """Advance the chosen runner alone. Another that the snapshot holds is saved as it was."""
    level, settings, session = choice.level, choice.settings, choice.resumed
    if session is None:
        fresh = start(level, settings, teacher_for(level, settings, episodes))
        session = Session(Checkpoint(0, Setup(level, (settings,)), (fresh.save(),), (0,)))
    runner = session.runners[choice.shown]
    before = runner.now.steps

    def save() -> None:
        session.tick += runner.now.steps - before
        save_snapshot(path, session, choice.shown)
        notice(f"saved {path} after {counted(runner.now.episodes, 'sweep' if runner.method.plans else 'episode')}")

    try:
        with interrupting_cleanly(progress) as report:
            training = go_on(runner, episodes, report)
    except CleanInterrupt:
        save()
        raise
    save()
    return training
