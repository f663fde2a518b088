"""Every command judges a policy by its exact outcome, and says what it was run with."""

import csv
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from algorithms.exact.outcome import Outcome
from simulator import api
from simulator.explain.verdict import is_best, verdict_rows
from simulator.formatting import percent
from simulator.session.paths import stream_of

pytestmark = pytest.mark.usefixtures("plain")


def svg_text(name):
    return "\n".join(ElementTree.parse(name).getroot().itertext())


def test_the_optimal_policy_on_the_lake_is_not_said_to_loop(cli):
    out = cli("solve frozen-lake").out
    assert "loops" not in out
    assert "0.542026, the best possible" in out
    assert "82.4% at G [3, 3]" in out
    assert "Expected visits" in out
    found = cli("solve frozen-lake --json").json["outcome"]
    assert (found["value"], found["finishes"], found["falls"]) == (pytest.approx(0.542026, abs=1e-6), 1, 0)
    assert {"cell": [3, 3], "chance": pytest.approx(14 / 17)} in found["ends"]


def test_an_outcome_is_without_exploring_and_of_the_policy_that_was_asked_for(cli):
    exploring = cli("solve cliff --epsilon 0.1 --json").json
    assert (exploring["outcome"]["value"], exploring["outcome"]["steps"], exploring["best_value"]) == (86, 15, 88)
    random = cli("solve small-grid --policy random --json").json["outcome"]
    assert (random["value"], random["steps"]) == pytest.approx((-22, 22))


def test_what_is_not_finite_is_null(cli):
    Path("sealed.txt").write_text("S#T\n")
    expected = {"value": None, "finishes": 0, "ends": [], "steps": None, "falls": 0}
    assert cli("solve sealed.txt --json").json["outcome"] == expected
    assert "the best possible\n" not in cli("solve sealed.txt").out


def test_train_gives_each_run_its_outcome(cli):
    (run,) = cli("train cliff --json").json["runs"]
    ends = [{"cell": [3, 11], "chance": 1}]
    assert run["outcome"] == {"value": 88, "finishes": 1, "ends": ends, "steps": 13, "falls": 0}
    out = cli("train frozen-lake --algorithm value-iteration").out
    assert "loops" not in out
    assert "82.4% at G [3, 3]" in out


def test_compare_counts_policies_that_finish_by_slipping(cli):
    line = "compare frozen-lake --algorithm q-learning --runs 3 --episodes 200"
    runs = cli(f"{line} --json --per run -o runs.csv").json["variants"][0]["runs"]
    assert [run["outcome"]["finishes"] for run in runs] == [1, 1, 1]
    assert not any(run["reaches_terminal"] for run in runs)
    titles, cells = (text.split() for text in cli(line).out.splitlines()[-2:])
    assert cells[titles.index("finishes")] == "100%"
    rows = csv.DictReader(Path("runs.csv").read_text("utf-8").splitlines())
    assert [float(row["outcome_value"]) for row in rows] == [run["outcome"]["value"] for run in runs]


def test_compare_tells_a_bad_end_from_a_good_one(cli):
    Path("trap.txt").write_text("-100 S . 10\n")
    last = cli("compare trap.txt --algorithm sarsa --step -200 --runs 2 --episodes 50").out.splitlines()[-1]
    assert last.endswith("100% at -100 [0, 0]")


def test_errors_against_different_targets_say_so(cli):
    line = "compare cliff --metric error --runs 2 --episodes 2 -o errors.svg"
    assert "Each error is against its own target" in cli(line).out
    assert "RMS error, each against its own target" in svg_text("errors.svg")
    assert "SARSA, against the best ε-greedy policy at ε 0.1" in svg_text("errors.svg")
    assert "Errors are against the optimal values" in cli(f"{line} --algorithm q-learning dyna-q").out
    assert "own target" not in svg_text("errors.svg")


def test_headers_give_what_matters_resolved(cli):
    assert cli("solve frozen-lake").out.splitlines()[1] == "step 0; terminal 1; slip 2/3; gamma 0.99"
    header = cli("train cliff --episodes 1").out.split("\n\n")[0]
    assert "initial Q 100, automatic" in header
    assert "pit -100" in header
    assert "slip" not in header
    out = cli("compare cliff --slip 1/3 2/3 --terminal 5 7 --runs 1 --episodes 1 --max-steps 9").out
    assert "SARSA, terminal 5, slip 2/3" in out
    assert "initial Q automatic" in out


def test_pictures_round_once(cli):
    """Rounded first to four, five or six digits, this value would be drawn as 48.8."""
    Path("one.txt").write_text("terminal: 48.749977\n\nST\n")
    assert cli("render one.txt --algorithm value-iteration --alone --width 400 -o one.svg").status == 0
    texts = svg_text("one.svg").splitlines()
    assert "48.7" in texts
    assert "48.8" not in texts


def test_a_picture_gives_the_verdict(cli):
    cli("render frozen-lake --algorithm value-iteration --alone -o lake.svg")
    assert "worth 0.542, optimal, 82.4% to G [3, 3], 48.7 steps" in svg_text("lake.svg")


def test_a_stream_carries_every_episode_from_the_start_to_its_end():
    solved = api.solve("frozen-lake")
    stream = stream_of(solved.level.mdp, solved.policy)
    (sources, targets), net = stream.moves.T, np.zeros(16)
    np.add.at(net, targets, stream.shares)
    assert {s: net[s] for s in solved.outcome.ends} == pytest.approx(solved.outcome.ends)
    assert 0 in sources


def test_near_misses_are_not_rounded_into_certainties():
    assert [percent(p) for p in (0, 1e-9, 0.5, 1 - 1e-9, 1)] == ["0%", "<0.1%", "50%", ">99.9%", "100%"]
    assert not is_best(0.0, 1e-20)
    level = api.parse_level("ST")
    good, stuck = Outcome(99999.9, 1, {1: 1}, 1, 0), Outcome(-math.inf, 0, {}, math.inf, 0)
    rows = dict(verdict_rows(level, [good, stuck], 100000.2))
    assert rows["policy value"] == "99999.9 in 1 of 2 runs; the best possible is 100000"
    assert rows["it ends"] == "50% at T [0, 1], 50% never"
