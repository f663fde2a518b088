"""A lesson as a PDF: each page is the window as the lesson shows it."""

import io
from collections.abc import Iterator

import pygame

from simulator.errors import InputError
from simulator.ui.pictures.poster import Pixels, pixels_of
from simulator.ui.screens.lesson import LessonPlayer
from simulator.ui.window.window import Window

SIZE, DOTS_AN_INCH = (1920, 1080), 144


def pages(player: LessonPlayer, size: tuple[int, int] = SIZE) -> Iterator[Pixels]:
    app, player.presenting = player.app, False
    window = Window(app, pygame.Surface(size), live=False)
    for index, scene in enumerate(player.lesson.scenes):
        player.wanted = index, False
        player.arrive(patience=None)
        if player.failure:
            raise InputError(player.failure)
        app.solve_now()
        for player.revealed in (False, True)[: 1 + bool(scene.hide)]:
            app.redraw()
            window.invalidate()
            window.draw()
            yield pixels_of(window.ui.canvas.surface)


def slides(player: LessonPlayer) -> bytes:
    """The pictures are lossless, and each has its words behind it, so that they can be searched for."""
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with PdfPages(file, metadata={"Title": player.lesson.title, "CreationDate": None}) as pdf:
        for pixels in pages(player):
            figure = Figure((SIZE[0] / DOTS_AN_INCH, SIZE[1] / DOTS_AN_INCH), DOTS_AN_INCH)
            figure.text(0.02, 0.97, "\n".join(player.heading()), va="top", size=6, parse_math=False, zorder=-1)
            figure.figimage(pixels)
            pdf.savefig(figure, dpi=DOTS_AN_INCH)
    return file.getvalue()
