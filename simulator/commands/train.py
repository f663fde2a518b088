"""cliffwalk train"""

import argparse
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np

from algorithms.learning.batch import FINAL_EPISODES
from algorithms.table import ALGORITHMS
from simulator.commands.against import check_against
from simulator.commands.options import Choice, add_jobs, add_json, add_options, check_output, choose, count, notice
from simulator.commands.progress import progress_bar
from simulator.errors import InputError
from simulator.files import check_writable
from simulator.reports.records import training_record
from simulator.reports.strict_json import json_text
from simulator.reports.text import columns, counted, listed, number, paragraphs, path_map, value_map
from simulator.training.checkpoints import Checkpoint, Setup
from simulator.training.choices import values_in_effect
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
        if one_run:
            training = _keep_going(choice, args.episodes, args.save, progress)
        else:
            options = {"jobs": args.jobs, "tables": args.tables, "progress": progress}
            training = train(level, settings, args.episodes, args.runs, **options)
    if not any(run.path.reaches_terminal for run in training.runs):
        notice(*(line for line in remarks(level) if line not in level.notices))
    notice(*training.notices)
    print(json_text(training_record(training, args.tables)) if args.json else _report(training, args.tables))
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


def _keep_going(choice: Choice, episodes: int | None, save: Path | None, progress: Progress) -> Training:
    """Advance the chosen runner alone. Another that the snapshot holds is saved as it was."""
    level, settings, session = choice.level, choice.settings, choice.resumed
    if session is None:
        fresh = start(level, settings, teacher_for(level, settings, episodes))
        session = Session(Checkpoint(0, Setup(level, (settings,)), (fresh.save(),), (0,)))
    runner = session.runners[choice.shown]
    before = runner.now.steps
    training = go_on(runner, episodes, progress)
    if save:
        session.tick += runner.now.steps - before
        save_snapshot(save, session, choice.shown)
        notice(f"saved {save}")
    return training


def _report(training: Training, tables: bool) -> str:
    level, method, runs = training.level, training.settings.method, training.runs
    length = counted(max(run.episodes for run in runs), "sweep" if method.plans else "episode")
    heading = f"{level.title}: {method.title}, {f'{len(runs):,} runs of ' * (len(runs) > 1)}{length}"
    values = values_in_effect(level, training.settings)
    del values["algorithm"]

    routes = Counter(run.path.states.tobytes() for run in runs)
    commonest = max(runs, key=lambda run: routes[run.path.states.tobytes()]).path
    shows_values = (tables or method.family != "control") and runs[0].table.size
    mean = "Mean values over the runs:\n" * (len(runs) > 1)
    value_text = value_map(level, training.v.mean(axis=0)) if shows_values else ""
    maps = path_map(level, commonest), value_text and mean + value_text
    return paragraphs(f"{heading}\n{listed(values)}", *maps, _summary(training))


def _summary(training: Training, most_paths: int = 5) -> str:
    runs, plans = training.runs, training.settings.method.plans
    paths = Counter(str(run.path) for run in runs).most_common()
    shares = [text + f" ({number(100 * n / len(runs), 3)}% of runs)" * (len(runs) > 1) for text, n in paths]
    shares[most_paths:] = [f"and {len(paths) - most_paths:,} other kinds"] * (len(paths) > most_paths)
    rows = [("" if index else "greedy path", text) for index, text in enumerate(shares)]
    each = " a run" * (len(runs) > 1)
    if finals := [run.final_return for run in runs if np.isfinite(run.final_return)]:
        last = counted(min(FINAL_EPISODES, max(run.episodes for run in runs)), "episode")
        rows.append(("final return", f"{number(float(np.mean(finals)))}, the mean of the last {last}"))
    if not plans:
        rows.append(("falls", number(sum(run.falls for run in runs) / len(runs)) + each))
    if capped := sum(run.capped for run in runs):
        rows.append(("capped episodes", number(capped / len(runs)) + each))
    rows.append(("backups" if plans else "steps", f"{sum(run.steps for run in runs):,}" + " in all" * (len(runs) > 1)))
    return columns(rows, left=2)
