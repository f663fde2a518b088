"""Writes a comparison in the format that a file's name asks for."""

import importlib
import warnings
from pathlib import Path

from simulator.errors import InputError
from simulator.experiments.comparison import Comparison
from simulator.files import replacing
from simulator.reports.csv_tables import write_csv
from simulator.reports.look import Look
from simulator.reports.outputs import check_output, write_or_rename
from simulator.reports.records import comparison_record
from simulator.reports.strict_json import json_text

FIGURES = (".png", ".svg", ".pdf")
FORMATS = (".csv", ".json", *FIGURES)
ROWS = ("episode", "run")


def check_format(path: Path) -> None:
    """Fail now, not after the work, if the format is unknown or its package is missing."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(FORMATS[:-1])} or {FORMATS[-1]}")
    if path.suffix.lower() in FIGURES:
        importlib.import_module("simulator.reports.figures")


def save_comparison(comparison: Comparison, path: Path, look: Look, per: str) -> None:
    check_format(path)
    if per not in ROWS:
        raise InputError(f"per must be {' or '.join(ROWS)}, not {per!r}")
    check_output(path)
    if moved := write_or_rename(path, lambda name: write_comparison(comparison, name, look, per))[1]:
        warnings.warn(moved, stacklevel=3)


def write_comparison(comparison: Comparison, path: Path, look: Look, per: str) -> None:
    check_output(path)  # a level may have been saved there during the work
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            write_csv(comparison, draft, per)
        elif path.suffix.lower() == ".json":
            draft.write_text(json_text(comparison_record(comparison)) + "\n")
        else:
            from simulator.reports.figures import draw, write_figure

            write_figure(draw(comparison, look), draft)
