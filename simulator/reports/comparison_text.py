"""What `compare` prints."""

import math
from statistics import fmean

from simulator.reports.text import columns, counted, listed, number, paragraphs
from simulator.training.comparison import METRICS, Comparison, Estimate


def comparison_text(comparison: Comparison) -> str:
    rows = [["", "runs", *(METRICS[name] for name in comparison.metrics), "path finishes", "path steps"]]
    for variant in comparison.variants:
        runs = [run for run in variant.training.runs if not run.diverged]
        steps = [run.path.steps for run in runs if run.path.reaches_terminal]
        scores = [_with_margin(variant.score(name, comparison.last)) for name in comparison.metrics]
        ends = f"{number(100 * len(steps) / len(runs), 3)}%" if runs else "n/a"
        rows.append([variant.label(), f"{len(runs):,}", *scores, ends, number(fmean(steps) if steps else math.nan)])
    heading = f"{comparison.level.title}: {counted(comparison.episodes, 'episode')} a run\n{listed(comparison.shared)}"
    scored = f"Means over episodes {comparison.last.start + 1:,} to {comparison.last.stop:,}"
    return paragraphs(heading, columns(rows, left=1), f"{scored}, with 95% confidence intervals over the runs.")


def _with_margin(score: Estimate) -> str:
    """Both to two figures of the margin."""
    mean, margin = float(score.mean), float(score.margin)
    if not 1e-6 < margin < 1e9:
        return number(mean) + ("" if math.isnan(margin) else f" ± {number(margin, 2)}")
    decimals = max(0, 1 - math.floor(math.log10(margin)))
    return f"{mean:z,.{decimals}f} ± {margin:,.{decimals}f}"
