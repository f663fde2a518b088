"""An update in words, symbols and its own numbers. The numbers are those that the rule reported."""

import copy
import math

import numpy as np

from algorithms.learning import q_learning, sarsa
from algorithms.learning.agent import NONE, Progress
from algorithms.mdp import END, FALL
from simulator.explain.numbers import bracketed, brief, number, place, useful_decimals
from simulator.session.learner import Learner
from simulator.ui.drawing.widgets import Line
from simulator.world.dynamics import ACTION_NAMES

_HOW = ("greedy", "exploratory", "a tie", "by the policy", "drawn at random", "your move")


def step_in_words(learner: Learner) -> str:
    now, mdp = learner.now, learner.mdp
    if now.held_move != NONE:
        step = learner.held_step()
        s, a, move, r, how, rest = step.s, step.a, step.move, step.r, "your move", "; it waits for A′"
    elif now.last_s == NONE:
        return "Nothing has moved yet." if not now.steps else "The level has just changed."
    else:
        s, a, move, r, how = now.last_s, now.last_a, now.last_move, now.last_r, _HOW[now.last_how]
        rest = f", then chose {ACTION_NAMES[now.last_a_next]}" if now.last_a_next != NONE else ""
        rest += "; the step cap ends the episode" * now.last_capped
    slip = f", slipped {ACTION_NAMES[move]}" if move != a else ""
    event = {FALL: ", fell", END: ", finished"}.get(int(mdp.event[s, move]), "")
    choice = f"At {place(learner.level.cell(s))} chose {ACTION_NAMES[a]} ({how})"
    return f"{choice}{slip}{event}, got {brief(r, signed=True)}{rest}."


def update_in_symbols(learner: Learner) -> list[Line]:
    """The rule, and then the rule with this update's numbers."""
    method, now, linear = learner.method, learner.now, learner.agent.table.linear
    own, future = "V(S)" if method.has_state_values else "Q(S,A)", method.future
    if "halves" in method.memory:
        own = "Q₁(S,A)"
        if now.update_detail:
            own, future = (text.translate(str.maketrans("₁₂", "₂₁")) for text in (own, future))
    returns = "episode" in method.memory
    target: Line = [("R₁ + … + γⁿ " if returns else "R + γ ", "ink"), (future, "accent")]
    whole_return = "returns_seen" in method.memory and not now.last_capped
    target = [("G", "accent")] if whole_return else target

    as_error = linear or "lam" in method.symbols
    if not method.built_in:
        rule: Line = [(f"{own} ← ", "ink"), (f"update(…) in {method.name}", "accent")]
    elif as_error:
        table, trace = "w" if linear else own[0], "z" if "lam" in method.symbols else f"x{own[1:]}"
        rule = [("δ = ", "ink"), *target, (f" − {own}     {table} ← {table} + α δ {trace}", "ink")]
    else:
        rule = [(f"{own} ← {own} + α [ ", "ink"), *target, (f" − {own} ]", "ink")]
    if now.update_s == NONE:
        return [rule, []]

    old, new, alpha = _written(now, now.update_old), _written(now, now.update_new), brief(now.update_alpha, 3)
    outcome: Line = [(f"With α {alpha}, {own} goes from {old} to ", "ink"), (new, "result")]
    if math.isnan(now.update_target):
        return [rule, outcome]
    reward = f"{brief(now.update_reward, 5)} + {brief(now.update_discount)} × "
    target = [(reward, "ink"), (bracketed(_written(now, now.update_future)), "accent")]
    target = [(_written(now, now.update_target), "accent")] if whole_return else target
    if as_error:
        error = _written(now, now.update_target - now.update_old)
        return [rule, [("δ = ", "ink"), *target, (f" − {bracketed(old)} = {error}", "ink")], outcome]
    return [rule, [(f"= {old} + {alpha} [ ", "ink"), *target, (f" − {bracketed(old)} ] = ", "ink"), (new, "result")]]


def afterthought(learner: Learner) -> str:
    """What else the step did, beyond the one update written out."""
    method, now = learner.method, learner.now
    if now.last_s == NONE:
        return ""
    if now.held_move != NONE:
        return "This update is for an earlier move." * (now.update_s != NONE)
    if "episode" in method.memory:
        if now.update_s == NONE:
            return f"No update yet: {now.episode - now.settled_steps:,} steps wait for their return."
        pair = f"{ACTION_NAMES[now.update_a]} at {place(learner.level.cell(now.update_s))}"
        return f"This is for {pair}, {now.update_detail:,} rewards ago" + (
            "." if now.episode else "; the later steps follow."
        )
    if "model" in method.memory:
        return f"Then {learner.settings.planning_steps} more updates, drawn from the {now.model:,} moves it remembers."
    if "lam" in method.symbols:
        return f"The same δ reaches every live trace; {now.traces:,} are left."
    if method.improves_policy:
        return f"The policy has been improved {now.improvements:,} times."
    return "Cells framed in white share these features, and moved too." if learner.agent.table.linear else ""


def other_rule(learner: Learner) -> Line:
    """What SARSA would have made of Q-learning's step, or Q-learning of another's."""
    method, now = learner.method, learner.now
    one_step = method.family == "control" and not (
        method.memory or "lam" in method.symbols or learner.agent.table.linear
    )
    if not one_step or now.update_s == NONE or now.held_move != NONE or not learner.has_episodes or learner.stopped:
        return []
    s, a, done = now.last_s, now.last_a, learner.mdp.event[now.last_s, now.last_move] == END
    q = learner.agent.table.q[[s, now.last_s_next]]  # as it was before the update
    s_next = 0 if now.last_s_next == s else 1
    q[0, a] = now.update_old
    rates = now.update_alpha, now.update_discount
    if method.rule is q_learning.update:
        a_next, _ = learner.loop.choose(learner.agent._replace(now=copy.copy(now), odds=np.zeros(4)), now.last_s_next)
        who = "SARSA" if done else f"SARSA, with {ACTION_NAMES[a_next]} next,"
        terms = sarsa.update(q, 0, a, now.last_r, s_next, a_next, bool(done), *rates)
    else:
        who, terms = "Q-learning", q_learning.update(q, 0, a, now.last_r, s_next, bool(done), *rates)
    return [
        (f"{who} would use ", "quiet"),
        (_written(now, terms.future), "accent"),
        (" and get ", "quiet"),
        (_written(now, terms.new), "result"),
    ]


def _written(now: Progress, value: float) -> str:
    return number(value, useful_decimals(now.update_old, now.update_new, now.update_future) or 2 * (abs(value) < 1000))
