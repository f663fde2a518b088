from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("plain")

COMMANDS = ["check", "solve", "train --episodes 1", "compare --runs 2 --episodes 1", "render --episodes 1 -o a.svg", ""]
RESUME = "train my.txt --resume run.cliffwalk --episodes 30 --tables --json"


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_a_legend_and_remarks_once(cli, monkeypatch, command):
    monkeypatch.setattr("simulator.ui.window.loop.run_window", lambda app, size: None)
    Path("my.txt").write_text("S 0 T 1 T\n")
    result = cli(f'{command} my.txt --legend "0: grass" "1: rock"')
    assert result.status == 0
    assert result.err.count("the terminal at [0, 4] cannot be reached") == 1
    assert Path("my.txt").read_text() == "S 0 T 1 T\n"


@pytest.mark.parametrize("command", COMMANDS[:-1])
def test_remarks_follow_the_flags(cli, command):
    Path("my.txt").write_text("step: 1\nS.T\n")
    assert "again and again" in cli(f"{command} my.txt").err
    assert "again and again" not in cli(f"{command} my.txt --gamma 0.5").err


def test_a_misplaced_legend_is_refused(cli):
    assert "put LEVEL first" in cli('solve --legend "0: grass" my.txt').refusal
    cli("train --episodes 1 --save run.cliffwalk")
    assert "is a snapshot" in cli('train run.cliffwalk --legend "0: grass"').refusal


def save_then_edit(cli, before, after, flags=""):
    Path("my.txt").write_text(before)
    assert cli(f"train my.txt --episodes 3 --save run.cliffwalk {flags}").status == 0
    Path("my.txt").write_text(after)


@pytest.mark.parametrize(
    ("before", "after", "flag"),
    [
        ("", "slip: 0.2", "--slip 0.2"),
        ("slip: 0.2", "slip: 0", "--slip 0"),
        ("", "gamma: 0.5", "--gamma 0.5"),
        ("epsilon: 0.5", "", "--epsilon 0.1"),
    ],
)
def test_a_resumed_run_takes_up_an_edited_setting(cli, before, after, flag):
    save_then_edit(cli, f"{before}\nS..\n..T\n", f"{after}\nS..\n..T\n")
    result = cli(RESUME)
    assert result.json == cli(f"{RESUME.replace('my.txt', '')} {flag}").json
    assert f"goes on with the level's {flag.split()[1]}\n" in result.err


def test_a_resumed_run_takes_up_an_edited_reward(cli):
    save_then_edit(cli, "A: terminal 5\nSA\n", "A: terminal 7\nSA\n")
    result = cli(RESUME)
    assert result.json["runs"][0]["q"][0][0][1] == pytest.approx(7, abs=0.01)
    assert "other rewards or wind" in result.err


def test_a_flag_outlasts_a_level_that_is_silent_and_beats_one_that_is_not(cli):
    save_then_edit(cli, "S.T\n", "step: -2\nS.T\n", "--slip 0.1 --epsilon 0.3")
    result = cli(f"{RESUME} --step -3")
    assert result.json["settings"].items() >= {"slip": 0.1, "epsilon": 0.3, "step": -3}.items()
    assert "slip 0.1 and keeps it" in result.err


def test_an_edit_that_would_discard_the_run_is_refused(cli):
    save_then_edit(cli, "S.T\n", "seed: 5\nS.T\n")
    assert "cannot change" in cli(RESUME).refusal


@pytest.mark.parametrize("name", ["cliff", "book", "windy", "frozen-lake"])
def test_an_unchanged_level_changes_nothing(cli, name):
    cli(f"train {name} --episodes 1 --save run.cliffwalk")
    line = "--resume run.cliffwalk --episodes 1 --tables --json"
    assert cli(f"train {name} {line}") == cli(f"train {line}")
