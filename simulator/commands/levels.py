"""cliffwalk levels"""

import argparse

from simulator.reports.strict_json import json_text
from simulator.reports.text import columns
from simulator.world.loading import load_level, shipped_levels


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object, with each level's file")


def run(args: argparse.Namespace) -> int:
    paths = shipped_levels()
    levels = {name: load_level(path) for name, path in paths.items()}
    if args.json:
        fields = ("title", "note", "rows", "columns")
        found = [
            {"name": name, "path": str(paths[name]), **{field: getattr(level, field) for field in fields}}
            for name, level in levels.items()
        ]
        print(json_text({"levels": found}))
    else:
        print(columns([(name, f"{each.rows} x {each.columns}", each.note) for name, each in levels.items()], left=3))
    return 0
