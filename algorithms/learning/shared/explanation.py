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
    steps = _steps(episode, tau, min(tau + MAX_LISTED_STEPS, length(episode)))
    more = float(weights[len(steps) :] @ episode.value[tau + len(steps) : length(episode)])
    logged = report.log[shown]
    return update._replace(
        write=logged.write._replace(a=NONE) if update.write and update.write.a == NONE else logged.write,
        alpha=logged.alpha,
        target=logged.target,
        rewards=tuple(step._replace(weight=weight) for step, weight in zip(steps, weights.tolist(), strict=False)),
        more_rewards=more,
        discount=gamma**count,
        other_writes=tuple(each.write for each in report.log if each is not logged),
    )


def waiting(update: Update, episode: Pairs) -> Update:
    """No update yet: every step of the episode waits for its return."""
    count = length(episode)
    steps = _steps(episode, max(count - MAX_LISTED_STEPS, 0), count)
    remark = f"No update yet: {count:,} {'step waits for its' if count == 1 else 'steps wait for their'} return."
    return update._replace(write=None, rewards=(), reads=(), waiting=steps, remark=remark)


def _steps(episode: Pairs, first: int, stop: int) -> tuple[Reward, ...]:
    return tuple(map(Reward, *(column[first:stop].tolist() for column in (episode.s, episode.a, episode.value))))
