"""The card that says what each learner has found."""

from pygame import Rect

from simulator.explain.standing import Summary, summaries
from simulator.ui.board.creatures import colours_of, draw_creature
from simulator.ui.drawing.widgets import Ui, rows, take_left
from simulator.ui.panels.data import PanelData

HEADLINE_SIZES, FACT_SIZES = (21, 18, 16), (16, 14, 13)
CREATURE, TALLEST_ROW, AIR = 44, 170, 8


def draw_standings(data: PanelData, ui: Ui, rect: Rect) -> None:
    inside, found = ui.panel(rect), summaries(data.session.runners, data.verdicts)
    inside.inflate_ip(0, min(0, len(found) * ui.px(TALLEST_ROW) - inside.height))
    creatures = take_left(inside, ui.px(CREATURE), ui.px(12))
    places = rows(inside, [1] * len(found), 0)
    sizes = _sizes(ui, found, places[0])
    for summary, place, colour in zip(found, places, colours_of(data.session.runners), strict=True):
        draw_creature(ui.canvas, (creatures.centerx, place.centery), ui.px(CREATURE / 2), colour)
        while summary.facts and _height(ui, summary, sizes, place) > place.height - ui.px(AIR):
            summary.facts.pop()
        top = max(place.top, place.centery - _height(ui, summary, sizes, place) // 2)
        top = ui.paragraph(summary.headline, _below(place, top), sizes[0], bold=True) + ui.px(3)
        ui.paragraph("  ".join(summary.facts), _below(place, top), sizes[1], ui.theme.quiet)


def _sizes(ui: Ui, found: list[Summary], place: Rect) -> tuple[float, float]:
    """The largest type in which each headline and its first two facts fit."""
    choices = list(zip(HEADLINE_SIZES, FACT_SIZES, strict=True))
    essentials = [each._replace(facts=each.facts[:2]) for each in found]
    room = place.height - ui.px(AIR)
    fitting = (size for size in choices if all(_height(ui, each, size, place) <= room for each in essentials))
    return next(fitting, choices[-1])


def _height(ui: Ui, summary: Summary, sizes: tuple[float, float], place: Rect) -> int:
    facts = ui.paragraph_height("  ".join(summary.facts), sizes[1], place.width) if summary.facts else 0
    return ui.paragraph_height(summary.headline, sizes[0], place.width, bold=True) + ui.px(3) + facts


def _below(place: Rect, top: int) -> Rect:
    return Rect(place.left, top, place.width, place.bottom - top)
