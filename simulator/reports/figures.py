"""A comparison as a Matplotlib figure. No window or display is involved."""

import itertools
import math
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from algorithms.mdp import Floats
from simulator import __version__
from simulator.experiments.comparison import METRICS, Comparison, Variant
from simulator.experiments.statistics import Estimate, estimate
from simulator.formatting import counted
from simulator.reports.header import comparison_header
from simulator.reports.look import Look
from simulator.session.choices import readable

COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")  # Okabe and Ito's
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^Dv"
MAX_POINTS = 2000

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
}


def draw(comparison: Comparison, look: Look) -> Figure:
    look.check(comparison)
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(7.5, 5), dpi=160, layout="constrained")
        axes = figure.subplots()
        {"curves": _curves, "sweep": _sweep, "timeline": _timeline}[look.plot](axes, comparison, look)
        axes.set_title(textwrap.fill(textwrap.shorten(look.title or comparison.world.title, 160), 70))
        if look.ylim:
            axes.set_ylim(*look.ylim)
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
    width = min(max(look.smooth, math.ceil(comparison.episodes / MAX_POINTS)), comparison.episodes)
    starts = np.arange(0, comparison.episodes, width)
    sizes = np.diff(starts, append=comparison.episodes)
    for index, variant in enumerate(comparison.variants):
        blocks = np.add.reduceat(variant.curves(comparison.metric), starts, axis=1) / sizes
        pen = _pen(index, marked=len(starts) == 1)
        _plot(axes, _label(comparison, [variant]), starts + (sizes + 1) / 2, estimate(blocks), pen)
    axes.set(xlabel="Episode" + f" (means of {width:,})" * (width > 1), ylabel=_quantity(comparison))
    axes.margins(x=0.01)
    axes.locator_params(axis="x", integer=True)


def _timeline(axes: Axes, comparison: Comparison, look: Look) -> None:
    episodes = np.unique(np.linspace(0, comparison.episodes, MAX_POINTS).round().astype(int))
    for index, variant in enumerate(comparison.variants):
        elapsed = np.pad(variant.curves("steps").cumsum(axis=1), ((0, 0), (1, 0)))
        (mean, margin), pen = estimate(elapsed[:, episodes]), _pen(index)
        axes.plot(mean, episodes, label=variant.label(), **pen)
        axes.fill_betweenx(episodes, mean - margin, mean + margin, color=pen["color"], alpha=0.2, linewidth=0)
    axes.set(xlabel="Time steps", ylabel="Episodes finished")


def _sweep(axes: Axes, comparison: Comparison, look: Look) -> None:
    name = look.swept(comparison)
    values = list(dict.fromkeys(each.varied[name] for each in comparison.variants if name in each.varied))
    by_word = any(isinstance(value, str) for value in values)
    spans = [comparison.last, *([slice(0, min(look.first, comparison.episodes))] if look.first else [])]
    families: dict[str, list[Variant]] = {}
    for variant in comparison.variants:
        families.setdefault(variant.label(without=name), []).append(variant)

    for (index, family), span in itertools.product(enumerate(families.values()), spans):
        label = _label(comparison, family, without=name)
        # An algorithm that the setting does not apply to is level across all its values.
        at = {each.varied[name]: each for each in family if name in each.varied} or dict.fromkeys(values, family[0])
        x = list(at) if by_word else sorted(at)
        scores = Estimate(*np.array([at[value].score(comparison.metric, span) for value in x]).T)
        pen = _pen(index, marked=True) | {"linestyle": "-" if span is spans[0] else ":"}
        places = np.array([values.index(value) for value in x] if by_word else x, float)
        _plot(axes, f"{label}, {_episodes(span)}" if look.first else label, places, scores, pen)
    if by_word:
        axes.set_xticks(range(len(values)), map(readable, values))
    axes.set(xlabel=name, ylabel=_quantity(comparison) + ("" if look.first else f", {_episodes(comparison.last)}"))


def _label(comparison: Comparison, family: list[Variant], without: str = "") -> str:
    """With its target, if that sets it apart from the other lines."""
    label, targets = family[0].label(without), {each.target for each in family}
    apart = comparison.targets_differ and len(targets) == 1 < len({each.target for each in comparison.variants})
    return f"{label}, against {targets.pop()}" if apart else label


def _plot(axes: Axes, label: str, x: Floats, y: Estimate, pen: dict[str, Any]) -> None:
    axes.plot(x, y.mean, label=label, **pen)
    axes.fill_between(x, y.mean - y.margin, y.mean + y.margin, color=pen["color"], alpha=0.2, linewidth=0)


def _pen(index: int, marked: bool = False) -> dict[str, Any]:
    """Colour is never the only difference between lines."""
    pen = {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)], "linewidth": 1.4}
    return pen | ({"marker": MARKERS[index % len(MARKERS)], "markersize": 4.5} if marked else {})


def _episodes(span: slice) -> str:
    return f"episodes {span.start + 1:,}–{span.stop:,}"


def _quantity(comparison: Comparison) -> str:
    name = METRICS[comparison.metric]
    if comparison.metric != "error":
        return f"{name.capitalize()} per episode"
    return name + ", each against its own target" * comparison.targets_differ


def _caption(comparison: Comparison) -> str:
    """What it takes to make the figure again, beside the legend."""
    runs = counted(comparison.runs, "run") if comparison.complete else "the runs finished before an interruption"
    lost = sum(run.diverged for each in comparison.variants for run in each.training.runs)
    summary = f"Means and 95% confidence bands over {runs}" + f", leaving out {lost:,} that diverged" * bool(lost)
    return f"{summary}. Cliffwalk {__version__}.\n{comparison_header(comparison, 140)}"
