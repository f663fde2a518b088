"""What `compare` prints."""

import math

import numpy as np

from simulator.experiments.comparison import Comparison, Variant
from simulator.experiments.metrics import METRICS
from simulator.experiments.results import Training
from simulator.experiments.statistics import Estimate
from simulator.explain.verdict import ends_text, is_best, mean_outcome
from simulator.formatting import number, percent
from simulator.reports.header import comparison_header
from simulator.reports.text import columns, paragraphs


def comparison_text(comparison: Comparison) -> str:
    effort = ["sweeps", "iterations", "backups", "settled"] * comparison.has_planners
    rows = [["", "runs", *(METRICS[name].heading for name in comparison.metrics), *effort]]
    for variant in comparison.variants:
        scores = [_with_margin(variant.score(name, comparison.last)) for name in comparison.metrics]
        runs = f"{sum(not run.diverged for run in variant.training.runs):,}"
        rows.append([variant.label(), runs, *scores, *_planning_effort(variant)[: len(effort)]])
    length = comparison.steps or comparison.episodes
    units = " or ".join(unit + "s" * (length != 1) for unit in comparison.unit.split(" or "))
    heading = f"{comparison.world.title}: {'up to ' * (not comparison.has_learners)}{length:,} {units} a run"
    return paragraphs(
        f"{heading}\n{comparison_header(comparison)}",
        "\n".join(filter(None, [_scored(comparison), columns(rows, left=1), _left_out(comparison)])),
        _targets(comparison),
        _verdicts(comparison),
    )


def _scored(comparison: Comparison) -> str:
    if not comparison.has_learners:
        return "Where each planner ended:"
    first, last = comparison.bounds(comparison.last)
    at_end = [METRICS[name].heading for name in comparison.metrics if comparison.variants[0].is_total(name)]
    at_end += ["planners"] * comparison.has_planners
    span = f"{'steps' if comparison.steps else 'episodes'} {first:,} to {last:,}"
    aside = f" ({' and '.join(at_end)} at the end)" * bool(at_end)
    intervals = ", with 95% confidence intervals over the runs" * (comparison.runs > 1)
    return f"Means over {span}{aside}{intervals}:"


def _planning_effort(variant: Variant) -> list[str]:
    runs = variant.training.runs
    if not variant.training.settings.method.plans:
        return [""] * 4
    means = np.mean([(run.episodes, run.iterations, run.steps, run.settled) for run in runs], axis=0).tolist()
    return [*(number(mean, 3) for mean in means[:3]), percent(means[3])]


def _left_out(comparison: Comparison) -> str:
    if comparison.metric != "greedy":
        return ""
    curves = {each.label(): each.curves("greedy")[:, comparison.last] for each in comparison.variants}
    shares = [
        f"{label} {percent(1 - np.isfinite(each).mean())}"
        for label, each in curves.items()
        if not np.isfinite(each).all()
    ]
    return f"Greedy policies with no finite value are left out: {'; '.join(shares)}." * bool(shares)


def _targets(comparison: Comparison) -> str:
    if comparison.metric != "error":
        return ""
    rows = [(each.label(), each.target) for each in comparison.variants]
    targets = {target for _, target in rows}
    if not comparison.targets_differ:
        return f"Errors are against {min(targets, key=len)}."
    if len(targets) == 1:
        return f"Each error is against its own target: {targets.pop()}, under its own settings."
    return f"Each error is against its own target:\n{columns(rows, left=2)}"


def _verdicts(comparison: Comparison) -> str:
    rows = [[each.label(), *cells] for each in comparison.variants if (cells := _verdict(each.training))]
    if not rows:
        return ""
    if len(rows) > 2 and all(row[1:] == rows[0][1:] for row in rows):  # as when all evaluate one policy
        rows = [["all of them", *rows[0][1:]]]
    rows.insert(0, ["", "value", "best possible", "optimal", "finishes", "steps", "falls", "ends"])
    aligned = columns([row[:-1] for row in rows], left=1).splitlines()
    lines = ["Exact outcomes of the final policies, without exploring, as means over the runs:"]
    lines += [f"{line}  {row[-1]}" for line, row in zip(aligned, rows, strict=True)]
    if any(cell.endswith("*") for row in rows for cell in row[1:-1]):
        lines.append("* Leaving out the runs whose policy may never finish.")
    return "\n".join(lines)


def _verdict(training: Training) -> list[str]:
    """The cells of a row, or none if no run has an outcome."""
    outcomes = [run.outcome for run in training.stage_runs if not run.diverged and run.outcome]
    if not outcomes:
        return []
    finishing = [each for each in outcomes if math.isfinite(each.steps)] or outcomes
    mark = "*" if len(finishing) < len(outcomes) else ""
    whole, part = mean_outcome(outcomes), mean_outcome(finishing)
    return [
        number(whole.value) if math.isfinite(whole.value) else number(part.value) + mark,
        number(training.best_value),
        percent(sum(is_best(each.value, training.best_value) for each in outcomes) / len(outcomes)),
        percent(whole.finishes),
        number(part.steps) + mark,
        number(part.falls) + mark,
        ends_text(training.level, whole),
    ]


def _with_margin(score: Estimate) -> str:
    """Both to two figures of the margin."""
    mean, margin = float(score.mean), float(score.margin)
    if 1e6 <= margin < math.inf:
        return f"{mean:.2g} ± {margin:.2g}"
    if not 1e-6 < margin < math.inf:
        return number(mean) + ("" if math.isnan(margin) else f" ± {number(margin, 2)}")
    decimals = max(0, 1 - math.floor(math.log10(margin)))
    return f"{mean:z,.{decimals}f} ± {margin:,.{decimals}f}"
