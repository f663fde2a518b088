from xml.etree import ElementTree

import pytest
from PIL import Image

from simulator.commands.main import main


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
