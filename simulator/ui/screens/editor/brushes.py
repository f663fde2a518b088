"""The brushes, and what a stroke of each does to a level."""

from collections.abc import Sequence

from simulator.errors import InputError
from simulator.settings import ALL_SETTINGS, Setting, Value
from simulator.world import editing
from simulator.world.level import Level
from simulator.world.map_keys import PUSH
from simulator.world.moves import Cell
from simulator.world.tiles import KIND_NAMES, Tile

BASIC = ("grass", "rock", "pit", "terminal", "start", "move")
FURTHER = ("item", "key", "door", "chest", "jump", "wall", "wind")
PAIRED = ("move", "jump")  # they take two cells: from, and then to
ADVICE = {
    "grass": "Open ground. It also rubs out any other tile.",
    "rock": "It blocks the way. Its reward is for bumping into it.",
    "pit": "A fall returns the agent to the start.",
    "terminal": "Reaching it ends the episode.",
    "start": "With several, each episode begins at one of them by chance.",
    "move": "Drag any tile to another cell.",
    "item": "It pays once in an episode, and is grass afterwards.",
    "key": "It is kept, and opens every door and chest.",
    "door": "A rock until a key is held. Its reward is for bumping into it.",
    "chest": "Grass until a key is held, and then an item.",
    "jump": "Choose the cell that it leaves, and then the one that it leads to.",
    "wall": "Click an edge, or drag along it. Or press Enter and then an arrow. Doing so again removes the wall.",
    "wind": "Choose the columns that blow upwards. Choosing one again calms it.",
}
_REWARD = ALL_SETTINGS["step"]._replace(name="reward", default="usual", words=("usual",))
_PUSH = PUSH._replace(default=1, stops=tuple(range(10)))


def setting_of(brush: str) -> Setting | None:
    """The one number that a brush takes, if any."""
    return _PUSH if brush == "wind" else None if brush in ("start", "move", "wall") else _REWARD


def painted(level: Level, stage: int, brush: str, value: Value, stroke: Sequence[Cell], side: Cell) -> Level:
    """`value` is that of the brush's setting, and `side` points at the edge of the first cell that a wall takes."""
    first, last, reward = stroke[0], stroke[-1], None if isinstance(value, str) else value
    if brush == "move":
        return editing.move_tile(level, first, last, stage)
    if brush == "jump":
        return editing.place_jump(level, first, last, reward, stage)
    if brush == "wind":
        columns = {column for _, column in stroke}
        blown = editing.set_wind(level, columns, int(value))
        return editing.set_wind(level, columns, 0) if blown is level else blown
    if brush == "wall":
        if not editing.on_map(level, (first[0] + side[0], first[1] + side[1])):
            raise InputError("The edge of the map is a wall already. Choose an edge between two cells.")
        return editing.toggle_walls(
            level, [((row, column), (row + side[0], column + side[1])) for row, column in stroke]
        )
    return editing.paint(level, stroke, Tile(KIND_NAMES.index(brush), reward), stage)


def extended(stroke: list[Cell], cell: Cell, brush: str, side: Cell) -> list[Cell]:
    """The stroke once the pointer has come to a cell. A wall keeps to the line on which it began."""
    first = stroke[0]
    if brush in PAIRED:
        return [first, cell]
    if brush == "wall":
        return [first, *_line(first, (first[0], cell[1]) if side[0] else (cell[0], first[1]))]
    return stroke + _line(stroke[-1], cell)


def _line(start: Cell, end: Cell) -> list[Cell]:
    """The cells after `start`, since a fast pointer skips some."""
    down, across = end[0] - start[0], end[1] - start[1]
    steps = max(abs(down), abs(across))
    return [(start[0] + round(down * k / steps), start[1] + round(across * k / steps)) for k in range(1, steps + 1)]
