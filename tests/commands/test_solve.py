from pathlib import Path

import pytest

from algorithms.exact.solve import METHODS


@pytest.mark.parametrize("method", METHODS)
def test_berkeleys_values(cli, method):
    found = cli(f"solve book --method {method} --tables --json").json
    assert found["values"][0] == pytest.approx([0.6450, 0.7444, 0.8478, 1], abs=1e-4)
    assert found["values"][1][1] is found["q"][1][1] is None
    assert found["policy"][2] == [["up"], ["left"], ["up"], ["left"]]
    assert found["iterations"] > 0 <= found["seconds"]


def test_epsilon_comes_from_the_flag_alone(cli):
    assert cli("solve cliff-book --json").json["values"][3] == pytest.approx([-13, *[None] * 10, 0])
    exploring = cli("solve cliff --epsilon 0.1 --json").json
    assert exploring["start_value"] == pytest.approx(80.2923, abs=1e-4)
    assert len(exploring["greedy_path"]) == 16


def test_the_random_policy(cli):
    assert "  0  -14  -20  -22\n" in cli("solve small-grid --policy random").out


def test_cells_without_a_finite_value_are_named(cli):
    Path("sealed.txt").write_text("ST#.\n")
    found = cli("solve sealed.txt --json").json
    assert (found["values"], found["never_finishes"]) == ([[100, 0, None, None]], [[0, 3]])
    assert "may never finish  [0, 3]" in cli("solve sealed.txt").out
    assert cli("solve sealed.txt --step 1 --json").json["pays_for_ever"] == [[0, 0], [0, 3]]


def test_any_number_of_moves_is_named_and_drawn(cli):
    Path("open.txt").write_text("S..\n...\n..T\n")
    assert cli("solve open.txt --moves 9 --json").json["policy"][1][1] == ["down-right"]
    assert "stay" in cli("solve open.txt --moves 9 --step 200 --gamma 0.5 --json").json["policy"][1][1]
    assert ". ↘ ." in cli("train open.txt --moves 8 --algorithm value-iteration").out


def test_a_later_stage_is_solved_on_request(cli):
    Path("two.txt").write_text("S.T.\n\nafter 10 steps:\nS..T\n")
    assert [cli(f"solve two.txt --stage {n} --json").json["start_value"] for n in (1, 2)] == [99, 98]
    assert "no stage 3" in cli("solve two.txt --stage 3").refusal
