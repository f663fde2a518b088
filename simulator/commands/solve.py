"""cliffwalk solve"""

import argparse

import numpy as np

from algorithms.exact.solve import METHODS
from algorithms.mdp import Indices
from simulator.commands.options import add_json, add_options, choose, count
from simulator.explain.verdict import path_text, verdict_rows
from simulator.formatting import number
from simulator.judging.solving import Solved, solve_level
from simulator.reports.header import rules_header
from simulator.reports.records import outcome_record
from simulator.reports.strict_json import json_text, nullable
from simulator.reports.text import columns, is_printable, paragraphs, path_map, policy_map, value_map, visits_map
from simulator.session.choices import rule_values
from simulator.session.paths import is_typical
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS
from simulator.world.level import Level


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, [*RULE_SETTINGS, "gamma"], resume=False)
    parser.add_argument("--method", choices=METHODS, default="fastest", help="how to solve (default: fastest)")
    parser.add_argument("--epsilon", default="0", metavar="N", help="find the best ε-greedy policy (default: 0)")
    whose = "whose values: optimal, random, a file of arrows or a saved run (default: optimal)"
    parser.add_argument("--policy", dest="setting policy", default="optimal", metavar="WORD|FILE", help=whose)
    parser.add_argument("--stage", type=count(), default=1, metavar="N", help="which of the level's maps (default: 1)")
    parser.add_argument("--tables", action="store_true", help="add q to the JSON")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    level, settings, *_ = choose(args)
    level = level.stage(args.stage)
    epsilon = float(LEARNER_SETTINGS["epsilon"].parse(args.epsilon))
    found = solve_level(level, settings.gamma, epsilon, args.method, settings.policy)
    if args.json:
        asked = {"gamma": settings.gamma, "epsilon": epsilon, "method": args.method, "policy": settings.policy}
        values = rule_values(level) | asked
        print(json_text({"title": level.title, "settings": values, **_record(found, args.tables)}))
    else:
        print(_text(found))
    return 0


def _record(found: Solved, tables: bool) -> dict[str, object]:
    # A bit for each action picks a cell's list of names, which is quick on a large map.
    actions = found.level.actions
    names = [[each.name for a, each in enumerate(actions) if bits >> a & 1] for bits in range(2 ** len(actions))]
    best = found.best @ 2 ** np.arange(len(actions), dtype=np.uint16)
    return {
        "values": nullable(found.values),
        "policy": np.array(names, object)[best].tolist(),
        "start_value": nullable(found.start_value),
        "best_value": nullable(found.best_value),
        "outcome": outcome_record(found.level, found.outcome),
        "greedy_path": found.path.cells(found.level),
        "never_finishes": found.never_finishes,
        "pays_for_ever": found.pays_for_ever,
        "error": nullable(found.solution.error),
        "iterations": found.solution.iterations,
        "seconds": found.solution.seconds,
        **({"q": found.q} if tables else {}),
    }


def _text(found: Solved) -> str:
    level, is_greedy = found.level, found.evaluated is None
    heading = f"{level.title}: the values of {found.description}\n{rules_header(level, found.gamma)}"
    typical = is_greedy and is_typical(level, found.path, found.outcome)
    if not is_printable(level):
        return paragraphs(heading, path_map(level), _summary(found, typical))
    arrows = policy_map(level, found.best)
    maps = [value_map(level, found.values), "The actions that are greedy in those values:\n" * (not is_greedy) + arrows]
    if is_greedy and not typical:
        maps.append(visits_map(level, found.policy))
    return paragraphs(heading, *maps, _summary(found, typical))


def _summary(found: Solved, typical: bool) -> str:
    exploring = " while exploring; the lines below are without" * (found.epsilon > 0)
    rows = [
        ("start value", number(found.start_value, 6) + exploring),
        ("greedy path", path_text(found.level, found.path) * typical),
        *(verdict_rows(found.level, [found.outcome], found.best_value) if found.outcome else []),
        ("may never finish", _some(found.level, found.solution.never_finishes)),
        ("can be paid for ever", _some(found.level, found.solution.pays_for_ever)),
        ("iterations", f"{found.solution.iterations:,}"),
        ("error at most", f"{found.solution.error:.1g}"),
    ]
    return columns([row for row in rows if row[1]], left=2)


def _some(level: Level, states: Indices, most: int = 8) -> str:
    more = f" and {len(states) - most:,} more" if len(states) > most else ""
    return " ".join(str(list(cell)) for cell in level.cells_of(states[:most])) + more
