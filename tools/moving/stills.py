"""Draw a figure at a few settings, for print, notebooks and pages without JavaScript."""

from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from PIL import Image

from spectral.common.plots import TRUTH_STYLE

from .parts import Mark, Panel

#: viewer.css has the same names, and a second value of each for the dark theme.
COLOURS = {
    "blue": "C0",
    "orange": "C1",
    "green": "C2",
    "truth": TRUTH_STYLE["color"],
    "ink": "0.1",
    "grey": "0.58",
}
POINTS_PER_PIXEL = 0.75


def save(figure: Any, stem: Path) -> None:
    """Write the still as a PDF and as a PNG."""
    with matplotlib.style.context(["default", "spectral.book", {"font.size": 9}]):
        drawing = draw(figure)
        drawing.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
        drawing.set_layout_engine("none")
        drawing.savefig(stem.with_suffix(".png"), dpi=180)
    with Image.open(stem.with_suffix(".png")) as picture:
        small = picture.convert("RGB").quantize(128, Image.Quantize.MAXCOVERAGE)
    small.save(stem.with_suffix(".png"), optimize=True)


def draw(figure: Any) -> Figure:
    """Draw a row of panels for each setting in the figure's ``STILLS``."""
    drawing = Figure(figsize=(7, 0.3 + 2.1 * len(figure.STILLS)))
    legend = {}
    rows: Any = drawing.subfigures(len(figure.STILLS), squeeze=False)
    for row, setting in zip(rows.flat, figure.STILLS, strict=True):
        pairs = zip(figure.CONTROLS.values(), setting, strict=True)
        title = ";  ".join(f"{control.label}: {control.text(value)}" for control, value in pairs)
        row.suptitle(title, fontsize=9.5, fontweight="bold")
        axes = row.subplots(1, len(figure.PANELS), squeeze=False).flat
        frame = figure.frame(*setting)
        for ax, panel, marks in zip(axes, figure.PANELS, frame.panels, strict=True):
            for mark in (mark for mark in marks if mark.curves):
                legend[mark.style.label] = _draw_mark(ax, mark)
            _draw_axes(ax, panel)
    legend.pop("", None)
    if legend:
        place: dict[str, Any] = {"loc": "outside lower center", "ncols": 5, "fontsize": 9}
        drawing.legend(legend.values(), legend.keys(), **place)
    return drawing


def _draw_axes(ax: Any, panel: Panel) -> None:
    ax.set(xscale="log" if panel.x.log else "linear", yscale="log" if panel.y.log else "linear")
    for drawn, axis in [(ax.xaxis, panel.x), (ax.yaxis, panel.y)]:
        drawn.set_ticks(list(axis.tick_labels), list(axis.tick_labels.values()))
    ax.minorticks_off()
    ax.set(xlim=(panel.x.low, panel.x.high), ylim=(panel.y.low, panel.y.high))
    ax.set(xlabel=panel.x.label, aspect="equal" if panel.shape == "plane" else "auto")
    ax.set_title(panel.y.label, loc="left", fontsize=9)


def _draw_mark(ax: Any, mark: Mark) -> Any:
    """Draw a mark, and give the artist that stands for it in the legend."""
    style = mark.style
    size = POINTS_PER_PIXEL * style.size
    look: dict[str, Any] = {"color": COLOURS[style.colour], "alpha": style.opacity}
    x, y = np.transpose(mark.curves, (1, 2, 0))
    if style.kind == "shades":
        colours = LinearSegmentedColormap.from_list("", ["white", look["color"]])
        extent = *x.flat, *y.flat
        ax.imshow(mark.shades, colours, vmin=0, vmax=1, extent=extent, origin="lower")
        return ax.fill([], [], **look)[0]
    if style.kind == "fill":
        return ax.fill(x, y, linewidth=0, **look)[0]
    if style.kind == "line":
        dashes = (0, np.divide(style.dashes, style.size).tolist()) if style.dashes else "-"
        return ax.plot(x, y, linewidth=size, linestyle=dashes, **look)[0]
    return ax.plot(x, y, "o", markersize=size, markeredgewidth=0, **look)[0]
