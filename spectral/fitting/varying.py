"""The posterior of a spectrum that changes with time."""

from dataclasses import replace
from typing import Any

import numpy as np

from spectral.autoregression.model import Autoregression
from spectral.autoregression.pilot import check_noise, fit_pilot
from spectral.common.arguments import check_integer
from spectral.fitting.lines import find_lines
from spectral.fitting.options import check_run, record_options
from spectral.fitting.steady_lines import steady_lines
from spectral.gaps.guessing import check_gaps, fill_gaps
from spectral.model.lines import NO_LINES, Lines, bells
from spectral.samplers.running import run_to_convergence
from spectral.series import MAX_LENGTH, Detrend, read_series, remove_trend
from spectral.smooth.surface.dating import date_changes
from spectral.smooth.surface.draws import MOST_COSINES, MOST_KNOTS, Surfaces
from spectral.smooth.surface.result import SHOWN_TIMES, TimeVaryingPosterior, shown_frequency_count
from spectral.smooth.surface.sampler import SurfaceSampler
from spectral.smooth.surface.windows import Windows
from spectral.stationarity import SHORTEST_TESTED, judge_stationarity
from spectral.units import Array

MOST_DRAWS = 10_000
# A longer window resolves more than the background's cosines can draw, and its cost grows quickly.
LONGEST_DEFAULT_WINDOW = 256
LONGEST_WINDOW = 512
# Convergence is checked at these times u, and these frequencies.
MONITORED_TIMES = np.linspace(0, 1, 8)
MONITORED_RADIANS = np.pi * np.array([0.05, 0.35, 0.65, 0.95])


def fit_time_varying(
    x: Any,
    *,
    fs: float | str | None = None,
    time_unit: str | None = None,
    window: int | None = None,
    detrend: Detrend = "constant",
    chains: int = 4,
    draws: int = 500,
    rng: Any = None,
) -> TimeVaryingPosterior:
    """Sample the posterior of the time-varying spectral density of a locally stationary series.

    The likelihood is Whittle's for the periodograms of overlapping tapered windows, discounted so
    that each observation counts once. The log density is a smooth surface, plus any number of
    abrupt jumps, which may fade, and of peaks that may be steady, come in a burst, ring or glide. A
    sinusoid that lasts throughout is fitted apart.

    Parameters
    ----------
    x : array_like, pandas.Series, xarray.DataArray or a table of one column
        64 to 1,048,576 evenly spaced real values. Up to half may be missing; they are sampled.
    fs : float or str, optional
        Samples per unit of time, or the name of the unit, as in `spectral.fit`.
    time_unit : str, optional
        The unit of time in which a numeric `fs` counts. With "second", frequencies are in Hz.
    window : int, optional
        The even length of a window, from 8 to a quarter of the series; by default about 1.5√n, and
        at most 256. It sets the detail that the data can show: about half a window in time, and
        2π/window radians in frequency. One of over 512 is cut to that length.
    detrend : {"constant", "linear"}, False or callable
        What to remove first, as in `spectral.fit`.
    chains, draws : int
        The number of chains, and of draws kept from each.
    rng : int or numpy.random.Generator, optional
        The source of randomness.

    Returns
    -------
    TimeVaryingPosterior
        Its ``median`` and ``band`` have the axes (time, frequency).

    Examples
    --------
    >>> x = np.random.default_rng(1).normal(size=600) * np.linspace(1, 3, 600)
    >>> spectral.fit_time_varying(x, rng=1).stationarity.p_value < 0.01
    True
    """
    series = read_series(
        x,
        fs=fs,
        time_unit=time_unit,
        allow_missing=True,
        min_length=SHORTEST_TESTED,
        max_length=MAX_LENGTH,
    )
    series = remove_trend(series, detrend)
    observed, scale = series.standardised()
    seen = ~np.isnan(observed)
    check_gaps(~seen)
    window = _choose_window(window, len(observed))
    # A result keeps each draw's surface twice, once sorted, beside its coefficients.
    per_draw = 2 * SHOWN_TIMES * shown_frequency_count(window) + MOST_KNOTS * MOST_COSINES
    check_run(chains, draws, MOST_DRAWS, per_draw)
    generator = np.random.default_rng(rng)

    lines, rest, pilot, windows = _take_out_lines(observed, window, generator)
    residuals = pilot.residuals(rest)[seen[pilot.order :]]
    kurtosis = _excess_kurtosis(residuals, window)
    sampler = SurfaceSampler(rest, np.flatnonzero(~seen), windows, kurtosis, chains, generator)
    surfaces, diagnostics = run_to_convergence(sampler, draws, _monitored)
    changes = date_changes(surfaces, sampler.chains[0].values, seen, len(windows.times))
    errors = generator.standard_normal((chains, draws, *lines.errors.shape)) * lines.errors
    surfaces = replace(surfaces, lines=bells(lines.estimates + errors, len(rest))).scaled(scale)
    values = sampler.chains[0].values + lines.signal(len(rest))
    test = judge_stationarity(rest, pilot, residuals)
    options = record_options(
        detrend, rng, fs=fs, time_unit=time_unit, window=window, chains=chains, draws=draws
    )
    return TimeVaryingPosterior(
        surfaces, series, values, kurtosis, changes, test, diagnostics, options
    )


def _choose_window(window: int | None, n: int) -> int:
    """Check the window, or give about 1.5√n, which blurs time and frequency about equally."""
    if window is None:
        window = min(2 * round(0.75 * np.sqrt(n)), LONGEST_DEFAULT_WINDOW)
    if check_integer(f"window, for {n} values,", window, 8, n // 4) % 2:
        raise ValueError(f"window must be even, not {window}")
    return min(int(window), LONGEST_WINDOW)


def _take_out_lines(
    observed: Array, window: int, rng: np.random.Generator
) -> tuple[Lines, Array, Autoregression, Windows]:
    """Give the steady sinusoids; and the rest with its gaps filled, its pilot and its windows."""

    def without(lines: Lines) -> tuple[Array, Autoregression, Windows]:
        rest = fill_gaps(observed - lines.signal(len(observed)), rng)
        pilot = fit_pilot(rest)
        check_noise(pilot, rest)
        return rest, pilot, Windows(~np.isnan(observed), window, pilot)

    lines = NO_LINES
    rest, pilot, windows = without(lines)
    found = find_lines(observed, rest)
    if len(found.estimates):
        rest, _, windows = without(found)
        lines = steady_lines(rest, found, windows)
        rest, pilot, windows = without(lines)
    return lines, rest, pilot, windows


def _excess_kurtosis(residuals: Array, window: int) -> float:
    """Estimate the noise's excess kurtosis, at least 0, allowing for a moving variance."""
    from scipy.ndimage import uniform_filter1d

    variances = uniform_filter1d(residuals**2, 2 * window) + 1e-12 * residuals.var()
    squares = residuals**2 / variances
    return max(float(np.mean(squares**2) / np.mean(squares) ** 2) - 3, 0.0)


def _monitored(surfaces: Surfaces) -> Array:
    """Give the density at the points that are checked, by (chain, draw, point)."""
    density = surfaces(MONITORED_TIMES, MONITORED_RADIANS)
    return density.reshape(*density.shape[:2], -1)
