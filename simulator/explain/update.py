"""An update in words, symbols and its own numbers."""

import math
from typing import Literal

from algorithms.learning import q_learning, sarsa
from algorithms.learning.shared.exploration import DRIVEN
from algorithms.mdp import NONE
from algorithms.update import ActionValue, Backup, Branch, Formula, Step, Update
from simulator.explain.numbers import bracketed, brief, number, place, useful_decimals
from simulator.session.runner import Runner
from simulator.world.world import World

Span = tuple[str, Literal["ink", "quiet", "accent", "result", "warning"]]  # a piece of text, and its colour
Line = list[Span]

_HOW = ("greedy", "exploratory", "a tie", "by the policy", "drawn at random", "your move")


def step_in_words(world: World, step: Step, how: int, a_next: int = NONE) -> str:
    names = [action.name for action in world.actions]
    slip = f", slipped {names[step.outcome]}" if step.outcome != step.a else ""
    event = ", fell" * step.fell + ", finished" * step.done
    rest = f", then chose {names[a_next]}" if a_next != NONE else ""
    rest += "; the step cap ends the episode" * step.capped
    choice = f"At {place(world.cell(step.s))} chose {names[step.a]} ({_HOW[how]})"
    return f"{choice}{slip}{event}, got {brief(step.r, signed=True)}{rest}."


def rule_in_symbols(formula: Formula) -> Line:
    own = formula.estimate
    if not formula.rewards:
        return [(f"{own} ← ", "ink"), (formula.change, "accent")]
    target: Line = [
        (formula.rewards + f" + {formula.discount} " * bool(formula.future), "ink"),
        (formula.future, "accent"),
    ]
    if formula.change:
        return [("δ = ", "ink"), *target, (f" − {own}     {formula.change}", "ink")]
    return [(f"{own} ← {own} + α [ ", "ink"), *target, (f" − {own} ]", "ink")]


def written(update: Update, value: float) -> str:
    shown = (update.write.old, update.write.new, update.future) if update.write else (value,)
    return number(value, useful_decimals(*shown) or 2 * (abs(value) < 1000))


def rule_in_numbers(update: Update) -> list[Line]:
    if update.write is None:
        return [[]]
    old, new, alpha = written(update, update.write.old), written(update, update.write.new), brief(update.alpha, 3)
    outcome: Line = [(f"With α {alpha}, {update.formula.estimate} goes from {old} to ", "ink"), (new, "result")]
    if math.isnan(update.target):
        return [outcome]
    rewards = sum(each.weight * each.r for each in update.rewards) + update.more_rewards
    future = bracketed(written(update, update.future))
    target: Line = [(f"{brief(rewards, 5)} + {brief(update.discount)} × ", "ink"), (future, "accent")]
    target = target if update.formula.future else [(written(update, update.target), "accent")]
    if update.formula.change:
        error = written(update, update.target - update.write.old)
        return [[("δ = ", "ink"), *target, (f" − {bracketed(old)} = {error}", "ink")], outcome]
    return [[(f"= {old} + {alpha} [ ", "ink"), *target, (f" − {bracketed(old)} ] = ", "ink"), (new, "result")]]


def sum_over_outcomes(action: ActionValue, gamma: float, decimals: int) -> str:
    """Such as `0.8 [0 + 0.9 × 1.00] + 0.1 [0 + 0.9 × 0.50] + …`, the intended move first."""

    def term(branch: Branch) -> str:
        after = number(branch.value, decimals)
        after = after.rstrip("0").rstrip(".") if "." in after and "e" not in after else after
        return f"{brief(branch.r)} + {brief(gamma)}×{bracketed(after)}"

    if len({each.landing for each in action.branches}) == 1:  # a sure move, or the exit from a terminal
        return term(action.branches[0])
    return " + ".join(f"{brief(each.chance, 3)} [{term(each)}]" for each in action.branches)


def backup_in_symbols(formula: Formula) -> str:
    return " ".join(f"{formula.estimate} ← {formula.change} Σ p [ r + γ {formula.future} ]".split())


def backup_lines(world: World, backup: Backup) -> list[Line]:
    q, formula = [each.value for each in backup.actions], backup.formula
    decimals = max(useful_decimals(*q) - 1, 2 * (max(map(abs, q)) < 1000))
    evaluates, named = "π(a|s)" in formula.change, [*zip(world.actions, backup.actions, strict=True)]
    best = ", ".join(action.name for action, each in named if each.weight)
    outcome = {"V": number(backup.new, decimals), "π": best}.get(formula.estimate[0], "")
    lines: list[Line] = [[(backup_in_symbols(formula) + " = " * bool(outcome), "ink"), (outcome, "result")]]
    for action, each in named:
        lines.append(
            [
                (f"{action.name}{f' (π {brief(each.weight, 2)})' * evaluates}:  ", "quiet"),
                (f"{sum_over_outcomes(each, backup.gamma, decimals)} = ", "ink"),
                (number(each.value, decimals), "accent" if each.weight and not evaluates else "ink"),
            ]
        )
    return lines


def last_step_in_words(learner: Runner, update: Update | None) -> str:
    if held := learner.held_step():
        return step_in_words(learner.world, held, DRIVEN).replace(".", "; it waits for A′.")
    if update:
        return step_in_words(learner.world, update.step, update.how, update.a_next)
    return "The level has just changed." if learner.counters.steps else "Nothing has moved yet."


def rivals_update(rival: Runner, name: str) -> Line:
    """What the other learner made of the same driven move."""
    update = rival.last_update()
    if not isinstance(update, Update) or not update.write:
        return []
    late = ", a move behind" if rival.held_step() else ""
    return [(f"{name}{late}:  ", "quiet"), *rule_in_numbers(update)[-1]]


def other_rule(learner: Runner) -> Line:
    """What SARSA would have made of Q-learning's step, or Q-learning of another's."""
    other = sarsa.METHOD if learner.method is q_learning.METHOD else q_learning.METHOD
    if not (update := learner.update_under(other)) or not update.write:
        return []
    draws = other is sarsa.METHOD and not update.step.done
    who = f"SARSA, with {learner.world.actions[update.a_next].name} next," if draws else other.title
    future, new = written(update, update.future), written(update, update.write.new)
    return [(f"{who} would use ", "quiet"), (future, "accent"), (" and get ", "quiet"), (new, "result")]
