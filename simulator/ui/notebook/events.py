"""The page's events as pygame's."""

from typing import Any

import pygame
from pygame.event import Event

Message = dict[str, Any]

_KEYS = {
    "ArrowUp": pygame.K_UP,
    "ArrowDown": pygame.K_DOWN,
    "ArrowLeft": pygame.K_LEFT,
    "ArrowRight": pygame.K_RIGHT,
    "Enter": pygame.K_RETURN,
    **{name: getattr(pygame, f"K_{name.upper()}") for name in ("Tab", "Escape", "Backspace", "Delete", "Home", "End")},
    **{name: getattr(pygame, f"K_{name.upper()}") for name in ("PageUp", "PageDown", *(f"F{n}" for n in range(1, 13)))},
}
_BUTTONS = {"pointerdown": pygame.MOUSEBUTTONDOWN, "pointerup": pygame.MOUSEBUTTONUP}
_PLAIN = {"blur": pygame.WINDOWFOCUSLOST, "pointerleave": pygame.WINDOWLEAVE}


def pygame_events(event: Message, pointer: tuple[int, int]) -> list[Event]:
    """`pointer` is the position of the pointer before this event."""
    kind = event["type"]
    if kind == "keydown":  # a browser may keep a key's release to itself, but it says which presses are repeats
        return [Event(pygame.WINDOWFOCUSLOST)] * (not event["repeat"]) + _key(event)
    if kind in _PLAIN:
        return [Event(_PLAIN[kind])]
    at = event["x"], event["y"]
    moved = Event(pygame.MOUSEMOTION, pos=at, rel=(at[0] - pointer[0], at[1] - pointer[1]))
    if kind == "wheel":
        return [moved, Event(pygame.MOUSEWHEEL, y=event["up"])]
    return [moved, Event(_BUTTONS[kind], pos=at, button=event["button"] + 1)] if kind in _BUTTONS else [moved]


def _key(event: Message) -> list[Event]:
    name, place = event["key"], event["code"]
    text = name if len(name) == 1 else ""
    if not (text or name in _KEYS):
        return []
    key = _KEYS.get(name) or (ord(text.lower()) if text.isascii() else pygame.K_UNKNOWN)
    scancode = pygame.KSCAN_A + ord(place[3]) - ord("A") if place.startswith("Key") else 0
    mod = pygame.KMOD_CTRL * event["control"] | pygame.KMOD_SHIFT * event["shift"] | pygame.KMOD_ALT * event["alt"]
    return [Event(pygame.KEYDOWN, key=key, scancode=scancode, mod=mod, unicode=text)]
