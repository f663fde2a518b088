"""The remark on endless pay, against the solver."""

import numpy as np
import pytest

from algorithms.exact.solve import solve
from simulator.world.format.parse import parse_level
from simulator.world.reach import remarks
from tests.algorithms.test_exact_random import random_level


def endless_pay(level):
    return [each for each in remarks(level, 1) if "again and again" in each]


@pytest.mark.parametrize("seed", range(100))
def test_it_is_made_exactly_when_a_start_is_worth_infinity(seed):
    level = random_level(np.random.default_rng(seed), 4, 5)
    assert bool(endless_pay(level)) == (solve(level.mdp, 1).v[level.mdp.starts] == np.inf).any()


def test_a_loop_through_a_pit():
    assert "the pit at [0, 3] pays 1.5" in endless_pay(parse_level("pit: 1.5\n\nTS.X"))[0]


@pytest.mark.parametrize(("reward", "pays"), [(0.5, False), (3, True)])
def test_a_loop_far_into_a_large_level(reward, pays):
    rows = ["S" + "." * 79, *["." * 80] * 76, "." * 70 + "a" + "." * 9, "." * 80, "." * 79 + "T"]
    said = endless_pay(parse_level(f"a: grass {reward}\n\n" + "\n".join(rows)))
    assert ["[77, 70]" in each for each in said] == [True] * pays
