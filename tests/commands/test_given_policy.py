import json
from pathlib import Path

import numpy as np
import pytest

from simulator import api
from simulator.session.snapshot.file import load_snapshot

pytestmark = pytest.mark.usefixtures("plain")

SAFE = "v v v v v v v v v v v v\n> > > > > > > > > > > v\n^ ^ ^ ^ ^ ^ ^ ^ ^ ^ ^ v\n^ X X X X X X X X X X T\n"
ROWS = [line.split() for line in SAFE.splitlines()]
WORDS = {"^": "up", ">": "right", "v": "down", "<": "left"}


def write(name, text):
    Path(name).write_text(text, "utf-8", newline="")


def test_the_safe_route_is_worth_minus_15(cli):
    write("safe.txt", SAFE)
    result = cli("solve cliff-book --policy safe.txt --json")
    ends = [{"cell": [3, 11], "chance": 1}]
    assert result.json["outcome"] == {"value": -15, "finishes": 1, "ends": ends, "steps": 15, "falls": 0}
    assert (result.json["start_value"], result.json["best_value"], result.err) == (-15, -13, "")


@pytest.mark.parametrize(
    "text",
    [
        SAFE.replace(" ", ""),
        "\ufeff" + SAFE.replace(" ", ",").replace("\n", "\r\n"),
        SAFE.replace(" ", "\t"),
        SAFE.replace(" ", ";").replace("X", "").replace("T", ""),
        SAFE.translate(str.maketrans("^>v", "↑→↓")),
        SAFE.replace(" ", "").translate({ord("^"): "⬆️", ord(">"): "➡️", ord("v"): "⬇️"}),
        SAFE.translate(str.maketrans("^>v", "URD")),
        "My safe policy\n# by the middle row\n\n" + SAFE.replace("\n", "  # a row\n", 1) + "\nThat is all.\n",
        SAFE.replace("\n", "\n\n"),
        ",0,1,2,3,4,5,6,7,8,9,10,11\n" + "\n".join(",".join([str(r), *row]) for r, row in enumerate(ROWS)),
        "\n".join(f"| {' | '.join(row)} |\n" + "|---" * 12 + "|" for row in ROWS),
        str(np.array(ROWS)),
        json.dumps([[WORDS.get(cell) for cell in row] for row in ROWS]),
    ],
)
def test_arrows_are_read_as_people_write_them(text, tmp_path):
    write(tmp_path / "safe.txt", text)
    assert np.array_equal(
        api.solve("cliff-book", policy=tmp_path / "safe.txt").policy, api.solve("cliff-book", policy=SAFE).policy
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (SAFE.replace("> > v", "> v"), "line 2: this row has 11 cells"),
        (SAFE.partition("\n")[2], "this map has 3 rows"),
        (SAFE.replace("> v", "↘ v"), "'↘' in cell [1, 10] is not among this level's moves"),
        (SAFE.replace("> v", ">? v"), "'>?' in cell [1, 10]"),
        (SAFE + "\n" + SAFE.replace("^", ">"), "two policies"),
        ("0 1 2\n", "no map of arrows"),
        ("", "no map of arrows"),
    ],
)
def test_a_faulty_file_is_refused(cli, text, words):
    write("bad.txt", text)
    assert words in cli("solve cliff-book --policy bad.txt").refusal


def test_a_misspelt_word_is_refused(cli):
    assert "did you mean random?" in cli("train --algorithm td0 --policy randon").refusal


@pytest.mark.parametrize(
    ("level", "arrows", "value"),
    [
        ("moves: 2\nstep: 0\n\n0: terminal 0\n0 S 1", "0 <> 1", 0.5),
        ("moves: 8\n\nS.\n.T", "↘ v\n> T", 100),
        ("moves: 9\n\nST", "o> T", 99),
        ("S\n.\nT", "v\nv\nT", 99),
    ],
)
def test_arrows_share_evenly_and_follow_the_moves(level, arrows, value):
    assert api.solve(api.parse_level(level), policy=arrows).start_value == pytest.approx(value)


@pytest.mark.parametrize("level", ["cliff", "book", "frozen-lake", "windy-king", "jump-grid", "key-and-door", "bridge"])
@pytest.mark.parametrize("command", ["solve {}", "solve {} --tables", "train {} --algorithm value-iteration --tables"])
def test_what_is_printed_reads_back(cli, level, command):
    write("out.txt", cli(command.format(level)).out)
    result = cli(f"solve {level} --policy out.txt --json")
    assert result.json["start_value"] == pytest.approx(result.json["best_value"])
    assert "no arrow" not in result.err


def test_the_json_of_solve_reads_back(cli):
    write("out.json", cli("solve book --json").out)
    found = cli("solve book --policy out.json --json").json
    assert found["start_value"] == pytest.approx(found["best_value"])


def test_a_learned_policy_scores_the_same_from_its_print_and_its_snapshot(cli):
    command = "train book --algorithm sarsa --episodes 60"
    value = cli(f"{command} --json").json["runs"][0]["outcome"]["value"]
    write("out.txt", cli(f"{command} --save run.cliffwalk").out)
    for name in ("out.txt", "run.cliffwalk"):
        assert cli(f"solve book --policy {name} --json").json["outcome"]["value"] == pytest.approx(value)


def test_on_another_map_it_acts_at_random_where_it_has_no_arrow(cli):
    write("old.txt", "S.T\n.#.\n")
    write("new.txt", "..T\n.S.\n")
    cli("train old.txt --algorithm value-iteration --save run.cliffwalk")
    result = cli("solve new.txt --policy run.cliffwalk --json")
    assert "no arrow in 1 cell, so it acts at random there: [1, 1]" in result.err
    assert result.json["start_value"] == pytest.approx((99 + 99 + 97 - 1) / 3)
    assert "is for a map of 2 × 3, and this one is 4 × 12" in cli("solve cliff --policy run.cliffwalk").refusal


@pytest.mark.parametrize("algorithm", ["td0", "td-lambda", "n-step-td", "mc-prediction", "policy-evaluation"])
def test_every_prediction_method_evaluates_it(algorithm):
    learned = api.train("cliff-book", algorithm=algorithm, policy=SAFE, episodes=100)
    assert learned.v[0, 3, 0] == pytest.approx(-15, abs=0.01)
    assert learned.runs[0].path.steps == 15


def test_compare_measures_each_policy_against_its_own_values(cli):
    write("safe.txt", SAFE)
    found = cli("compare cliff-book --algorithm td0 --policy optimal safe.txt --runs 2 --episodes 2 --json").json
    assert [each["scores"]["return"]["mean"] for each in found["variants"]] == [-13, -15]
    assert "(safe.txt)" in found["variants"][1]["error_target"]


def test_a_snapshot_holds_the_policy_itself(cli):
    write("safe.txt", SAFE)
    cli("train cliff-book --algorithm td0 --policy safe.txt --episodes 3 --save run.cliffwalk")
    assert cli("train run.cliffwalk --policy safe.txt --episodes 1").status == 0
    write("safe.txt", SAFE.replace("v", ">", 1))
    assert "cannot change" in cli("train run.cliffwalk --policy safe.txt").refusal
    assert "safe.txt" in cli("train cliff-book --algorithm td0 --policy safe.txt --save safe.txt").refusal
    Path("safe.txt").unlink()
    assert cli("train run.cliffwalk --episodes 1 --json").json["runs"][0]["outcome"]["value"] == -15
    level, (settings,) = load_snapshot(Path("run.cliffwalk")).checkpoint.setup
    assert np.array_equal(settings.policy.table(level), api.solve(level, policy=SAFE).policy)


def test_a_level_never_names_a_file(cli):
    write("safe.txt", SAFE)
    write("level.txt", "policy: safe.txt\n\nS.T\n")
    assert "policy must be" in cli("solve level.txt").refusal


def test_arrays_and_results_are_policies():
    exact, plan = api.solve("book"), api.train("book", algorithm="q-iteration")
    actions = exact.q.argmax(axis=-1)
    for policy in (exact, plan, exact.best, exact.policy, actions, actions.ravel().tolist(), plan.q.argmax(axis=-1)):
        assert api.solve("book", policy=policy).start_value == pytest.approx(exact.start_value)
    uniform = api.solve("book", policy=np.full((12, 4), 0.25))
    assert uniform.start_value == api.solve("book", policy="random").start_value
    both = api.compare("book", algorithm="td0", policy=[actions, "random"], runs=1, episodes=1)
    assert [each.label() for each in both.variants] == ["TD(0), policy array 1", "TD(0), policy random"]
    for policy, words in ((exact.q, "sum to 1"), (actions + 4, "0 to 3"), (actions.T, r"has \(4, 3\)")):
        with pytest.raises(api.InputError, match=words):
            api.solve("book", policy=policy)


def test_a_terminal_is_listed_once_whatever_is_held(cli):
    write("items.txt", "a: item 1\nslip: 0.4\n\n.a.\nS.T\n")
    assert cli("solve items.txt --json").json["outcome"]["ends"] == [{"cell": [1, 2], "chance": pytest.approx(1)}]
    assert "100% at T [1, 2]\n" in cli("solve items.txt").out


def test_a_door_among_arrows_is_not_down():
    level = api.parse_level("k: key\nD: door\n\nSkDT")
    with pytest.warns(UserWarning, match=r"no arrow in 1 cell.*\[0, 2\]"):
        api.solve(level, policy=">>DT")


def test_your_own_rule_evaluates_it():
    def update(v, s, r, s_next, done, alpha, gamma):
        v[s] += alpha * (r + (0 if done else gamma * v[s_next]) - v[s])

    learned = api.train("cliff-book", algorithm=update, policy=SAFE, episodes=100)
    assert learned.v[0, 3, 0] == pytest.approx(-15, abs=0.01)


@pytest.mark.parametrize("command", ["solve", "train", "train --algorithm value-iteration", "train --runs 2 --tables"])
@pytest.mark.parametrize("form", ["", "--json"])
@pytest.mark.parametrize(
    ("level", "value"),
    [
        ("terminal: 10\nk: key\nD: door\n\nS..#T\nk..D.", 5),
        ("step: 0\ngamma: 0.9\na: item 1\nends: items\n\na.S..a", 0.9 + 0.9**6),
        ("A: jump a 3\n\nSA#aT", -1 + 3 + 100),
    ],
)
def test_a_policy_with_holdings_or_jumps_is_read_back(cli, command, form, level, value):
    write("own.txt", level)
    name, _, options = command.partition(" ")
    write("printed", cli(f"{name} own.txt {options} {form}").out)
    result = cli("solve own.txt --policy printed --json")
    assert (result.json["start_value"], result.err) == (pytest.approx(value), "")


def test_a_cell_that_never_finishes_is_named_once():
    level = api.parse_level("k: key\n\nS.kT")
    assert api.solve(level, policy="<<<T").never_finishes == [(0, 0), (0, 1), (0, 2)]
