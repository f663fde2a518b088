"""The one list of methods. A line here gives a method its name, menu entry, snapshots and contract tests."""

from importlib import import_module

from algorithms.method import Method

_MODULES = (
    "learning.q_learning",
    "learning.sarsa",
    "learning.expected_sarsa",
    "learning.double_q",
    "learning.n_step_sarsa",
    "learning.monte_carlo",
    "learning.off_policy_mc",
    "learning.dyna_q",
    "learning.dyna_q_plus",
    "learning.prioritized_sweeping",
    "learning.q_lambda",
    "learning.sarsa_lambda",
    "learning.true_online_sarsa_lambda",
    "learning.td_policy_iteration",
    "learning.reinforce",
    "learning.actor_critic",
    "learning.td0",
    "learning.n_step_td",
    "learning.mc_prediction",
    "learning.td_lambda",
    "planning.policy_evaluation",
    "planning.value_iteration",
    "planning.q_iteration",
    "planning.policy_iteration",
)

METHODS: dict[str, Method] = {
    method.name: method for method in (import_module(f"algorithms.{name}").METHOD for name in _MODULES)
}

# The latest code that users have loaded under each name. No level or snapshot can add to it.
OWN_METHODS: dict[str, Method] = {}


class OwnName(str):
    """It keeps to the code that was loaded under it, so an earlier run is not changed by a later edit."""

    method: Method


def find_method(name: str) -> Method:
    return name.method if isinstance(name, OwnName) else METHODS.get(name) or OWN_METHODS[name]
