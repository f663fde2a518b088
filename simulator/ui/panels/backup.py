"""A Bellman backup, written out as its sum over outcomes."""

import math

import numpy as np

from algorithms.mdp import ACTIONS, Floats, Mdp
from algorithms.planning.bellman import action_value, value_after
from algorithms.planning.sweep import IMPROVING
from simulator.explain.numbers import bracketed, brief, number, place, useful_decimals
from simulator.session.planner import Planner
from simulator.ui.drawing.widgets import Line
from simulator.world.dynamics import ACTION_NAMES

_SUM = "Σ p [ r + γ {} ]"


def sum_over_outcomes(mdp: Mdp, v: Floats, v_start: float, gamma: float, s: int, a: int, decimals: int) -> str:
    """Such as `0.8 [0 + 0.9 × 1.00] + 0.1 [0 + 0.9 × 0.50] + …`, the intended move first."""

    def outcome(move: int) -> str:
        after = number(value_after(mdp, v, v_start, s, move), decimals)
        after = after.rstrip("0").rstrip(".") if "." in after and "e" not in after else after
        return f"{brief(mdp.reward[s, move])} + {brief(gamma)}×{bracketed(after)}"

    moves = sorted(np.flatnonzero(mdp.chance[a]).tolist(), key=lambda move: move != a)
    if len(set(mdp.landing[s, moves].tolist())) == 1:  # a sure move, or the exit from a terminal
        return outcome(moves[0])
    return " + ".join(f"{brief(mdp.chance[a, move], 3)} [{outcome(move)}]" for move in moves)


def backup_heading(planner: Planner, s: int | None) -> str:
    phase = ("EVALUATING", "IMPROVING")[planner.now.last_phase] if planner.method.improves_policy else "BACKING UP"
    return phase if s is None else f"{phase} {place(planner.level.cell(s))}"


def backup_lines(planner: Planner, s: int | None) -> list[Line]:
    """For the last backup, or for another state from the same values."""
    plan, now, method = planner.plan, planner.now, planner.method
    total = _SUM.format(method.future)
    evaluates = method.target == "policy" or (method.improves_policy and now.last_phase != IMPROVING)
    if not method.has_state_values:
        rule = f"Q(s,a) ← {total}"
    elif evaluates:
        rule = f"V(s) ← Σ π(a|s) {total}"
    else:
        rule = f"π(s) ← argmax {total}" if method.improves_policy else f"V(s) ← max {total}"
    if s is None:
        return [[(rule, "ink")], [("Point at a cell to see its sum over outcomes.", "quiet")]]

    v, v_start = plan.v_before, now.v_start if now.steps else float(plan.v[planner.mdp.starts].mean())
    kept = v[s]
    if plan.in_place and s == now.last_s:  # its own old value has been overwritten since
        v[s] = now.last_old
        v_start += (now.last_old - kept) * (s in planner.mdp.starts) / len(planner.mdp.starts)
    q = [action_value(planner.mdp, v, v_start, plan.gamma, s, a) for a in range(ACTIONS)]
    decimals = max(useful_decimals(*q) - 1, 2 * all(abs(value) < 1000 for value in q if math.isfinite(value)))
    sums = [sum_over_outcomes(planner.mdp, v, v_start, plan.gamma, s, a, decimals) for a in range(ACTIONS)]
    v[s] = kept

    chances = plan.policy[s].tolist() if evaluates else []
    result = sum(chance * value for chance, value in zip(chances, q, strict=True) if chance) if evaluates else max(q)
    best = [not evaluates and value >= result - plan.tolerance for value in q]
    outcome = number(result, decimals) if rule[0] == "V" else ""
    if rule[0] == "π":
        outcome = ", ".join(name for name, yes in zip(ACTION_NAMES, best, strict=True) if yes)
    lines: list[Line] = [[(rule + " = " * bool(outcome), "ink"), (outcome, "result")]]
    for a, name in enumerate(ACTION_NAMES):
        weight = f" (π {brief(chances[a], 2)})" if evaluates else ""
        lines.append(
            [
                (f"{name}{weight}:  ", "quiet"),
                (f"{sums[a]} = ", "ink"),
                (number(q[a], decimals), "accent" if best[a] else "ink"),
            ]
        )
    return lines
