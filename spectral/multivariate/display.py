"""The findings and the plot of a fit of several channels."""

from itertools import combinations, compress, product
from typing import Any

import numpy as np

from spectral.common.digits import with_interval
from spectral.common.plots import TRUTH_STYLE, label_axes
from spectral.cross import coherence
from spectral.multivariate.curves import SHADING

DESCRIBED_PAIRS = 6
DESCRIBED_LINES = 8
PANEL_SIZE = (2.4, 1.8)  # in inches
LARGEST_FIGURE = (16, 12)


def describe_pairs(mv: Any) -> dict[str, str]:
    """Give the rows of a summary that say where each pair is most coherent, the strongest first."""
    found = []
    for a, b in combinations(mv.channels, 2):
        curve = mv.coherence(a, b)
        lower, upper = curve.band()
        top = int(lower.argmax())
        if lower[top] > 0:
            size = with_interval((curve.median[top], lower[top], upper[top]), "")
            text = (
                f"coherent at {np.mean(lower > 0):.0%} of the frequencies shown; squared coherence "
                f"{size} at {mv.frequencies[top]:.3g} {mv.units.frequency_unit}, where it is "
                "clearest"
            )
            found.append((lower[top], f"{a} with {b}", text))
    found.sort(key=lambda item: -item[0])
    rows = {label: text for _, label, text in found[:DESCRIBED_PAIRS]}
    if not found:
        rows["Coherence"] = "no pair has any, at any frequency, with a probability of 0.95"
    elif others := len(mv.channels) * (len(mv.channels) - 1) // 2 - len(rows):
        rows["Other pairs"] = f"{len(found) - len(rows)} of the other {others} are clearly coherent"
    return rows


def describe_lines(mv: Any) -> dict[str, str]:
    """Give the row of a summary that says which channels probably hold each sinusoid."""
    lines = mv.draws.lines
    held = np.mean(lines.bells[..., 1] > 0, axis=(0, 1))[np.argsort(mv.order)] > 0.5
    texts = []
    for line in np.argsort(lines.frequencies)[:DESCRIBED_LINES]:
        names = ", ".join(map(str, compress(mv.channels, held[:, line])))
        names = names or "no channel clearly"
        frequency = mv.units.from_radians(lines.frequencies[line])
        texts.append(f"{frequency:.4g} {mv.units.frequency_unit} in {names}")
    if rest := held.shape[1] - len(texts):
        texts.append(f"and {rest} faster")
    return {"Sinusoids": "; ".join(texts)} if texts else {}


def draw_matrix(mv: Any, level: float, partial: bool, truth: Any, xscale: str) -> Any:
    """Draw the panels of `MultivariatePosterior.plot`. `truth` is a matrix on its grid, or None."""
    import matplotlib.pyplot as plt

    count = len(mv.channels)
    size = np.clip(np.multiply(PANEL_SIZE, count), (7, 4.4), LARGEST_FIGURE)
    figure, panels = plt.subplots(count, count, sharex=True, figsize=size, layout="constrained")
    for (row, a), (column, b) in product(enumerate(mv.channels), repeat=2):
        ax = panels[row, column]
        if row == column:
            own = mv[a]
            ax.semilogy(mv.frequencies, own.median, color="black")
            ax.fill_between(mv.frequencies, *own.band(level), **SHADING)
            if truth is not None:
                ax.plot(mv.frequencies, truth[:, row, row].real, **TRUTH_STYLE)
            ax.tick_params(which="minor", labelleft=np.ptp(np.log10(ax.get_ylim())) < 1)
            title = f"density of {a}"
        elif row < column:
            curve = mv.partial_coherence(a, b) if partial else mv.coherence(a, b)
            true = None if truth is None else coherence(truth, row, column, partial=partial)
            curve.plot(ax, level=level, truth=true)
            title = f"{'partial ' * partial}coherence²: {a}, {b}"
        else:
            angles = None if truth is None else np.angle(truth[:, column, row])
            mv.phase(b, a).plot(ax, level=level, truth=angles)
            title = f"phase: {b}, {a}"
        label_axes(ax, "", "")
        ax.set_title(title, fontsize="small", parse_math=False)
        ax.set_xscale(xscale)
        ax.tick_params(which="both", labelsize="small")
    figure.supxlabel(mv.units.frequency_label, fontsize="medium", parse_math=False)
    return panels
