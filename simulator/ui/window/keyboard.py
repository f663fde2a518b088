"""Names the keys, on any keyboard layout.

Text input is off outside prompts, or an input method would swallow the letters. SDL then reports only where a key is
and what it types by itself, not what it types with Shift or AltGr.
"""

import sys
from string import ascii_lowercase, digits

import pygame

_SYMBOLS = frozenset("+-=?[]" + digits)
_NAMES = {"enter": "return", "page up": "pageup", "page down": "pagedown"}

# What an American keyboard has in each place.
_TOP_ROW = dict(enumerate("1234567890", pygame.KSCAN_1))
_AMERICAN = dict(enumerate(ascii_lowercase, pygame.KSCAN_A)) | dict(enumerate("-=[]", pygame.KSCAN_MINUS))

_KEYPAD = {f"[{each}]": each for each in "+-" + digits} | {"equals": "="}
_WITHOUT_NUM_LOCK = dict(zip("12346789", "end down pagedown left right home up pageup".split(), strict=True))  # noqa: SIM905

# Where the common layouts have the symbols, by place or by what the key types alone.
_WITH_SHIFT = {"=": "+", "/": "?", ",": "?", pygame.KSCAN_MINUS: "?"}
_WITH_ALTGR = {pygame.KSCAN_8: "[", pygame.KSCAN_9: "]", pygame.KSCAN_5: "[", pygame.KSCAN_MINUS: "]"}


def key_name(event: pygame.event.Event) -> str:
    """Such as `q`, `shift+r`, `ctrl+s`, `up` or `+`. Cmd counts as Ctrl."""
    control = event.mod & (pygame.KMOD_CTRL | pygame.KMOD_META) and not event.mod & pygame.KMOD_ALT
    if not control and (symbol := _symbol_with_modifier(event)):
        return symbol
    return "ctrl+" * bool(control) + "shift+" * bool(event.mod & pygame.KMOD_SHIFT) + _name_alone(event)


def _name_alone(event: pygame.event.Event) -> str:
    """A key that types nothing that the window uses, such as й, stands for the American key in its place."""
    name = pygame.key.name(event.key)
    if sign := _KEYPAD.get(name):
        locked = event.mod & pygame.KMOD_NUM or sys.platform == "darwin"  # a Mac has no NumLock
        return sign if locked else _WITHOUT_NUM_LOCK.get(sign, sign)
    if event.scancode in _TOP_ROW:
        return _TOP_ROW[event.scancode]
    if name in _SYMBOLS or (name.isascii() and name[:1].isalpha()):
        return _NAMES.get(name, name)
    return _AMERICAN.get(event.scancode, name)


def _symbol_with_modifier(event: pygame.event.Event) -> str | None:
    name, shift = pygame.key.name(event.key), event.mod & pygame.KMOD_SHIFT
    if not (shift or event.mod & (pygame.KMOD_ALT | pygame.KMOD_MODE)) or name in _KEYPAD:
        return None
    if event.unicode in _SYMBOLS and event.unicode != name:  # a browser does report what was typed
        return str(event.unicode)
    if not shift:
        return _WITH_ALTGR.get(event.scancode)
    if event.scancode == pygame.KSCAN_0:  # = on German, Italian, Nordic and Spanish keyboards; 0 on French ones
        return None if _has_key(pygame.K_EQUALS) else "="
    return _WITH_SHIFT.get(name) or _WITH_SHIFT.get(event.scancode)


def _has_key(key: int) -> bool:
    """Whether the layout has a key that types this by itself."""
    return pygame.key.ScancodeWrapper([False] + [True] * 511)[key]  # looks up its place, which is 0 if it has none
