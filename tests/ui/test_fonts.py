import ast
import sys
from pathlib import Path

import pygame
import pygame.freetype
import pytest

from simulator.ui.drawing import fonts

ROOT = Path(__file__).parents[2]
NEVER_DRAWN = ("simulator/world/format", "simulator/reports", "simulator/ui/drawing/fonts.py")


def texts_in(path):
    source = path.read_text(encoding="utf-8")
    if path.suffix != ".py":
        return [source]
    nodes = ast.walk(ast.parse(source))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


@pytest.fixture(scope="module")
def characters():
    """All that the program, the levels and the lessons might have the window draw."""
    paths = [path for each in ("simulator/**/*.py", "algorithms/**/*.py", "levels/**/*.t*") for path in ROOT.glob(each)]
    drawn = [path for path in paths if not path.relative_to(ROOT).as_posix().startswith(NEVER_DRAWN)]
    return "".join({each for path in drawn for text in texts_in(path) for each in text} | {*"⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉"})


@pytest.mark.parametrize("name", ["DejaVuSans.ttf", "DejaVuSans-Bold.ttf", None])
def test_each_font_has_every_character_that_it_is_given(characters, monkeypatch, name):
    pygame.freetype.init()
    font = pygame.freetype.Font(name and fonts._dejavu() / name, 12)
    if name is None:
        monkeypatch.setattr(fonts, "_dejavu", lambda: None)
    assert {each for each in fonts._drawable(characters) if font.get_metrics(each) == [None]} == set()


def test_the_fallback_font_keeps_a_power_a_power(monkeypatch):
    monkeypatch.setattr(fonts, "_dejavu", lambda: None)
    assert fonts._drawable("10⁻¹⁵ γᵗ R₁₂ S′") == "10^−15 γ^t R12 S'"


def test_a_mac_is_shown_cmd(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert fonts._drawable("Ctrl+Z brings it back") == "Cmd+Z brings it back"
