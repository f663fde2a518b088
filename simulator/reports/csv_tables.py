"""A comparison as tidy CSV."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from algorithms.exact.outcome import Outcome
from simulator import __version__
from simulator.experiments.comparison import Comparison, Variant
from simulator.reports.records import curve_record, scored_runs
from simulator.settings import ALL_SETTINGS, KEYWORDS, Value, show_value

_GREEK = {"λ": "lambda", "ε": "epsilon", "α": "alpha", "γ": "gamma", "κ": "kappa", "θ": "theta", "π": "pi"}
_BLOCK = 10_000  # episodes that are turned into Python numbers at once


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


def _run_rows(comparison: Comparison, variant: Variant) -> Iterator[dict[str, Any]]:
    for record in scored_runs(comparison, variant):
        found = record.pop("outcome") or {}
        record |= {name: record.pop(name, None) for name in ("iterations", "settled") if comparison.has_planners}
        yield record | {f"outcome_{name}": found.get(name) for name in Outcome._fields if name != "ends"}


def _episode_rows(comparison: Comparison, variant: Variant) -> Iterator[dict[str, Any]]:
    curves = {name: variant.curves(name) for name in comparison.metrics}
    runs, marks, unit = len(curves[comparison.metric]), comparison.marks, "time_step" if comparison.steps else "episode"
    for first in range(0, len(marks), _BLOCK):
        series = {
            f"{name}_{part}": numbers
            for name, samples in curves.items()
            for part, numbers in curve_record(name, samples[:, first : first + _BLOCK]).items()
        }
        for mark, *numbers in zip(marks[first : first + _BLOCK].tolist(), *series.values(), strict=True):
            yield {unit: mark, **dict(zip(series, numbers, strict=True)), "runs": runs}


def _in_ascii(text: str) -> str:
    """Excel takes a CSV with no byte-order mark for a local code page, so our Greek letters are spelled out."""
    return text.translate({ord(letter): name for letter, name in _GREEK.items()})


def _cell(value: Value) -> str:
    """A spreadsheet would take some texts for formulas."""
    formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return "'" * formula + show_value(value)
