"""cliffwalk check"""

import argparse

import numpy as np

from simulator.commands.options import add_json, add_options, choose
from simulator.formatting import counted
from simulator.reports.strict_json import json_text
from simulator.reports.text import columns, listed, paragraphs, path_map
from simulator.session.choices import rule_values
from simulator.settings import show_value
from simulator.world.format.spelling import spelled_tiles
from simulator.world.level import Level
from simulator.world.reach import remarks
from simulator.world.tiles import KIND_NAMES, ROCK


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, resume=False)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    choice = choose(args)
    level, said = choice.level, remarks(choice.level, choice.settings.gamma)
    values = rule_values(level) | {"gamma": choice.settings.gamma}
    values |= {**level.options, **choice.given}
    if args.json:
        record = {name: getattr(level, name) for name in ("title", "note", "rows", "columns", "wind")}
        tiles = np.array(KIND_NAMES, object)[level.kinds].tolist()
        print(json_text(record | {"settings": values, "notices": said, "tiles": tiles}))
        return 0
    heading = f"{level.title}: {counted(level.rows, 'row')}, {counted(level.columns, 'column')}"
    wind = f"\nwind {' '.join(map(str, level.wind))}" if level.wind else ""
    print(paragraphs(f"{heading}\n{level.note}".strip(), path_map(level), _legend(level), listed(values) + wind))
    return 0


def _legend(level: Level, most: int = 30) -> str:
    tiles, rewards = spelled_tiles(level), level.rewards.ravel()
    used, first_cells, counts = np.unique(level.cells, return_index=True, return_counts=True)
    rows = [
        (
            tiles[index].symbol,
            KIND_NAMES[tiles[index].kind],
            "" if tiles[index].kind == ROCK else f"pays {show_value(float(rewards[cell]))}",
            counted(count, "cell"),
        )
        for index, cell, count in zip(used[:most], first_cells, counts, strict=False)
    ]
    return columns(rows, left=3) + (f"\nand {len(used) - most:,} more" if len(used) > most else "")
