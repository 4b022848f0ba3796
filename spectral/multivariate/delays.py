"""The delay between two channels, draw by draw, in samples. It is NaN in a draw that has none."""

import numpy as np

from spectral.multivariate.curves import wrapped
from spectral.multivariate.draws import MatrixDraws
from spectral.multivariate.lines import Complex
from spectral.units import Array

LINE_WIDTHS = 8  # the range that a line counts for, beside the continuous part: 4 Fourier steps


def draw_delays(draws: MatrixDraws, a: int, b: int, radians: Array) -> Array:
    """Give the delay of the lines or of the rest, whichever holds more coherence in a range."""
    expected = draws.filters.shifts[a] - draws.filters.shifts[b]
    step = radians[1] - radians[0]
    continuous = draws.without_lines().coherency(radians, a, b)
    places = draws.lines.frequencies
    own = draws.lines.coherencies[..., a, b]
    used = (radians[0] - step / 2 <= places) & (places <= radians[-1] + step / 2)
    used &= (np.mean(own != 0, axis=(0, 1)) > 0.5) & (places < np.pi)
    held = np.abs(own[..., used]) ** 2 @ draws.lines.widths[used] * LINE_WIDTHS
    if np.median(held) > np.median(np.sum(np.abs(continuous) ** 2, axis=-1)) * step:
        return phase_delays(own[..., used], places[used], expected)
    return group_delays(continuous, radians, expected)


def group_delays(coherency: Complex, radians: Array, expected: float) -> Array:
    """Give minus the slope of each draw's phase over evenly spaced `radians`; NaN if it has none.

    The slope is a weighted mean of the phase's steps, so nothing is unwrapped. The weights are the
    squared coherence times a parabola, which makes it least squares if that coherence is constant.
    """
    step = radians[1] - radians[0]
    turns = coherency[..., 1:] * coherency[..., :-1].conj() * np.exp(1j * step * expected)
    places = np.arange(1, len(radians))
    weights = np.abs(turns) * places * places[::-1]
    with np.errstate(invalid="ignore"):
        return expected - np.sum(weights * np.angle(turns), -1) / weights.sum(axis=-1) / step


def phase_delays(coherency: Complex, radians: Array, expected: float) -> Array:
    """Fit minus the delay times the frequency to the phases of some lines, by least squares.

    Each phase is unwrapped by the fit to the slower lines, and the slowest by the `expected` delay.
    """
    angles = np.angle(coherency)
    directions = np.mean(np.exp(1j * angles), axis=(0, 1), where=coherency != 0)
    precisions = 1 / (1 - np.abs(directions) + 1e-15)
    centres = np.zeros(len(radians))
    weights = np.zeros(len(radians))
    delay = expected
    for line in np.argsort(radians):
        foreseen = -delay * radians[line]
        centres[line] = foreseen + wrapped(np.angle(directions[line]) - foreseen)
        weights[line] = precisions[line] * radians[line]
        delay = -float(weights @ centres / (weights @ radians))
    weights = weights * (coherency != 0)
    with np.errstate(invalid="ignore"):
        return -np.sum(weights * (centres + wrapped(angles - centres)), -1) / (weights @ radians)
