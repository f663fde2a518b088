import io
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pygame
import pytest
from PIL import Image

from simulator import api
from simulator.world.loading import shipped_levels

pytestmark = [pytest.mark.usefixtures("plain"), pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture
def texts(tmp_path):
    def of(subject, **options):
        api.render(subject, **options).save(tmp_path / "a.svg")
        return [each.text for each in ElementTree.parse(tmp_path / "a.svg").iter("{http://www.w3.org/2000/svg}text")]

    return of


def test_a_picture_has_a_title_coordinates_a_colour_bar_and_the_values(texts):
    solved = api.solve("book")
    assert {"<b>$x$", "2", "3", "value", "0.25", "0.85", "0.645", "0.277"} <= {*texts(solved, title="<b>$x$")}
    assert not {"value", "0.645"} & {*texts(solved, overlay="policy")}


def test_q_writes_every_number_of_a_run(texts):
    learned = api.train(api.parse_level("S..\n..T"), episodes=300, alpha=1, epsilon=1)
    numbers = [float(each) for each in texts(learned, overlay="q") if each.isdigit()]
    for value, times in zip(*np.unique(learned.q[np.isfinite(learned.q)], return_counts=True), strict=True):
        assert numbers.count(value) >= times


def test_holdings_and_stages(texts):
    solved = api.solve("key-and-door")
    assert "Shown holding key." in texts(solved, holding=1)
    assert f"{solved.values_by_holding[1, 0, 2]:g}" in texts(solved, holding=1)
    first, second = (api.render("shortcut-maze", stage=each, title="Maze").pixels for each in (1, 2))
    assert (first != second).any()


@pytest.mark.parametrize("name", shipped_levels())
def test_every_level_and_its_results_show_in_a_cell(name):
    for subject in (api.load_level(name), api.solve(name), api.train(name, episodes=1, max_steps=20)):
        png, shown = subject._repr_png_()
        assert Image.open(io.BytesIO(png)).width >= shown["width"] == 700


@pytest.mark.parametrize("algorithm", ["td0", "actor-critic", "q-iteration", "policy-iteration", "double-q"])
@pytest.mark.parametrize("tables", [True, False])
def test_any_kind_of_run(algorithm, tables):
    learned = api.train("book", algorithm=algorithm, episodes=5, tables=tables)
    assert api.render(learned, width=400).pixels.shape[1] <= 400


def test_a_comparison_shows_in_a_cell():
    assert api.compare("book", runs=2, episodes=5)._repr_png_()[0].startswith(b"\x89PNG")


def test_a_pdf_is_made_of_shapes_and_text(tmp_path):
    api.render(api.solve("book"), title=r"$\nonsense{$").save(tmp_path / "a.pdf")
    written = (tmp_path / "a.pdf").read_bytes()
    assert written.startswith(b"%PDF") and b"/FontFile2" in written and b"/Subtype /Image" not in written


def test_pictures_survive_another_librarys_quit():
    picture = api.render(api.solve("book"), width=500)
    before = picture.pixels
    pygame.quit()
    assert np.array_equal(picture.pixels, before)
    assert api.render("book", title="Words not yet drawn").pixels.any()


def test_importing_the_api_imports_no_pygame():
    code = "import sys, simulator.api; assert not {'pygame', 'matplotlib'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[1], check=True)


@pytest.mark.parametrize(
    "call",
    [
        lambda: api.render(3),
        lambda: api.render("book", overlay="q"),
        lambda: api.render("book", holding=1),
        lambda: api.render("book", stage=2),
        lambda: api.render("book", width=50),
        lambda: api.render("book", theme=None),
        lambda: api.render("book", title=3),
        lambda: api.render("book", unknown=3),
        lambda: api.render(api.solve("book"), overlay="visits"),
        lambda: api.render(api.solve("book"), stage=1),
        lambda: api.render("book").save("a.jpg"),
        lambda: api.render("book").save("missing/a.png"),
        lambda: api.render("book").save(None),
        lambda: api.Look(unknown=1),
    ],
)
def test_bad_arguments(call):
    with pytest.raises(api.InputError):
        call()
