"""What the third lesson says is what its runs do."""

import math
import re
from functools import partial

import numpy as np
import pytest
from pytest import approx

from simulator.lessons.facts import Facts
from simulator.lessons.lesson import Go
from simulator.lessons.moments import play
from simulator.session.timeline import Goal
from simulator.world.format.parse import parse_level
from tests.lessons.scenes import SEEDS, facts_of, values_of

pytestmark = pytest.mark.usefixtures("plain")
seeds = pytest.mark.parametrize("seed", SEEDS)
facts = partial(facts_of, "models-and-policies")
WAY_BACK = [(1, 4), (1, 3), (1, 2), (0, 2), (0, 1), (0, 0), (1, 0)]
WHOLE_WAY = {cell: 0.9**back for back, cell in enumerate(WAY_BACK)}


def test_one_walk_teaches_one_move_and_a_replay_the_next():
    assert values_of(facts("Q-learning uses")) == {WAY_BACK[0]: 1}
    assert facts("Learn again")["new"] == WHOLE_WAY[WAY_BACK[1]]


@seeds
def test_many_random_replays_or_a_few_ordered_ones_reach_the_start(seed):
    many, few = facts("Dyna-Q: act", seed), facts("Which memory", seed)
    assert values_of(many) == approx(WHOLE_WAY)
    assert values_of(few, 1) == approx(WHOLE_WAY)
    assert len(values_of(few)) < len(WHOLE_WAY)


@seeds
def test_dyna_arrives_more_often_in_as_many_steps(seed):
    found = facts("Thinking saves", seed)
    assert found["steps"] == found["second.steps"] == 10 + 300
    assert found["total-reward"] > 2 * found["second.total-reward"]


@seeds
def test_only_dyna_q_plus_finds_the_shortcut(seed):
    before, both = facts("The world changes", seed), facts("Curiosity pays", seed)
    assert both["steps"] - before["steps"] == 1500
    assert (before["path-steps"], both["second.path-steps"], both["path-steps"]) == (9, 9, 3)
    assert both["total-reward"] == both["episodes"] > 1.5 * both["second.episodes"]
    both.session.pursue(both.session.rewind(before["steps"]))
    assert both["episodes"] == approx(both["second.episodes"], rel=0.6)


def test_the_stale_model_and_the_bonus():
    stale, curious = facts("A model can"), facts("Dyna-Q+ grows")
    assert (stale["path-steps"], stale["q 2 4 up"], curious["path-steps"]) == (9, approx(0.9 * stale["v 2 4"]), 3)
    assert f"or {curious['kappa'] * math.sqrt(900):.2f}" in curious.scene.panel


def test_the_largest_of_four_fair_estimates_is_usually_too_high():
    runs = [facts("Even fresh", seed) for seed in (None, *range(1, 12))]
    assert runs[0]["exact 1 1"] == 0 < runs[0]["v 1 1"]
    assert sum(each["v 1 1"] > 0 for each in runs) >= 9
    assert np.mean([each[f"q 1 1 {move}"] for each in runs for move in ("up", "right", "down", "left")]) == approx(
        0, abs=1
    )


def test_the_second_opinion():
    scene = facts("Double Q-learning asks").scene
    first, second = (np.array(row.replace("−", "-").split(","), int) for row in re.findall("= (.*)", scene.panel))
    assert (first.argmax(), first.max(), second[first.argmax()]) == (1, 4, -1)


@seeds
def test_double_q_errs_less(seed):
    found = facts("With two tables", seed)
    assert found["v 2 0"] - found["exact 2 0"] > abs(found["second.v 2 0"] - found["exact 2 0"])


def test_luck_piles_up_beyond_any_one_reward():
    found = facts("Bootstrapping piles")
    assert found["exact 2 0"] < 1 < 15 < found["v 2 0"]


@seeds
def test_the_key_belongs_in_the_state(seed):
    blind, without, holding = (facts(heading, seed) for heading in ("No rule can", "Put the key", "With the key"))
    assert math.isnan(blind["path-steps"])
    assert (without["best 0 3"], holding["best 0 3"], without["path-steps"]) == ("left", "right", 9)


def pushes(found):
    """How far an episode to the right, and one to the left, move the log odds of going right."""
    scenes = [found.scene._replace(moment=(*found.scene.moment[:-1], Go(0, action))) for action in (0, 1)]
    chances = np.array([Facts(scene, play(scene))["chance 0 1 right"] for scene in scenes])
    return np.log(chances / (1 - chances))


def test_a_baseline_keeps_the_mean_push_and_lowers_its_noise():
    plain, baseline = facts("Why not learn"), facts("A baseline asks")
    assert baseline["chance 0 1 left"] < 0.5 < plain["chance 0 1 left"]
    assert (baseline["target"], baseline["old"]) == (2, (2 + 10) / 2)
    assert 0 < pushes(plain).mean() == approx(pushes(baseline).mean())
    assert pushes(baseline).std() < pushes(plain).std()


@seeds
def test_the_actor_grows_sure_of_a_best_path(seed):
    found = facts("Actor-critic", seed)
    assert found["best-value"] == found["path-return"] == approx(found["mean-return"], abs=1)


def test_dyna_soon_finds_a_way_round_a_new_rock():
    found = facts("Five troubles")
    session, blocked = found.session, found.session.runners[0].greedy_path().cells(found.session.level)[1]
    rows = [[*row] for row in ("...T", ".#..", "S...")]
    rows[blocked[0]][blocked[1]] = "#"
    level = parse_level("\n".join(["terminal: 10", *map("".join, rows)]), "blocked")
    session.change(session.setup._replace(level=level), "a rock")
    assert math.isnan(found["path-steps"])
    session.pursue(Goal(session.tick + 100))
    assert found["path-steps"] == 5
