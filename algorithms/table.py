"""The one list of algorithms. A row gives a method its command-line name, menu entry, formula and contract tests."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from algorithms.learning import (
    double_q,
    dyna_q,
    expected_sarsa,
    monte_carlo,
    n_step_sarsa,
    q_lambda,
    q_learning,
    sarsa,
    sarsa_lambda,
    td0,
    td_lambda,
    td_policy_iteration,
)
from algorithms.learning.wiring import Rule, parameters
from algorithms.planning import policy_evaluation, policy_iteration, q_iteration, sweep, value_iteration

Family = Literal["control", "prediction", "planning"]

# What the values should approach: those of the optimal policy, the best exploring policy, or a given policy.
Target = Literal["optimal", "exploring", "policy"]

# Arrays of Agent that a rule uses beyond the table.
Memory = Literal["halves", "episode", "model", "returns_seen"]


@dataclass(frozen=True)
class Algorithm:
    name: str
    title: str
    summary: str
    rule: Rule  # a learner's update, or a planner's backup
    section: str  # of Sutton and Barto
    family: Family
    target: Target
    settings: tuple[str, ...]
    future: str  # what the rule leans on, in the book's notation
    memory: tuple[Memory, ...] = ()
    finish: sweep.Finish = sweep.settle
    built_in: bool = True

    @property
    def plans(self) -> bool:
        return self.family == "planning"

    @cached_property
    def symbols(self) -> tuple[str, ...]:
        return parameters(self.rule)

    @property
    def has_state_values(self) -> bool:
        """Whether it estimates V rather than Q."""
        return self.family != "control" and self.rule is not q_iteration.backup

    @property
    def improves_policy(self) -> bool:
        """Whether it keeps a policy of its own beside its values."""
        return self.rule in (policy_iteration.backup, td_policy_iteration.update)


_LEARNING = ("seed", "gamma", "alpha", "alpha-decay", "half-life", "initial-q", "max-steps")
_EPSILON = ("epsilon", "epsilon-decay")
CONTROL_SETTINGS = (*_LEARNING, *_EPSILON, "exploration", "temperature", "temperature-decay")
_LINEAR = ("features", "block-size", "tilings")
_TRACES = ("lambda", "traces", *_LINEAR)
_PLANNING = ("seed", "gamma", "sweeps", "initial-values")

# fmt: off
_ROWS = (
    Algorithm("q-learning", "Q-learning", "learns the greedy policy while exploring",
              q_learning.update, "6.5", "control", "optimal", (*CONTROL_SETTINGS, *_LINEAR, "sampling"),
              "max Q(S′,a)"),
    Algorithm("sarsa", "SARSA", "learns the policy that it follows",
              sarsa.update, "6.4", "control", "exploring", (*CONTROL_SETTINGS, *_LINEAR), "Q(S′,A′)"),
    Algorithm("expected-sarsa", "Expected SARSA", "averages over the next action",
              expected_sarsa.update, "6.6", "control", "exploring", (*CONTROL_SETTINGS, *_LINEAR),
              "Σ π(a|S′) Q(S′,a)"),
    Algorithm("double-q", "Double Q-learning", "two tables, against the bias of max",
              double_q.update, "6.7", "control", "optimal", CONTROL_SETTINGS, "Q₂(S′, argmax Q₁)", ("halves",)),
    Algorithm("n-step-sarsa", "n-step SARSA", "n real rewards, then an estimate",
              n_step_sarsa.update, "7.2", "control", "exploring", (*CONTROL_SETTINGS, "n-steps"), "Q(Sₙ,Aₙ)",
              ("episode",)),
    Algorithm("monte-carlo", "Monte Carlo", "whole returns, once the episode is over",
              monte_carlo.update, "5.4", "control", "exploring", CONTROL_SETTINGS, "Q(Sₙ,Aₙ)",
              ("episode", "returns_seen")),
    Algorithm("dyna-q", "Dyna-Q", "Q-learning that replays what it remembers",
              dyna_q.update, "8.2", "control", "optimal", (*CONTROL_SETTINGS, "planning-steps"), "max Q(S′,a)",
              ("model",)),
    Algorithm("q-lambda", "Watkins's Q(λ)", "Q-learning with traces, cut by exploring",
              q_lambda.update, "12.10", "control", "optimal", (*CONTROL_SETTINGS, *_TRACES), "max Q(S′,a)"),
    Algorithm("sarsa-lambda", "Sarsa(λ)", "SARSA with traces",
              sarsa_lambda.update, "12.7", "control", "exploring", (*CONTROL_SETTINGS, *_TRACES), "Q(S′,A′)"),
    Algorithm("td0", "TD(0)", "a given policy's values, step by step",
              td0.update, "6.1", "prediction", "policy", (*_LEARNING, *_LINEAR, "policy"), "V(S′)"),
    Algorithm("td-lambda", "TD(λ)", "a given policy's values, with traces",
              td_lambda.update, "12.2", "prediction", "policy", (*_LEARNING, *_TRACES, "policy"), "V(S′)"),
    Algorithm("td-policy-iteration", "TD policy iteration", "evaluates by TD, improves by the model",
              td_policy_iteration.update, "4.6", "prediction", "exploring",
              (*_LEARNING, *_EPSILON, "evaluation-episodes"), "V(S′)"),
    Algorithm("policy-evaluation", "Policy evaluation", "the Bellman equation for a given policy",
              policy_evaluation.backup, "4.1", "planning", "policy", (*_PLANNING, "policy"), "V(s′)"),
    Algorithm("value-iteration", "Value iteration", "the Bellman optimality equation for V",
              value_iteration.backup, "4.4", "planning", "optimal", _PLANNING, "V(s′)"),
    Algorithm("q-iteration", "Q-value iteration", "the Bellman optimality equation for Q",
              q_iteration.backup, "4.4", "planning", "optimal", _PLANNING, "max Q(s′,a′)"),
    Algorithm("policy-iteration", "Policy iteration", "evaluate, improve, repeat",
              policy_iteration.backup, "4.3", "planning", "optimal", _PLANNING, "V(s′)",
              finish=policy_iteration.finish),
)
# fmt: on

ALGORITHMS = {row.name: row for row in _ROWS}

# Rules that users have loaded from their own files, by file name. No level or snapshot can add to it.
OWN_RULES: dict[str, Algorithm] = {}


def find_algorithm(name: str) -> Algorithm:
    return ALGORITHMS.get(name) or OWN_RULES[name]
