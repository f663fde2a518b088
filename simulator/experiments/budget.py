"""How many episodes to learn when the user names no count: 500, doubled until the result is finished."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from algorithms.engine.batch import FOR_EVER
from simulator.judging.finishing import NOISY_SHARE, FinishCheck
from simulator.session.runner import Runner

DEFAULT_EPISODES = 500
STEP_BUDGET = 2_000_000_000  # for all the runs of one command
STEPS_A_STATE, EVALUATION_STEPS_A_STATE = 200_000, 10_000_000  # for one run that improves a policy, or evaluates one
STEPS_FOR_USUAL_EPISODES = 10_000_000  # what a run may spend on those, however many runs share the budget
PLAIN_COST = 400  # how many times slower a step is in plain Python
MAX_TRIAL_RUNS = 10

# Advances a runner until it has finished so many episodes, or taken so many steps.
Advance = Callable[[Runner, int, int], None]


class Need(NamedTuple):
    episodes: int
    finished: bool


def step_budget(runner: Runner, runs: int, usual: bool) -> int:
    """The steps that one of so many runs may take: for the `usual` episodes, or in all if it goes on past them."""
    method, used = runner.method, runner.settings.in_effect
    cost = PLAIN_COST if runner.batch.code.failure else 1
    cost *= method.cost(used.values)
    cost *= used.tilings if used.features != "table" else 1
    share = STEP_BUDGET // (cost * runs)
    evaluates = method.target == "policy"
    if usual:
        return min(STEP_BUDGET // cost, max(share, STEPS_FOR_USUAL_EPISODES)) if evaluates else FOR_EVER // 2
    a_state = EVALUATION_STEPS_A_STATE if evaluates else STEPS_A_STATE
    return min(share, a_state * len(runner.mdp.states) // cost)


def learn_enough(runners: Sequence[Runner], advance: Advance, runs: int = 1, most_episodes: int = FOR_EVER) -> Need:
    """Advance some seeds of one algorithm, out of `runs` that share the budget. Each stops at the end of an episode."""
    first = runners[0]
    episodes_before, steps_before = first.counters.episodes, first.counters.steps
    yardstick = FinishCheck(first.level, first.settings, first.report())
    count, usual, nearly = DEFAULT_EPISODES, True, False
    while True:
        for runner in runners:
            between_episodes = runner.counters.steps
            # In slices, since the budget shrinks if the rule turns out not to compile.
            while runner.counters.episodes < episodes_before + count and not runner.stopped:
                left = steps_before + step_budget(runner, runs, usual) - runner.counters.steps
                if left <= 0:
                    advance(runner, runner.counters.episodes + (runner.counters.steps > between_episodes), FOR_EVER)
                    count, most_episodes = runner.counters.episodes - episodes_before, 0
                    break
                advance(
                    runner,
                    episodes_before + count,
                    runner.counters.steps + min(left, max(runner.counters.steps, 100_000)),
                )
        failed = sum(not (runner.stopped or yardstick.passes(runner.report())) for runner in runners)
        few = failed <= NOISY_SHARE * len(runners)
        if not failed or (few and nearly) or count >= most_episodes:
            return Need(count, few and count >= DEFAULT_EPISODES)
        count, usual, nearly = min(2 * count, most_episodes), False, few


def common_count(needs: Sequence[Need]) -> int:
    """One count for several algorithms. One that cannot finish holds none of the others up."""
    enough = max((need.episodes for need in needs if need.finished), default=FOR_EVER)
    return min([enough, *(need.episodes for need in needs if not need.finished)])


def for_trial(runner: Runner) -> Runner:
    """The same runner, which from now on keeps no learning curve and so is quicker."""
    runner.history = replace(runner.history, stride=FOR_EVER // len(runner.history.rows))
    return runner
