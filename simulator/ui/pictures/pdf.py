"""The same shapes, as a PDF. Matplotlib writes it, and embeds the font."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.patches import BoxStyle, PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from simulator.ui.drawing.canvas import Anchor, Box, Point
from simulator.ui.drawing.fonts import printable
from simulator.ui.drawing.theme import Colour

POINTS = 0.5  # to a pixel, so that the usual width fits a page
_ANCHORS = {"left": "left", "centre": "center", "right": "right"}


class PdfCanvas:
    def __init__(self, width: int, height: int) -> None:
        self._figure = Figure((width * POINTS / 72, height * POINTS / 72), frameon=False)
        self._transform = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + self._figure.transFigure

    def document(self) -> bytes:
        file = io.BytesIO()
        with matplotlib.rc_context({"pdf.fonttype": 42, "savefig.bbox": None}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self._figure.savefig(file, format="pdf", metadata={"CreationDate": None})
        return file.getvalue()

    def box(self, colour: Colour, box: Box, radius: float = 0) -> None:
        radius = min(radius, box[2] / 2, box[3] / 2)
        style = BoxStyle.Round(0, radius) if radius else BoxStyle.Square(0)
        self._add(style(*box, 1), colour)

    def polygon(self, colour: Colour, points: Sequence[Point]) -> None:
        self.fill(colour, points)

    def fill(self, colour: Colour, points: Sequence[Point], opacity: float = 1) -> None:
        self._add(Path([*points, points[0]], closed=True), colour, opacity)

    def stroke(self, colour: Colour, points: Sequence[Point], width: float, opacity: float = 1) -> None:
        self._add(Path(points), colour, opacity, width)

    def shape(self, colour: Colour, centre: Point, outline: tuple[Point, ...]) -> None:
        self.fill(colour, [(centre[0] + x, centre[1] + y) for x, y in outline])

    def disc(self, colour: Colour, centre: Point, radius: float, opacity: float = 1) -> None:
        self._add(Path.circle(centre, radius), colour, opacity)

    def line(self, colour: Colour, start: Point, end: Point, width: float) -> None:
        self.stroke(colour, (start, end), width)

    def text(
        self, text: str, at: Point, size: float, colour: Colour, bold: bool = False, anchor: Anchor = "centre"
    ) -> None:
        font = {"family": "DejaVu Sans", "size": size * POINTS, "weight": "bold" if bold else "normal"}
        style: dict[str, Any] = {"color": _hex(colour), "ha": _ANCHORS[anchor], "parse_math": False, "usetex": False}
        self._figure.text(
            at[0], at[1] + 0.35 * size, printable(text), font, transform=self._transform, zorder=1, **style
        )

    def _add(self, path: Path, colour: Colour, opacity: float = 1, width: float = 0) -> None:
        """Filled, unless it has a width."""
        patch = PathPatch(path, color=_hex(colour), alpha=opacity, fill=not width, linewidth=width * POINTS)
        patch.set(transform=self._transform, capstyle="round", joinstyle="round", snap=False)
        self._figure.add_artist(patch)


def _hex(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"
