"""One update as plain data. The map, the panel, the quiz and the lessons all draw these values and nothing else."""

from typing import NamedTuple

from algorithms.mdp import NONE


class Formula(NamedTuple):
    """The symbols of a rule: `estimate` moves towards the target `rewards + discount future`."""

    future: str  # empty if the target has rewards alone
    estimate: str = "Q(S,A)"
    rewards: str = "R"
    discount: str = "γ"
    change: str = ""  # what is done with δ = target − estimate, unless the estimate simply moves by α δ


class Step(NamedTuple):
    """One move in the world."""

    s: int
    a: int
    outcome: int  # differs from a on a slip
    r: float
    s_next: int  # a start, after a fall
    fell: bool
    done: bool
    capped: bool


class Write(NamedTuple):
    """An entry that changed. In a table of state values, `a` is NONE."""

    table: str  # its symbol, such as Q
    s: int
    a: int
    old: float
    new: float


class Read(NamedTuple):
    """An entry that the target leans on, with the value that it had."""

    table: str
    s: int
    a: int
    value: float
    weight: float = 1.0


class Reward(NamedTuple):
    """A step of the episode, and the power of γ that its reward has in the target."""

    s: int
    a: int
    r: float
    weight: float = 1.0


class Update(NamedTuple):
    """A learner's last step, and what it learned from it.

    target = Σ weight × r over `rewards` + `more_rewards` + discount × Σ weight × value over `reads`
    """

    step: Step
    how: int  # how the action was chosen
    a_next: int  # NONE unless the rule chose it before updating
    formula: Formula
    write: Write | None  # None while the rule waits for more of the episode
    alpha: float
    target: float  # NaN for a user's rule, which does not report it
    rewards: tuple[Reward, ...]
    discount: float
    reads: tuple[Read, ...]  # none after a terminal
    more_rewards: float = 0.0  # the discounted sum of the rewards too many to list
    other_writes: tuple[Write, ...] = ()  # replayed or delayed updates, or those of a policy
    waiting: tuple[Reward, ...] = ()  # the latest steps that still wait for their update
    remark: str = ""  # what else the step did, as a sentence

    @property
    def future(self) -> float:
        return sum(each.weight * each.value for each in self.reads)


class Branch(NamedTuple):
    """One outcome of an action: chance × (r + γ value)."""

    chance: float
    outcome: int
    r: float
    landing: int
    event: int  # ONWARD, FALL or END
    value: float  # V(s′): that of the starts after a fall, and 0 at the end


class ActionValue(NamedTuple):
    branches: tuple[Branch, ...]  # the one aimed for comes first
    value: float  # their sum
    weight: float  # its share in V(s): π(a|s), or an equal share among the best actions


class Backup(NamedTuple):
    """A planner's look one step ahead from a state."""

    s: int
    formula: Formula  # `estimate` ← `change` Σ p [r + γ `future`], where `change` is such as "max"
    gamma: float
    actions: tuple[ActionValue, ...]
    old: float
    new: float
    doing: str = "Backing up"
    remark: str = ""

    @property
    def main_action(self) -> int:
        """The first of the actions that count most."""
        return max(range(len(self.actions)), key=lambda a: self.actions[a].weight, default=NONE)
