from pathlib import Path

import pytest

from algorithms import compiler
from algorithms.table import OWN_RULES
from simulator.errors import InputError
from simulator.settings import Settings
from simulator.training.caveats import caveat
from simulator.training.learner import Learner
from simulator.training.own_rule import load_rule
from simulator.world.loading import load_level

RULE = """\
import numpy as np

def best(values):
    return np.copy(values).max()

def update(q, s, a, r, s_next, done, alpha, gamma):
    future = 0.0 if done else best(q[s_next])
    q[s, a] += alpha * (r + gamma * future - q[s, a])
"""
TWINS = {
    "q-learning": RULE,
    "sarsa": RULE.replace("gamma)", "gamma, a_next)").replace("best(q[s_next])", "q[s_next, a_next]"),
    "expected-sarsa": RULE.replace("gamma)", "gamma, epsilon)").replace(
        "best(q[s_next])", "(1 - epsilon) * best(q[s_next]) + epsilon * q[s_next].mean()"
    ),
    "td0": RULE.replace("(q,", "(v,").replace("q[s, a]", "v[s]").replace("best(q[s_next])", "v[s_next]"),
}
SHORT = "train book --episodes 20 --tables --json --algorithm"
needs_numba = pytest.mark.skipif(not compiler.available(), reason="Numba is not installed")


@pytest.fixture
def write(tmp_path):
    def write_rule(text):
        (tmp_path / "rule.py").write_text(text)
        return tmp_path / "rule.py"

    yield write_rule
    OWN_RULES.clear()


def learner_of(path):
    return Learner(load_level("cliff"), Settings(load_rule(path)))


@pytest.mark.parametrize("name", TWINS)
def test_a_rule_agrees_with_its_built_in_twin(cli, plain, write, name):
    write(TWINS[name])
    steps = cli(f"{SHORT} {name}").json["steps"]
    assert cli(f"{SHORT} rule.py").json["steps"] == steps
    assert cli(f"{SHORT} rule.py --against {name}").json.items() >= {"agrees": True, "agreeing_updates": steps}.items()


def test_the_first_difference_has_its_numbers(cli, write):
    write(RULE.replace("0.0 if done else ", ""))
    result = cli("train --algorithm rule.py --against q-learning")
    assert result.status == 1
    assert " ".join(result.out.split()).endswith("q[35, 2] before 100 after Q-learning 100 after rule.py 150")
    assert "keep different tables" in cli("train --algorithm rule.py --against td0").refusal


def test_a_write_to_the_wrong_entry_is_a_difference(cli, write):
    write(RULE + "    q[0, 1] = 7\n")
    assert "q[0, 1] before" in cli("train --algorithm rule.py --against q-learning").out


def test_the_next_run_uses_an_edit(cli, plain, write):
    for value in (1, 2):
        write(f"def update(q, s, a): q[s, a] = {value}")
        assert value in cli(f"{SHORT} rule.py --initial-q 5").json["runs"][0]["q"][2][0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = 1\ndef update(q)\n", "line 2: SyntaxError"),
        ("\nimport nothing_of_the_kind\n", "line 2: ModuleNotFoundError"),
        ("def learn(q): pass", "must define a function"),
        ("def update(q, s_nxt): pass", "did you mean s_next?"),
        ("def update(s, a): pass", "one table"),
        ("def update(q, *rest): pass", "plain parameters"),
        (RULE.replace(".max()", ".maximum()"), "line 4: AttributeError"),
    ],
)
def test_an_error_names_the_line(cli, plain, write, text, words):
    write(text)
    assert words in cli("train --algorithm rule.py").refusal


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("q[s, a] +=", "return", "changed no value"), ("alpha *", "np.nan *", "wrote NaN")],
)
def test_usual_mistakes_get_a_word(cli, plain, write, old, new, words):
    learner = learner_of(write(RULE.replace(old, new)))
    learner.advance(until_episode=2)
    assert words in caveat(learner)
    assert words in cli("train --algorithm rule.py --episodes 2").err


def test_neither_a_level_nor_a_snapshot_runs_code(cli, plain, write):
    write(RULE + "open('ran', 'w').close()\n")
    cli("train --algorithm rule.py --episodes 2 --save run.cliffwalk")
    Path("ran").unlink()
    OWN_RULES.clear()
    Path("level.txt").write_text("algorithm: rule.py\nS.T\n")
    assert "algorithm must be" in cli("train level.txt").refusal
    assert "--algorithm" in cli("train run.cliffwalk").refusal
    assert not Path("ran").exists()
    assert cli("train run.cliffwalk --algorithm rule.py --episodes 1 --json").json["runs"][0]["episodes"] == 3


@needs_numba
def test_compiled_it_gives_the_same_table_and_the_same_line(write):
    path = write(RULE + "    if q[0, 0] < -1e6:\n        q[s + 1000, a] = 0\n")
    slow, fast = learner_of(path), learner_of(path)
    fast.hurry()
    assert fast.engine.fast is not None
    assert slow.advance(2000) == fast.advance(2000)
    assert (slow.agent.table.q == fast.agent.table.q).all()
    fast.agent.table.q[0, 0] = -1e9
    with pytest.raises(InputError, match="line 10: IndexError"):
        fast.advance(1)


@needs_numba
def test_code_that_cannot_compile_runs_plain_with_a_notice(cli, write):
    write("CHANGES = {'step': 1}\ndef update(q, s, a, done): q[s, a] -= CHANGES['step']")
    Path("level.txt").write_text("ST\n")
    result = cli("train level.txt --algorithm rule.py --episodes 1001 --json")
    assert result.json["runs"][0]["episodes"] == 1001
    assert "rule.py: Numba cannot compile" in result.err


@pytest.mark.usefixtures("plain")
def test_a_rule_may_print_and_import_the_file_beside_it(cli, write):
    Path("beside_the_rule.py").write_text("def best(values):\n    print('called')\n    return values.max()\n")
    write("from beside_the_rule import best\nprint('loaded')\n" + RULE[RULE.index("def update") :])
    result = cli(f"{SHORT} rule.py")
    assert result.json["runs"] == cli(f"{SHORT} q-learning").json["runs"]
    assert result.err.startswith("loaded\ncalled\n")
