"""Frames as a GIF. Each holds only the pixels that have changed, with colours of its own."""

from collections.abc import Iterable, Iterator

import numpy as np
from PIL import GifImagePlugin, Image

from simulator.ui.pictures.poster import Pixels

Frame = tuple[Pixels, int]  # and its milliseconds
CLEAR = 255  # the place in the palette that leaves a pixel as it was


def gif_of(frames: Iterable[Frame]) -> bytes:
    parts: list[bytes] = []
    before = None
    for pixels, milliseconds in _merged(frames):
        changed = np.ones(pixels.shape[:2], np.bool_) if before is None else (pixels != before).any(axis=2)
        rows, columns = (np.flatnonzero(changed.any(axis=axis)).tolist() for axis in (1, 0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        patch, corner = _patch(pixels[box], changed[box]), (columns[0], rows[0])
        if before is None:
            parts += GifImagePlugin.getheader(patch.copy(), info={"loop": 0, "optimize": False})[0]
        how = {"duration": milliseconds, "disposal": 1, "include_color_table": True}
        parts += GifImagePlugin.getdata(patch, corner, **how, **({} if before is None else {"transparency": CLEAR}))
        before = pixels
    return b"".join([*parts, b";"])


def _merged(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Equal neighbours become one longer frame."""
    remaining = iter(frames)
    held, length = next(remaining)
    for pixels, milliseconds in remaining:
        if not np.array_equal(pixels, held):
            yield held, length
            held, length = pixels, 0
        length += milliseconds
    yield held, length


def _patch(pixels: Pixels, changed: np.typing.NDArray[np.bool_]) -> Image.Image:
    reduced = Image.fromarray(pixels[changed][None]).quantize(CLEAR, Image.Quantize.FASTOCTREE)
    places = np.full(changed.shape, CLEAR, np.uint8)
    places[changed] = np.asarray(reduced)[0]
    patch = Image.fromarray(places)
    patch.putpalette(bytes(reduced.getpalette() or ()).ljust(3 * 256, b"\0"))
    return patch
