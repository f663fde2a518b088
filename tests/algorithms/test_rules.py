"""The rules and their parts, on tiny literal arrays."""

from collections import Counter
from itertools import product

import numpy as np
import pytest

from algorithms import rng
from algorithms.learning import n_step_td, q_learning, sarsa, td0
from algorithms.learning.shared import exploration, features, schedules
from algorithms.learning.shared.exploration import (
    EXPLORATORY,
    GREEDY,
    TIE,
    epsilon_greedy,
    softmax_odds,
    weighted_choice,
)
from algorithms.learning.shared.queue import pop, push
from algorithms.memory import Pairs
from algorithms.rng import Rng, seeded, uniform

EVENLY = (np.arange(1200) + 0.5) / 1200


def lecture_table():
    return np.array([[1.0, 2, 3], [2, 3, 1], [3, 1, 2]])


def test_the_lecture_update_gives_1_75_and_1_25():
    for rule, a_next, new in ((q_learning, {}, 1.75), (sarsa, {"a_next": 1}, 1.25)):
        q, expected = lecture_table(), lecture_table()
        target = rule.update(q, s=0, a=0, r=1, s_next=2, done=False, alpha=0.5, gamma=0.5, **a_next)
        expected[0, 0] = new
        assert q.tolist() == expected.tolist()
        assert 1 + 0.5 * (target - 1) == new


def test_nothing_follows_a_terminal():
    step = {"s": 0, "r": 5, "s_next": 2, "done": True, "alpha": 1, "gamma": 1}
    q1, q2, v = lecture_table(), lecture_table(), np.array([1.0, 2, 3])
    assert q_learning.update(q1, a=0, **step) == q1[0, 0] == 5
    assert sarsa.update(q2, a=0, a_next=0, **step) == q2[0, 0] == 5
    assert td0.update(v, **step) == v[0] == 5


@pytest.mark.parametrize("epsilon", [0, 0.2, 1])
def test_every_best_action_is_equally_likely(monkeypatch, epsilon):
    monkeypatch.setattr(exploration, "uniform", lambda u: u)
    for row in product([-1.0, 2.0], repeat=4):
        q, best = np.array([row]), np.array(row) == max(row)
        actions, hows = zip(*(epsilon_greedy(q, 0, epsilon, u) for u in EVENLY), strict=True)
        shares = np.bincount(actions, minlength=4) / len(EVENLY)
        assert shares == pytest.approx(epsilon / 4 + (1 - epsilon) * best / best.sum())
        assert hows.count(EXPLORATORY) == epsilon * len(EVENLY)
        assert set(hows) <= {EXPLORATORY, TIE if best.sum() > 1 else GREEDY}


@pytest.mark.parametrize(
    ("row", "temperature", "odds"),
    [
        ([0, 1, 2, -1], 2, np.exp([0, 0.5, 1, -0.5])),
        ([1e6, -1e6, 1e6 - 1, 0], 1, [np.e, 0, 1, 0]),
        ([-1e6] * 4, 1e-300, [1, 1, 1, 1]),
        ([1, 3, 3, 2], 0, [0, 1, 1, 0]),
    ],
)
def test_softmax_favours_high_values_and_never_overflows(row, temperature, odds):
    filled = np.zeros(4)
    with np.errstate(all="raise"):
        total = softmax_odds(np.array([row], float), 0, temperature, filled)
    assert filled / total == pytest.approx(np.divide(odds, sum(odds)))


def test_a_weighted_choice_follows_its_odds_and_never_takes_the_impossible():
    odds = np.array([0, 0.25, 0.75, 0])
    assert Counter(weighted_choice(odds, u) for u in EVENLY) == {1: 300, 2: 900}
    assert (weighted_choice(odds, 0.0), weighted_choice(odds, 1.0)) == (1, 2)


def test_schedules_fall_by_what_they_count():
    assert schedules.scheduled(schedules.Schedule(0.4), episodes=50, visits=50) == 0.4
    assert schedules.scheduled(schedules.Schedule(0.4, schedules.BY_TIME, 10), episodes=10, visits=99) == 0.2
    assert [schedules.scheduled(schedules.ONE_OVER_K, 99, visits) for visits in (0, 1, 3)] == [1, 1 / 2, 1 / 4]
    assert [schedules.scheduled(schedules.DECAY, 99, visits) for visits in (0, 100, 10**6)] == [0.5, 0.25, 0.02]


def test_schedules_fall_linearly_or_by_a_factor_to_their_floor():
    linear = schedules.Schedule(1.0, schedules.LINEARLY, floor=0.2, pace=4)
    assert [schedules.scheduled(linear, k, 99) for k in (0, 1, 4, 9)] == pytest.approx([1, 0.8, 0.2, 0.2])
    factor = schedules.Schedule(0.8, schedules.BY_FACTOR, floor=0.15, pace=0.5)
    assert [schedules.scheduled(factor, k, 99) for k in (0, 1, 2, 3, 10**9)] == [0.8, 0.4, 0.2, 0.15, 0.15]


def test_the_queue_gives_the_highest_priority_first_and_holds_each_pair_once():
    random, slot, expected = np.random.default_rng(0), np.full((10, 4), -1), {}
    queue = Pairs(np.zeros(1, int), *np.zeros((2, 40), int), *np.zeros((2, 40)))
    for _ in range(3000):
        if expected and random.random() < 0.35:
            assert max(expected.values()) == expected.pop(pop(queue, slot))
        else:
            pair, priority = divmod(int(random.integers(40)), 4), float(random.integers(30))
            push(queue, slot, *pair, priority)
            expected[pair] = max(expected.get(pair, 0), priority)
        assert queue.size[0] == len(expected) == (slot >= 0).sum()


def assert_uniform(triples):
    """χ² over 8 × 8 × 8 boxes lies within four standard deviations of its mean."""
    counts = np.histogramdd(triples, bins=8, range=[(0, 1)] * 3)[0]
    assert counts.sum() == len(triples)
    assert abs(((counts - counts.mean()) ** 2 / counts.mean()).sum() - 511) < 4 * (2 * 511) ** 0.5


def test_random_numbers_are_uniform_and_independent_along_a_run():
    stream = Rng(seeded(0))
    draws = np.array([uniform(stream) for _ in range(150_000)]).reshape(-1, 3)
    assert_uniform(draws)
    assert_uniform(draws * 2**29 % 1)  # the lowest bits


def test_neighbouring_seeds_are_independent():
    assert_uniform(np.array([uniform(Rng(seeded(seed))) for seed in range(30_000)]).reshape(-1, 3))


def test_the_stream_fits_64_bits_and_has_its_full_period():
    assert rng.MULTIPLIER * 0xFFFFFFFF + (rng.MODULUS >> 32) < 2**63
    for prime in (rng.MODULUS, rng.MODULUS // 2):
        assert all(pow(witness, prime - 1, prime) == 1 for witness in (2, 3, 5, 7, 11, 13))


POINTS = np.indices((5, 7), np.int32).reshape(2, -1)


@pytest.mark.parametrize(
    "basis", [features.one_hot(35), features.tile_coding(POINTS, 3, 4), features.coordinates(POINTS)]
)
def test_features_are_no_longer_than_one_and_can_hold_a_constant(basis):
    assert (np.square(basis.x).sum(axis=1) <= 1 + 1e-12).all()
    assert features.values_of(basis, 7 * basis.unit_weights[:, None], np.arange(35)) == pytest.approx(7)


def test_one_tiling_is_blocks():
    blocks = features.tile_coding(np.indices((3, 4), np.int32).reshape(2, -1), 2, 1)
    assert blocks.active.reshape(3, 4).tolist() == [[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 3, 3]]


def test_each_step_is_due_once_even_if_n_changes():
    updated, due = n_step_td.Updated(steps=99), []
    for t, n in enumerate([4, 4, 4, 4, 4, 1, 1, 5, 5, 5, 2, 8]):
        due += n_step_td.due_steps(updated, t, n, over=t == 11)
    assert due == list(range(12))
