"""What `compare` prints."""

import math

from simulator.experiments.comparison import METRICS, Comparison
from simulator.experiments.statistics import Estimate
from simulator.explain.verdict import ends_text, is_best, mean_outcome
from simulator.formatting import counted, number, percent
from simulator.reports.header import comparison_header
from simulator.reports.text import columns, paragraphs


def comparison_text(comparison: Comparison) -> str:
    rows = [["", "runs", *(METRICS[name] for name in comparison.metrics)]]
    for variant in comparison.variants:
        scores = [_with_margin(variant.score(name, comparison.last)) for name in comparison.metrics]
        rows.append([variant.label(), f"{sum(not run.diverged for run in variant.training.runs):,}", *scores])
    heading = f"{comparison.world.title}: {counted(comparison.episodes, 'episode')} a run"
    scored = f"Means over episodes {comparison.last.start + 1:,} to {comparison.last.stop:,}"
    return paragraphs(
        f"{heading}\n{comparison_header(comparison)}",
        f"{scored}, with 95% confidence intervals over the runs:\n{columns(rows, left=1)}",
        _targets(comparison),
        _verdicts(comparison),
    )


def _targets(comparison: Comparison) -> str:
    if comparison.targets_differ:
        rows = [(each.label(), each.target) for each in comparison.variants]
        return f"Each error is against its own target:\n{columns(rows, left=2)}"
    return f"Errors are against {comparison.variants[0].target}." * (comparison.metric == "error")


def _verdicts(comparison: Comparison) -> str:
    rows, ends = [["", "value", "best possible", "optimal", "finishes", "steps", "falls"]], ["ends"]
    is_partial = False
    for variant in comparison.variants:
        training = variant.training
        if not (outcomes := [run.outcome for run in training.runs if not run.diverged and run.outcome]):
            continue
        finishing = [each for each in outcomes if math.isfinite(each.steps)] or outcomes
        mark = "*" * (len(finishing) < len(outcomes))
        is_partial |= bool(mark)
        whole, part = mean_outcome(outcomes), mean_outcome(finishing)
        value = number(whole.value) if math.isfinite(whole.value) else number(part.value) + mark
        optimal = sum(is_best(each.value, training.best_value) for each in outcomes) / len(outcomes)
        shares, effort = (percent(optimal), percent(whole.finishes)), (part.steps, part.falls)
        rows.append([variant.label(), value, number(training.best_value), *shares, *(number(n) + mark for n in effort)])
        ends.append(ends_text(training.level, whole))
    if len(rows) == 1:
        return ""
    table = "\n".join(f"{line}  {end}" for line, end in zip(columns(rows, left=1).splitlines(), ends, strict=True))
    caption = "Exact outcomes of the final policies, without exploring, as means over the runs:"
    return f"{caption}\n{table}" + "\n* Leaving out the runs whose policy may never finish." * is_partial


def _with_margin(score: Estimate) -> str:
    """Both to two figures of the margin."""
    mean, margin = float(score.mean), float(score.margin)
    if not 1e-6 < margin < 1e9:
        return number(mean) + ("" if math.isnan(margin) else f" ± {number(margin, 2)}")
    decimals = max(0, 1 - math.floor(math.log10(margin)))
    return f"{mean:z,.{decimals}f} ± {margin:,.{decimals}f}"
