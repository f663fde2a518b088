"""cliffwalk solve"""

import argparse
from decimal import ROUND_UP, Context

from algorithms.exact.solve import METHODS
from simulator.commands.options import add_json, add_options, choose, count
from simulator.experiments.named_methods import solve_by
from simulator.explain.verdict import path_text, verdict_rows
from simulator.formatting import number
from simulator.judging.solving import Solved
from simulator.reports.header import rules_header
from simulator.reports.records import by_holding, names_record, outcome_record, policy_record
from simulator.reports.strict_json import json_text, nullable
from simulator.reports.text import (
    columns,
    is_printable,
    iterations_text,
    paragraphs,
    path_map,
    policy_maps,
    q_table,
    value_maps,
    visits_map,
)
from simulator.session.choices import rule_values
from simulator.session.paths import is_typical
from simulator.settings import LEARNER_SETTINGS, RULE_SETTINGS
from simulator.world.world import Cell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_options(parser, [*RULE_SETTINGS, "gamma", "tolerance"], resume=False)
    parser.add_argument("--method", choices=METHODS, default="fastest", help="how to solve (default: fastest)")
    parser.add_argument("--epsilon", default="0", metavar="N", help="find the best ε-greedy policy (default: 0)")
    whose = "whose values: optimal, random, a file of arrows or a saved run (default: optimal)"
    parser.add_argument("--policy", dest="setting policy", default="optimal", metavar="WORD|FILE", help=whose)
    parser.add_argument("--stage", type=count(), default=1, metavar="N", help="which of the level's maps (default: 1)")
    parser.add_argument("--tables", action="store_true", help="also print the action values")
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    level, settings, given, *_ = choose(args)
    level = level.stage(args.stage)
    epsilon = float(LEARNER_SETTINGS["epsilon"].parse(args.epsilon))
    tolerance = given.get("tolerance", "auto")  # the level's own is for its planners
    found = solve_by(level, settings.gamma, epsilon, args.method, settings.policy, tolerance)
    if args.json:
        asked = {"gamma": settings.gamma, "epsilon": epsilon, "method": args.method, "policy": settings.policy}
        values = rule_values(level) | asked | {"tolerance": tolerance, "stage": args.stage}
        print(json_text({"title": level.title, "settings": values, **_record(found, args.tables)}))
    else:
        print(_text(found, args.tables))
    return 0


def _record(found: Solved, tables: bool) -> dict[str, object]:
    return {
        **names_record(found.level),
        **by_holding("values", nullable(found.values_by_holding)),
        **policy_record(found.level, found.best_by_holding),
        "start_value": nullable(found.start_value),
        "best_value": nullable(found.best_value),
        "outcome": outcome_record(found.level, found.outcome),
        "greedy_path": found.path.cells(found.level),
        "never_finishes": found.never_finishes,
        "pays_for_ever": found.pays_for_ever,
        "error": nullable(found.error),
        "iterations": found.solution.iterations,
        "sweeps": found.sweeps,
        "seconds": found.solution.seconds,
        **(by_holding("q", list(found.q_by_holding)) if tables else {}),
    }


def _text(found: Solved, tables: bool) -> str:
    level, is_greedy = found.level, found.evaluated is None
    heading = f"{level.title}: the values of {found.description}\n{rules_header(level, found.gamma)}"
    typical = is_greedy and is_typical(level, found.path, found.outcome)
    if not is_printable(level):
        return paragraphs(heading, path_map(level), _summary(found, typical))
    caption = "" if is_greedy else "The actions that are greedy in those values:\n"
    arrows = caption + policy_maps(level, found.best_by_holding)
    maps = [value_maps(level, found.values_by_holding), arrows, q_table(level, found.solution.q) if tables else ""]
    if is_greedy and not typical:
        maps.append(visits_map(level, found.policy))
    return paragraphs(heading, *maps, _summary(found, typical))


def _summary(found: Solved, typical: bool) -> str:
    exploring = " while exploring; the lines below are without exploring" * (found.epsilon > 0)
    rows = [
        ("start value", number(found.start_value, 6) + exploring),
        ("greedy path", path_text(found.level, found.path) * typical),
        *(verdict_rows(found.level, [found.outcome], found.best_value) if found.outcome else []),
        ("may never finish", _some(found.never_finishes)),
        ("can be paid for ever", _some(found.pays_for_ever)),
        ("iterations", iterations_text(found.solution.iterations, found.sweeps)),
        ("error at most", _rounded_up(found.error)),
    ]
    return columns([row for row in rows if row[1]], left=2)


def _rounded_up(error: float) -> str:
    """To one digit."""
    return f"{float(Context(1, ROUND_UP).create_decimal(repr(error))):.1g}"


def _some(cells: list[Cell], most: int = 8) -> str:
    more = f" and {len(cells) - most:,} more" if len(cells) > most else ""
    return " ".join(str(list(cell)) for cell in cells[:most]) + more
