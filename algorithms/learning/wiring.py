"""Hands a rule what its parameters name, so that each rule asks only for the symbols in its formula."""

import inspect
import math
from collections.abc import Callable, Iterable
from typing import Any, cast

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Agent, Step, Update
from algorithms.learning.exploration import exploration_rate
from algorithms.mdp import Mdp

Rule = Callable[..., Any]
WiredRule = Callable[[Mdp, Agent, Step, int, float], Update]

SYMBOLS = {
    **{name: name for name in ("mdp", "agent", "step", "a_next", "alpha")},
    **{name: f"step.{name}" for name in ("s", "a", "r", "s_next", "done", "capped")},
    "q": "agent.table.q",
    "v": "agent.table.v",
    "gamma": "agent.rates.gamma",
    "lam": "agent.rates.lam",
    "epsilon": "exploration_rate(agent, step.s_next)",
}

# A user's rule may rely on Q(terminal, ·) = 0, as the book's pseudocode does. Where an episode ends with an action
# taken in the terminal itself, that cell has values of its own, so the end is one more row of the table.
OWN_SYMBOLS = SYMBOLS | {
    "now": "agent.now",
    "q": "agent.padded[: agent.rates.rule_rows]",
    "v": "agent.padded[: agent.rates.rule_rows, 0]",
    "s_next": "next_row(agent, step)",
}


@kernel
def next_row(agent: Agent, step: Step) -> int:
    return len(agent.table.q) if step.done and step.s_next == step.s else step.s_next


def parameters(rule: Rule) -> tuple[str, ...]:
    return tuple(inspect.signature(rule).parameters)


def signature(symbols: Iterable[str]) -> inspect.Signature:
    """For a rule that takes *arguments, to say which."""
    return inspect.Signature([inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in symbols])


def wire(rule: Rule, reports: bool) -> WiredRule:
    """Numba cannot look arguments up by name while it runs, so the call is spelled out once, here."""
    arguments = ", ".join((SYMBOLS if reports else OWN_SYMBOLS)[name] for name in parameters(rule))
    names = {"rule": rule, "exploration_rate": exploration_rate, "next_row": next_row, "__name__": __name__}
    call = kernel(eval(f"lambda mdp, agent, step, a_next, alpha: rule({arguments})", names))
    if reports:
        return cast(WiredRule, call)
    predicts = "v" in parameters(rule)

    @kernel
    def watched(mdp: Mdp, agent: Agent, step: Step, a_next: int, alpha: float) -> Update:
        """For a rule that does not return its terms: what can be seen from outside."""
        q, s, a = agent.table.q, step.s, 0 if predicts else step.a
        old = q[s, a]
        if step.done:
            agent.padded[next_row(agent, step)] = 0.0
        call(mdp, agent, step, a_next, alpha)
        return Update(s, a, old, alpha, step.r, agent.rates.gamma, math.nan, math.nan, q[s, a])

    return watched
