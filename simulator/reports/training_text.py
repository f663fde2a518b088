"""What `train` prints."""

from collections import Counter

import numpy as np

from simulator.experiments.results import Training
from simulator.explain.verdict import path_text, verdict_rows
from simulator.formatting import counted, number, percent
from simulator.judging.targets import policy_name
from simulator.reports.header import settings_header
from simulator.reports.text import (
    chosen_actions,
    columns,
    is_printable,
    iterations_text,
    paragraphs,
    path_map,
    policy_maps,
    q_table,
    value_maps,
    visits_map,
)
from simulator.session.learners import FINAL_EPISODES
from simulator.session.paths import is_typical
from simulator.world.tiles import PIT


def training_text(training: Training, tables: bool, by_steps: bool = False) -> str:
    level, method, runs = training.level, training.settings.method, training.runs
    length = counted(max(run.episodes for run in runs), "sweep" if method.plans else "episode")
    if by_steps:
        length = counted(max(run.steps for run in runs), "backup" if method.plans else "step")
    heading = f"{level.title}: {method.title}, {f'{len(runs):,} runs of ' * (len(runs) > 1)}{length}"
    heading += f", ending on map {training.stage + 1}" * (training.stage > 0)
    route, rows = _route(training)
    if outcomes := [run.outcome for run in training.stage_runs if run.outcome]:
        if method.target == "policy":
            is_outdated = training.stage and training.settings.policy == "optimal"
            rows.append(("evaluated", policy_name(training.settings) + (" of map 1" if is_outdated else "")))
        rows += verdict_rows(level, outcomes, training.best_value)
    header = settings_header([training])
    tables_text = columns(rows, left=2), _summary(training, by_steps)
    return paragraphs(f"{heading}\n{header}", *_tables(training, tables), route, *tables_text)


def _tables(training: Training, wanted: bool) -> list[str]:
    """The values, where they are the result or are wanted, and the first run's whole policy."""
    level, method, runs, parts = training.level, training.settings.method, training.runs, []
    if not is_printable(level):
        return []
    if (wanted or method.family != "control") and runs[0].table.size:
        mean = "Mean values over the runs:\n" * (len(runs) > 1)
        parts.append(mean + value_maps(level, training.v_by_holding.mean(axis=0)))
    if wanted and runs[0].table.size and not method.has_state_values:
        q = np.mean([run.table for run in runs], axis=0)
        parts.append(q_table(level, q, "Mean action values" if len(runs) > 1 else "Action values"))
    if method.target != "policy" and (wanted or len(runs) == 1):
        run = training.stage_runs[0]
        heading = "The greedy policy" + f" of seed {run.seed}" * (len(runs) > 1)
        parts.append(f"{heading}:\n{policy_maps(level, chosen_actions(level, run.policy.actions))}")
    return parts


def _route(training: Training, most_paths: int = 5) -> tuple[str, list[tuple[str, str]]]:
    """A map of the commonest greedy path, and the kinds of path. If most are not typical, one policy's visits."""
    level, runs, evaluates = training.level, training.stage_runs, training.settings.method.target == "policy"
    typical = [run for run in runs if evaluates or is_typical(level, run.path, run.outcome)]
    if 2 * len(typical) < len(runs):
        return f"Seed {runs[0].seed}. " * (len(runs) > 1) + visits_map(level, runs[0].policy.actions), []
    routes = Counter(run.path.states.tobytes() for run in typical)
    commonest = max(typical, key=lambda run: routes[run.path.states.tobytes()]).path
    told = [run for run in typical if run.path.reaches_terminal or not level.rules.slip]
    paths = Counter(path_text(level, run.path) for run in told).most_common()
    shares = [text + f" ({percent(n / len(runs))} of runs)" * (len(runs) > 1) for text, n in paths]
    shares[most_paths:] = [f"and {len(paths) - most_paths:,} other kinds"] * (len(paths) > most_paths)
    rows = [("" if index else "greedy path", text) for index, text in enumerate(shares)]
    return "The greedy path:\n" * is_printable(level) + path_map(level, commonest), rows


def _summary(training: Training, by_steps: bool) -> str:
    """What learning took."""
    runs, plans, rows = training.runs, training.settings.method.plans, []
    each = " a run" * (len(runs) > 1)
    if finals := [run.final_return for run in runs if np.isfinite(run.final_return)]:
        last = counted(min(FINAL_EPISODES, max(run.episodes for run in runs)), "episode")
        rows.append(("final return", f"{number(float(np.mean(finals)))}, the mean of the last {last}"))
    if not plans and (training.level.kinds == PIT).any():
        rows.append(("falls", number(sum(run.falls for run in runs) / len(runs)) + each))
    if capped := sum(run.capped for run in runs):
        rows.append(("capped episodes", number(capped / len(runs)) + each))
    if plans:
        first = " in the first run" * (len(runs) > 1)
        rows.append(("iterations", iterations_text(runs[0].iterations, runs[0].episodes) + first))
    elif by_steps:
        rows.append(("episodes", number(sum(run.episodes for run in runs) / len(runs)) + each))
    rows.append(("backups" if plans else "steps", f"{sum(run.steps for run in runs):,}" + " in all" * (len(runs) > 1)))
    return columns(rows, left=2)
