"""A comparison as a Matplotlib figure. No window or display is involved."""

import itertools
import math
import textwrap
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from algorithms.mdp import Floats
from algorithms.memory import Ints
from simulator import __version__
from simulator.experiments.comparison import Comparison, Variant, mean_of
from simulator.experiments.metrics import METRICS, round_numbers
from simulator.experiments.statistics import Estimate, estimate
from simulator.formatting import counted
from simulator.reports.header import comparison_header
from simulator.reports.look import Look
from simulator.session.choices import readable

COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe and Ito's
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv"
MAX_POINTS, LEAST_POINTS = 2000, 40  # of a curve; the second if it is smoothed by default
NOISY = 0.012  # a curve is noisy if a typical point is off its neighbours by this share of the curves' height
RUNAWAY, RUNAWAY_ERROR = 20, 4  # a score this many times the size of a sweep's middle one is left off the scale
UNEVEN = 5  # a sweep's values are spaced evenly if one gap is half their range and this many times another
NEVER_NEGATIVE = ("steps", "falls", "error")
OWN_COLOURS = {"q-learning": 0, "sarsa": 1}  # orange and blue, as in the window

# Users' titles stay text: never mathematics, and never outlines.
_STYLE: Any = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cliffwalk",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.alpha": 0.25,
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
}


def draw(comparison: Comparison, look: Look) -> Figure:
    look.check(comparison)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(7.5, 5), dpi=160, layout="constrained")
        curves = [each.curves("greedy") for each in comparison.variants if comparison.metric == "greedy"]
        if look.plot == "curves" and not all(np.isfinite(each).all() for each in curves):
            axes, below = figure.subplots(2, sharex=True, height_ratios=(4, 1))
            _finite_shares(below, comparison, look)
        else:
            axes = figure.subplots()
        {"curves": _curves, "sweep": _sweep, "timeline": _timeline}[look.plot](axes, comparison, look)
        axes.label_outer()
        axes.set_title(textwrap.fill(textwrap.shorten(look.title or comparison.world.title, 160), 70))
        if look.ylim:
            axes.set_ylim(*look.ylim)
        elif comparison.metric in NEVER_NEGATIVE or look.plot == "timeline":  # although an interval may be
            low, high = axes.get_ylim()
            axes.set_ylim(max(low, -0.03 * high), high)
        crowded = len(axes.lines) > 6
        place: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1), "fontsize": 7} if crowded else {"fontsize": 9}
        labels = [str(line.get_label()) for line in axes.lines]
        axes.legend(axes.lines, labels, frameon=not crowded, ncols=math.ceil(len(labels) / 25), **place)
        figure.supxlabel(_caption(comparison), fontsize=6.5, color="0.35")
    return figure


def write_figure(figure: Figure, path: Path) -> None:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(path)


def _curves(axes: Axes, comparison: Comparison, look: Look) -> None:
    metric, marks = comparison.metric, comparison.marks
    starts, middles, label = _blocks(comparison, look)
    for variant, pen in _shown(comparison, marked=len(starts) == 1):
        own_starts, x = starts, middles
        if variant.is_total(metric) or variant.training.settings.method.plans:  # these are never smoothed
            own_starts = np.arange(0, len(marks), math.ceil(len(marks) / MAX_POINTS))
            x = marks[np.append(own_starts[1:], len(marks)) - 1]
        means = mean_of(metric, variant.blocks(metric, own_starts, len(marks)))
        if metric == "change":  # on a logarithmic axis, which has no place for a sweep that changes nothing
            changed = means.mean > 0
            x, means = x[changed], Estimate(means.mean[changed], means.margin[changed])
        _plot(axes, _label(comparison, [variant]), x, means, pen)
    axes.set(xlabel=label, ylabel=_quantity(comparison))
    if metric == "change" and any(len(line.get_xydata()) for line in axes.lines):  # type: ignore[arg-type]
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
    if metric == "greedy":  # a mean over very few policies has a wide band
        _fit_to_lines(axes)
    _mark_changes(axes, comparison)
    axes.margins(x=0.01)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def _mark_changes(axes: Axes, comparison: Comparison) -> None:
    """A line where the map changes, if that is counted in the unit of the axis."""
    across = axes.get_xaxis_transform()
    for unit, count, _ in comparison.world.stages:
        if unit == f"{comparison.unit}s" and count < comparison.marks[-1]:
            axes.vlines(count, 0, 1, "0.5", "dotted", transform=across, linewidth=1)
            axes.text(count, 0.01, " the map changes", transform=across, fontsize=7, color="0.35", va="bottom")


def _finite_shares(axes: Axes, comparison: Comparison, look: Look) -> None:
    """Under the greedy policies' value: the share of them that has one."""
    starts, middles, label = _blocks(comparison, look)
    for variant, pen in _shown(comparison):
        shares = np.add.reduceat(np.isfinite(variant.curves("greedy")).mean(axis=0), starts)
        axes.plot(middles, 100 * shares / np.diff(starts, append=len(comparison.marks)), **pen)
    axes.set(xlabel=label, ylabel="% with a\nfinite value", ylim=(-5, 105))


def _blocks(comparison: Comparison, look: Look) -> tuple[Ints, Floats, str]:
    """The first mark of each point, its middle, and a label for the axis that tells of any smoothing."""
    marks, metric = comparison.marks, comparison.metric
    gap, least = int(marks[0]), math.ceil(len(marks) / MAX_POINTS)
    is_level = not comparison.has_learners or comparison.variants[0].is_total(metric)
    wanted = 1 if is_level else math.ceil(look.smooth / gap) if look.smooth else _calming_width(comparison)
    width = min(max(wanted, least), len(marks))
    starts = np.arange(0, len(marks), width)
    middles = (marks[starts] + marks[np.append(starts[1:], len(marks)) - 1]) / 2
    smoothed = f" ({'' if look.smooth else 'smoothed: '}means of {width * gap:,})" * (width > 1 and not is_level)
    return starts, middles, comparison.unit.capitalize() + smoothed


def _calming_width(comparison: Comparison) -> int:
    """The fewest marks to a point that leave no curve noisy, or else the most that leave enough points."""
    count, metric = len(comparison.marks), comparison.metric
    means = [mean_of(metric, each.curves(metric)).mean for each, _ in _shown(comparison)]
    means = [each[np.isfinite(each)] for each in means if np.isfinite(each).sum() >= 2 * LEAST_POINTS]
    if not means:
        return 1
    height = np.ptp(np.percentile(np.concatenate(means), (5, 95)))
    jitter = max(np.median(np.abs(np.diff(each, 2))) / 2 for each in means)
    widths = [*itertools.takewhile(lambda width: count >= width * LEAST_POINTS, round_numbers())]
    return next((width for width in widths if jitter / math.sqrt(width) <= NOISY * height), widths[-1])


def _shown(comparison: Comparison, marked: bool = False) -> list[tuple[Variant, dict[str, Any]]]:
    """The variants with a run that did not diverge, and their pens."""
    variants = [each for each in comparison.variants if not all(run.diverged for run in each.training.runs)]
    return list(zip(variants, _pens(variants, marked), strict=True))


def _timeline(axes: Axes, comparison: Comparison, look: Look) -> None:
    marks = comparison.marks
    points = np.unique(np.linspace(0, len(marks), MAX_POINTS).round().astype(int))
    for variant, pen in _shown(comparison):
        totals = np.pad(variant.curves("episodes" if comparison.steps else "steps").cumsum(axis=1), ((0, 0), (1, 0)))
        if comparison.steps:
            _plot(axes, variant.label(), np.append(0, marks), estimate(totals), pen)
            continue
        mean, margin = estimate(totals[:, points])
        axes.plot(mean, points, label=variant.label(), **pen)
        axes.fill_betweenx(points, mean - margin, mean + margin, color=pen["color"], alpha=0.2, linewidth=0)
    axes.set(xlabel="Time steps", ylabel="Episodes finished")


def _sweep(axes: Axes, comparison: Comparison, look: Look) -> None:
    name = look.swept(comparison)
    values = list(dict.fromkeys(each.varied[name] for each in comparison.variants if name in each.varied))
    by_word = any(isinstance(value, str) for value in values)
    values = values if by_word else sorted(values)
    evenly = by_word or _are_uneven(values)
    spans = [comparison.last, *([comparison.first(look.first)] if look.first else [])]
    families: dict[str, list[Variant]] = {}
    for variant in comparison.variants:
        families.setdefault(variant.label(without=name), []).append(variant)

    pens, intervals = _pens([family[0] for family in families.values()], marked=True), []
    for (family, own_pen), span in itertools.product(zip(families.values(), pens, strict=True), spans):
        label = _label(comparison, family, without=name)
        # An algorithm that the setting does not apply to is level across all its values.
        at = {each.varied[name]: each for each in family if name in each.varied} or dict.fromkeys(values, family[0])
        x = [value for value in values if value in at]
        scores = Estimate(*np.array([at[value].score(comparison.metric, span) for value in x]).T)
        pen = own_pen | {"linestyle": "-" if span is spans[0] else ":"}
        places = np.array([values.index(value) for value in x] if evenly else x, float)
        axes.plot(places, scores.mean, label=f"{label}, {_covered(comparison, span)}" if look.first else label, **pen)
        intervals.append((places, scores, pen["color"]))
    if evenly:
        axes.set_xticks(range(len(values)), map(readable, values))
    covered = "" if look.first else f", {_covered(comparison, comparison.last)}"
    axes.set(xlabel=name, ylabel=_quantity(comparison) + covered)
    if not look.ylim:
        _fit_to_lines(axes, _runaway_score(axes, comparison))
    low, high = look.ylim or axes.get_ylim()
    for places, (mean, margin), colour in intervals:
        shown = (low <= mean) & (mean <= high)
        axes.vlines(places[shown], (mean - margin)[shown], (mean + margin)[shown], colour, alpha=0.6, linewidth=1.2)


def _are_uneven(values: list[Any]) -> bool:
    """As 0, 0.1, 1 and 10 are, which would crowd one end of a plain axis."""
    gaps = np.diff(np.array(values, float))
    return len(gaps) > 1 and bool(gaps.max() >= max(gaps.sum() / 2, UNEVEN * gaps.min()))


def _runaway_score(axes: Axes, comparison: Comparison) -> float:
    """The size past which a point of a sweep would flatten the others. An error must also have grown."""
    scores = np.abs(_heights(axes))
    middle = float(np.median(scores)) if len(scores) else 0.0
    if not (middle and comparison.has_learners):
        return math.inf
    if comparison.metric != "error":
        return RUNAWAY * middle
    first = min(float(each.curves("error")[:, 0].mean()) for each, _ in _shown(comparison))
    return max(RUNAWAY_ERROR * middle, 2 * first)


def _heights(axes: Axes) -> Floats:
    """Of all the points that are drawn."""
    y: Floats = np.concatenate([np.zeros(0), *(np.asarray(line.get_ydata(), float) for line in axes.lines)])
    return y[np.isfinite(y)]


def _label(comparison: Comparison, family: list[Variant], without: str = "") -> str:
    """With its target, if that sets it apart from the other lines."""
    label, targets = family[0].label(without), {each.target for each in family}
    apart = comparison.targets_differ and len(targets) == 1 < len({each.target for each in comparison.variants})
    return f"{label}, against {targets.pop()}" if apart else label


def _plot(axes: Axes, label: str, x: Floats, y: Estimate, pen: dict[str, Any]) -> None:
    axes.plot(x, y.mean, label=label, **pen)
    axes.fill_between(x, y.mean - y.margin, y.mean + y.margin, color=pen["color"], alpha=0.2, linewidth=0)


def _fit_to_lines(axes: Axes, runaway: float = math.inf) -> None:
    """A wide interval may run off the figure rather than flatten the lines, and so may a point that has run away."""
    y = _heights(axes)
    if not len(y) or not np.ptp(y):
        return
    near = y[np.abs(y) <= runaway]
    room = 0.12 * (np.ptp(near) or np.abs(near).max())
    axes.set_ylim(near.min() - room, near.max() + room)
    if beyond := len(y) - len(near):
        remark = f"{counted(beyond, 'point')} off the scale"
        axes.annotate(remark, (1, 1), xycoords="axes fraction", ha="right", va="bottom", fontsize=7, color="0.35")


def _pens(variants: list[Variant], marked: bool) -> list[dict[str, Any]]:
    """One for each line. They differ in dashes as well as colour, unless several algorithms have a few lines each.

    Then the colour stands for the algorithm, and the dashes for its settings.
    """
    algorithms = [each.training.settings.algorithm for each in variants]
    counts = Counter(algorithms)
    is_grouped = len(counts) > 1 and 1 < max(counts.values()) <= len(DASHES)
    taken = {OWN_COLOURS[name] for name in counts if name in OWN_COLOURS}
    free = (index for index in itertools.count() if index not in taken)
    colours: dict[str, int] = {}
    pens = []
    for line, name in enumerate(algorithms):
        earlier = algorithms[:line].count(name)
        if not (is_grouped and earlier):
            colours[name] = OWN_COLOURS[name] if name in OWN_COLOURS and not earlier else next(free)
        style = earlier if is_grouped else line
        pen = {"color": COLOURS[colours[name] % len(COLOURS)], "linestyle": DASHES[style % len(DASHES)]}
        pens.append(pen | ({"marker": MARKERS[line % len(MARKERS)]} if marked else {}))
    return pens


def _covered(comparison: Comparison, span: slice) -> str:
    first, last = comparison.bounds(span)
    unit = "step" if comparison.steps else "episode"
    if not comparison.has_learners:
        return "at the end" if span == comparison.last else f"at {comparison.unit} {last:,}"
    return (
        f"at {unit} {last:,}" if comparison.variants[0].is_total(comparison.metric) else f"{unit}s {first:,}–{last:,}"
    )


def _quantity(comparison: Comparison) -> str:
    if comparison.metric == "falls" and comparison.steps:
        return "Falls so far"
    return METRICS[comparison.metric].axis + ", each against its own target" * comparison.targets_differ


def _caption(comparison: Comparison) -> str:
    """What it takes to make the figure again, beside the legend."""
    runs = counted(comparison.runs, "run") if comparison.complete else "the runs finished before an interruption"
    lost = sum(run.diverged for each in comparison.variants for run in each.training.runs)
    summary = f"Means and 95% confidence intervals over {runs}" + f", leaving out {lost:,} that diverged" * bool(lost)
    if all(len(each.training.runs) == 1 for each in comparison.variants) and comparison.complete:
        summary = "One run each"
    return f"{summary}. Cliffwalk {__version__}.\n{comparison_header(comparison, 140)}"
