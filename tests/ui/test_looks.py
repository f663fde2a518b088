"""Numbers are written well, and no input breaks the window."""

import math

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from algorithms.methods import METHODS
from simulator.explain.charts import Chart
from simulator.explain.numbers import brief, count, number
from simulator.ui.board.creatures import method_colours
from simulator.ui.drawing import fonts
from simulator.ui.drawing.theme import GREENS, MAGNITUDES, THEMES, luminance
from simulator.ui.panels.chart import Series, draw_chart
from tests.ui.monkey import run_monkey


def test_drawing_only_what_changed_gives_the_same_picture(user):
    user.learn(300).press("+", "+")
    for cell in range(12):
        user.wait(0.1).move(user.at(cell % 4, cell))
    user.move((0, 0))
    user.window.boards._next_refresh = 0
    patched = pygame.image.tobytes(user.wait(0).window.ui.canvas.surface, "RGB")
    user.words()
    assert pygame.image.tobytes(user.window.ui.canvas.surface, "RGB") == patched


@pytest.mark.parametrize(("size", "numbers"), [((1280, 720), True), ((360, 400), False)])
def test_numbers_give_way_to_colour(user, size, numbers):
    user.learn(300).resize(size)
    assert any(each.text[-1:].isdigit() for each in user.window.boards._boards[0].labels) == numbers


def test_numbers_as_written():
    assert [number(-0.0001, 2), number(-1.5, 1), number(math.nan, 1), number(-math.inf, 1)] == [
        "0.00",
        "−1.5",
        "none",
        "−∞",
    ]
    assert [brief(100.0, signed=True), brief(0.04), brief(-1e100), count(1500), count(2e9)] == [
        "+100",
        "0.04",
        "−1e100",
        "1.5k",
        "2G",
    ]


@settings(derandomize=True, max_examples=200, database=None)
@given(st.floats(), st.integers(0, 300))
def test_any_number_is_written_without_nan(value, decimals):
    text = number(value, decimals) + brief(value) + count(value)
    assert "nan" not in text


def test_scales_are_ordered_by_lightness_and_text_stands_out():
    assert sorted(GREENS, key=luminance) == list(GREENS)
    assert sorted(MAGNITUDES[8:], key=luminance, reverse=True) == list(MAGNITUDES[8:])
    runners = {colour for name in METHODS for colour in method_colours([name, name])}
    for theme in THEMES.values():
        for ink in (theme.ink, theme.quiet, theme.accent, theme.warning, *map(theme.legible, runners)):
            dark, light = sorted((luminance(ink), luminance(theme.panel)))
            assert (light + 0.05) / (dark + 0.05) >= 4.2


def test_pygames_own_font_gets_no_symbol_that_it_lacks(monkeypatch):
    monkeypatch.setattr(fonts, "_dejavu", lambda: None)
    assert fonts._drawable("Q₁(S′) ← ∞\0") == "Q1(S') <- inf "


def test_a_monkey_breaks_nothing(open_window):
    _, seen = run_monkey(350, seed=0)
    assert len(seen) >= 10


def test_a_curve_runs_off_the_chart_rather_than_along_its_edge(user):
    ui, x, red = user.window.ui, np.arange(80.0), (255, 0, 0)
    ui.canvas.surface.fill((0, 0, 0))
    axes = draw_chart(
        ui, pygame.Rect(0, 0, 800, 300), [Series("", red, x, np.where(x < 9, -1e4, x))], "episodes", Chart("")
    )
    pixels = pygame.surfarray.array3d(ui.canvas.surface).astype(int)
    drawn = np.flatnonzero((pixels[..., 0] > pixels[..., 1] + 60).any(axis=1))
    assert drawn.min() >= axes.across(x)[8]
