"""Each learner against a dense transcription of the book's pseudocode, on the learner's own experience."""

from itertools import pairwise

import numpy as np
import pytest

from simulator.session.hyperparameters import features_for
from simulator.world.format.parse import parse_level
from tests.session.support import YARD, experience_of, runner_on, table_of

pytestmark = pytest.mark.usefixtures("plain")

ALPHA, GAMMA, LAMBDA, EPSILON, INITIAL = 0.3, 0.9, 0.7, 0.3, 2.0
USUAL = {"alpha": ALPHA, "lambda_": LAMBDA, "epsilon": EPSILON, "initial_q": INITIAL}
STATES = YARD.mdp.size


def episodes_of(algorithm, **settings):
    """A learner, and the whole episodes that it has learned from."""
    learner, episodes = runner_on(YARD, algorithm, **USUAL | settings), [[]]
    while len(episodes) <= 60:
        episodes[-1] += experience_of(learner, 1)
        if episodes[-1][-1].done or episodes[-1][-1].capped:
            episodes.append([])
    assert 0 < learner.counters.capped < 60 and learner.counters.falls
    return learner, episodes[:-1]


def softmax(row):
    return np.exp(row / 2) / np.exp(row / 2).sum()


def dense(basis):
    x = np.zeros((STATES, len(basis.unit_weights)))
    np.put_along_axis(x, basis.active.astype(int), basis.x, axis=1)
    return x


FUTURES = {
    "q-learning": lambda row, step: row.max(),
    "sarsa": lambda row, step: row[step.a_next],
    "expected-sarsa": lambda row, step: row @ (EPSILON / 4 + (1 - EPSILON) * np.eye(4)[row.argmax()]),
    "td0": lambda row, step: row[0],
}
ONE_STEP = {"q-lambda": "q-learning", "sarsa-lambda": "sarsa", "td-lambda": "td0"}


def semi_gradient(learner, episodes, future, lam=0.0, replacing=False, watkins=False):
    """Linear TD(λ), of which tables and one-step rules are special cases."""
    basis, columns = features_for(YARD, learner.settings), learner.agent.q.shape[1]
    x, w = dense(basis), np.outer(basis.unit_weights, np.full(columns, INITIAL))
    for episode in episodes:
        z = np.zeros_like(w)
        for step in episode:
            q, a = x @ w, step.a % columns
            if watkins and q[step.s, a] < q[step.s].max() - 1e-12:
                z[:] = 0
            delta = step.r + (0 if step.done else GAMMA * future(q[step.s_next], step)) - q[step.s, a]
            z[:, a] = np.where(x[step.s] != 0, x[step.s], z[:, a]) if replacing else z[:, a] + x[step.s]
            w += ALPHA * delta * z
            z *= GAMMA * lam
    return x @ w


@pytest.mark.parametrize("features", ["table", "blocks", "tiles", "coordinates"])
@pytest.mark.parametrize("algorithm", FUTURES)
def test_one_step_rules(algorithm, features):
    learner, episodes = episodes_of(algorithm, features=features, epsilon=EPSILON, max_steps=8)
    assert table_of(learner) == pytest.approx(semi_gradient(learner, episodes, FUTURES[algorithm]))


def test_expected_sarsa_under_softmax():
    learner, episodes = episodes_of("expected-sarsa", exploration="softmax", temperature=2)
    assert table_of(learner) == pytest.approx(semi_gradient(learner, episodes, lambda row, _: row @ softmax(row)))


@pytest.mark.parametrize("features", ["table", "tiles"])
@pytest.mark.parametrize("traces", ["replacing", "accumulating"])
@pytest.mark.parametrize("algorithm", ONE_STEP)
def test_traces(algorithm, traces, features):
    learner, episodes = episodes_of(algorithm, traces=traces, features=features)
    future, watkins = FUTURES[ONE_STEP[algorithm]], algorithm == "q-lambda"
    expected = semi_gradient(learner, episodes, future, LAMBDA, traces == "replacing", watkins)
    assert table_of(learner) == pytest.approx(expected)


def n_step_return(q, steps):
    last = steps[-1]
    future = 0 if last.done else q[last.s_next, last.a_next]
    return sum(GAMMA**k * step.r for k, step in enumerate(steps)) + GAMMA ** len(steps) * future


@pytest.mark.parametrize("n", [1, 3, 50])
def test_n_step_sarsa(n):
    learner, episodes = episodes_of("n-step-sarsa", n_steps=n)
    q = np.full((STATES, 4), INITIAL)
    for episode in episodes:
        for tau, step in enumerate(episode):
            q[step.s, step.a] += ALPHA * (n_step_return(q, episode[tau : tau + n]) - q[step.s, step.a])
    assert table_of(learner) == pytest.approx(q)


def test_monte_carlo_averages_first_visit_returns():
    learner, episodes = episodes_of("monte-carlo", alpha="1/k")
    q, returns = np.full((STATES, 4), INITIAL), {}
    for episode in episodes:
        pairs, before = [(step.s, step.a) for step in episode], q.copy()
        for pair in set(pairs):
            returns.setdefault(pair, []).append(n_step_return(before, episode[pairs.index(pair) :]))
            q[pair] = np.mean(returns[pair])
    assert table_of(learner) == pytest.approx(q)


def test_double_q_picks_with_one_table_and_values_with_the_other():
    learner, coins = runner_on(YARD, "double-q", **USUAL), []
    for _ in range(400):
        tables = {name: learner.view(name, YARD.all_states) for name in ("Q₁", "Q₂")}
        (step,), update = experience_of(learner, 1), learner.last_update()
        coin = update.write.table == "Q₂"
        q1, q2 = (tables["Q₂"], tables["Q₁"]) if coin else (tables["Q₁"], tables["Q₂"])
        futures = [0] if step.done else q2[step.s_next, q1[step.s_next] == q1[step.s_next].max()]
        assert update.future in futures
        q1[step.s, step.a] += ALPHA * (step.r + GAMMA * update.future - q1[step.s, step.a])
        assert all(np.allclose(learner.view(name, YARD.all_states), table) for name, table in tables.items())
        assert np.allclose(table_of(learner), (q1 + q2) / 2)
        coins.append(coin)
    assert 0.4 < np.mean(coins) < 0.6


def test_dyna_q_plans_its_way_to_the_values_of_one_walk():
    learner = runner_on(parse_level("gamma: 0.5\n\nS . . 8"), "dyna-q", alpha=1, initial_q=-9, planning_steps=200)
    for s in range(3):
        learner.drive(s, 1, 1, s + 1)
    assert table_of(learner)[:3].tolist() == [[-9, value, -9, -9] for value in (0.5, 3, 8)]


@pytest.mark.parametrize(
    ("algorithm", "settings", "same_as"),
    [
        *((name, {"lambda_": 0}, one_step) for name, one_step in ONE_STEP.items()),
        *((name, {"features": "one-hot"}, name) for name in (*FUTURES, *ONE_STEP)),
        ("n-step-sarsa", {"n_steps": 1}, "sarsa"),
        ("n-step-sarsa", {"n_steps": 1000, "max_steps": 1}, "sarsa"),
        ("dyna-q", {"planning_steps": 0}, "q-learning"),
        ("expected-sarsa", {"epsilon": 0}, "q-learning"),
    ],
)
def test_identities_on_the_same_experience(algorithm, settings, same_as):
    cap = {"max_steps": settings.get("max_steps", 12)}
    pair = runner_on(YARD, algorithm, **settings), runner_on(YARD, same_as, **cap)
    for step in experience_of(runner_on(YARD, "q-learning", epsilon=0.5, **cap), 400):
        for learner in pair:
            learner.drive(step.s, step.a, step.outcome, step.s_next)
    assert len(np.unique(table_of(pair[0]))) > 5
    assert np.array_equal(*map(table_of, pair))


@pytest.mark.parametrize("algorithm", ["sarsa", "n-step-sarsa", "sarsa-lambda"])
def test_sarsa_takes_the_action_that_it_updated_with(algorithm):
    _, episodes = episodes_of(algorithm)
    assert all(step.a_next == following.a for episode in episodes for step, following in pairwise(episode))


def test_q_learning_chooses_after_updating():
    """A bump makes its action the worst, so a choice made before the update would sometimes repeat it."""
    for seed in range(30):
        learner = runner_on(parse_level("S#T"), "q-learning", epsilon=0, seed=seed)
        assert {step.a for step in experience_of(learner, 4)} == {0, 1, 2, 3}


def test_a_capped_episode_bootstraps_and_is_counted():
    learner = runner_on(parse_level("S..T"), "q-learning", alpha=1, initial_q=50, max_steps=1)
    learner.drive(0, 1, 1, 1)
    assert (table_of(learner)[0, 1], learner.counters.capped, learner.counters.episodes, learner.position) == (
        49,
        1,
        1,
        0,
    )


def test_sampled_moves_follow_the_planners_model():
    learner = runner_on(YARD, "td0")
    steps, mdp = experience_of(learner, 8000), learner.mdp
    moves, chances = np.zeros((4, 4)), np.zeros((4, 4))
    np.put_along_axis(chances, mdp.outcomes.astype(int), mdp.chance[0], axis=1)
    for step in steps:
        moves[step.a, step.outcome] += 1
        assert step.s in mdp.states and step.r == mdp.reward[step.s, step.outcome]
    assert moves / moves.sum(axis=1, keepdims=True) == pytest.approx(chances, abs=0.03)
    after_falls = [step.s_next for step in steps if step.r == -5]
    assert [after_falls.count(start) / len(after_falls) for start in mdp.starts] == pytest.approx([0.5, 0.5], abs=0.1)
