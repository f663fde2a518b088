import csv
import json
import statistics
from pathlib import Path
from xml.etree import ElementTree

import pytest

from simulator.experiments import experiment

pytestmark = pytest.mark.usefixtures("plain")

SHORT = "compare book --episodes 6 --runs 3"


def rows_of(name):
    return list(csv.DictReader(Path(name).read_text("utf-8").splitlines()))


def test_each_combination_that_differs_in_effect_runs_once(cli):
    found = cli(f"{SHORT} --algorithm sarsa,q-lambda --lambda 0 0.5 --step -1e-2 --json").json
    labels = [variant["label"] for variant in found["variants"]]
    assert labels == ["SARSA", "Watkins's Q(λ), lambda 0", "Watkins's Q(λ), lambda 0.5"]
    assert {variant["settings"]["step"] for variant in found["variants"]} == {-0.01}


def test_results_do_not_depend_on_jobs(cli):
    assert cli(f"{SHORT} --slip 0 0.3 --jobs 1 --json").json == cli(f"{SHORT} --slip 0 0.3 --jobs 4 --json").json


def test_the_record_is_enough_to_repeat_a_run(cli):
    found = cli(f"{SHORT} --algorithm dyna-q --slip 0.1 0.3 --seed 7 --json").json
    Path("again.txt").write_text(found["level"], "utf-8")
    variant = found["variants"][1]
    flags = " ".join(f"--{name} {value}" for name, value in variant["settings"].items())
    again = cli(f"train again.txt {flags} --episodes {found['episodes']} --runs {found['runs']} --json").json
    assert [(run["seed"], run["steps"]) for run in again["runs"]] == [(r["seed"], r["steps"]) for r in variant["runs"]]


def test_the_interval_is_students(cli):
    variant = cli(f"{SHORT} --last 4 --json").json["variants"][0]
    scores = [run["mean_steps"] for run in variant["runs"]]
    mean, margin = statistics.mean(scores), 4.302653 * statistics.stdev(scores) / 3**0.5
    assert variant["scores"]["steps"] == pytest.approx({"mean": mean, "low": mean - margin, "high": mean + margin})
    assert statistics.mean(variant["curves"]["steps"]["mean"][2:]) == pytest.approx(mean)
    assert cli("compare book --episodes 2 --runs 1 --json").json["variants"][0]["scores"]["steps"]["low"] is None


def test_prediction_is_scored_by_its_error(cli):
    line = "random-walk --algorithm td0 --alpha 0.1 --initial-q 0.5 --json"
    curve = cli(f"compare {line} --episodes 9 --runs 1").json["variants"][0]["curves"]["error"]["mean"]
    for episodes in (1, 9):
        values = cli(f"train {line} --episodes {episodes} --tables").json["runs"][0]["v"][0][1:-1]
        error = statistics.mean((v - k / 6) ** 2 for k, v in enumerate(values, 1)) ** 0.5
        assert curve[episodes - 1] == pytest.approx(error)


def test_csv_is_tidy(cli):
    variants = cli(f"{SHORT} --json -o episodes.csv").json["variants"]
    rows = rows_of("episodes.csv")
    assert [float(row["steps_mean"]) for row in rows] == [n for v in variants for n in v["curves"]["steps"]["mean"]]
    assert (rows[-1]["algorithm"], rows[-1]["episode"], rows[-1]["first_seed"]) == ("sarsa", "6", "0")
    cli(f"{SHORT} --per run -o runs.csv")
    assert [row["seed"] for row in rows_of("runs.csv")] == list("012012")


@pytest.mark.parametrize(("title", "plot"), [("=1+1", "curves"), ("$x^$", "sweep --first 2"), ("<b>", "timeline")])
def test_a_title_stays_text(cli, title, plot):
    Path("level.txt").write_text(f"title: {title}\nS.T\n")
    line = f"compare level.txt --episodes 3 --runs 2 --alpha 0.5 decay --plot {plot} -o out.csv out.svg"
    assert cli(line).status == 0
    assert rows_of("out.csv")[0]["title"] == title.replace("=", "'=")
    assert title in ElementTree.parse("out.svg").getroot().itertext()


def test_figure_formats(cli):
    assert cli(f"{SHORT} --smooth 4 -o a.png -o a.PDF").status == 0
    assert (Path("a.png").read_bytes()[1:4], Path("a.PDF").read_bytes()[1:4]) == (b"PNG", b"PDF")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-o nowhere/out.csv", "cannot write"),
        ("-o out.xlsx", "must end in"),
        ("-o level.csv", "is the input"),
        ("--runs 1e5 --episodes 1000", "the limit is"),
        ("--seed 1,2,3,4,5,6 --slip 0,.1,.2,.3,.4,.5 --step 1,2,3,4,5,6", "combinations"),
        ("--plot sweep", "several values"),
        ("--ylim 1 -1", "ylim"),
        ("--algorithm value-iteration --metric return", "no episodes"),
    ],
)
def test_refusals_come_before_the_work(cli, monkeypatch, flags, words):
    monkeypatch.setattr(experiment.Experiment, "work", lambda *_: pytest.fail("the work began"))
    Path("level.csv").write_text("S,.,T\n")
    assert words in cli(f"compare level.csv {flags}").refusal


def test_ctrl_c_keeps_the_finished_runs(cli, monkeypatch):
    work = experiment.Experiment.work

    def interrupted(self, *arguments):
        if self.results:
            raise KeyboardInterrupt
        return work(self, *arguments)

    whole = cli(f"{SHORT} --json").json
    monkeypatch.setattr(experiment.Experiment, "work", interrupted)
    assert cli(f"{SHORT} --jobs 1 -o part.json").status == 130
    part = json.loads(Path("part.json").read_text())
    assert not part["complete"]
    assert [variant["runs"] for variant in part["variants"]] == [variant["runs"][:1] for variant in whole["variants"]]
