"""Text as pixels, in Matplotlib's DejaVu Sans, or in pygame's own font where Matplotlib is not installed."""

import importlib.util
import re
import sys
import warnings
from functools import cache, lru_cache
from pathlib import Path
from unicodedata import normalize

import pygame

from simulator.ui.drawing.theme import Colour

# pygame's font draws boxes for these, and for most raised and lowered characters.
_SPELLED = str.maketrans(
    {"←": "<-", "→": "->", "↑": "Up", "↓": "Down", "↖": "NW", "↗": "NE", "↘": "SE", "↙": "SW", "↔": "<->", "↕": "|"}
    | {"′": "'", "∞": "inf", "≈": "~", "∇": "grad", "○": "o", "▶": ">", "◀": "<", "▲": "^", "▼": "v"}
)
_RAISED, _LOWERED = re.compile("[¹²³⁰-ⁿᵗ]+"), re.compile("[₀-ₜ]+")

# Neither font has Chinese, Japanese or Korean. These come with Windows, macOS or Linux.
_CHINESE = ("Microsoft YaHei", "Yu Gothic", "Arial Unicode MS", "Hiragino Sans GB", "Noto Sans CJK SC")
_KOREAN = ("Malgun Gothic", "Apple SD Gothic Neo", "Noto Sans CJK KR")
_SYSTEM_FONTS = {
    re.compile("[\u3130-\u318f\uac00-\ud7a3]"): _KOREAN,
    re.compile("[\u3000-\u9fff\uff01-\uff9f]"): _CHINESE,
}


@cache
def _dejavu() -> Path | None:
    found = importlib.util.find_spec("matplotlib")  # importing it would take longer than opening the window
    folder = Path(found.origin).parent / "mpl-data" / "fonts" / "ttf" if found and found.origin else None
    return folder if folder and (folder / "DejaVuSans-Bold.ttf").exists() else None


@cache
def _installed(families: tuple[str, ...]) -> str | None:
    with warnings.catch_warnings(action="ignore"):  # that it has none of them
        return pygame.font.match_font(families)


def _font_for(text: str, size: int, bold: bool) -> pygame.font.Font:
    wanted = next((families for script, families in _SYSTEM_FONTS.items() if script.search(text)), None)
    return _font(size, bold, _installed(wanted) if wanted else None)


@lru_cache(maxsize=96)
def _font(size: int, bold: bool, file: str | None) -> pygame.font.Font:
    pygame.font.init()
    pygame.register_quit(_font.cache_clear)  # other code may call pygame.quit(), and that closes every font
    if file:
        return pygame.font.Font(file, max(size, 4))
    if folder := _dejavu():
        return pygame.font.Font(folder / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"), max(size, 4))
    return pygame.font.Font(None, round(max(size, 4) * (1.54 if bold else 1.42)))


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)


def _drawable(text: str) -> str:
    """The text as this system spells it: with a Mac's name for Ctrl, and without what the font lacks."""
    text = printable(text).replace("Ctrl+", "Cmd+") if sys.platform == "darwin" else printable(text)
    if _dejavu():
        return text
    text = _RAISED.sub(lambda found: "^" + normalize("NFKC", found[0]), text.translate(_SPELLED))
    return _LOWERED.sub(lambda found: normalize("NFKC", found[0]), text)


def _render(text: str, size: int, colour: Colour, bold: bool) -> pygame.Surface:
    return _font_for(text, size, bold).render(_drawable(text) if text_width(text, size, bold) else " ", True, colour)


_words, _lines = lru_cache(4096)(_render), lru_cache(256)(_render)


def rendered(text: str, size: int, colour: Colour, bold: bool) -> pygame.Surface:
    """Long lines are large and seldom come again, so fewer of them are kept."""
    return (_words if len(text) <= 12 else _lines)(text, size, colour, bold)


@lru_cache(maxsize=4096)
def text_width(text: str, size: int, bold: bool = False) -> int:
    return _font_for(text, size, bold).size(_drawable(text))[0]


@lru_cache(maxsize=512)
def shortened(text: str, size: int, width: int, bold: bool = False) -> str:
    """The text, cut short with an ellipsis if it is wider than `width`."""
    kept = text = text[:400]
    while kept and (wide := text_width(text, size, bold)) > width:
        kept = kept[: min(len(kept) - 1, len(kept) * max(width, 0) // wide + 1)]
        text = kept.rstrip() + "…" if kept else ""
    return text


@lru_cache(maxsize=256)
def wrapped(text: str, size: int, width: int, bold: bool = False) -> tuple[str, ...]:
    lines: list[str] = []
    for paragraph in text[:2000].split("\n"):
        lines.append("")
        for word in (piece for whole in paragraph.split(" ") for piece in _pieces(whole, size, width, bold)):
            if lines[-1] and text_width(f"{lines[-1]} {word}", size, bold) > width:
                lines.append(word)
            else:
                lines[-1] = f"{lines[-1]} {word}".lstrip(" ")
    return tuple(lines)


def _pieces(word: str, size: int, width: int, bold: bool) -> list[str]:
    """A word that is wider than a line, such as a path, in pieces that fit."""
    if text_width(word, size, bold) <= width:
        return [word]
    pieces = [""]
    for letter in word:
        if pieces[-1] and text_width(pieces[-1] + letter, size, bold) > width:
            pieces.append("")
        pieces[-1] += letter
    return pieces
