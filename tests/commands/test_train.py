import signal
import zipfile
from pathlib import Path

import pytest

from algorithms.methods import METHODS
from simulator.session.checkpoints import Setup
from simulator.session.learner import Learner
from simulator.session.resuming import resume_session, with_rival
from simulator.session.snapshot.file import load_snapshot, save_snapshot
from simulator.session.timeline import Goal, Session
from simulator.world.loading import load_level
from tests.session.support import bits

pytestmark = pytest.mark.usefixtures("plain")


def test_q_learning_takes_the_edge(cli):
    found = cli("train --tables --json").json
    (run,) = found["runs"]
    assert run["greedy_path"] == [[3, 0], *([2, column] for column in range(12)), [3, 11]]
    assert (run["reaches_terminal"], run["episodes"], run["steps"]) == (True, 500, found["steps"])
    assert run["q"][2][11][2] == 100
    assert run["q"][3][1:] == [None] * 11


def test_run_i_has_seed_plus_i_on_any_number_of_cores(cli):
    line = "train book --algorithm sarsa --episodes 10 --tables --json"
    runs = cli(f"{line} --seed 5 --runs 3 --jobs 3").json["runs"]
    assert runs == [cli(f"{line} --seed {seed} --jobs 1").json["runs"][0] for seed in (5, 6, 7)]
    assert runs[0]["q"] != runs[1]["q"]


@pytest.mark.parametrize("name", METHODS)
def test_saving_and_resuming_equals_an_unbroken_run(cli, name):
    line = f"train book --algorithm {name} --tables --json"
    unbroken = cli(f"{line} --episodes 25").json
    assert ("v" if METHODS[name].has_state_values else "q") in unbroken["runs"][0]
    assert cli(f"train book --algorithm {name} --episodes 10 --save run.cliffwalk").status == 0
    assert cli("train --resume run.cliffwalk --episodes 15 --tables --json").json == unbroken


def test_ctrl_c_saves_a_run_that_can_go_on(cli, monkeypatch):
    unbroken, advance = cli("train --episodes 20 --tables --json").json, Learner.advance
    with monkeypatch.context() as patched:
        patched.setattr(Learner, "advance", lambda *given: signal.raise_signal(signal.SIGINT) or advance(*given))
        stopped = cli("train --episodes 20 --save run.cliffwalk")
    assert (stopped.status, stopped.out) == (130, "")
    assert "saved run.cliffwalk after 0 episodes" in stopped.err
    assert cli("train --resume run.cliffwalk --episodes 20 --tables --json").json == unbroken


def test_a_planner_goes_on_until_it_settles(cli):
    values = cli("train small-grid --tables --json").json["runs"][0]["v"]
    assert values[0][1:] == pytest.approx([-14, -20, -22])
    assert cli("train small-grid --episodes 2 --tables --json").json["runs"][0]["v"][0][1:] == [-1.75, -2, -2]


def test_the_policy_of_a_learner_is_trained_first(cli):
    found = cli("train --algorithm policy-evaluation --policy learner --episodes 300 --tables --json").json
    assert found["runs"][0]["v"][3][0] == 88


def test_divergence_is_explained_and_the_json_stays_strict(cli):
    line = "train --algorithm sarsa-lambda --traces accumulating --alpha 1 --lambda 1 --features tiles --tables --json"
    result = cli(f"{line} --runs 2")
    assert all(run["diverged"] for run in result.json["runs"])
    assert "2 of 2 runs diverged" in result.err


def test_saving_replaces_nothing_but_a_snapshot(cli):
    Path("mine.txt").write_text("S.T\n")
    Path("notes.cliffwalk").write_text("notes")
    with zipfile.ZipFile("essay.docx", "w") as essay:
        essay.writestr("words", "many")
    for name in ("mine.txt", "notes.cliffwalk", "essay.docx"):
        before = Path(name).read_bytes()
        assert name in cli(f"train mine.txt --save {name}").refusal
        assert Path(name).read_bytes() == before
    assert "cannot write" in cli("train mine.txt --save nowhere/run.cliffwalk").refusal
    assert "one run" in cli("train mine.txt --save run.cliffwalk --runs 2").refusal


def test_flags_apply_to_a_resumed_run_unless_they_would_discard_it(cli):
    cli("train --episodes 2 --save run.cliffwalk")
    found = cli("train run.cliffwalk --episodes 1 --epsilon 0.3 --slip 0.1 --json").json
    assert (found["settings"]["epsilon"], found["settings"]["slip"], found["runs"][0]["episodes"]) == (0.3, 0.1, 3)
    assert "cannot change" in cli("train run.cliffwalk --seed 1").refusal
    assert "holds q-learning" in cli("train run.cliffwalk --algorithm sarsa").refusal
    assert "another map" in cli("train maze --resume run.cliffwalk").refusal


def test_the_window_gets_a_rival_for_a_lone_runner(cli):
    cli("train --episodes 2 --save run.cliffwalk")
    session = with_rival(resume_session(Path("run.cliffwalk"), {"epsilon": 0.2})[0])
    assert [(each.method.name, each.counters.episodes) for each in session.runners] == [("q-learning", 2), ("sarsa", 0)]
    save_snapshot(Path("pair.cliffwalk"), session)
    assert len(load_snapshot(Path("pair.cliffwalk")).session().runners) == 2


@pytest.mark.parametrize(("flag", "slot"), [("", 1), ("--algorithm q-learning", 0)])
def test_a_snapshot_of_two_keeps_the_other(cli, flag, slot):
    level = load_level("cliff")
    session = Session.start(Setup(level, (level.settings, level.settings.rival())))
    session.pursue(Goal(500))
    save_snapshot(Path("two.cliffwalk"), session, shown=1)
    assert cli(f"train two.cliffwalk {flag} --episodes 3 --save two.cliffwalk").status == 0
    after = load_snapshot(Path("two.cliffwalk")).session().runners
    assert after[slot].counters.episodes == session.runners[slot].counters.episodes + 3
    assert bits(after[1 - slot]) == bits(session.runners[1 - slot])
