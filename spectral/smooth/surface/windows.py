"""The dynamic Whittle likelihood's data: the periodograms of overlapping tapered windows."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from spectral.autoregression.levinson import squared_gain
from spectral.autoregression.model import Autoregression
from spectral.series.tapers import sine_taper
from spectral.units import Array

OVERLAP = 4  # windows that share each value; the squares of their Hann tapers add to a constant
MOST_ROWS = 80  # a row is two windows, or more in a long series
SLICES_PER_ROW = 8  # of the record, within which a feature is taken as constant
# The taper shrinks the autocovariance at lag x·length by very nearly exp(−FADING·x²). That form has
# no side lobes, which the prior could otherwise take for the skirts of a vast, unseen peak.
FADING = 6.8
LAST_LAG = 1.5  # in lengths of a window
WORST_LEAKAGE = 1.25  # the factor by which side lobes may raise a periodogram without a filter
FINE_STEPS = 2048  # in frequency, for the filter
WIDEST_RANGE = 1e12  # of the density that the filter is fitted to
# A window of equal values has no log spectrum. If there is one, every periodogram gets a floor:
SILENCE = 0.02  # this share of the other windows' median
LEAST_POWER = 1e-18  # any less is rounding error


class Windows:
    """Windows that cover a record, and the rows into which their periodograms are averaged.

    Parameters
    ----------
    seen : ndarray of bool
        Which values were observed.
    length : int
        The length of a window.
    pilot : Autoregression
        A fit to the whole record. If it would leak, the series goes through a gentle filter,
        whose gain is divided out again.

    Attributes
    ----------
    radians : ndarray
        The frequencies of a row.
    worth : ndarray, shape (row, frequency)
        How many independent ordinates each cell counts for.
    shares : ndarray, shape (row, slice)
        How much of a row's power comes from each of the equal slices of the record.
    times, spreads : ndarray
        The mean and the standard deviation of the rescaled time u, under those shares.
    lag_window : ndarray
        The factor by which the taper shrinks the autocovariance at each lag.
    """

    def __init__(self, seen: NDArray[np.bool_], length: int, pilot: Autoregression) -> None:
        self.record_length = n = len(seen)
        self.taper = sine_taper(length) ** 2 / np.linalg.norm(sine_taper(length) ** 2)
        self.lag_window = np.exp(-FADING * (np.arange(int(LAST_LAG * length)) / length) ** 2)
        self.radians = np.linspace(0, np.pi, length // 2 + 1)
        self.polynomial = _gentle_filter(pilot, length) if self._leaks(pilot) else np.ones(1)
        self._gain = self._blurred_gain()

        first = len(self.polynomial) - 1
        count = 2 * int(np.ceil((OVERLAP * (n - first - length) / length + 1) / 2))
        self.starts = np.rint(np.linspace(first, n - length, count)).astype(int)
        rows = np.arange(count) * min(count // 2, MOST_ROWS) // count
        self._row_starts = np.flatnonzero(np.diff(rows, prepend=-1))
        # Missing values are sampled. A window that is mostly missing would only slow that down.
        self._weights = np.minimum(2 * self.cut(seen) @ self.taper**2, 1) ** 2 + 1e-9
        self._totals = np.add.reduceat(self._weights, self._row_starts)
        discount = (n - first - length) / (count - 1) / length
        halved_ends = np.r_[0.5, np.ones(length // 2 - 1), 0.5]
        self.worth = discount * np.outer(self._totals, halved_ends)

        size = (len(self._totals), SLICES_PER_ROW * len(self._totals))
        slices = self.cut(np.arange(n)) * min(size[1], n) // n
        cells = rows[:, None] * size[1] + slices
        sums = np.bincount(
            cells.ravel(), np.outer(self._weights, self.taper**2).ravel(), np.prod(size)
        )
        self.shares = sums.reshape(size)[:, :n] / self._totals[:, None]
        self.slices = (np.arange(self.shares.shape[1]) + 0.5) / self.shares.shape[1]
        self.times = self.shares @ self.slices
        self.spreads = np.sqrt(self.shares @ self.slices**2 - self.times**2)

    def cut(self, series: NDArray) -> NDArray:
        """Give the windows of a series, as rows."""
        return sliding_window_view(series, len(self.taper))[self.starts]

    def filtered(self, values: Array) -> Array:
        """Give the series after the filter. No window holds its first few values."""
        return np.convolve(values, self.polynomial)[: len(values)]

    def power(self, values: Array) -> Array:
        """Give each row's periodogram of a complete series, on the scale of a two-sided density."""
        squares = np.abs(np.fft.rfft(self.cut(self.filtered(values)) * self.taper)) ** 2
        sums = np.add.reduceat(self._weights[:, None] * squares, self._row_starts)
        power = sums / self._totals[:, None]
        varies = np.ptp(self.cut(values), axis=1) > 0
        if varies.any() and not varies.all():
            power += SILENCE * np.median(squares[varies], axis=0)
        return power / (2 * np.pi * self._gain) + LEAST_POWER

    def _leaks(self, pilot: Autoregression) -> bool:
        """Tell whether the taper's side lobes would raise the pilot's periodogram anywhere."""
        fine = np.linspace(0, np.pi, FINE_STEPS + 1)
        covariances = np.fft.irfft(pilot.spectral_density(fine))
        actual = np.correlate(self.taper, self.taper, "full")[len(self.taper) - 1 :]
        leaked = self.summing(actual) @ covariances[: len(actual)]
        blurred = self.summing(self.lag_window) @ covariances[: len(self.lag_window)]
        return bool(np.any(leaked > WORST_LEAKAGE * blurred))

    def summing(self, lag_window: Array) -> Array:
        """Give the matrix, by frequency and lag, that sums an even sequence under a lag window."""
        lags = np.arange(len(lag_window))
        return np.where(lags > 0, 2, 1) * lag_window * np.cos(np.outer(self.radians, lags))

    def _blurred_gain(self) -> Array:
        """Give the filter's squared gain, with its logarithm blurred as a window would."""
        fine = np.linspace(0, np.pi, FINE_STEPS + 1)
        cepstrum = np.fft.irfft(np.log(squared_gain(self.polynomial, fine)))
        return np.exp(self.summing(self.lag_window) @ cepstrum[: len(self.lag_window)])


def _gentle_filter(pilot: Autoregression, length: int) -> Array:
    """Give a filter that undoes the pilot's broad slopes, and none of the detail a window blurs."""
    order = length // 4
    fine = np.linspace(0, np.pi, FINE_STEPS + 1)
    cepstrum = np.fft.irfft(np.log(pilot.spectral_density(fine)))[:order]
    fading = np.cos(np.pi * np.arange(order) / (2 * order)) ** 2
    logs = 2 * np.fft.rfft(cepstrum * fading, 2 * FINE_STEPS).real
    covariances = np.fft.irfft(np.exp(logs - logs.max()) + 1 / WIDEST_RANGE)
    return Autoregression.from_covariances(covariances[: order + 1]).polynomial
