"""The usual ways to explain an update. They only arrange the numbers that the rule used, and are plain Python."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from algorithms.mdp import NONE, Floats
from algorithms.memory import Pairs, length
from algorithms.update import Read, Reward, Update, Write

MAX_LISTED_STEPS = 500


class Logged(NamedTuple):
    """A write by `move_towards` or `add_to`."""

    write: Write
    target: float
    alpha: float


class Report(NamedTuple):
    """What the engine saw of the last step."""

    update: Update  # of the step's own entry, without what it read
    next_values: Floats  # the row of S′ in the table, before the update
    epsilon: float  # or the temperature, in S′
    log: tuple[Logged, ...]

    def reading(self, weights: Iterable[tuple[int, float]]) -> Update:
        """The update, leaning on these actions of S′ with these weights."""
        update = self.update
        table, s_next = update.formula.estimate[0], update.step.s_next
        reads = (Read(table, s_next, a, float(self.next_values[max(a, 0)]), weight) for a, weight in weights)
        return update if update.step.done else update._replace(reads=tuple(reads))

    def writes(self, table: str = "") -> tuple[Write, ...]:
        """The logged writes, which were to the table of values unless another is named."""
        return tuple(each.write._replace(table=table or each.write.table) for each in self.log)


def reads_best_action(report: Report) -> Update:
    return report.reading([(int(np.argmax(report.next_values)), 1.0)])


def reads_next_action(report: Report) -> Update:
    return report.reading([(report.update.a_next, 1.0)])


def reads_next_state(report: Report) -> Update:
    return report.reading([(NONE, 1.0)])


def delayed(update: Update, report: Report, episode: Pairs, tau: int, shown: int) -> Update:
    """An update to step τ of the episode, from all the rewards since. `shown` is its place in the log."""
    gamma, count = update.discount, length(episode) - tau
    weights = gamma ** np.arange(count)
    steps = listed(episode, tau)
    more = float(weights[len(steps) :] @ episode.value[tau + len(steps) : length(episode)])
    logged, writes = report.log[shown], list(report.writes())
    if update.write and update.write.a == NONE:
        writes = [each._replace(a=NONE) for each in writes]
    return update._replace(
        write=writes.pop(shown),
        alpha=logged.alpha,
        target=logged.target,
        rewards=tuple(step._replace(weight=weight) for step, weight in zip(steps, weights.tolist(), strict=False)),
        more_rewards=more,
        discount=gamma**count,
        other_writes=tuple(writes),
    )


def whole_return(
    update: Update, report: Report, episode: Pairs, estimate: str, tau: int = 0, shown: int = -1
) -> Update:
    """One of the updates that end an episode. `estimate` stands for the rest of one that was cut short."""
    if not report.log:
        return waiting(report.update, episode)
    formula = update.formula._replace(future=estimate, discount="γⁿ") if update.reads else update.formula
    return delayed(update, report, episode, tau, shown)._replace(formula=formula)


def waiting(update: Update, episode: Pairs) -> Update:
    """No update yet: every step of the episode waits for its return."""
    count = length(episode)
    steps = listed(episode, max(count - MAX_LISTED_STEPS, 0))
    remark = f"No update yet: {count:,} {'step waits for its' if count == 1 else 'steps wait for their'} return."
    return update._replace(write=None, rewards=(), reads=(), waiting=steps, remark=remark)


def listed(pairs: Pairs, first: int) -> tuple[Reward, ...]:
    """The entries of a list from this one on, or as many as can be drawn."""
    stop = min(first + MAX_LISTED_STEPS, length(pairs))
    return tuple(map(Reward, *(column[first:stop].tolist() for column in (pairs.s, pairs.a, pairs.value))))
