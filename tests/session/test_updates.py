"""What a method says of its last update is what it did, in any world and with any number of actions."""

import re

import numpy as np
import pytest

from algorithms.mdp import END, FALL, NONE, ONWARD, Mdp
from algorithms.method import parameters
from algorithms.methods import METHODS
from simulator.session.create_runner import resume
from simulator.world.world import Action, World
from tests.session.support import (
    LEARNERS,
    PLANNERS,
    YARD,
    assert_plain_equals_compiled,
    bits_after,
    named,
    runner_on,
    table_of,
)


class RandomWorld(World):
    """Six states, in which each action has three outcomes of its own."""

    title, shape = "random", (2, 3)
    mdp = actions = terminals = None

    def __init__(self, actions):
        rng, size = np.random.default_rng(actions), (6, 3 * actions)
        self.options = {"gamma": 0.8, "max-steps": 15}
        self.actions = tuple(Action(f"action {a}") for a in range(actions))
        self.mdp = Mdp(
            outcomes=np.arange(3 * actions, dtype=np.uint32).reshape(3, -1).T.copy(),
            chance=rng.dirichlet(np.ones(3), (6, actions)),
            landing=rng.integers(6, size=size, dtype=np.uint32),
            reward=rng.normal(size=size),
            event=rng.choice(np.array([ONWARD, FALL, END], np.uint8), size, p=[0.7, 0.1, 0.2]),
            starts=np.array([0, 3], np.uint32),
            states=np.arange(6, dtype=np.uint32),
        )

    def exact_q(self, policy=None):
        """Of a policy, or of the best one."""
        mdp, v = self.mdp, np.zeros(6)
        for _ in range(200):
            after = np.select([mdp.event == END, mdp.event == FALL], [0, v[mdp.starts].mean()], v[mdp.landing])
            q = (mdp.chance * (mdp.reward + 0.8 * after)[:, mdp.outcomes]).sum(axis=2)
            v = q.max(axis=1) if policy is None else (policy * q).sum(axis=1)
        return q


def tables_of(learner):
    """By the symbols that an update uses."""
    views = {name: learner.view(name, learner.world.all_states) for name in learner.method.views}
    return views | {learner.method.table: table_of(learner)}


def entry(tables, place):
    return tables[place.table][place.s, 0 if place.a == NONE else place.a]


def check_update(learner):
    """Take one step. Returns whether it led to an update."""
    before, s = tables_of(learner), learner.position
    learner.advance(1)
    update, after, mdp = learner.last_update(), tables_of(learner), learner.mdp
    step, write = update.step, update.write
    assert (step.s, step.r, step.done) == (s, mdp.reward[s, step.outcome], mdp.event[s, step.outcome] == END)
    if write is None:
        assert update.waiting[-1][:3] == (step.s, step.a, step.r)
        return False

    rewards = sum(each.weight * each.r for each in update.rewards) + update.more_rewards
    assert update.target == pytest.approx(rewards + update.discount * update.future)
    assert [read.value for read in update.reads] == pytest.approx([entry(before, read) for read in update.reads])
    assert write.old == pytest.approx(entry(before, write))
    moves_by_alpha_delta = not update.formula.change or re.search("α δ( z)?(;|$)", update.formula.change)
    if moves_by_alpha_delta and learner.settings.in_effect.get("traces") == "replacing":
        assert write.new == pytest.approx(write.old + update.alpha * (update.target - write.old))
    if not ("mdp" in parameters(learner.method.rule) and (step.done or step.capped)):  # the model may have swept since
        latest = {each[:3]: each for each in (write, *update.other_writes) if each.table in after}
        assert [each.new for each in latest.values()] == pytest.approx([entry(after, each) for each in latest.values()])
    return True


def check_backup(planner):
    planner.advance(1)
    backup, mdp = planner.last_update(), planner.mdp
    for a, action in enumerate(backup.actions):
        assert sorted(each[:2] for each in action.branches) == sorted(mdp.branches(backup.s, a))
        assert action.value == pytest.approx(sum(b.chance * (b.r + backup.gamma * b.value) for b in action.branches))
    states = np.array([backup.s], np.uint32)
    assert [action.value for action in backup.actions] == pytest.approx(planner.action_values(states)[0])
    assert sum(action.weight for action in backup.actions) == pytest.approx(1)
    assert backup.new == pytest.approx(planner.state_values(states)[0])
    if backup.new != backup.old:
        assert backup.new == pytest.approx(sum(action.weight * action.value for action in backup.actions))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"exploration": "softmax", "traces": "accumulating", "alpha": 0.2},
        {"features": "tiles", "exploration": "ucb", "baseline": "on"},
    ],
)
@pytest.mark.parametrize("algorithm", LEARNERS)
def test_an_update_adds_up(plain, algorithm, settings):
    learner = runner_on(YARD, algorithm, **settings)
    if learner.settings.approximates and "traces" in learner.method.views:  # replacing a shared trace is no plain α δ
        learner = runner_on(YARD, algorithm, **settings, traces="accumulating")
    assert learner.last_update() is None
    assert sum(check_update(learner) for _ in range(200)) > 10


@pytest.mark.parametrize("settings", [{}, {"sweeps": "in-place", "initial_values": "random"}])
@pytest.mark.parametrize("algorithm", PLANNERS)
def test_a_backup_adds_up(plain, algorithm, settings):
    planner = runner_on(YARD, algorithm, **settings, gamma=0.3)
    assert planner.last_update() is None
    while not planner.stopped:
        check_backup(planner)
    assert planner.counters.episodes > 3


@pytest.mark.parametrize(
    ("algorithm", "change"), [("n-step-sarsa", {"n_steps": 2}), ("expected-sarsa", {"exploration": "softmax"})]
)
def test_an_update_is_not_explained_by_a_rule_that_came_later(plain, algorithm, change):
    learner = runner_on(YARD, algorithm)
    learner.advance(30)
    learner.retune(YARD, learner.settings.changed(named(change)))
    assert learner.last_update() is None and check_update(learner)


@pytest.mark.parametrize("actions", [1, 2, 6, 9])
@pytest.mark.parametrize("algorithm", METHODS)
def test_a_method_works_with_any_number_of_actions(plain, algorithm, actions):
    world = RandomWorld(actions)
    runner, mdp = runner_on(world, algorithm, epsilon=0.5), world.mdp
    for _ in range(40):
        (check_backup if runner.method.plans else check_update)(runner)
    twin = resume(world, runner.settings, runner.save())
    assert bits_after(twin, 100) == bits_after(runner, 100)
    if runner.method.plans:
        runner.advance()
        policy = None if runner.method.target == "optimal" else runner.policy
        assert runner.action_values(mdp.states) == pytest.approx(world.exact_q(policy))
    else:
        runner.advance(400)
        assert runner.visits(mdp.states).any(axis=0).tolist() == [True] * actions
        assert np.isfinite(runner.action_values(mdp.states)).all()


def test_nine_actions_are_learned_by_compiled_code():
    world = RandomWorld(9)
    assert_plain_equals_compiled(world, "q-learning")
    learner = runner_on(world, "q-learning", epsilon=1, alpha=0.5, alpha_decay="visits", half_life=20)
    learner.advance(3_000_000)
    assert table_of(learner) == pytest.approx(world.exact_q(), abs=0.15)
