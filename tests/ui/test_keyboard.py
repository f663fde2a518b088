import sys
from types import SimpleNamespace

import pygame
import pytest
from pygame import KMOD_LSHIFT, KMOD_NUM, KMOD_RALT

from simulator.ui.window.keyboard import key_name


@pytest.mark.parametrize(
    ("key", "unicode", "scancode", "mod", "meant"),
    [
        (pygame.K_SLASH, "/", pygame.KSCAN_SLASH, KMOD_LSHIFT, "?"),
        (pygame.K_EQUALS, "=", pygame.KSCAN_EQUALS, KMOD_LSHIFT, "+"),
        (pygame.K_MINUS, "-", pygame.KSCAN_6, 0, "6"),  # French
        (pygame.K_RIGHTPAREN, ")", pygame.KSCAN_MINUS, 0, "-"),
        (pygame.K_a, "a", pygame.KSCAN_Q, 0, "a"),
        (pygame.K_PLUS, "+", pygame.KSCAN_1, 0, "1"),  # Czech
        (0xDF, "", pygame.KSCAN_MINUS, KMOD_LSHIFT, "?"),  # German
        (pygame.K_PLUS, "+", pygame.KSCAN_RIGHTBRACKET, 0, "+"),
        (pygame.K_8, "8", pygame.KSCAN_8, pygame.KMOD_LCTRL | KMOD_RALT, "["),
        (pygame.K_0, "=", pygame.KSCAN_0, KMOD_LSHIFT, "="),
        (0x439, "", pygame.KSCAN_Q, 0, "q"),  # Russian
        (0x445, "", pygame.KSCAN_LEFTBRACKET, 0, "["),
        (0x44A, "", pygame.KSCAN_RIGHTBRACKET, 0, "]"),
        (0x44B, "", pygame.KSCAN_S, pygame.KMOD_LCTRL, "ctrl+s"),
        (pygame.K_SEMICOLON, ";", pygame.KSCAN_Q, 0, "q"),  # Greek
        (pygame.K_r, "R", pygame.KSCAN_R, pygame.KMOD_CAPS, "r"),
        (pygame.K_s, "s", pygame.KSCAN_S, pygame.KMOD_LMETA, "ctrl+s"),  # macOS
        (pygame.K_KP_ENTER, "\r", pygame.KSCAN_KP_ENTER, 0, "return"),
        (pygame.K_KP_PLUS, "+", pygame.KSCAN_KP_PLUS, 0, "+"),
        (pygame.K_KP_8, "8", pygame.KSCAN_KP_8, KMOD_NUM, "8"),
        (pygame.K_KP_8, "8", pygame.KSCAN_KP_8, 0, "8" if sys.platform == "darwin" else "up"),
    ],
)
def test_keys_on_other_keyboards(user, key, unicode, scancode, mod, meant):
    assert key_name(SimpleNamespace(key=key, unicode=unicode, scancode=scancode, mod=mod)) == meant


def test_text_input_is_on_only_in_prompts(open_window, monkeypatch):
    calls = []
    monkeypatch.setattr(pygame.key, "start_text_input", lambda: calls.append("on"))
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: calls.append("off"))
    user = open_window().press("a", "escape", "e")
    assert calls == ["off"]
    user.press("f2")
    assert calls == ["off", "on"]
    user.press("escape")
    assert calls == ["off", "on", "off"]


def test_an_input_method_shows_what_it_composes_and_keeps_its_keys(user):
    user.press("e", "f2")
    user.send(pygame.TEXTEDITING, text="gake", start=4, length=0)
    assert user.press("backspace", "return", "escape").sees("gake")
    user.send(pygame.TEXTINPUT, text="崖")
    assert user.press("return").session.level.title == "崖"


def test_keys_struck_before_a_prompt_has_appeared_are_kept(user):
    user.press("e")
    for key, text in ((pygame.K_F2, ""), (pygame.K_h, "h"), (pygame.K_i, "i")):
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key, mod=0, unicode=text, scancode=0))
    assert user.wait(0).type("ll").session.level.title == "hill"


def test_the_key_that_opens_a_prompt_is_not_typed_into_it(user):
    assert "=" not in user.press("e", "4").hold("=").app.dialog.text
