"""Runs and comparisons as JSON objects."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from algorithms.exact.outcome import Outcome
from algorithms.mdp import Floats, Mask
from simulator.experiments.comparison import Comparison, Variant, mean_of
from simulator.experiments.results import Training
from simulator.experiments.run import Run
from simulator.experiments.statistics import Estimate
from simulator.reports.strict_json import nullable
from simulator.reports.text import chosen_actions
from simulator.session.choices import values_in_effect
from simulator.world.format.writing import level_text
from simulator.world.level import Level
from simulator.world.world import World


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


def policy_record(level: Level, chosen: Mask) -> dict[str, Any]:
    """From [holding, row, column, action]: the names of each cell's actions. `--policy` reads this back."""
    # A bit for each action picks a cell's list of names, which is quick on a large map.
    actions = level.actions
    names = [[each.name for a, each in enumerate(actions) if bits >> a & 1] for bits in range(2 ** len(actions))]
    bits = (chosen & ~level.terminals[..., None]) @ 2 ** np.arange(len(actions), dtype=np.uint16)
    return by_holding("policy", np.array(names, object)[bits].tolist())


def training_record(training: Training, tables: bool) -> dict[str, Any]:
    def policy_of(run: Run) -> dict[str, Any]:
        level = training.level_at(run.stage)
        return policy_record(level, chosen_actions(level, run.policy.actions))

    world = training.world
    runs = [
        _run_record(training, run)
        | {"greedy_path": run.path.cells(world), "outcome": outcome_record(world, run.outcome)}
        | (policy_of(run) if tables else {})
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
        **policy_of(training.stage_runs[0]),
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
                "curves": {name: curve_record(name, variant.curves(name)) for name in comparison.metrics},
                "runs": [*scored_runs(comparison, variant)],
            }
            for variant in comparison.variants
        ],
    }


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _interval(found: Estimate) -> dict[str, Any]:
    mean, margin = found
    return {"mean": nullable(mean), "low": nullable(mean - margin), "high": nullable(mean + margin)}


def curve_record(metric: str, samples: Floats) -> dict[str, Any]:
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


def scored_runs(comparison: Comparison, variant: Variant) -> Iterator[dict[str, Any]]:
    scores = {name: iter(nullable(variant.scores(name, comparison.last))) for name in comparison.metrics}
    for run in variant.training.runs:
        means = {f"mean_{name}": None if run.diverged else next(scores[name]) for name in scores}
        yield (
            _run_record(variant.training, run)
            | means
            | {"outcome": outcome_record(variant.training.world, run.outcome)}
        )
