import errno
import signal
import tempfile
from pathlib import Path

import pytest

from simulator import api
from simulator.experiments.comparison import Comparison
from simulator.session.learner import Learner
from simulator.session.snapshot.file import load_snapshot

pytestmark = pytest.mark.usefixtures("plain")

BRIEF = "--runs 2 --episodes 2"
SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def episodes_in(name):
    return load_snapshot(Path(name)).session().runners[0].counters.episodes


def during_training(monkeypatch, act):
    advance = Learner.advance

    def after_acting(*given):
        act()
        return advance(*given)

    monkeypatch.setattr(Learner, "advance", after_acting)


def lock(monkeypatch, *names):
    """As Windows does to a file that another program has open. Without names, every file is locked."""
    replace = Path.replace

    def refusing(draft, target):
        if not names or Path(target).name in names:
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refusing)


def test_another_run_is_replaced_only_by_force(cli):
    cli("train --episodes 9 --save long.cliffwalk")
    cli("train --episodes 1 --save short.cliffwalk")
    for line in ("train", "train --resume short.cliffwalk", "train short.cliffwalk"):
        assert "--force" in cli(f"{line} --episodes 1 --save long.cliffwalk").refusal
    assert episodes_in("long.cliffwalk") == 9
    assert cli("train --resume long.cliffwalk --episodes 1 --save ./long.cliffwalk").status == 0
    assert episodes_in("long.cliffwalk") == 10
    assert cli("train --episodes 2 --save long.cliffwalk --force").status == 0
    assert episodes_in("long.cliffwalk") == 2


def test_force_replaces_nothing_but_a_snapshot(cli):
    for name, text in (("level.txt", "S.T\n"), ("notes.cliffwalk", "my notes")):
        Path(name).write_text(text)
        assert name in cli(f"train --episodes 1 --save {name} --force").refusal
        assert Path(name).read_text() == text


def test_a_file_saved_during_the_run_is_kept(cli, monkeypatch):
    during_training(monkeypatch, lambda: Path("run.cliffwalk").write_text("another run"))
    assert "wrote run-2.cliffwalk instead" in cli("train --episodes 3 --save run.cliffwalk").err
    assert (Path("run.cliffwalk").read_text(), episodes_in("run-2.cliffwalk")) == ("another run", 3)


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_saves_a_run_that_can_go_on(cli, monkeypatch, number):
    unbroken, usual = cli("train --episodes 5 --tables --json").json, signal.getsignal(number)
    with monkeypatch.context() as patched:
        during_training(patched, lambda: signal.raise_signal(number))
        assert cli("train --episodes 5 --save run.cliffwalk").status == 128 + number
    assert signal.getsignal(number) == usual
    assert cli("train run.cliffwalk --episodes 5 --tables --json").json == unbroken


@pytest.mark.parametrize("number", SIGNALS)
def test_a_signal_keeps_the_finished_runs_of_a_comparison(cli, monkeypatch, number):
    run = Comparison.run

    def signalled(comparison, jobs, progress):
        run(comparison, jobs)
        signal.raise_signal(number)
        progress(1, 1)

    monkeypatch.setattr(Comparison, "run", signalled)
    assert cli(f"compare {BRIEF} -o out.csv").status == 128 + number
    assert "sarsa" in Path("out.csv").read_text().lower()


@pytest.mark.parametrize(
    ("line", "name", "text"),
    [
        ("compare -o out.json my.csv", "my.csv", "S,.,T\n"),
        ("compare maze -o my.csv", "my.csv", "S,.,T\n"),
        ("compare my.csv -o my.csv", "my.csv", "S,.,T\n"),
        ("compare -o out.json my.csv --legend 'w: rock'", "my.csv", "S,w,T\n"),
        ("compare -o out.json my.csv", "my.csv", "2,0,0\n0,1,3\n"),
        ("render -o my.svg", "my.svg", "S.T\n"),
    ],
)
def test_no_output_replaces_a_level(cli, line, name, text):
    Path(name).write_text(text)
    assert name in cli(line).refusal
    assert [(each.name, each.read_text()) for each in Path().iterdir()] == [(name, text)]


def test_no_output_replaces_the_snapshot_that_it_is_made_from(cli):
    cli("train --episodes 1 --save run.png")
    assert "is the input" in cli("render --resume run.png -o run.png").refusal


@pytest.mark.parametrize("per", ["episode", "run"])
def test_earlier_results_are_replaced(cli, per):
    for names in ("out.csv out.json", "out.csv out.json", "out.json out.csv"):
        assert cli(f"compare {BRIEF} --per {per} -o {names}").status == 0
    assert sorted(each.name for each in Path().iterdir()) == ["out.csv", "out.json"]


def test_the_api_keeps_a_level_and_renames_a_locked_output(cli, monkeypatch):
    comparison = api.compare("cliff", runs=2, episodes=2)
    Path("my.csv").write_text("S,.,T\n")
    with pytest.raises(api.InputError, match="is a level"):
        api.save(comparison, "my.csv")
    lock(monkeypatch, "out.csv")
    with pytest.warns(UserWarning, match="wrote out-2.csv instead"):
        api.save(comparison, "out.csv")
    assert sorted(each.name for each in Path().iterdir()) == ["my.csv", "out-2.csv"]


@pytest.mark.parametrize(
    ("line", "name", "shown"),
    [
        (f"compare {BRIEF} -o", "out.csv", "SARSA"),
        ("render --episodes 1 -o", "out.svg", "out-3.svg"),
        ("train --episodes 1 --save", "out.cliffwalk", "Q-learning"),
    ],
)
def test_a_locked_output_is_written_under_another_name(cli, monkeypatch, line, name, shown):
    taken, free = (Path(name.replace(".", f"-{number}.")) for number in (2, 3))
    taken.write_text("mine")
    lock(monkeypatch, name)
    result = cli(f"{line} {name}")
    assert (result.status, taken.read_text()) == (0, "mine")
    assert shown in result.out
    assert f"Access is denied; wrote {free} instead" in result.err
    assert free.stat().st_size > 100


def test_results_outlive_their_folder(cli, monkeypatch, tmp_path):
    Path("gone").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    during_training(monkeypatch, lambda: Path("gone").exists() and Path("gone").rmdir())
    assert cli("train --episodes 2 --save gone/run.cliffwalk").status == 0
    assert episodes_in("run-2.cliffwalk") == 2


@pytest.mark.parametrize("line", [f"compare {BRIEF} -o out.csv", "train --episodes 1 --save run.cliffwalk"])
def test_results_are_printed_even_if_nothing_can_be_written(cli, monkeypatch, line):
    lock(monkeypatch)
    result = cli(line)
    assert (result.status, "Q-learning" in result.out, "Access is denied" in result.err) == (2, True, True)
