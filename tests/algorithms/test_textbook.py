"""Each learner against a dense transcription of the book's pseudocode, on the learner's own experience."""

from itertools import pairwise

import numpy as np
import pytest

from algorithms.exact.solve import solve
from simulator.session.hyperparameters import features_for
from simulator.world.format.parse import parse_level
from simulator.world.loading import load_level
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
    future = 0 if last.done else q[last.s_next, last.a_next or 0]
    return sum(GAMMA**k * step.r for k, step in enumerate(steps)) + GAMMA ** len(steps) * future


@pytest.mark.parametrize("n", [1, 3, 50])
@pytest.mark.parametrize(("algorithm", "columns"), [("n-step-sarsa", 4), ("n-step-td", 1)])
def test_n_step_methods(algorithm, columns, n):
    learner, episodes = episodes_of(algorithm, n_steps=n)
    q = np.full((STATES, columns), INITIAL)
    for episode in episodes:
        for tau, step in enumerate(episode):
            entry = step.s, step.a % columns
            q[entry] += ALPHA * (n_step_return(q, episode[tau : tau + n]) - q[entry])
    assert table_of(learner) == pytest.approx(q)


@pytest.mark.parametrize(
    ("algorithm", "columns", "settings"),
    [
        ("monte-carlo", 4, {"alpha": "1/k"}),
        ("mc-prediction", 1, {"alpha": "decay"}),
        ("mc-prediction", 1, {"alpha": "decay", "returns": "every-visit"}),
    ],
)
def test_monte_carlo_averages_returns(algorithm, columns, settings):
    learner, episodes = episodes_of(algorithm, **settings)
    q, returns = np.full((STATES, columns), INITIAL), {}
    for episode in episodes:
        entries, before = [(step.s, step.a % columns) for step in episode], q.copy()
        for t, entry in enumerate(entries):
            if "returns" in settings or entries.index(entry) == t:
                returns.setdefault(entry, []).append(n_step_return(before, episode[t:]))
                q[entry] = np.mean(returns[entry])
    assert table_of(learner) == pytest.approx(q)


def test_off_policy_monte_carlo_is_weighted_importance_sampling():
    """From low first values, and with whole episodes, it is the book's box with ties shared."""
    learner = runner_on(YARD, "off-policy-mc", epsilon=0.5, initial_q=-1000, max_steps=10_000)
    q, c, episode = np.full((STATES, 4), -1000.0), np.zeros((STATES, 4)), []

    def pi(step):
        best = q[step.s] == q[step.s].max()
        return best[step.a] / best.sum()

    for step in experience_of(learner, 1500):
        episode.append((step, 0.5 / 4 + 0.5 * pi(step)))
        if step.done:
            g, w = 0, 1
            for past, b in reversed(episode):
                g = past.r + GAMMA * g
                c[past.s, past.a] += w
                q[past.s, past.a] += w / c[past.s, past.a] * (g - q[past.s, past.a])
                if not (w := w * pi(past) / b):
                    break
            episode = []
    assert table_of(learner) == pytest.approx(q) and (c > 0).sum() > 20


@pytest.mark.parametrize("features", ["table", "tiles", "coordinates"])
def test_true_online_sarsa_is_the_online_lambda_return(features):
    """After each step the episode is redone, with λ-returns that stop there (section 12.4)."""
    learner, episodes = episodes_of("true-online-sarsa-lambda", features=features)
    basis = features_for(YARD, learner.settings)
    x, w = dense(basis), np.outer(basis.unit_weights, np.full(4, INITIAL))
    for episode in episodes:
        first, estimates = w, []
        for horizon, newest in enumerate(episode, 1):
            estimates.append(0 if newest.done else x[newest.s_next] @ w[:, newest.a_next])
            returns = [estimates[-1]]
            for step, estimate in zip(episode[:horizon][::-1], estimates[::-1], strict=True):
                returns.insert(0, step.r + GAMMA * ((1 - LAMBDA) * estimate + LAMBDA * returns[0]))
            w = first.copy()
            for step, g in zip(episode[:horizon], returns, strict=False):
                w[:, step.a] += ALPHA * (g - x[step.s] @ w[:, step.a]) * x[step.s]
    assert table_of(learner) == pytest.approx(x @ w)


@pytest.mark.parametrize("baseline", ["off", "on"])
def test_reinforce(baseline):
    learner, episodes = episodes_of("reinforce", baseline=baseline, policy_scaling="off", policy_alpha=0.1)
    theta, v = np.zeros((STATES, 4)), np.full((STATES, 1), INITIAL)
    for episode in episodes:
        before, states = v.copy(), [step.s for step in episode]
        for t, step in reversed([*enumerate(episode)]):
            g = n_step_return(before, episode[t:])
            gradient = np.eye(4)[step.a] - softmax(2 * theta[step.s])
            theta[step.s] += 0.1 * GAMMA**t * (g - before[step.s] * (baseline == "on")) * gradient
            v[step.s] += ALPHA * (g - v[step.s]) * (states.index(step.s) == t)
    assert learner.preferences(YARD.all_states) == pytest.approx(theta)
    assert table_of(learner) == pytest.approx(v)


@pytest.mark.parametrize("algorithm", ["reinforce", "actor-critic"])
def test_a_policy_gradient_learns_the_same_from_rewards_of_any_size(algorithm):
    levels = (parse_level(f"step: {-size}\npit: {-8 * size}\nterminal: {size}\n\n...\nSXT") for size in (1, 128))
    small, large = (runner_on(level, algorithm) for level in levels)
    assert small.advance(1000) == large.advance(1000)
    theta = small.preferences(small.mdp.states)
    assert theta.all() and large.preferences(small.mdp.states) == pytest.approx(theta)


def test_expected_sarsa_under_ucb():
    learner, episodes = episodes_of("expected-sarsa", exploration="ucb", ucb_c=1.5)
    q, n = np.full((STATES, 4), INITIAL), np.zeros((STATES, 4))

    def best(s):
        bounds = np.where(n[s] > 0, q[s] + 1.5 * np.sqrt(np.log(max(n[s].sum(), 1)) / np.maximum(n[s], 1)), np.inf)
        return bounds == bounds.max()

    for step in (step for episode in episodes for step in episode):
        assert best(step.s)[step.a]
        n[step.s, step.a] += 1
        future = 0 if step.done else q[step.s_next, best(step.s_next)].mean()
        q[step.s, step.a] += ALPHA * (step.r + GAMMA * future - q[step.s, step.a])
    assert table_of(learner) == pytest.approx(q)


def test_prioritized_sweeping_ends_at_the_optimal_values():
    level = load_level("dyna-maze")
    learner = runner_on(level, "prioritized-sweeping", alpha=1, theta=0, epsilon=1)
    learner.advance(8000)
    states = level.mdp.states
    assert learner.estimates(states) == pytest.approx(solve(level.mdp, 0.95).q[states], abs=1e-12)
    assert not learner.view("queue", states).any()


def test_prioritized_sweeping_follows_a_model_that_keeps_changing():
    """Slips rewrite the model. Still, no error above θ may be left out of the queue."""
    learner, model = runner_on(YARD, "prioritized-sweeping", alpha=1, epsilon=1, planning_steps=3), {}
    for _ in range(600):
        (step,) = experience_of(learner, 1)
        model[step.s, step.a] = step
        q, queued = table_of(learner), learner.view("queue", YARD.all_states)
        for pair, last in model.items():
            error = abs(last.r + (0 if last.done else GAMMA * q[last.s_next].max()) - q[pair])
            assert error <= 0.0001 or queued[pair]


def test_dyna_q_plus_plans_with_untried_actions_and_a_bonus():
    level = parse_level("gamma: 0\nstep: 0\n\nS . . 8")
    learner = runner_on(level, "dyna-q-plus", alpha=1, initial_q=-9, planning_steps=300, kappa=0.5)
    for s in (0, 1):
        learner.drive(s, 1, 1, s + 1, 0.0)
    learner.drive(2, 0, 0, 2, 0.0)
    assert table_of(learner)[1] == pytest.approx(0.5 * np.sqrt([2, 1, 2, 2]))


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
        learner.drive(s, 1, 1, s + 1, 8 if s == 2 else -1)
    assert table_of(learner)[:3].tolist() == [[-9, value, -9, -9] for value in (0.5, 3, 8)]


@pytest.mark.parametrize(
    ("algorithm", "settings", "same_as"),
    [
        *((name, {"lambda_": 0}, one_step) for name, one_step in ONE_STEP.items()),
        *((name, {"features": "one-hot"}, name) for name in (*FUTURES, *ONE_STEP)),
        ("n-step-sarsa", {"n_steps": 1}, "sarsa"),
        ("n-step-sarsa", {"n_steps": 1000, "max_steps": 1}, "sarsa"),
        ("n-step-td", {"n_steps": 1}, "td0"),
        ("true-online-sarsa-lambda", {"features": "one-hot"}, "true-online-sarsa-lambda"),
        ("dyna-q", {"planning_steps": 0}, "q-learning"),
        ("dyna-q-plus", {"planning_steps": 0}, "q-learning"),
        ("expected-sarsa", {"epsilon": 0}, "q-learning"),
    ],
)
def test_identities_on_the_same_experience(algorithm, settings, same_as):
    cap = {"max_steps": settings.get("max_steps", 12)}
    pair = runner_on(YARD, algorithm, **settings), runner_on(YARD, same_as, **cap)
    for step in experience_of(runner_on(YARD, "q-learning", epsilon=0.5, **cap), 400):
        for learner in pair:
            learner.drive(step.s, step.a, step.outcome, step.s_next, step.r)
    assert len(np.unique(table_of(pair[0]))) > 5
    assert np.array_equal(*map(table_of, pair))


@pytest.mark.parametrize("algorithm", ["sarsa", "n-step-sarsa", "sarsa-lambda", "true-online-sarsa-lambda"])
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
    learner.drive(0, 1, 1, 1, -1)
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
