"""cliffwalk check"""

import argparse

import numpy as np

from simulator.commands.options import add_json, add_options, choose
from simulator.formatting import counted
from simulator.reports.strict_json import json_text
from simulator.reports.text import columns, listed, paragraphs, path_map
from simulator.session.choices import readable, rule_values
from simulator.settings import RandomReward, show_value
from simulator.world.format.spelling import spelled_tiles
from simulator.world.level import Level
from simulator.world.map_keys import MAP_KEYS
from simulator.world.reach import remarks
from simulator.world.tiles import KIND_NAMES, KINDS, Tile


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, resume=False)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    choice = choose(args)
    level, said = choice.level, remarks(choice.level, choice.settings.gamma)
    chosen = {"gamma": choice.settings.gamma, **level.options, **choice.given}
    if args.json:
        values = rule_values(level) | chosen
        shown = {name: show_value(each) if isinstance(each, RandomReward) else each for name, each in values.items()}
        print(json_text(_record(level) | {"settings": shown, "notices": said}))
        return 0
    heading = f"{level.title}: {counted(level.rows, 'row')}, {counted(level.columns, 'column')}"
    later = [
        f"{each.heading}\n{path_map(stage)}" for each, stage in zip(level.later, level.all_stages[1:], strict=True)
    ]
    rules = [listed({name: level.rules.get(name) for name in level.stated_rules} | chosen)]
    rules += [f"{name} {key.text(getattr(level, name))}" for name, key in MAP_KEYS.items() if getattr(level, name)]
    if level.holdings.things:
        rules.append(f"{counted(level.layers, 'holding')}, {counted(len(level.mdp.states), 'state')} to act in")
    print(paragraphs(f"{heading}\n{level.note}".strip(), path_map(level), *later, _legend(level), "\n".join(rules)))
    return 0


def _record(level: Level) -> dict[str, object]:
    def map_of(stage: Level) -> dict[str, object]:
        jumps = [{"from": source, "to": target} for source, target in stage.jumps.items()]
        return {"tiles": np.array(KIND_NAMES, object)[stage.kinds].tolist(), "jumps": jumps}

    later = zip(level.later, level.all_stages[1:], strict=True)
    return {
        **{name: getattr(level, name) for name in ("title", "note", "rows", "columns", *MAP_KEYS)},
        "actions": [action.name for action in level.actions],
        "holdings": [level.holdings.name(holding) for holding in range(level.layers)],
        **map_of(level),
        "stages": [{"after": each.after, "unit": each.unit, **map_of(stage)} for each, stage in later],
    }


def _legend(level: Level, most: int = 30) -> str:
    """A tile's cells are counted on the map that has most of them."""
    tiles = spelled_tiles(level)
    counts = np.max([np.bincount(cells.ravel(), minlength=len(tiles)) for cells in level.maps], axis=0)
    used = np.flatnonzero(counts).tolist()
    rows = [
        (tiles[at].symbol, KIND_NAMES[tiles[at].kind], _effect(level, tiles[at]), counted(int(counts[at]), "cell"))
        for at in used[:most]
    ]
    return columns(rows, left=3) + (f"\nand {len(used) - most:,} more" if len(used) > most else "")


def _effect(level: Level, tile: Tile) -> str:
    kind, reward = KINDS[tile.kind], level.reward_of(tile)
    pays = "" if reward is None else f"{'a bump ' * kind.blocks}pays {readable(reward)}{' once' * kind.collected}"
    parts = [f"leads to {tile.target}" * kind.jumps, "needs a key" * kind.locked, pays]
    return ", ".join(filter(None, parts))
