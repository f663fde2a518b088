"""The same shapes, as SVG."""

from collections.abc import Sequence
from xml.etree import ElementTree

from simulator.ui.drawing.canvas import Anchor, Box, Point
from simulator.ui.drawing.fonts import printable
from simulator.ui.drawing.theme import Colour

_ANCHORS = {"left": "start", "centre": "middle", "right": "end"}


class SvgCanvas:
    def __init__(self, width: int, height: int) -> None:
        size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        style = {"xmlns": "http://www.w3.org/2000/svg", "font-family": "DejaVu Sans, Verdana, sans-serif"}
        self._root = ElementTree.Element("svg", size | style | {"stroke-linecap": "round", "stroke-linejoin": "round"})

    def document(self) -> bytes:
        text: bytes = ElementTree.tostring(self._root, encoding="utf-8", xml_declaration=True)
        return text

    def box(self, colour: Colour, box: Box, radius: float = 0) -> None:
        self._add("rect", x=box[0], y=box[1], width=box[2], height=box[3], rx=radius, fill=colour)

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        self.fill(colour, points)

    def fill(self, colour: Colour, points: Sequence[Point], opacity: float = 1) -> None:
        self._add("polygon", opacity, points=_listed(points), fill=colour)

    def stroke(self, colour: Colour, points: Sequence[Point], width: float, opacity: float = 1) -> None:
        self._add("polyline", opacity, points=_listed(points), fill="none", stroke=colour, stroke_width=width)

    def shape(self, colour: Colour, centre: Point, outline: tuple[Point, ...]) -> None:
        self.polygon(colour, [(centre[0] + x, centre[1] + y) for x, y in outline])

    def disc(self, colour: Colour, centre: Point, radius: float, opacity: float = 1) -> None:
        self._add("circle", opacity, cx=centre[0], cy=centre[1], r=radius, fill=colour)

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None:
        self._add("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], stroke=colour, stroke_width=width)

    def text(
        self, text: str, at: Point, size: float, colour: Colour, bold: bool = False, anchor: Anchor = "centre"
    ) -> None:
        if text:
            style = {"text_anchor": _ANCHORS[anchor], "font_weight": "bold" if bold else "normal"}
            element = self._add("text", x=at[0], y=at[1] + 0.35 * size, font_size=size, fill=colour, **style)
            element.text = printable(text)

    def _add(self, tag: str, opacity: float = 1, /, **attributes: float | str | Colour) -> ElementTree.Element:
        written = {name.replace("_", "-"): _written(value) for name, value in attributes.items()}
        return ElementTree.SubElement(self._root, tag, written | ({"opacity": f"{opacity:.2f}"} if opacity < 1 else {}))


def _listed(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


def _written(value: float | str | Colour) -> str:
    if isinstance(value, tuple):
        return f"#{bytes(value).hex()}"
    return value if isinstance(value, str) else f"{value:.1f}".removesuffix(".0")
