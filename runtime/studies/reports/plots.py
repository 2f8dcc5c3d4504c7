"""Plots as inline SVG. Titles and legends are left to the page, which escapes them."""

import io
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from gramlet.runtime.studies.reports.traces import Series

COLOURS = (
    *("#1f7fd0", "#e08a00", "#13976b", "#c8452f", "#8a5fc0", "#4db3d9"),
    *("#d36ba6", "#7a8a1e", "#9c6a4c", "#7d8896", "#5a6fd8", "#b5a642"),
)
_POINTS = 400  # of a line
_LINES = 100
_SMALLEST = 1e-3  # on a logarithmic scale: a concentration may wander far below, to no effect
_THEMED = {"#5b6673": "faint", "#e4e7eb": "rule", "#b9c0c9": "edge", "#f1f3f5": "shade"}  # in CSS
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "gramlet",  # the same run gives the same page
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.edgecolor": "#b9c0c9",
    "axes.labelcolor": "#5b6673",
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e4e7eb",
    "xtick.color": "#5b6673",
    "ytick.color": "#5b6673",
    "ytick.major.size": 0,
    "lines.linewidth": 1.1,
}


@dataclass
class Plot:
    title: str
    svg: str = ""
    legend: list[tuple[str, str]] = field(default_factory=list)  # labels with their colours


def colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def by_sweep(
    title: str,
    groups: Sequence[Sequence[Series]],
    burn_in: int,
    *,
    log: bool = False,
    x: str = "sweep",
) -> Plot:
    """A colour for each group. The first sweeps may run off the scale: they would flatten it."""
    lines = [(colour(n), series) for n, group in enumerate(groups) for series in group][:_LINES]
    opacity = 0.45 if len(lines) > len(groups) else 1
    last = max(series.sweeps[-1] for _, series in lines)
    with _drawing(plot := Plot(title), x, log_y=log) as axes:
        for shade, series in lines:
            kept = np.unique(np.linspace(0, len(series.sweeps) - 1, _POINTS).astype(int))
            marker = "o" if len(kept) < 12 else ""
            points = series.sweeps[kept], series.values[kept]
            axes.plot(*points, color=shade, marker=marker, ms=3, alpha=opacity)
        settled = np.concatenate([series.after(last // 20) for _, series in lines])
        if log:
            axes.set_ylim(max(settled.min(), _SMALLEST) / 2, max(settled.max(), _SMALLEST) * 2)
        elif margin := np.ptp(settled) / 12:
            axes.set_ylim(settled.min() - margin, settled.max() + margin)
        axes.axvspan(0, min(burn_in, last), color="#f1f3f5", zorder=0, linewidth=0)
        axes.set_xlim(0, last * 1.01)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    return plot


def rank_frequency(title: str, counts: Mapping[str, Sequence[int]]) -> Plot:
    with _drawing(plot := Plot(title), "rank", log_x=True, log_y=True) as axes:
        for number, (label, listed) in enumerate(counts.items()):
            ranked = np.sort(listed)[::-1]
            ranks = np.unique(np.geomspace(1, len(ranked), _POINTS).round().astype(int))
            axes.plot(
                ranks, ranked[ranks - 1], color=colour(number), marker="o", markevery=[0], ms=3
            )
            plot.legend.append((label, colour(number)))
    return plot


def by_option(
    title: str, option: str, places: Sequence[float] | Sequence[str], rows: Mapping[str, np.ndarray]
) -> Plot:
    """Each row holds means and standard deviations, a pair for each place on the x axis."""
    is_text = isinstance(places[0], str)
    xs = np.arange(len(places)) if is_text else np.array(places)
    order = np.argsort(xs)
    with _drawing(plot := Plot(title), option, log_x=0 < xs.min() * 20 <= xs.max()) as axes:
        for number, (label, pairs) in enumerate(rows.items()):
            means, deviations = pairs[order].T
            known = np.isfinite(means)  # a line passes over a run that failed
            style = "o" if is_text else "o-"
            axes.errorbar(
                xs[order][known],
                means[known],
                deviations[known],
                fmt=style,
                color=colour(number),
                ms=3.5,
                capsize=2,
            )
            plot.legend.append((label, colour(number)))
        if is_text:
            axes.set_xticks(xs, [re.sub(r"[\0-\x1f]", " ", str(place))[-14:] for place in places])
            axes.margins(x=0.15)
    return plot


@contextmanager
def _drawing(plot: Plot, x: str, *, log_x: bool = False, log_y: bool = False) -> Iterator[Any]:
    with matplotlib.rc_context(_STYLE):
        figure = Figure((4.2, 2.55))
        axes = figure.add_axes((0.19, 0.17, 0.77, 0.8))
        axes.set_xlabel(x)
        for axis, log, scale in (
            (axes.xaxis, log_x, axes.set_xscale),
            (axes.yaxis, log_y, axes.set_yscale),
        ):
            if log:
                scale("log")
                axis.set_minor_locator(NullLocator())
            else:
                axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(
                FuncFormatter(lambda value, _: f"{round(value, 12) + 0:,.10g}")
            )
        yield axes
        for axis in axes.xaxis, axes.yaxis:
            low, high = axis.get_view_interval()
            if axis.get_scale() == "log" and high < 30 * low:  # too few powers of ten to label
                axis.set_major_locator(MaxNLocator(4))
        stream = io.StringIO()
        figure.savefig(stream, format="svg", transparent=True)
    plot.svg = _inline(stream.getvalue())


def _inline(svg: str) -> str:
    """Without the file's heading, the names of groups, and digits that no screen can show."""
    svg = re.sub(r"<(metadata|style)\b.*?</\1>", "", svg[svg.index("<svg") :], flags=re.DOTALL)
    # A name that two plots shared would refer to the first, which may be folded away.
    svg = re.sub(r'(?<=["#])[pm][0-9a-f]{10}(?=[")])', rf"\g<0>{zlib.crc32(svg.encode()):x}", svg)
    svg = re.sub("|".join(_THEMED), lambda found: f"var(--{_THEMED[found[0]]})", svg)
    svg = re.sub(r'<g id="\w+"', "<g", svg)
    return re.sub(r' d="[^"]*"', lambda path: re.sub(r"(\.\d)\d+\s*", r"\1 ", path[0]), svg)
