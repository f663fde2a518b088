"""The card that says what each learner has found."""

from typing import NamedTuple

from pygame import Rect

from simulator.explain.standing import Summary, summaries
from simulator.ui.board.creatures import colours_of, draw_creature
from simulator.ui.drawing.widgets import Ui, rows, take_left, take_top
from simulator.ui.panels.data import PanelData

CREATURE, TALLEST_ROW, GAP = 44, 170, 3
MAIN_FACTS = 2


class Style(NamedTuple):
    headline: float  # type sizes
    facts: float
    between: str  # two facts

    def height(self, ui: Ui, summary: Summary, width: int) -> int:
        facts = ui.paragraph_height(self.between.join(summary.facts), self.facts, width) if summary.facts else 0
        return ui.paragraph_height(summary.headline, self.headline, width, bold=True) + ui.px(GAP) + facts


STYLES = [Style(*sizes, between) for sizes in ((21, 16), (18, 14), (16, 13)) for between in ("\n", "  ")]


def draw_standings(data: PanelData, ui: Ui, rect: Rect) -> None:
    """In the largest style that has room for the main facts. Further ones are added where they fit."""
    inside, found = ui.panel(rect), summaries(data.session.runners, data.verdicts)
    inside.inflate_ip(0, min(0, len(found) * ui.px(TALLEST_ROW) - inside.height))
    creatures = take_left(inside, ui.px(CREATURE), ui.px(12))
    places = rows(inside, [1] * len(found), ui.px(6))
    room = places[0].height

    def fits(style: Style, summary: Summary, facts: int) -> bool:
        return style.height(ui, summary._replace(facts=summary.facts[:facts]), inside.width) <= room

    style = next((style for style in STYLES if all(fits(style, each, MAIN_FACTS) for each in found)), STYLES[-1])
    for summary, place, colour in zip(found, places, colours_of(data.session.runners), strict=True):
        draw_creature(ui.canvas, (creatures.centerx, place.centery), ui.px(CREATURE / 2), colour)
        while summary.facts and not fits(style, summary, len(summary.facts)):
            summary.facts.pop()
        take_top(place, max(0, place.height - style.height(ui, summary, place.width)) // 2)
        take_top(place, ui.paragraph(summary.headline, place, style.headline, bold=True) - place.top, ui.px(GAP))
        ui.paragraph(style.between.join(summary.facts), place, style.facts, ui.theme.quiet)
