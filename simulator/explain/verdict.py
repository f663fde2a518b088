"""A policy's outcome in words, for the commands and the window alike."""

import math
from collections import Counter
from collections.abc import Sequence

from algorithms.exact.outcome import Outcome
from simulator.formatting import number, percent
from simulator.session.paths import GreedyPath, is_only_path
from simulator.world.level import Level
from simulator.world.moves import Cell
from simulator.world.tiles import KIND_NAMES

MAX_ENDS = 4  # named one by one


def is_best(value: float, best_value: float) -> bool:
    """To within the solver's error. A policy worth nothing at all falls short of any gain, however small."""
    is_close = math.isclose(value, best_value, rel_tol=1e-6, abs_tol=1e-13 if value else 0)
    return value > -math.inf and (value >= best_value or is_close)


def mean_outcome(outcomes: Sequence[Outcome]) -> Outcome:
    """That of one of the policies, picked at random."""
    ends: Counter[int] = Counter()
    for each in outcomes:
        ends.update(each.ends)
    value, finishes, steps, falls = (
        sum(getattr(each, name) for each in outcomes) / len(outcomes)
        for name in ("value", "finishes", "steps", "falls")
    )
    return Outcome(value, finishes, {s: total / len(outcomes) for s, total in ends.items()}, steps, falls)


def path_text(level: Level, path: GreedyPath) -> str:
    return str(path) + ", without slips" * (level.rules.slip > 0)


def verdict_rows(level: Level, outcomes: Sequence[Outcome], best_value: float) -> list[tuple[str, str]]:
    """For a table. Of several runs, those that may never finish are counted apart, so as not to swamp the means."""
    finite = [each.value for each in outcomes if math.isfinite(each.value)] or [each.value for each in outcomes]
    finishing = [each for each in outcomes if math.isfinite(each.steps)] or outcomes

    def among(some: Sequence[object]) -> str:
        return f" in {len(some):,} of {len(outcomes):,} runs" * (len(some) < len(outcomes))

    value = sum(finite) / len(finite)
    rows = [("policy value", _beside_best(value, best_value, among(finite)))]
    if len(outcomes) > 1 and math.isfinite(best_value):
        best_runs = sum(is_best(each.value, best_value) for each in outcomes)
        rows.append(("optimal in", f"{best_runs:,} of {len(outcomes):,} runs"))
    rows.append(("it ends", ends_text(level, mean_outcome(outcomes))))
    return [*rows, ("it takes", effort(mean_outcome(finishing)) + among(finishing))]


def verdict_line(level: Level, path: GreedyPath, found: Outcome, best_value: float) -> str:
    """In a few words, the weightiest first."""
    digits = _digits(found.value, best_value, 3)
    worth = f"worth {number(found.value, digits)}"
    best = "optimal" if is_best(found.value, best_value) else f"best {number(best_value, digits)}"
    if is_only_path(level) and path.reaches_terminal:
        discounted = math.isfinite(found.value) and not math.isclose(found.value, path.paid)
        return ", ".join([str(path), *[worth] * discounted, best])
    if not found.ends:
        return f"never ends, {worth}, {best}"
    likeliest, chance = max(level.summed_by_cell(found.ends).items(), key=lambda end: end[1])
    parts = [worth, best, f"{percent(chance)} to {_terminal(level, likeliest)}"]
    return ", ".join([*parts, effort(found, 3) if math.isfinite(found.steps) else "may never end"])


def _beside_best(value: float, best_value: float, among: str) -> str:
    digits = _digits(value, best_value, 6)
    text = number(value, digits) + among
    if is_best(value, best_value):
        return f"{text}, the best possible"
    return text if math.isnan(best_value) else f"{text}; the best possible is {number(best_value, digits)}"


def _digits(value: float, best_value: float, least: int) -> int:
    """Enough to tell the two apart, if they differ."""
    if is_best(value, best_value):
        return least
    return next((n for n in range(least, 10) if number(value, n) != number(best_value, n)), least)


def ends_text(level: Level, found: Outcome) -> str:
    if not found.ends:
        return "never"
    ends = sorted(level.summed_by_cell(found.ends).items(), key=lambda end: -end[1])
    named, others = (ends, []) if len(ends) <= MAX_ENDS else (ends[: MAX_ENDS - 1], ends[MAX_ENDS - 1 :])
    parts = [f"{percent(chance)} at {_terminal(level, cell)}" for cell, chance in named]
    if others:
        parts.append(f"{percent(sum(chance for _, chance in others))} at {len(others):,} other terminals")
    if math.isinf(found.steps):
        parts.append(f"{percent(max(1 - found.finishes, 1e-300))} never")
    return ", ".join(parts)


def _terminal(level: Level, cell: Cell) -> str:
    tile = level.tiles[level.cells[cell]]
    return f"{tile.symbol or KIND_NAMES[tile.kind]} {list(cell)}"


def effort(found: Outcome, digits: int = 4) -> str:
    """The expected steps and falls of an episode."""

    def amount(expected: float, noun: str) -> str:
        text = "endless" if math.isinf(expected) else number(expected, digits)
        return f"{text} {noun}{'s' * (text != '1')}"

    return amount(found.steps, "step") + f" and {amount(found.falls, 'fall')}" * (found.falls > 0)
