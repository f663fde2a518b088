"""A planner's backup written out, with each term marked."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from algorithms.update import ActionValue, Backup, Branch, Formula
from simulator.explain.numbers import bracketed, brief, place
from simulator.explain.rounding import Rounding, factor, rounding_for, shown_factor
from simulator.explain.update import Line, marked
from simulator.world.world import World


class Product(NamedTuple):
    """One outcome's term in a planner's sum."""

    factors: Line
    value: float  # as shown


class Bar(NamedTuple):
    name: str
    weight: str  # empty unless the actions are averaged
    value: float
    counts: bool


class Sum(NamedTuple):
    """A planner's backup: the sum for its main action, and the value of each action."""

    caption: str
    products: list[Product]
    total: str
    bars: list[Bar]


def _distinct(branches: Iterable[Branch]) -> list[Branch]:
    """Those that come to the same thing are joined."""
    joined: dict[tuple[int, float, int], Branch] = {}
    for each in branches:
        first = joined.get(key := (each.landing, each.r, each.event))
        joined[key] = first._replace(chance=first.chance + each.chance) if first else each
    return list(joined.values())


def _averages(backup: Backup) -> bool:
    return "π(a|s)" in backup.formula.change


def outcomes_of(backup: Backup) -> list[Branch]:
    """All that its new value leans on: the outcomes of the best action, or of the policy's actions."""
    if not _averages(backup):
        return _distinct(backup.actions[backup.main_action].branches)
    taken = (action for action in backup.actions if action.weight)
    return _distinct(each._replace(chance=action.weight * each.chance) for action in taken for each in action.branches)


def backup_in_symbols(formula: Formula) -> Line:
    return [
        (formula.estimate, "written"),
        (" ← ", "ink"),
        *marked(f"{formula.change} Σ ".lstrip(), r"π\(a\|s\)", "chance"),
        ("p", "chance"),
        (" [", "ink"),
        ("r", "reward"),
        (" + γ ", "ink"),
        (formula.future, "read"),
        ("]", "ink"),
    ]


def _products(backup: Backup, rounding: Rounding) -> list[Product]:
    def product(each: Branch) -> Product:
        factors: Line = [(factor(each.chance), "chance"), (" × [", "ink"), (rounding.text(each.r), "reward")]
        factors += [(f" + {factor(backup.gamma)} × ", "ink"), (bracketed(rounding.text(each.value)), "read")]
        worth = rounding.shown(each.r) + shown_factor(backup.gamma) * rounding.shown(each.value)
        return Product([*factors, ("]", "ink")], rounding.shown(shown_factor(each.chance) * worth))

    return [product(each) for each in _distinct(backup.actions[backup.main_action].branches)]


@lru_cache(maxsize=8)
def rounding_of(backup: Backup) -> Rounding:
    total = backup.actions[backup.main_action].value

    def adds_up(rounding: Rounding) -> bool:
        return rounding.agrees(sum(each.value for each in _products(backup, rounding)), total)

    return rounding_for([total, backup.old], adds_up)


def sum_of(world: World, backup: Backup) -> Sum:
    rounding, main, averages = rounding_of(backup), backup.main_action, _averages(backup)
    products, value, action = _products(backup, rounding), backup.actions[main].value, world.actions[main]
    about = "" if rounding.agrees(sum(each.value for each in products), value) else "≈ "
    bars = [
        Bar(action.name, factor(each.weight) * averages, each.value, each.weight > 0)
        for action, each in zip(world.actions, backup.actions, strict=True)
    ]
    caption = f"going {action.name}" if any(action.direction) else "staying"
    return Sum(caption, products, about + rounding.padded(value), bars)


def backup_in_words(world: World, backup: Backup, hidden: bool = False) -> tuple[str, str]:
    """Such as `Backing up [0, 2].` and `V goes from 0 to 0.72.`"""
    rounding, symbol = rounding_of(backup), backup.formula.estimate[0]
    old, new = rounding.text(backup.old), rounding.text(backup.new)
    if symbol == "π":
        best = [action.name for action, each in zip(world.actions, backup.actions, strict=True) if each.weight]
        result = "all moves tie" if len(best) == len(world.actions) else f"{' or '.join(best)} is best"
        result = result.capitalize()
    else:
        name = "V" if symbol == "V" else f"max {symbol}"
        result = f"{name} stays {old}" if old == new else f"{name} goes from {old} to {new}"
    return f"{backup.doing} {place(world.cell(backup.s))}.", "" if hidden else f"{result}."


def sum_over_outcomes(action: ActionValue, gamma: float, decimals: int) -> str:
    """On one line, such as `0.8 [0 + 0.9×1] + 0.1 [0 + 0.9×0.5] + …`, the intended move first."""

    def term(branch: Branch) -> str:
        return f"{brief(branch.r)} + {brief(gamma)}×{bracketed(Rounding(decimals).text(branch.value))}"

    if len({each.landing for each in action.branches}) == 1:  # a sure move, or the exit from a terminal
        return term(action.branches[0])
    return " + ".join(f"{brief(each.chance, 3)} [{term(each)}]" for each in action.branches)
