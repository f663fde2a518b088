"""A world that changes during the run, and rewards that are random."""

import numpy as np
import pytest

from simulator.session.snapshot.file import load_snapshot, save_snapshot
from simulator.world.format.parse import parse_level
from tests.session.support import bits, go_on, runner_on, runs_on, session_bits, session_on

CHANGING = parse_level("S.#\n..T\n\nafter 40 steps:\nS#.\n..T\n\nafter 30 episodes:\n..S\n#.T")
NOISY = parse_level("step: -12 or 10\nterminal: 5 +- 2\n\nS.T")


def test_the_world_changes_at_its_counts_and_the_agent_keeps_off_new_rocks(plain):
    for seed in range(10):
        learner = runner_on(CHANGING, "sarsa", seed=seed)
        for _ in range(300):
            learner.advance(1)
            counters = learner.counters
            assert learner.stage == (counters.steps >= 40) + (counters.steps >= 40 and counters.episodes >= 30)
            assert learner.mdp.acts_in(learner.position) and learner.world.mdp.acts_in(learner.position)
        assert learner.stage == 2


@pytest.mark.parametrize("algorithm", ["sarsa", "dyna-q", "monte-carlo"])
def test_a_batch_meets_the_changes_as_a_lone_learner_does(plain, algorithm):
    for run in runs_on(CHANGING, algorithm, 5, 50, tables=True):
        whole, stepped = (runner_on(CHANGING, algorithm, seed=run.seed) for _ in range(2))
        whole.advance(until_episode=50)
        while stepped.counters.episodes < 50:
            stepped.advance(1)
        states = whole.mdp.states
        assert bits(whole) == bits(stepped) and np.array_equal(run.table[states], whole.estimates(states))
        assert run.path.states.tolist() == whole.greedy_path().states.tolist()


@pytest.mark.parametrize("level", [CHANGING, NOISY])
def test_driving_rewinding_and_saving_keep_the_bits(plain, tmp_path, level):
    session = go_on(session_on(level, "sarsa", "q-learning"), 36)
    for action in [1, 2, 3, 0, 1, 2, 1, 3]:
        session.drive(0, action)
    save_snapshot(tmp_path / "run.cliffwalk", session)
    later = session_bits(go_on(session, 200))
    session.pursue(session.rewind(10))
    assert session.runners[0].stage == 0
    assert session_bits(go_on(session, 234)) == later
    assert session_bits(go_on(load_snapshot(tmp_path / "run.cliffwalk").session(), 200)) == later


def test_random_rewards_have_their_distributions(plain):
    learner, paid = runner_on(NOISY, "td0"), {True: [], False: []}
    for _ in range(8000):
        learner.advance(1)
        step = learner.last_step()
        paid[step.done].append(step.r)
    assert set(paid[False]) == {-12, 10} and np.mean(paid[False]) == pytest.approx(-1, abs=0.5)
    assert (np.mean(paid[True]), np.std(paid[True])) == pytest.approx((5, 2), abs=0.3)
