"""The tables that the compiled sampler works from."""

from typing import NamedTuple

import numpy as np

from spectral.smooth.splines import b_splines, modes
from spectral.smooth.surface.draws import MOST_COSINES, MOST_KNOTS, cosines
from spectral.smooth.surface.law import Resolution
from spectral.smooth.surface.ridges import Blur
from spectral.smooth.surface.windows import Windows
from spectral.units import Array

KNOTS_PER_ROW = 0.75
LEAST_SEEN = 0.3  # of a mode, after the blur in time
# A row's least weight in the scaling of the time modes, as a share of the largest. It lets the
# prior, and not that scaling, say what happens inside a long gap.
LEAST_WEIGHT = 0.02


class Model(NamedTuple):
    """The posterior to sample. Both bases are orthonormal on average, and start with 1."""

    resolution: Resolution
    blur: Blur
    worth: Array  # of each cell, as a share of all
    information: float  # all cells' worth
    level_noise: float  # the variance that heavy tails add to each change of level
    in_time: Array  # by row and mode
    in_frequency: Array  # by lag and frequency
    row_weights: Array
    to_modes: Array  # these two undo the bases
    to_lags: Array
    mode_window: Array  # the blur shrinks a coefficient by these two, and the sampler's are shrunk
    lag_window: Array
    after: Array  # the share of each row that follows each border between slices
    ages: Array  # the integral of that share, from each border to the end


def time_spline(windows: Windows) -> tuple[Array, Array]:
    """Give the knots in rescaled time, and the modes as combinations of B-splines.

    Within half a window of either end the spline is held level: it would extrapolate wildly.
    """
    count = min(int(KNOTS_PER_ROW * len(windows.times)), MOST_KNOTS)
    knots = np.linspace(windows.times[0], windows.times[-1], count)
    weighted = b_splines(knots, windows.times) * np.sqrt(_row_weights(windows))[:, None]
    scale = np.sqrt(windows.worth.sum())  # `modes` expects units of information
    return knots, scale * modes(scale * weighted)[0]


def _row_weights(windows: Windows) -> Array:
    """Give weights that add up to 1."""
    weights = windows.worth.sum(axis=1)
    weights = np.maximum(weights, LEAST_WEIGHT * weights.max())
    return weights / weights.sum()


def make_model(windows: Windows, kurtosis: float) -> Model:
    """Tabulate what the sampler needs, for noise of this excess kurtosis."""
    length = len(windows.taper)
    summing = windows.summing(windows.lag_window).T.copy() / (2 * np.pi)
    knots, combinations = time_spline(windows)
    in_time = b_splines(knots, windows.times) @ combinations
    in_frequency = cosines(windows.radians, min(length // 2, MOST_COSINES))
    row_weights = _row_weights(windows)
    to_modes = (in_time.T * row_weights).copy()
    blurred = windows.shares @ (b_splines(knots, windows.slices) @ combinations)
    information = windows.worth.sum()
    before = np.cumsum(np.insert(windows.shares, 0, 0, axis=1), axis=1)
    after = (1 - before / before[:, -1:]).T.copy()
    ages = np.cumsum(after[::-1], axis=0)[::-1] - after / 2  # the trapezoid rule
    return Model(
        Resolution(1 / length, 1 / len(windows.times), 1 / windows.record_length),
        Blur(windows.slices, windows.shares.copy(), windows.times, windows.spreads, summing),
        windows.worth / information,
        information,
        kurtosis / (2 * information),
        in_time,
        in_frequency,
        row_weights,
        to_modes,
        (in_frequency * windows.worth.sum(axis=0) / information).T.copy(),
        np.maximum(np.diag(to_modes @ blurred), LEAST_SEEN),
        windows.lag_window[: len(in_frequency)],
        after,
        ages / len(windows.slices),
    )
