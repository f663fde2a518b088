"""What holds for every method. A new one gets these tests from its line in the list."""

from itertools import islice

import numpy as np
import pytest

from algorithms.engine.batch import FOR_EVER
from algorithms.memory import PairList
from algorithms.method import parameters
from algorithms.methods import METHODS
from simulator.explain.caveats import caveat
from simulator.session.create_runner import start
from simulator.settings import LEARNER_SETTINGS
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level, shipped_levels
from tests.session.support import (
    LEARNERS,
    YARD,
    assert_plain_equals_compiled,
    bits,
    bits_after,
    compiled,
    runner_on,
    runs_on,
    settings_on,
    table_of,
)

FALLING = {"alpha": 0.4, "alpha_decay": "time", "half_life": 5, "temperature_decay": "visits", "epsilon_decay": "time"}
UNUSUAL = FALLING | {"traces": "accumulating", "sweeps": "in-place", "policy": "optimal"}


# These share one compiled loop.
MAZES = ("cliff", "cliff-book", "maze", "dyna-maze", "four-rooms", "windy", "small-grid", "key-and-door")
DRY_YARD = YARD.changed({"slip": 0})


def finishes(level, algorithm, seed):
    """Whole returns are noisy, so the methods that wait for them get longer."""
    learner = compiled(runner_on(level, algorithm, seed=seed))
    learner.batch.advance(FOR_EVER, 2000 if learner.method.formula.future else 8000)
    return learner.greedy_path().reaches_terminal


@pytest.mark.parametrize("algorithm", METHODS)
def test_compiled_equals_plain_and_finds_a_terminal_or_says_why_not(algorithm):
    """One test, so that one process compiles each loop. Softmax is a loop of its own, tried where the rule sees it."""
    exploration = "softmax" if "softmax" in parameters(METHODS[algorithm].rule) else "epsilon-greedy"
    yard = DRY_YARD if algorithm in LEARNERS else YARD
    assert_plain_equals_compiled(yard, algorithm)
    assert_plain_equals_compiled(yard, algorithm, **UNUSUAL, exploration=exploration)
    if algorithm in LEARNERS and METHODS[algorithm].target != "policy":
        for level in map(load_level, MAZES):
            if METHODS[algorithm].local or algorithm == "off-policy-mc" or not caveat(runner_on(level, algorithm)):
                finishing = (seed for seed in range(10) if finishes(level, algorithm, seed))
                assert len([*islice(finishing, 7)]) == 7, level.title


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        ("q-learning", {}),
        ("sarsa", {}),
        ("td0", {}),
        ("sarsa-lambda", {"features": "tiles", "exploration": "softmax"}),
        ("q-learning", {"sampling": "uniform"}),
        ("expected-sarsa", {"exploration": "ucb", "alpha": 0.5, "alpha_decay": "factor"}),
    ],
)
def test_compiled_equals_plain_in_the_other_forms_of_the_loop(algorithm, settings):
    """The yard's slips are one such form."""
    assert_plain_equals_compiled(YARD, algorithm, **settings)


def look_at(runner):
    """Ask for everything that the window can show."""
    states = runner.mdp.states
    runner.last_update(), runner.last_step(), runner.update_under(METHODS["sarsa"]), runner.exploration()
    runner.greedy_path(), runner.best_actions(states), runner.feature_reach(states), runner.report().outcome
    for name in runner.method.views:
        assert len(runner.view(name, states)) == len(states)
    for s in states.tolist():
        runner.backup_at(s)
        chances = runner.action_chances(s)
        assert chances is None or chances.sum() == pytest.approx(1)


@pytest.mark.parametrize("settings", [{}, {"initial_values": "random", "features": "tiles", "sweeps": "in-place"}])
@pytest.mark.parametrize("algorithm", METHODS)
def test_one_seed_gives_one_result_however_it_is_cut_up_or_watched(plain, algorithm, settings):
    whole, watched = (runner_on(YARD, algorithm, **settings) for _ in range(2))
    for steps in [0, 1, 1, 2, 46, 150]:
        before = bits_after(watched, steps)
        look_at(watched)
        assert bits(watched) == before
    assert bits(watched) == bits_after(whole, 200)


def has_model(method):
    lists = [each for each in method.memory.values() if isinstance(each, PairList)]
    return "mdp" in parameters(method.rule) or any(each.capacity == "pairs" for each in lists)


@pytest.mark.parametrize("algorithm", [name for name in LEARNERS if not has_model(METHODS[name])])
def test_no_trace_or_step_of_one_episode_reaches_into_the_next(plain, algorithm):
    learner, unvisited = runner_on(YARD, algorithm, max_steps=5), 0
    for episode in range(1, 61):
        before, visits = table_of(learner), learner.visits(YARD.all_states)
        learner.advance(until_episode=episode)
        elsewhere = (learner.visits(YARD.all_states) == visits).all(axis=1)
        assert np.array_equal(table_of(learner)[elsewhere], before[elsewhere])
        unvisited += visits[elsewhere].any()
    assert unvisited > 30


@pytest.mark.parametrize("algorithm", LEARNERS)
def test_run_i_of_an_experiment_is_the_learner_with_seed_i(plain, algorithm):
    runs = runs_on(YARD, algorithm, 6, 25, curves=True, tables=True)
    assert [run.seed for run in runs] == list(range(6)) and len({run.table.tobytes() for run in runs}) == 6
    for run in runs:
        learner = runner_on(YARD, algorithm, seed=run.seed)
        learner.advance(until_episode=25)
        now, states = learner.counters, learner.mdp.states
        assert np.array_equal(run.table[states], learner.estimates(states))
        assert (run.steps, run.falls, run.capped) == (now.steps, now.falls, now.capped)
        assert run.final_return == learner.batch.final_returns()[0]
        assert run.returns == pytest.approx(learner.history.per_episode("total_return"))
        assert run.path.states.tolist() == learner.greedy_path().states.tolist()


def other_value(settings, name):
    setting, value = LEARNER_SETTINGS[name], settings.get(name)
    if name == "features":
        return "blocks" if value == "table" else "table"
    numbers = [1, 2] if setting.whole else [0.5, 0.7] if setting.limits else []
    return next(each for each in (*numbers, *setting.words) if each != value)


@pytest.mark.parametrize(
    ("algorithm", "base"),
    [
        *((name, {}) for name in METHODS),
        *((name, FALLING | {"exploration": "softmax", "features": "tiles"}) for name in LEARNERS),
        ("q-learning", {"sampling": "uniform"}),
        ("expected-sarsa", {"exploration": "ucb", "alpha": 0.9, "alpha_decay": "factor", "decay_factor": 0.8}),
        ("off-policy-mc", {"epsilon_decay": "linear", "decay_episodes": 8}),
        ("reinforce", {"baseline": "on", "policy_alpha": 0.3}),
        ("value-iteration", {"initial_values": "random"}),
    ],
)
def test_a_setting_has_an_effect_if_and_only_if_it_is_shown(plain, algorithm, base):
    def outcome(settings):
        runner = start(YARD, settings)
        states = runner.mdp.states
        runner.advance(20 if runner.method.plans else 150)
        early = runner.action_values(states).tobytes(), runner.preferences(states).tobytes()
        improvements = getattr(runner.counters, "improvements", 0)
        return early, improvements, runner.advance(2000) if runner.method.plans else 0

    settings = settings_on(YARD, algorithm, epsilon=0.6, **base)
    usual, shown = outcome(settings), settings.applicable
    changes = {name: other_value(settings, name) for name in LEARNER_SETTINGS if name != "algorithm"}
    hidden = {name: value for name, value in changes.items() if name not in shown}
    assert [name for name in shown if outcome(settings.changed({name: changes[name]})) == usual] == []
    assert outcome(settings.changed(hidden)) == usual


@pytest.mark.parametrize("algorithm", METHODS)
def test_degenerate_worlds_keep_every_value_finite(plain, algorithm):
    worlds = ["S", "S#T", ".X.\nXSX\n.XT", "step: 0\nterminal: 0\n\nS.T", "step: 1e100\npit: -1e100\n\nXS.T"]
    for text in worlds:
        for extreme in (0, 1):
            runner = runner_on(parse_level(text), algorithm, epsilon=extreme, gamma=1 - extreme, max_steps=20)
            runner.advance(100)
            assert runner.method.plans or not runner.stopped
            states = runner.mdp.states
            if runner.method.plans:  # it names the values that are truly infinite
                states = states[~runner.endless().states[states]]
            assert np.isfinite(runner.action_values(states)).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"algorithm": "td-lambda", "traces": "accumulating", "lambda_": 1}, "Accumulating traces"),
        ({"algorithm": "q-learning", "features": "coordinates"}, "Shared features"),
    ],
)
def test_divergence_stops_the_run_with_finite_values_and_a_reason(plain, settings, cause):
    learner = runner_on(load_level("windy"), alpha=1, max_steps=200, **settings)
    learner.advance(200_000)
    assert learner.stopped and learner.advance(10) == 0
    assert np.isfinite(table_of(learner)).all() and np.isfinite(learner.batch.counters.item()).all()
    assert cause in caveat(learner)


@pytest.mark.parametrize(
    ("level", "algorithm", "words"),
    [
        ("random-walk", "q-learning", "Lower γ"),
        ("cliff-book", "monte-carlo", "constant α"),
        ("frozen-lake", "dyna-q", "wrong model"),
        ("noisy-grid", "prioritized-sweeping", "wrong model"),
        ("cliff-book", "actor-critic", "detour"),
        ("cliff", "off-policy-mc", "may loop"),
    ],
)
def test_an_unsuited_method_says_why_in_one_line(level, algorithm, words):
    said = caveat(runner_on(load_level(level), algorithm))
    assert words in said and len(said) <= 120


def test_no_shipped_level_opens_with_a_caveat():
    for level in map(load_level, shipped_levels()):
        assert caveat(start(level, level.settings)) == caveat(start(level, level.settings.rival())) == ""
