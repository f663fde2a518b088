"""What `train` prints."""

from collections import Counter

import numpy as np

from algorithms.learning.batch import FINAL_EPISODES
from simulator.reports.text import columns, counted, is_printable, listed, number, paragraphs, path_map, value_map
from simulator.training.choices import values_in_effect
from simulator.training.train import Training


def training_text(training: Training, tables: bool) -> str:
    level, method, runs = training.level, training.settings.method, training.runs
    length = counted(max(run.episodes for run in runs), "sweep" if method.plans else "episode")
    heading = f"{level.title}: {method.title}, {f'{len(runs):,} runs of ' * (len(runs) > 1)}{length}"
    values = values_in_effect(level, training.settings)
    del values["algorithm"]

    routes = Counter(run.path.states.tobytes() for run in runs)
    commonest = max(runs, key=lambda run: routes[run.path.states.tobytes()]).path
    shows_values = (tables or method.family != "control") and runs[0].table.size and is_printable(level)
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
