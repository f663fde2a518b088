"""Numbers, counts and chances in plain text."""

import math


def number(value: float, digits: int = 4) -> str:
    """So many significant digits, but every digit of a large whole part."""
    if not math.isfinite(value):
        return "n/a" if math.isnan(value) else f"{value:+}"
    return f"{value:,.0f}" if 10**digits <= abs(value) < 1e12 else f"{value + 0.0:.{digits}g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(chance: float) -> str:
    """Never 0% or 100% for what is only nearly so."""
    text = f"{100 * chance:.1f}".removesuffix(".0")
    if text == "0" and chance > 0:
        return "<0.1%"
    return ">99.9%" if text == "100" and chance < 1 - 1e-12 else f"{text}%"
