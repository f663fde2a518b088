"""Compiles loops in other processes, since Numba compiles one at a time in each. They meet in the disk cache."""

import os
import pickle
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from algorithms.jit.compiler import Compilable
from simulator.background import submit
from simulator.session.learners import Learners
from simulator.settings import Settings
from simulator.world.world import World

MAX_PROCESSES = 4


def share_compiling(setups: Mapping[Compilable, tuple[World, Settings]], cores: int) -> None:
    """Hand all but this process's share of the loops that were never compiled to the other cores."""
    waiting = [code for code, (_, settings) in setups.items() if settings.method.built_in and not code.decided]
    missing = [code for code in waiting if not code.on_disk()] if len(waiting) > 1 and cores > 1 else []
    processes = min(cores, MAX_PROCESSES, len(missing))
    for i in range(1, processes):
        share = missing[-(-i * len(missing) // processes) : -(-(i + 1) * len(missing) // processes)]
        work = submit(_compile_elsewhere, [setups[code] for code in share])
        for code in share:
            code.elsewhere = work


def _compile_elsewhere(setups: list[tuple[World, Settings]]) -> None:
    """If it fails, this process finds nothing on disk and compiles them itself."""
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-P", "-m", __name__]
    subprocess.run(command, input=pickle.dumps(setups), env=environment, capture_output=True)


if __name__ == "__main__":
    for world, settings in pickle.load(sys.stdin.buffer):
        Learners(world, settings).compile()
