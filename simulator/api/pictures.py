"""What `render` returns, and how levels and results show as the value of a notebook's cell."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import simulator.api.arguments as arguments
from simulator.errors import InputError
from simulator.experiments.comparison import Comparison
from simulator.experiments.results import Training
from simulator.files import replacing
from simulator.judging.solving import Solved
from simulator.reports.look import Look
from simulator.reports.outputs import check_output
from simulator.world.level import Level

if TYPE_CHECKING:
    from simulator.ui.pictures.poster import Pixels, Poster, Sheet

Drawable = Level | Solved | Training
Shown = tuple[bytes, dict[str, int]]  # a PNG, and the width at which a notebook is to show it
SHOWN_WIDTH = 700


class Picture:
    """A drawing of a map, to save or to show in a notebook."""

    def __init__(self, poster: "Poster", sheet: "Sheet") -> None:
        self._poster, self._sheet = poster, sheet

    @property
    def pixels(self) -> "Pixels":
        """[y, x, red green blue]."""
        from simulator.ui.pictures.poster import pixels_of

        return pixels_of(self._poster.surface(self._sheet))

    @arguments.checks_call
    def save(self, path: str | Path) -> None:
        """Write .png, .svg or .pdf."""
        path = arguments.path("path", path)
        if (kind := path.suffix.lower()) not in (".png", ".svg", ".pdf"):
            raise InputError(f"cannot write {path}: the name must end in .png, .svg or .pdf")
        check_output(path)
        with replacing(path) as draft:
            draft.write_bytes(self._poster.document(self._sheet, kind))

    def _repr_png_(self) -> Shown:
        return self._poster.document(self._sheet, ".png"), {"width": min(self._poster.width, SHOWN_WIDTH)}

    def __repr__(self) -> str:
        return f"<Picture: {self._sheet.title}>"


def picture_of(
    subject: Drawable,
    overlay: str | None = None,
    paths: bool = True,
    holding: int = 0,
    title: str = "",
    theme: str = "light",
    width: int = 1280,
) -> Picture:
    from simulator.ui.pictures import results
    from simulator.ui.pictures.poster import Poster, check_holding

    if not _has_map(subject):
        raise InputError("an environment has no map to draw; its own render() may have one")
    level = subject if isinstance(subject, Level) else subject.level
    check_holding(level, holding)
    poster = Poster(level, theme, width)
    if isinstance(subject, Level):
        if overlay not in (None, "none"):
            raise InputError("a level has no overlay; render what solve or train returns")
        sheet = results.level_sheet(level, holding)
    else:
        result = results.of_solved(subject) if isinstance(subject, Solved) else results.of_training(subject)
        sheet = results.result_sheet(result, poster.view, overlay, holding, paths)
    return Picture(poster, sheet._replace(title=title or sheet.title))


def _has_map(subject: Drawable) -> bool:
    return isinstance(subject, Level) or isinstance(subject.world, Level)


def _map_png(subject: Drawable) -> Shown | None:
    return picture_of(subject)._repr_png_() if _has_map(subject) else None


def _figure_png(comparison: Comparison) -> Shown:
    from simulator.reports.figures import draw

    draw(comparison, Look()).savefig(file := io.BytesIO(), format="png")
    return file.getvalue(), {"width": SHOWN_WIDTH}


def show_in_notebooks() -> None:
    """Give the result classes a `_repr_png_`. Their own modules may not import the code that draws."""
    for kind in (Level, Solved, Training, Comparison):
        kind._repr_png_ = _figure_png if kind is Comparison else _map_png  # type: ignore[union-attr]
