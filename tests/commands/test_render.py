import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, ImageSequence

from simulator.commands.main import main
from simulator.ui.pictures import film
from simulator.ui.pictures.gif import gif_of
from simulator.ui.window.window import Window


@pytest.fixture(autouse=True)
def scratch(plain, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts_of(path):
    return [each.text for each in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_an_svg_holds_the_exact_values():
    assert main(["render", "book", "--alone", "-o", "book.svg"]) == 0
    assert {"0.645", "0.744", "0.848", "0.277"} <= set(texts_of("book.svg"))


@pytest.mark.parametrize("title", ["=1+1", "$x$", "<b>&amp; i"])
def test_a_title_stays_text(tmp_path, title):
    (tmp_path / "odd.txt").write_text(f"title: {title}\nS.T\n")
    assert main(["render", "odd.txt", "--episodes", "0", "-o", "odd.svg"]) == 0
    assert f"{title}: Q-learning" in texts_of("odd.svg")


def test_each_overlay_gives_another_png(tmp_path):
    choices = [["--overlay", name] for name in ("q", "v", "visits", "traces", "none")] + [
        ["--exact"],
        ["--no-paths"],
        ["--window"],
    ]
    pictures = set()
    for choice in choices:
        assert (
            main(["render", "--algorithm", "q-lambda", "--episodes", "3", "--width", "800", "-o", "a.png", *choice])
            == 0
        )
        with Image.open("a.png") as image:
            assert 700 < image.width <= 800
            pictures.add(image.tobytes())
    assert len(pictures) == len(choices)


def test_a_gif_has_a_frame_for_each_moment():
    assert main(["render", "--episodes", "40", "--frames", "5", "--width", "400", "-o", "a.gif"]) == 0
    with Image.open("a.gif") as image:
        assert image.n_frames == 5


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("-o a.jpg", ".png, .svg, .pdf or .gif"),
        ("-o missing/a.png --episodes 1e9", "cannot write"),
        ("-o a.png --overlay traces", "keeps no traces"),
        ("-o a.gif --frames 1000", "at most 500 frames"),
        ("-o a.svg --width 200 --episodes 1e9", "raise --width"),
    ],
)
def test_refusals_come_before_the_work_and_leave_no_file(words, reason, capsys, tmp_path):
    assert main(["render", *words.split()]) == 2
    assert reason in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_a_title_a_holding_and_a_stage():
    assert main(["render", "key-and-door", "--episodes", "1", "--holding", "1", "--title", "Mine", "-o", "a.svg"]) == 0
    assert {"Mine", "Shown holding key."} <= set(texts_of("a.svg"))
    assert main(["render", "blocking-maze", "--episodes", "0", "--stage", "2", "-o", "a.svg"]) == 0
    assert ", map 2: " in texts_of("a.svg")[0]


def test_a_gif_plays_back_what_went_in():
    frames = np.zeros((4, 20, 30, 3), np.uint8)
    frames[1:, 3:9, 4:8], frames[1:3, 15, 20] = (255, 0, 0), (0, 0, 255)
    with Image.open(io.BytesIO(gif_of((each, 100) for each in frames))) as image:
        played = [(np.asarray(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(image)]
    assert [length for _, length in played] == [100, 200, 100]
    assert np.array_equal([pixels for pixels, _ in played], frames[[0, 1, 3]])


@pytest.mark.parametrize("output", ["a.gif", "a.png"])
def test_the_window_ends_with_the_standings(output, tmp_path, monkeypatch):
    beats, draw = [], Window.draw
    monkeypatch.setattr(Window, "draw", lambda window: (beats.append(window.app.pace.telling), draw(window)))
    monkeypatch.setattr(film, "SLOW_MILLISECONDS", film.FAST_MILLISECONDS)
    (tmp_path / "ledge.txt").write_text("...\nSXT\n")
    assert main(["render", "ledge.txt", "--window", "--width", "400", "-o", output]) == 0
    assert beats[-1] == "result"
    assert {"cast", "event", "faster"} <= set(beats) if output == "a.gif" else len(beats) == 1
