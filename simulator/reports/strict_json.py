"""JSON in which a number that is not finite is null."""

import json
from typing import Any

import numpy as np

from algorithms.mdp import Floats
from simulator import __version__


def nullable(numbers: Floats | float) -> Any:
    array = np.asarray(numbers)
    held = array.astype(object)
    held[~np.isfinite(array)] = None
    return held.tolist()


def json_text(record: dict[str, Any]) -> str:
    """The record may hold arrays of action values, [row, column, action]."""
    return json.dumps({"version": __version__, **record}, allow_nan=False, check_circular=False, default=_cells)


def _cells(q: Floats) -> list[Any]:
    """One row at a time, which saves memory on a large map. A cell without values is one null."""
    if q.ndim == 3:
        return list(q)
    cells: list[Any] = nullable(q)
    for column in np.flatnonzero(np.isnan(q).all(axis=1)):
        cells[column] = None
    return cells
