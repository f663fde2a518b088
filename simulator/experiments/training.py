"""Training to the end, with no window.

A run is either one of an `Experiment`'s many seeds, or a live runner that may be saved and continued. If no count of
episodes is given, `learn_enough` finds one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from algorithms.engine.batch import FOR_EVER
from simulator.experiments.budget import Need, common_count, count_remark, is_past_changes, learn_enough, without_curve
from simulator.experiments.experiment import MAX_EPISODES, MAX_KEPT_NUMBERS, Experiment, check_size, run_experiments
from simulator.experiments.pacer import Pacer
from simulator.experiments.planning import PlannerExperiment, most_sweeps, settle, unsettled_remark
from simulator.experiments.results import Training, slow_remark
from simulator.experiments.run import run_of
from simulator.explain.caveats import caveat
from simulator.session.create_runner import given_policy, learner_type, resume, start
from simulator.session.runner import Runner
from simulator.settings import Settings
from simulator.world.world import World

MAX_TRIAL_RUNS = 10

# Is told the episodes done, and the episodes in all or 0 if that is unknown.
OnProgress = Callable[[int, int], None]


def silent(done: int, total: int) -> None:
    """Progress that goes nowhere."""


def train(
    world: World,
    settings: Settings,
    episodes: int | None = None,
    runs: int = 1,
    *,
    steps: int | None = None,
    jobs: int | None = None,
    curves: bool = False,
    tables: bool = False,
    progress: OnProgress = silent,
) -> Training:
    """Run i has seed + i. A planner's episodes are sweeps. With no budget given, it goes on until it is finished."""
    plans = settings.method.plans
    check_size(world, runs, episodes, curves and not plans, tables or plans, steps)
    teacher = teacher_for(world, settings)
    if plans or (episodes is None and runs == 1 and not curves):
        runners = (start(world, replace(settings, seed=settings.seed + i), teacher) for i in range(runs))
        each = [train_runner(without_curve(runner), episodes, progress, steps) for runner in runners]
        return replace(each[0], world=world, settings=settings, runs=[training.runs[0] for training in each])
    policy, tables = given_policy(world, settings, teacher), tables or keeps_tables(world, settings, runs)
    experiment = Experiment(world, settings, runs, episodes, curves=curves, tables=tables, policy=policy, steps=steps)
    train_experiments([experiment], jobs, progress)
    return replace(experiment.training(), tells_shortfall=True)


def keeps_tables(world: World, settings: Settings, runs: int) -> bool:
    """The notices about a user's rule look at its table, and a predictor's table is its result."""
    wanted = not settings.method.built_in or settings.method.has_state_values
    return wanted and (runs == 1 or runs * world.mdp.size <= 200_000)


def teacher_for(world: World, settings: Settings) -> Runner | None:
    """The second algorithm, trained until it is finished, if these settings evaluate its policy."""
    if settings.in_effect.policy != "learner":
        return None
    teacher = start(world, settings.rival())
    train_runner(teacher, None)
    return teacher


def train_runner(
    runner: Runner, episodes: int | None, progress: OnProgress = silent, steps: int | None = None
) -> Training:
    """Advance a runner by so many more episodes or steps, or else until it is finished."""
    first, first_step, plans, remark = runner.counters.episodes, runner.counters.steps, runner.method.plans, ""
    check_size(runner.world, 1, episodes, steps=steps)
    if steps:
        for _ in Pacer().advance(runner, FOR_EVER, first_step + steps):
            progress(runner.counters.steps - first_step, steps)
    elif episodes or plans:
        count = episodes or most_sweeps(runner.world)
        for _ in Pacer().advance(runner, first + count):
            progress(runner.counters.episodes - first, episodes or 0)
        if not (episodes or runner.stopped):
            remark = unsettled_remark(runner.settings, count)
    else:
        remark = count_remark(learn_enough([runner], lambda done: progress(done, 0)).episodes)
    remarks = [slow_remark(runner.settings, runner.batch.code.failure), caveat(runner), remark]
    return Training(runner.full_world, runner.settings, [run_of(runner)], remarks, not plans or bool(remark))


def train_experiments(experiments: Sequence[Experiment], jobs: int | None, progress: OnProgress) -> None:
    """If they were given no count of episodes, all of them get the one count that it takes to finish."""
    runs = sum(each.runs for each in experiments)

    def report() -> None:
        progress(sum(each.episodes_done for each in experiments), runs * experiments[0].length)

    def need_of(experiment: Experiment) -> Need:
        """Found by trial with its first few seeds, unless the default count was enough."""
        world, settings, made = experiment.world, experiment.settings, experiment.results
        if isinstance(experiment, PlannerExperiment):
            planners = (settle(experiment.runner(run), most_sweeps(world)) for run in range(experiment.runs))
            return Need(max(planner.counters.episodes for planner in planners), True)
        is_past = all(run.diverged or is_past_changes(world, run.steps, run.episodes) for run in made)
        if made and is_past and not experiment.training().shortfall:
            return Need(experiment.episodes, True)
        seeds = range(settings.seed, settings.seed + min(experiment.runs, MAX_TRIAL_RUNS))
        trials = [
            without_curve(learner_type(settings)(world, replace(settings, seed=seed), experiment.policy))
            for seed in seeds
        ]
        limit = MAX_KEPT_NUMBERS if experiment.curves else MAX_EPISODES
        return learn_enough(trials, lambda done: progress(done, 0), runs, limit // runs)

    if not (experiments[0].count or experiments[0].steps):
        learners = [each for each in experiments if not each.settings.method.plans]
        # The default count is mostly enough, so it is tried first. Under a given policy even that may take too long.
        run_experiments([each for each in learners if each.settings.method.target != "policy"], jobs, None, report)
        count = common_count([need_of(each) for each in learners or experiments])
        for each in experiments:
            if each.episodes != count:
                each.restart(count)
    run_experiments(experiments, jobs, None, report)


def episodes_needed(runners: Sequence[Runner]) -> tuple[int, list[str]]:
    """How many more episodes these runners need, found on copies, and what to say about the result."""

    def copy_of(runner: Runner) -> Runner:
        return without_curve(resume(runner.full_world, runner.settings, runner.save()))

    copies = [copy_of(runner) for runner in runners]
    needs = [learn_enough([copy], lambda _: None) for copy in copies]
    count = common_count(needs)
    trainings = [
        Training(copy.full_world, copy.settings, [run_of(copy)], [])
        if need.episodes == count
        else train_runner(copy_of(runner), count)
        for runner, copy, need in zip(runners, copies, needs, strict=True)
    ]
    return count, [*filter(None, [count_remark(count), *(each.shortfall for each in trainings)])]
