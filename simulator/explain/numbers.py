"""Numbers as the window writes them."""

import math
import re

import numpy as np

from algorithms.mdp import Floats

MAX_DECIMALS = 7  # beyond this, powers of ten are clearer


def number(value: float, decimals: int, signed: bool = False) -> str:
    """With a real minus sign, no negative zero, and never NaN."""
    if not math.isfinite(value):
        return "none" if math.isnan(value) else "∞" if value > 0 else "−∞"
    if abs(value) >= 1e9 or decimals > MAX_DECIMALS:
        return _typeset(value, ".4g", signed)
    return _typeset(round(float(value), decimals), f".{decimals}f", signed)


def brief(value: float, digits: int = 4, signed: bool = False) -> str:
    """A few significant digits, with no trailing zeros."""
    if not math.isfinite(value) or 10**digits <= abs(value) + 0.5 < 1e7:
        return number(value, 0, signed)
    return _typeset(value, f".{digits}g", signed)


def scientific(value: float) -> str:
    """Such as 1.25e−4, with up to four digits."""
    return re.sub(r"\.?0+e", "e", _typeset(value, ".3e")) if value and math.isfinite(value) else number(value, 0)


def _typeset(value: float, form: str, signed: bool = False) -> str:
    text = format(value + 0.0, f"+{form}" if signed and value else form)
    return text.replace("e+0", "e").replace("e+", "e").replace("e-0", "e-").replace("-", "−")


def count(value: float) -> str:
    """1,500 as 1.5k, and so on."""
    for unit, size in (("T", 1e12), ("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if size <= abs(value) < 1e15:
            return brief(value / size, 3) + unit
    return brief(value, 3)


def round_up(amount: float) -> float:
    """To 1, 2 or 5 times a power of ten, so that a scale does not change with every update."""
    if amount < 1e-300:
        return 1.0
    power = 10.0 ** math.floor(math.log10(amount))
    return next(each * power for each in (1, 2, 5, 10, 20) if each * power >= amount)


def useful_decimals(*values: float) -> int:
    """Enough for four digits of the largest."""
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0)
    return max(0, 3 - math.floor(math.log10(largest))) + int(100 <= largest < 1000) if largest else 0


def decimals_for(values: Floats) -> int:
    """As many as tell these values apart: none if all are whole."""
    finite = values[np.isfinite(values)]
    if not finite.size:
        return 0
    largest = float(np.abs(finite).max())
    decimals = useful_decimals(largest) - (largest < 2)
    whole = np.abs(finite - finite.round()).max() < 0.5 * 10.0**-decimals
    return 0 if whole else max(decimals, 0)


def bracketed(text: str) -> str:
    return f"({text})" if text.startswith("−") else text


def place(cell: tuple[int, int]) -> str:
    return f"[{cell[0]}, {cell[1]}]"
