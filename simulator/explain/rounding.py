"""Rounding the numbers of a worked sum so that it comes out as shown."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from simulator.explain.numbers import brief, number, scientific

MAX_DECIMALS = 4


class Rounding(NamedTuple):
    """How the values of one update are written, in the panel and on the map."""

    decimals: int

    def text(self, value: float) -> str:
        """With no trailing zeros. Tiny values have a power of ten."""
        if abs(value) >= 1e9:
            return brief(value, 2)
        if self.decimals > MAX_DECIMALS:
            return scientific(round(float(value), self.decimals))
        text = number(value, self.decimals)
        return text.rstrip("0").rstrip(".") if "." in text else text

    def padded(self, value: float) -> str:
        """With all its decimals, for a column of numbers."""
        return self.text(value) if self.decimals > MAX_DECIMALS else number(value, self.decimals)

    def shown(self, value: float) -> float:
        """The number that a reader sees."""
        return _parsed(self.text(value)) if math.isfinite(value) else value

    def agrees(self, worked: float, value: float) -> bool:
        """Whether a reader who has worked this out would round it to the value as shown."""
        return self.text(value) in (self.text(worked * (1 + nudge)) for nudge in (-1e-12, 1e-12))

    def sign(self, worked: float, value: float) -> str:
        return "=" if self.agrees(worked, value) else "≈"


def _parsed(text: str) -> float:
    return float(text.replace("−", "-"))


def factor(value: float) -> str:
    """A chance, a step size or a discount."""
    return brief(value, 4 if value > 0.99 else 3 if value >= 0.01 else 2)


def shown_factor(value: float) -> float:
    return _parsed(factor(value))


def rounding_for(values: Sequence[float], adds_up: Callable[[Rounding], int]) -> Rounding:
    """About three digits, or up to two more if then more of the arithmetic comes out as shown.

    `adds_up` scores a rounding: the higher, the more adds up.
    """
    largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0) or 1.0
    least = max(int(largest < 1000), 2 - math.floor(math.log10(largest)))
    if largest < 0.005:
        choices = range(least - 1, least + 2)
    else:
        choices = range(min(least, MAX_DECIMALS), min(least + 2, MAX_DECIMALS) + 1)
    return max(map(Rounding, choices), key=adds_up)
