"""What is odd about a level, such as a terminal out of reach. On a large one that takes a moment to find out."""

import threading

from simulator.ui.board.display import sentence
from simulator.world.level import Level
from simulator.world.reach import remarks


class Remarks:
    def __init__(self) -> None:
        self._found: tuple[tuple[Level, float] | None, str] = (None, "")
        self._thread: threading.Thread | None = None

    def on(self, level: Level, gamma: float) -> str:
        """Nothing, until they have been found in the background."""
        if self._found[0] != (level, gamma) and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._find, args=(level, gamma), daemon=True)
            self._thread.start()
            self._thread.join(0.005)  # a small level is done by then
        found_for, text = self._found
        return text if found_for == (level, gamma) else ""

    def _find(self, level: Level, gamma: float) -> None:
        self._found = (level, gamma), " ".join(f"{sentence(each).rstrip('.')}." for each in remarks(level, gamma))
