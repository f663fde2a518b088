"""Format 1: what it means, and how it refuses."""

import copy
import json
import random
import tomllib
from pathlib import Path

import pytest

from simulator.commands.main import main
from simulator.errors import InputError
from simulator.lessons import moments
from simulator.lessons.facts import NAMES, Facts
from simulator.lessons.moments import EVENTS, play
from simulator.lessons.reader import load_lesson, parse_lesson, shipped_lessons
from simulator.settings import ALL_SETTINGS

pytestmark = pytest.mark.usefixtures("plain")
FIXTURE = Path(__file__).with_name("format-1.toml")
DOCS = (Path(__file__).parents[2] / "docs" / "lesson.md").read_text("utf-8")


def told(scene):
    return Facts(scene, play(scene)).fill(" | ".join([scene.heading, scene.caption, scene.answer, scene.working]))


def lesson_with(lines, path=Path("mine.toml")):
    return parse_lesson(f'format = 1\n[[scene]]\nheading = "One"\n[[scene]]\nheading = "Two"\n{lines}\n', path)


def test_format_1_keeps_its_meaning():
    planner, improved, typed, events, paths, by_hand = map(told, load_lesson(FIXTURE).scenes)
    assert planner == "A planner {in braces} | Value iteration: 3 sweeps, 0.785, right, 0.491, 20%, 0.518 |  | "
    assert "0.491 0.491 100% 0.00 0.848" in improved
    assert typed == "Typed and driven | [0, 0] right −2 8 2 1 0.5 1 | 1.5 −0.25 1.5 | "
    assert events.endswith("It is 0.25.")
    assert "none" not in events
    assert {"A", "B"} <= set(paths.split())
    assert "1.75 1.25" in by_hand


def test_the_docs_example_plays_and_every_name_is_documented():
    scenes = parse_lesson(DOCS.split("```toml\n")[1].split("```")[0], Path("docs.toml")).scenes
    assert "Q-learning gives 1.75, and SARSA 1.25." in [*map(told, scenes)][1]
    assert [name for name in NAMES if name not in ALL_SETTINGS and f"`{name}" not in DOCS] == []
    assert [name for name in EVENTS if f'"{name}"' not in DOCS] == []


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('captoin = "x"', "did you mean caption"),
        ("caption = 3", "caption must be text"),
        ("caption = oops", "not TOML"),
        ('caption = "{epsilom}"', "did you mean epsilon"),
        ('caption = "{v 9 0}"', r"to \[3, 11\]"),
        ('caption = "{q 0 0}"', "write it as"),
        ('caption = "{algorithm.__class__}"', "write it like"),
        ('caption = "a { b"', "give braces"),
        ('level = "clif"', "did you mean cliff"),
        ('level = "gone.txt"', "no file 'gone.txt'"),
        ('algorithms = ["mine.py"]', "algorithm must be"),
        ('settings = { policy = "arrows.txt" }', "policy must be"),
        ("settings = { epsilon = 2 }", "epsilon must be"),
        ("second = { slip = 0.1 }", "both share"),
        ('moment = "2000000 steps"', "past the limit"),
        ('moment = "settled"', "never settles"),
        ('moment = "new map"', "no new map"),
        ('moment = "fall"\nlevel = "book"\nalgorithms = ["value-iteration"]', "comes to no fall"),
        ("moment = { cell = [0, 0], values = [1, 2] }", "has 4 values"),
        ("moment = { cell = [3, 1], values = [1, 2, 3, 4] }", "no values"),
        ('hide = "update"\nlevel = "book"\nalgorithms = ["sarsa"]\nmoment = "1 step"', "changes nothing"),
        ('hide = "names"', "paths are the same"),
        ('settings = { alpha = 1 }\nexample = { table = { a = [1] }, experience = ["a", "a0", 1] }', "changes nothing"),
        ('example = { table = { a = [0] }, experience = ["a", "a0", 1] }', "step size"),
    ],
)
def test_a_mistake_is_named_with_its_scene(lines, message):
    with pytest.raises(InputError, match=rf"mine.toml: scene 2\b.*{message}"):
        play(lesson_with(lines).scenes[1])


def test_a_moment_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(moments, "MAX_STEPS", 100)
    with pytest.raises(InputError, match="more than 100 steps"):
        play(lesson_with('moment = "50 episodes"').scenes[1])


@pytest.mark.parametrize(("text", "message"), [("", "format = 1"), ("format = 2", "upgrade"), ("format = 1", "scenes")])
def test_a_file_that_is_no_lesson(text, message):
    with pytest.raises(InputError, match=message):
        parse_lesson(text, Path("mine.toml"))


def test_a_level_beside_the_lesson(tmp_path):
    (tmp_path / "row.txt").write_text("S..T\n")
    assert lesson_with('level = "row.txt"', tmp_path / "mine.toml").scenes[1].setup.level.shape == (1, 4)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


def places_in(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places_in(value[key])


def test_a_damaged_lesson_plays_or_is_refused(monkeypatch):
    monkeypatch.setattr(moments, "MAX_STEPS", 150)
    rng, whole, played = random.Random(0), tomllib.loads(FIXTURE.read_text("utf-8")), 0
    odd = [0, -1, 10**30, 1e308, float("nan"), True, "", "\0.txt", "{", [], {}, [[]], [-1, 99], "td0", "double-q"]
    odd += [holder[key] for holder, key in places_in(whole)]
    for _ in range(500):
        table = copy.deepcopy(whole | {"scene": [rng.choice(whole["scene"])]})
        holder, key = rng.choice(list(places_in(table)))
        holder[key] = copy.deepcopy(rng.choice(odd))
        if rng.random() < 0.3:
            del holder[key]
        text = "\n".join(f"{key} = {as_toml(value)}" for key, value in table.items())
        if rng.random() < 0.2:
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice('"{}[]\n\\9-. ') + text[at + 1 :]
        try:
            played += len([told(scene) for scene in parse_lesson(text, Path("mine.toml")).scenes])
        except InputError as error:
            assert str(error).startswith("mine.toml: ")
    assert 50 < played < 450


def test_the_list_has_a_line_for_each_with_its_name_first(capsys):
    assert main(["lesson"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == list(shipped_lessons())


def test_slides_have_a_page_for_each_answer_and_replace_no_input(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = 'format = 1\n[[scene]]\nheading = "Ask $x^$"\nanswer = "Told"\nlevel = "book"\n'
    Path("odd.pdf").write_text(text)
    assert main(["lesson", "odd.pdf", "-o", "odd.pdf"]) == main(["lesson", "odd.pdf", "-o", "odd.png"]) == 2
    assert (Path("odd.pdf").read_text(), "is the input" in capsys.readouterr().err) == (text, True)
    assert main(["lesson", "odd.pdf", "-o", "slides.pdf"]) == 0
    assert Path("slides.pdf").read_bytes().count(b"/Type /Page ") == 2
