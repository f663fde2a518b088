"""The policy by which a run is judged: the one that it evaluates, or else its greedy one."""

from dataclasses import dataclass
from functools import cached_property

from algorithms.exact.outcome import Outcome, Policy, outcome
from algorithms.mdp import Mdp


@dataclass(frozen=True, eq=False, repr=False)
class ReportedPolicy:
    mdp: Mdp
    gamma: float
    actions: Policy

    @cached_property
    def outcome(self) -> Outcome:
        return outcome(self.mdp, self.gamma, self.actions)
