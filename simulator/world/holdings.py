"""What the agent can have collected. Each holding is one layer of states, as large as the map."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from simulator.world.moves import Cell
from simulator.world.tiles import KINDS, having


class Thing(NamedTuple):
    """An item, key or chest."""

    cell: Cell
    kind: int


class Holdings(NamedTuple):
    """Holding 0 is nothing. The others follow by how much they hold, and then by their bits."""

    things: tuple[Thing, ...] = ()
    bits: tuple[int, ...] = (0,)  # [holding]: bit i is set if it includes thing i

    def held(self, holding: int) -> list[Thing]:
        return [thing for index, thing in enumerate(self.things) if self.bits[holding] >> index & 1]

    def name(self, holding: int) -> str:
        """Such as "key, item [0, 3]". A cell is given where the map has several of a kind."""
        kinds = [thing.kind for thing in self.things]
        names = [KINDS[kind].name + f" {list(cell)}" * (kinds.count(kind) > 1) for cell, kind in self.held(holding)]
        return ", ".join(names) or "nothing"

    def renumbered_from(self, old: "Holdings") -> NDArray[np.int64]:
        """[old holding]: the one here that holds the same, or -1."""
        old_bits, bits = np.array(old.bits, np.int64), np.zeros(len(old.bits), np.int64)
        for index, thing in enumerate(old.things):
            place = self.things.index(thing) if thing in self.things else len(self.things)  # no holding has this bit
            bits |= (old_bits >> index & 1) << place
        numbers = {each: number for number, each in enumerate(self.bits)}
        return np.array([numbers.get(each, -1) for each in bits.tolist()], np.int64)


def things_on(maps: Sequence[NDArray[np.uint8]]) -> tuple[Thing, ...]:
    """What can be collected on any of these maps of kinds, in reading order."""
    found = {
        Thing((row, column), int(kinds[row, column]))
        for kinds in maps
        for row, column in np.argwhere(having("collected", kinds)).tolist()
    }
    return tuple(sorted(found))
