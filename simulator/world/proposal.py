"""A legend for a map whose symbols are unknown."""

from collections.abc import Sequence

from simulator.errors import InputError
from simulator.settings import show_value
from simulator.world.level import KIND_NAMES, Tile


class UnknownSymbolsError(InputError):
    """A map that needs a legend. The message ends with one that makes it load."""

    def __init__(self, message: str, source: str, rows: Sequence[Sequence[str]], proposed: Sequence[Tile]) -> None:
        self.source, self.rows, self.proposed = source, rows, tuple(proposed)
        self.legend = [
            f"{tile.symbol}: {KIND_NAMES[tile.kind]}" + ("" if tile.reward is None else f" {show_value(tile.reward)}")
            for tile in proposed
        ]
        super().__init__("\n".join([message, *self.legend]))
