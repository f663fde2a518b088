"""Runs and comparisons as JSON objects and tidy CSV."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from algorithms.exact.outcome import Outcome
from algorithms.mdp import Floats
from simulator import __version__
from simulator.experiments.comparison import Comparison, Variant, mean_of
from simulator.experiments.results import Training
from simulator.experiments.run import Run
from simulator.experiments.statistics import Estimate
from simulator.reports.strict_json import nullable
from simulator.session.choices import values_in_effect
from simulator.settings import ALL_SETTINGS, KEYWORDS, Value, show_value
from simulator.world.format.writing import level_text
from simulator.world.level import Level
from simulator.world.world import World

_GREEK = {"λ": "lambda", "ε": "epsilon", "α": "alpha", "γ": "gamma", "κ": "kappa", "θ": "theta", "π": "pi"}
_BLOCK = 10_000  # episodes that are turned into Python numbers at once


def outcome_record(world: World, found: Outcome | None) -> dict[str, Any] | None:
    if found is None:
        return None
    ends = [
        ({"cell": cell} if isinstance(world, Level) else {"state": cell[1]}) | {"chance": chance}
        for cell, chance in world.summed_by_cell(found.ends).items()
    ]
    return {name: ends if name == "ends" else _finite(getattr(found, name)) for name in Outcome._fields}


def names_record(world: World) -> dict[str, Any]:
    """What the axes of the tables stand for."""
    holdings = [world.holdings.name(holding) for holding in range(world.layers)]
    return {"actions": [action.name for action in world.actions], "holdings": holdings}


def by_holding(name: str, tables: list[Any]) -> dict[str, Any]:
    """The table with nothing collected and, where something can be, those of all the holdings."""
    return {name: tables[0]} | ({f"{name}_by_holding": tables} if len(tables) > 1 else {})


def training_record(training: Training, tables: bool) -> dict[str, Any]:
    world = training.world
    runs = [
        _run_record(training, run)
        | {"greedy_path": run.path.cells(world), "outcome": outcome_record(world, run.outcome)}
        for run in training.runs
    ]
    if tables and training.settings.method.keeps_values:
        by_state = training.settings.method.has_state_values
        for record, table in zip(runs, training.v_by_holding if by_state else training.q_by_holding, strict=True):
            record |= by_holding("v", nullable(table)) if by_state else by_holding("q", list(table))
    return {
        "title": training.world.title,
        "settings": values_in_effect(training.world, training.settings),
        **names_record(world),
        "steps": sum(run.steps for run in training.runs),
        "best_value": _finite(training.best_value),
        "notices": training.notices,
        "runs": runs,
    }


def comparison_record(comparison: Comparison) -> dict[str, Any]:
    return {
        "title": comparison.world.title,
        "level": level_text(comparison.world) if isinstance(comparison.world, Level) else None,
        **names_record(comparison.world),
        "episodes": comparison.episodes,
        "steps": comparison.steps,
        "metric": comparison.metric,
        **({"marks": comparison.marks.tolist()} if comparison.steps else {}),
        "runs": comparison.runs,
        "complete": comparison.complete,
        "scored_steps" if comparison.steps else "scored_episodes": comparison.bounds(comparison.last),
        "notices": comparison.notices,
        "variants": [
            {
                "label": variant.label(),
                "settings": variant.values,
                "best_value": _finite(variant.training.best_value),
                "error_target": variant.target or None,
                "scores": {name: _interval(variant.score(name, comparison.last)) for name in comparison.metrics},
                "curves": {name: _curve(name, variant.curves(name)) for name in comparison.metrics},
                "runs": [*_scored_runs(comparison, variant)],
            }
            for variant in comparison.variants
        ],
    }


def write_csv(comparison: Comparison, path: Path, per: str) -> None:
    """One row for each variant and mark, or for each variant and run. Every row carries its settings."""
    names = [
        name for name in (*ALL_SETTINGS, *KEYWORDS) if any(name in variant.values for variant in comparison.variants)
    ]
    rows_of = _run_rows if per == "run" else _episode_rows
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        for variant in comparison.variants:
            values = variant.values
            origin = {"first_seed" if name == "seed" else name: values.get(name, "") for name in names}
            origin |= {"title": comparison.world.title.replace("×", "x"), "version": __version__}
            origin |= {"error_target": _in_ascii(variant.target)} if variant.target else {}
            label, constant = _cell(_in_ascii(variant.label())), [_cell(value) for value in origin.values()]
            for index, row in enumerate(rows_of(comparison, variant)):
                if index == 0 and variant is comparison.variants[0]:
                    writer.writerow(["label", *row, *origin])
                writer.writerow([label, *row.values(), *constant])


def _in_ascii(text: str) -> str:
    """Excel takes a CSV with no byte-order mark for a local code page, so our Greek letters are spelled out."""
    return text.translate({ord(letter): name for letter, name in _GREEK.items()})


def _cell(value: Value) -> str:
    """A spreadsheet would take some texts for formulas."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * formula + show_value(value)


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _interval(found: Estimate) -> dict[str, Any]:
    mean, margin = found
    return {"mean": nullable(mean), "low": nullable(mean - margin), "high": nullable(mean + margin)}


def _curve(metric: str, samples: Floats) -> dict[str, Any]:
    """`runs` counts the greedy policies that have a finite value, which are all that the mean covers."""
    counts = {"runs": np.isfinite(samples).sum(axis=0).tolist()} if metric == "greedy" else {}
    return _interval(mean_of(metric, samples)) | counts


def _run_record(training: Training, run: Run) -> dict[str, Any]:
    planner = {"iterations": run.iterations, "settled": run.settled}
    return {
        **{name: getattr(run, name) for name in ("seed", "episodes", "steps", "falls", "capped", "diverged")},
        "final_return": _finite(run.final_return),
        "reaches_terminal": run.path.reaches_terminal,
        "path_steps": run.path.steps,
        **(planner if training.settings.method.plans else {}),
        **({"stage": run.stage + 1} if training.world.stages else {}),
    }


def _run_rows(comparison: Comparison, variant: Variant) -> Iterator[dict[str, Any]]:
    for record in _scored_runs(comparison, variant):
        found = record.pop("outcome") or {}
        record |= {name: record.pop(name, None) for name in ("iterations", "settled") if comparison.has_planners}
        yield record | {f"outcome_{name}": found.get(name) for name in Outcome._fields if name != "ends"}


def _scored_runs(comparison: Comparison, variant: Variant) -> Iterator[dict[str, Any]]:
    scores = {name: iter(nullable(variant.scores(name, comparison.last))) for name in comparison.metrics}
    for run in variant.training.runs:
        means = {f"mean_{name}": None if run.diverged else next(scores[name]) for name in scores}
        yield (
            _run_record(variant.training, run)
            | means
            | {"outcome": outcome_record(variant.training.world, run.outcome)}
        )


def _episode_rows(comparison: Comparison, variant: Variant) -> Iterator[dict[str, Any]]:
    curves = {name: variant.curves(name) for name in comparison.metrics}
    runs, marks, unit = len(curves[comparison.metric]), comparison.marks, "time_step" if comparison.steps else "episode"
    for first in range(0, len(marks), _BLOCK):
        series = {
            f"{name}_{part}": numbers
            for name, samples in curves.items()
            for part, numbers in _curve(name, samples[:, first : first + _BLOCK]).items()
        }
        for mark, *numbers in zip(marks[first : first + _BLOCK].tolist(), *series.values(), strict=True):
            yield {unit: mark, **dict(zip(series, numbers, strict=True)), "runs": runs}
