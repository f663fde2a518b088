"""Rewinding restores the same bits, whatever was done to the run."""

import random

import numpy as np
import pytest

from algorithms.methods import METHODS
from simulator.errors import InputError
from simulator.session import checkpoints, history, timeline
from simulator.session.checkpoints import Setup
from simulator.session.learner import Learner
from simulator.session.snapshot.file import load_snapshot, save_snapshot
from simulator.session.timeline import Goal
from simulator.settings import LEARNER_SETTINGS
from simulator.world.editing import paint, resize
from simulator.world.format.parse import parse_level
from simulator.world.level import Tile
from simulator.world.loading import load_level
from simulator.world.tiles import BASIC_KINDS, ITEM
from tests.session.support import YARD, bits, compiled, go_on, named, session_bits, session_on, table_of


def retune(session, level=None, **settings):
    changed = tuple(each.changed(named(settings)) for each in session.setup.settings)
    session.change(Setup(level or session.level, changed), "changed")


def changed_setting(session, dice):
    level, settings = session.level, list(session.setup.settings)
    slot = dice.randrange(2)
    name = "algorithm" if slot and dice.random() < 0.3 else dice.choice(settings[slot].applicable)
    setting = LEARNER_SETTINGS[name]
    numbers = [each for each in setting.stops[:9] if each >= setting.limits[0]]
    value = setting.parse(dice.choice([*setting.words, *numbers]))
    settings[slot] = settings[slot].changed({name: value})
    return Setup(level, tuple(settings))


def edited_level(session, dice):
    level = session.level
    cell = dice.randrange(level.rows), dice.randrange(level.columns)
    edits = [
        lambda: paint(level, [cell], Tile(dice.choice([*BASIC_KINDS, ITEM]))),
        lambda: resize(level, dice.randint(1, 4), dice.randint(2, 4)),
        lambda: level.changed({"slip": dice.choice([0.0, 0.3]), "payout": dice.choice(["arrival", "exit"])}),
    ]
    try:
        return Setup(dice.choice(edits)(), session.setup.settings)
    except InputError:  # the last start was painted over
        return session.setup


def meddle(session, dice):
    """Change a setting, edit the level, or drive."""
    slot, kind = dice.randrange(2), dice.random()
    if kind < 0.4 and isinstance(session.runners[slot], Learner):
        session.drive(slot, dice.randrange(4))
    else:
        session.change((changed_setting if kind < 0.8 else edited_level)(session, dice), "meddled")


def test_the_history_ahead_is_left_out_before_an_item_was_painted():
    session = go_on(session_on(YARD, "q-learning"), 50)
    retune(session, paint(YARD, [(0, 1)], Tile(ITEM)))
    session.pursue(go_on(session, 50).rewind(20))
    assert session.whole_history(0) is session.runners[0].history


def check_random_operations(algorithm, seed, folder):
    dice = random.Random(f"{algorithm} {seed}")
    session = session_on(YARD, algorithm, dice.choice(list(METHODS)))
    seen = {0: session_bits(session)}
    for _ in range(120):
        kind = dice.random()
        if kind < 0.45:
            seen = {tick: state for tick, state in seen.items() if tick <= session.tick}
            meddle(session, dice)
            seen.pop(session.tick, None)
        elif kind < 0.65:
            go_on(session, dice.choice([1, 2, 7, 40, 300]))
        elif kind < 0.7:
            slot = dice.randrange(2)
            session.pursue(Goal(session.tick + 50, slot, session.runners[slot].counters.episodes + 1))
        elif kind < 0.75:
            slot = dice.randrange(2)
            session.pursue(session.rewind_to_episode(slot, dice.randint(0, session.runners[slot].counters.episodes)))
        elif kind < 0.8:
            save_snapshot(folder / "run.cliffwalk", session)
            assert session_bits(load_snapshot(folder / "run.cliffwalk").session()) == session_bits(session)
        elif kind < 0.87:
            session._save()  # as the clock may ask for at any moment
        else:
            tick = dice.choice([*list(seen)[-8:], session.last_tick])
            session.pursue(session.rewind(tick))
            assert session.tick == max(tick, session.first_tick)
        assert seen.setdefault(session.tick, session_bits(session)) == session_bits(session)
        assert all((session.whole_history(slot).probes < session.level.mdp.size).all() for slot in (0, 1))
    session.pursue(session.rewind(0))
    for tick in sorted(tick for tick in seen if tick >= session.first_tick):
        session.pursue(Goal(tick))
        assert session_bits(session) == seen[tick]


@pytest.mark.parametrize(("seed", "algorithm"), list(enumerate(METHODS)))
def test_every_moment_looks_the_same_each_time_it_is_reached(plain, monkeypatch, tmp_path, algorithm, seed):
    if seed % 2:
        monkeypatch.setattr(checkpoints, "MAX_CHECKPOINTS", 3)
        monkeypatch.setattr(timeline, "MAX_EVENTS", 15)
        monkeypatch.setattr(history, "MAX_MARKS", 8)
    check_random_operations(algorithm, seed, tmp_path)


def test_a_session_runs_each_learner_as_it_would_run_alone(plain):
    pair = go_on(session_on(YARD, "q-learning", "sarsa"), 300)
    assert bits(pair.runners[1]) == bits(go_on(session_on(YARD, "sarsa"), 300).runners[0])


def test_rewinding_to_an_episode_stops_at_its_end(plain):
    session = go_on(session_on(YARD, "q-learning", "sarsa"), 2000)
    ahead = session.whole_history(1).column("steps")
    for episodes in (40, 3, 0, 90):
        session.pursue(session.rewind_to_episode(1, episodes))
        assert (session.runners[1].counters.episodes, session.tick) == (episodes, ahead[episodes])
        assert np.array_equal(session.whole_history(1).column("steps"), ahead)


def test_a_change_in_the_past_drops_the_future(plain):
    session = go_on(session_on(YARD, "sarsa"), 100)
    retune(session, epsilon=0.9)
    session.pursue(go_on(session, 100).rewind(50))
    retune(session, epsilon=0.5)
    direct = go_on(session_on(YARD, "sarsa"), 50)
    retune(direct, epsilon=0.5)
    assert (session.last_tick, [note.tick for note in session.notes]) == (50, [50])
    assert session_bits(go_on(session, 200)) == session_bits(go_on(direct, 200))


@pytest.mark.parametrize("algorithm", METHODS)
def test_a_resize_keeps_what_is_known_of_the_cells_that_remain(plain, algorithm):
    def known():
        runner, states = session.runners[0], session.level.all_states
        table = runner.state_values(states) if runner.method.has_state_values else runner.action_values(states)
        return table.reshape(*session.level.shape, -1)

    session = go_on(session_on(YARD, algorithm), 300)
    before = known()
    retune(session, resize(YARD, 2, 6))
    assert np.array_equal(known()[:, :4], before[:2])
    go_on(session, 300)
    assert np.isfinite(known()).all() and not np.array_equal(known()[:, :4], before[:2])


def test_a_settled_planner_goes_on_after_a_change(plain):
    session = go_on(session_on(parse_level("S.T"), "value-iteration"), 1000)
    assert session.stopped and session.tick < 1000
    retune(session, gamma=0.5)
    assert go_on(session, 1000).runners[0].state_values(np.array([0, 1])).tolist() == [49, 100]


def test_both_learners_learn_from_driven_moves_and_sarsa_waits_for_the_next(plain):
    session = session_on(parse_level("S.T"), "q-learning", "sarsa", alpha=1, initial_q=0)
    for expected in ([[-1, 0], [0, 0]], [[-1, 100], [-1, 100]]):
        session.drive(0, 1)
        assert [table_of(learner)[:2, 1].tolist() for learner in session.runners] == expected


def test_a_lowered_cap_ends_the_episode_of_a_step_that_waits(plain):
    session = session_on(parse_level("S...T"), "sarsa")
    session.drive(0, 1)
    retune(session, max_steps=1)
    learner = session.runners[0]
    assert (learner.counters.steps, learner.counters.capped, learner.position) == (1, 1, 0)


def test_driving_a_learner_of_sampled_pairs_does_not_stick_on_a_terminal(plain):
    session = session_on(parse_level("ST"), "q-learning", sampling="uniform")
    for _ in range(3):
        session.drive(0, 1)
    assert session.runners[0].agent.visits.tolist() == [[0, 3, 0, 0], [0, 0, 0, 0]]


def test_a_long_run_keeps_bounded_memory_and_a_checkpoint_near_the_present(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 100_000)
    session = session_on(load_level("cliff"), "q-learning")
    compiled(session.runners[0])
    for _ in range(100):
        go_on(session, 100_000)._save()
    end, learner = session_bits(go_on(session, 1)), session.runners[0]
    assert sum(each.size for each in session._checkpoints.saved) <= 100_000
    assert history.MAX_MARKS / 2 <= len(learner.history.rows) <= history.MAX_MARKS
    assert learner.history.per_episode("steps").mean() == pytest.approx(end[0] / learner.counters.episodes, rel=0.01)
    goal = session.rewind(session.tick - 2)
    assert goal.tick - session.tick <= 1_000_000
    session.pursue(goal)
    assert session_bits(go_on(session, 2)) == end
