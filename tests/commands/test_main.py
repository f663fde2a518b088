import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from simulator import __version__
from simulator.commands.main import COMMANDS, main
from simulator.world.loading import shipped_levels

LAUNCHER = str(Path(__file__).parents[2] / "main.py")


def test_help_has_an_example_of_each_command(cli):
    assert all(example in cli("--help").out for _, example in COMMANDS.values())
    assert cli("--version").out == f"cliffwalk {__version__}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert "example: cliffwalk" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("trian cliff", "did you mean train?"),
        ("train clif", "did you mean cliff?"),
        ("train --epsilom 0.2", "did you mean --epsilon"),
        ("train --algorithm sarza", "did you mean sarsa?"),
        ("train --epsilon 2", "from 0 to 1"),
        ("train --episodes 0", "whole number"),
        ("train --episodes -5", "whole number"),
        ("train --runs 1e7", "the limit is"),
        ("train --seed 4294967295 --runs 2", "seed"),
        ("train --resume nothing.cliffwalk", "no such file"),
        ("solve --epsilon nan", "epsilon"),
        ("solve --policy random --epsilon 0.1", "leave out"),
        ("check .", "folder"),
        ("train --eps 0.2", "did you mean --epsilon"),
        ("cliff train", "the command comes first"),
    ],
)
def test_bad_input_is_refused_in_one_line(cli, line, words):
    refusal = cli(line).refusal
    assert words in refusal
    assert refusal.count("\n") == 1


@pytest.mark.parametrize("name", shipped_levels())
def test_no_level_is_taken_for_a_misspelled_command(cli, monkeypatch, name):
    opened = []
    monkeypatch.setattr("simulator.ui.window.loop.run_window", lambda app, size: opened.append(app.document.stem))
    assert (cli(name).status, opened) == (0, [name])


def test_a_snapshot_is_not_read_as_a_level(cli):
    cli("train --episodes 1 --save run.cliffwalk")
    assert "is a snapshot" in cli("solve run.cliffwalk").refusal


def test_a_flag_beats_the_file_which_beats_the_default(cli):
    settings = cli("train cliff-book --episodes 1 --epsilon 20% --step -.5 --initial-q -1e3 --json").json["settings"]
    assert [settings[name] for name in ("epsilon", "step", "initial-q", "alpha", "gamma")] == [0.2, -0.5, -1000, 0.5, 1]


def test_only_a_flag_without_effect_gets_a_notice(cli):
    assert cli("train --episodes 1 --lambda 0.5").err.startswith("note: lambda has no effect on Q-learning\n")
    assert "no effect" not in cli("train --episodes 1 --lambda 0.5 --algorithm q-lambda").err


def test_a_missing_package_is_named(cli, monkeypatch):
    monkeypatch.delitem(sys.modules, "simulator.reports.figures", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert "pip install matplotlib" in cli("compare -o figure.png").refusal


def test_output_survives_a_narrow_encoding(monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, "ascii"))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert main(["levels"]) == 0
    assert b"Sarsa(?)" in written.getvalue()


def test_piped_output_is_utf8_whatever_the_code_page(monkeypatch):
    written = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written, "cp1252"))
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    assert main(["levels"]) == 0
    assert "Sarsa(λ)" in written.getvalue().decode()


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, LAUNCHER, "check"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_check_and_a_short_run_load_nothing_heavy():
    script = (
        "import sys; from simulator.commands.main import main; main(['check']); main(['train', '--episodes', '1']);"
        "import simulator.api; sys.exit(str({'pygame', 'numba', 'scipy', 'matplotlib'} & {*sys.modules}))"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=Path(LAUNCHER).parent, capture_output=True, check=False)
    assert done.stderr.splitlines()[-1] == b"set()"


def test_with_numba_switched_off_the_result_is_the_same(cli):
    line = "train --runs 3 --tables --json"
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([sys.executable, LAUNCHER, *line.split()], env=env, capture_output=True, check=True)
    assert b"runs as plain Python" in done.stderr
    assert json.loads(done.stdout)["runs"] == cli(line).json["runs"]


def test_levels_lists_them_all(cli):
    assert [line.split()[0] for line in cli("levels").out.splitlines()] == list(shipped_levels())
    assert [each["name"] for each in cli("levels --json").json["levels"]] == list(shipped_levels())


def test_check_prints_the_level_as_understood(cli):
    Path("odd.txt").write_text("Step = −2\n\ns,x,#,t\n", "utf-8")
    result = cli("check odd.txt --slip 1/4 --json")
    assert (result.json["title"], result.json["rows"], result.json["columns"]) == ("odd", 1, 4)
    assert result.json["tiles"] == [["start", "pit", "rock", "terminal"]]
    assert result.json["settings"].items() >= {"step": -2, "pit": -100, "terminal": 100, "slip": 0.25}.items()
    assert "no terminal can be reached" in result.err
    assert "S X X X X X X X X X X T" in cli("check").out
