"""How many episodes to learn when the user names no count: 500, doubled until the result is finished."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from algorithms.engine.batch import FOR_EVER
from simulator.experiments.pacer import Pacer
from simulator.judging.finishing import NOISY_SHARE, FinishCheck
from simulator.session.runner import Runner
from simulator.world.world import World

DEFAULT_EPISODES = 500
STEP_BUDGET = 2_000_000_000  # for all the runs of one command
EVALUATIONS_BUDGET = 500_000_000  # the same, once several runs that evaluate a policy go on past the default episodes
STEPS_A_STATE, EVALUATION_STEPS_A_STATE = 200_000, 10_000_000  # for one run that improves a policy, or evaluates one
STEPS_FOR_DEFAULT_EPISODES = 10_000_000  # what a run may spend on those, however many runs share the budget
STUCK_ROUNDS = 4  # a method that only climbs is given up once so many counts in a row find the same policy
TRIAL_SHARE = 0.02  # of its budget, after which an evaluation's progress shows whether the rest can suffice
CURVE_PATIENCE = 5  # a curve over many runs is still worth making if finishing would take so many budgets
PLAIN_COST = 400  # how many times slower a step is in plain Python


class Need(NamedTuple):
    episodes: int
    finished: bool


def step_budget(runner: Runner, runs: int, by_default: bool) -> int:
    """The steps that one of so many runs may take: for the default episodes, or in all if it goes on past them."""
    method, used = runner.method, runner.settings.in_effect
    cost = PLAIN_COST if runner.batch.code.failure else 1
    cost *= method.cost(used.values)
    cost *= used.tilings if used.features != "table" else 1
    share = STEP_BUDGET // (cost * runs)
    evaluates = method.target == "policy"
    if by_default:
        return min(STEP_BUDGET // cost, max(share, STEPS_FOR_DEFAULT_EPISODES // cost)) if evaluates else FOR_EVER // 2
    if evaluates and runs > 1:
        share = min(share, EVALUATIONS_BUDGET // (cost * runs))
    a_state = EVALUATION_STEPS_A_STATE if evaluates else STEPS_A_STATE
    return min(share, a_state * len(runner.mdp.states) // cost)


def is_past_changes(world: World, steps: int, episodes: int) -> bool:
    """Whether a run has had as long after each change of its world as before it."""
    return all((steps if stage.unit == "steps" else episodes) >= 2 * stage.count for stage in world.stages)


def learn_enough(
    runners: Sequence[Runner], progress: Callable[[int], None], runs: int = 1, max_episodes: int = FOR_EVER
) -> Need:
    """Advance some seeds of one algorithm, out of `runs` that share the budget. Each stops at the end of an episode."""
    first, pacer = runners[0], Pacer()
    episodes_before, steps_before = first.counters.episodes, first.counters.steps
    values_before = first.report().estimates
    least_times: dict[Runner, float] = {}
    check_on = cache(lambda world: FinishCheck(world, first.settings, first.report()))

    def advance(runner: Runner, count: int, by_default: bool) -> bool:
        """Returns whether the budget allowed it. That is looked up often, as it shrinks if compiling fails."""
        counters, began = runner.counters, runner.counters.steps
        while counters.episodes < episodes_before + count and not runner.stopped:
            budget, spent = step_budget(runner, runs, by_default), counters.steps - steps_before
            allowed = max(budget, step_budget(runner, runs, False)) * (CURVE_PATIENCE if by_default and runs > 1 else 1)
            left = 0 if is_hopeless(runner, spent, allowed) else budget - spent
            goal = episodes_before + count, counters.steps + min(left, max(counters.steps, 100_000))
            end_of_episode = counters.episodes + (counters.steps > began), FOR_EVER
            for _ in pacer.advance(runner, *(goal if left > 0 else end_of_episode)):
                progress(counters.episodes - episodes_before)
            if left <= 0:
                return False
        return True

    def is_hopeless(runner: Runner, spent: int, budget: int) -> bool:
        if runner.method.target != "policy" or runner.full_world.stages or spent < TRIAL_SHARE * budget:
            return False
        times = check_on(runner.world).times_as_long(values_before, runner.report())
        least_times[runner] = min(times, least_times.get(runner, times))  # its error is noisy, so its best counts
        return spent * least_times[runner] > budget

    def has_met_changes(runner: Runner) -> bool:
        return runner.stopped or is_past_changes(runner.full_world, runner.counters.steps, runner.counters.episodes)

    count, few_failed_before = DEFAULT_EPISODES, False
    rounds: list[list[float]] = []  # the values of the unfinished policies, after each doubling
    while True:
        by_default = count == DEFAULT_EPISODES
        for runner in runners:
            if not advance(runner, count, by_default):
                count = max_episodes = runner.counters.episodes - episodes_before
        judged = [(check_on(runner.world), runner.report()) for runner in runners if not runner.stopped]
        failed = [(check, policy) for check, policy in judged if not check.passes(policy)]
        few_failed = len(failed) <= NOISY_SHARE * len(runners)
        rounds.append([each.outcome.value for check, each in failed if check.is_local_best(each) and each.outcome])
        stuck = len(rounds[-1]) == len(failed) and rounds[-STUCK_ROUNDS:].count(rounds[-1]) == STUCK_ROUNDS
        is_over = not failed or stuck or (few_failed and few_failed_before)
        if (is_over and all(map(has_met_changes, runners))) or count >= max_episodes:
            return Need(count, few_failed and count >= DEFAULT_EPISODES)
        is_near = runs == 1 and all(check.is_near(policy) for check, policy in failed) and bool(failed)
        count, few_failed_before = min(count + (count // 10 if is_near else count), max_episodes), few_failed


def count_remark(count: int) -> str:
    if count < DEFAULT_EPISODES:
        return f"stopped after {count:,} of {DEFAULT_EPISODES} episodes, as the budget of steps is too small"
    return f"{DEFAULT_EPISODES} episodes were not enough, so it went on to {count:,}" * (count > DEFAULT_EPISODES)


def common_count(needs: Sequence[Need]) -> int:
    """One count for several algorithms. One that cannot finish holds none of the others up."""
    enough = max((need.episodes for need in needs if need.finished), default=FOR_EVER)
    return min([enough, *(need.episodes for need in needs if not need.finished)])


def without_curve(runner: Runner) -> Runner:
    """The same runner, which from now on keeps no learning curve and so is quicker."""
    runner.history = replace(runner.history, stride=FOR_EVER // len(runner.history.rows))
    return runner
