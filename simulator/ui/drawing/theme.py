"""Colours. Scales run from dark to light and the learners are orange and blue, to suit colour-blind viewers."""

from typing import NamedTuple

import numpy as np

Colour = tuple[int, int, int]


def mix(one: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(one, other, strict=True))
    return red, green, blue


def luminance(colour: Colour) -> float:
    red, green, blue = (float((channel / 255) ** 2.2) for channel in colour)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(one: Colour, other: Colour) -> float:
    dark, light = sorted((luminance(one), luminance(other)))
    return (light + 0.05) / (dark + 0.05)


# The terms of an equation, on the map.
REWARD, READ, CHANCE, WRITTEN = (255, 210, 62), (228, 152, 248), (112, 216, 240), (255, 255, 255)


class Theme(NamedTuple):
    page: Colour
    panel: Colour
    raised: Colour
    ink: Colour
    quiet: Colour
    accent: Colour
    warning: Colour
    reward: Colour  # the terms of an equation, as text on a panel
    read: Colour
    chance: Colour
    written: Colour

    def legible(self, colour: Colour) -> Colour:
        """A colour of the map, such as a runner's, made lighter or darker until it reads as text on a panel."""
        while contrast(colour, self.panel) < 5:
            colour = mix(colour, self.ink, 0.06)
        return colour


THEMES = {
    "dark": Theme(
        page=(16, 20, 28),
        panel=(28, 34, 46),
        raised=(50, 60, 78),
        ink=(232, 237, 245),
        quiet=(156, 169, 190),
        accent=(124, 200, 255),
        warning=(255, 170, 120),
        reward=REWARD,
        read=READ,
        chance=CHANCE,
        written=WRITTEN,
    ),
    "light": Theme(
        page=(255, 255, 255),
        panel=(237, 241, 246),
        raised=(210, 218, 230),
        ink=(18, 24, 34),
        quiet=(76, 88, 106),
        accent=(0, 96, 176),
        warning=(176, 52, 0),
        reward=(138, 100, 0),
        read=(146, 40, 184),
        chance=(0, 114, 140),
        written=(18, 24, 34),
    ),
}

# The map looks the same in both themes.
ORANGE, BLUE, TEAL, INDIGO, ROSE = (228, 86, 8), (28, 100, 228), (0, 118, 134), (76, 62, 176), (210, 38, 104)
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
MAP_INK = (14, 30, 16)
GRASS, TRODDEN = (86, 146, 82), (118, 170, 100)
ROCK, EARTH, WOOD = (132, 139, 150), (112, 78, 48), (150, 98, 50)
GOAL, LESSER_GOAL, DEAD_END, DANGER = (250, 200, 62), (196, 150, 104), (72, 80, 96), (106, 46, 64)
ICE, WATER = (206, 232, 244), (18, 54, 96)
PIT_INK = (186, 192, 204)
WRONG = (128, 0, 72)

SHADES = 24


def _ramp(*stops: Colour, shades: int = SHADES) -> tuple[Colour, ...]:
    along = np.linspace(0, len(stops) - 1, shades)
    channels = [
        np.interp(along, range(len(stops)), channel).round().astype(int) for channel in zip(*stops, strict=True)
    ]
    return tuple((int(red), int(green), int(blue)) for red, green, blue in zip(*channels, strict=True))


GREENS = _ramp((104, 164, 88), (152, 200, 102), (204, 228, 134), (246, 248, 184))
PLUMS = _ramp((84, 112, 122), (88, 88, 126), (80, 56, 110), shades=8)  # further and further below zero
MAGNITUDES = _ramp((198, 230, 164), (250, 232, 150), (226, 146, 96), (124, 52, 104))


def ink_on(colour: Colour) -> Colour:
    return MAP_INK if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 112 else WHITE
