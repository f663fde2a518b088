"""Means over runs, with their confidence intervals."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from algorithms.mdp import Floats


class Estimate(NamedTuple):
    mean: Floats
    margin: Floats  # half the width of the 95% confidence interval; NaN for a single run


def estimate(samples: Floats) -> Estimate:
    """Student's t interval along the first axis."""
    count, unknown = len(samples), np.full(samples.shape[1:], np.nan)
    margin = critical_t(count - 1) * samples.std(axis=0, ddof=1) / math.sqrt(count) if count > 1 else unknown
    return Estimate(samples.mean(axis=0) if count else unknown, margin)


def estimate_of_finite(samples: Floats) -> Estimate:
    """As `estimate`, over the samples that are finite."""
    finite = np.isfinite(samples)
    counts = finite.sum(axis=0)
    t = np.vectorize(lambda count: critical_t(int(count) - 1) if count > 1 else math.nan, [float])(counts)
    with np.errstate(all="ignore"):
        mean = np.where(finite, samples, 0).sum(axis=0) / counts
        variance = np.square(np.where(finite, samples - mean, 0)).sum(axis=0) / (counts - 1)
        return Estimate(mean, t * np.sqrt(variance / counts))


@cache
def critical_t(freedom: int) -> float:
    """The t with P(|T| < t) = 95%, by bisection. That chance is a finite series in the angle atan(t / √freedom)."""
    powers, low, high = np.arange(freedom % 2, freedom - 1, 2), 0.0, math.pi / 2
    factors = np.cumprod(np.where(powers > 1, 1 - 1 / np.maximum(powers, 1), 1))
    while low < (angle := (low + high) / 2) < high:
        series = math.sin(angle) * (factors @ math.cos(angle) ** powers)
        chance = (angle + series) * 2 / math.pi if freedom % 2 else series
        low, high = (angle, high) if chance < 0.95 else (low, angle)
    return math.sqrt(freedom) * math.tan(angle)
