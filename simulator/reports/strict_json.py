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


def nullable_cells(q: Floats) -> Any:
    """For [row, column, action]: a cell without values is one null."""
    rows = nullable(q)
    for row, column in np.argwhere(np.isnan(q).all(axis=-1)).tolist():
        rows[row][column] = None
    return rows


def json_text(record: dict[str, Any]) -> str:
    return json.dumps({"version": __version__, **record}, allow_nan=False, check_circular=False)
