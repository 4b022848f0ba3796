"""Widen the posterior by as much as the trials differ among themselves.

Independent trials show how much their summed periodogram really varies. That variance over the one
which Whittle's likelihood assumes is the overdispersion, and the likelihood is divided by it.
"""

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import coarse
from spectral.likelihoods.calibration import LEAST_VARIANCE, Inflation, fourth_cumulant_inflation
from spectral.periodograms import inner_periodogram
from spectral.units import Array

FALSE_ALARMS = 0.1  # the windows of each width that seem overdispersed by chance, on average
MOST_WINDOWS = 128
MOST_STUDENT = 4.0  # the widening for a variance that is estimated from two or three trials


def trials_inflation(errors: Array, seen: NDArray[np.bool_]) -> Inflation:
    """Calibrate for whitened trials, one to a row, which are 0 wherever they were not `seen`."""
    within = fourth_cumulant_inflation(errors[seen])
    if len(errors) == 1:
        return within
    squares = errors**2 / np.mean(errors[seen] ** 2)
    departures = np.sum(squares - seen, axis=1)
    # Two equally long trials give one degree of freedom, and a long and a short one less.
    shares = seen.sum(axis=1) / seen.sum()
    between = np.sum(departures**2 / (1 - shares)) / seen.sum() * student_widening(len(errors))
    level = max(between, float(np.var(squares[seen])), LEAST_VARIANCE) / 2
    return Inflation(float(coarse(level, 6)), within.shape)


def overdispersion(errors: Array, count: int, usual: float, radians: Array) -> Array:
    """Give the factor by which the trials' shapes vary more than `usual`, at each frequency.

    The trials hold `count` values in all. The frequencies are cut into 2, 4, 8, … windows. In each,
    a trial's power is compared with the share of its variance that the window has in all trials.
    The factor is the largest that is significant, among the windows that hold a frequency.
    """
    from scipy.special import chdtri

    factors = np.ones(len(radians))
    trials, length = errors.shape
    frequencies, power = inner_periodogram(errors)
    windows = 2
    while trials > 1 and windows <= min(len(frequencies) // 2, MOST_WINDOWS):
        edges = np.arange(windows + 1) * len(frequencies) // windows
        sums = np.add.reduceat(power, edges[:-1], axis=1)
        totals = sums.sum(axis=0)
        shares = totals / totals.sum()
        departures = sums - np.outer(sums.sum(axis=1), shares)
        assumed = usual * totals**2 * (1 - shares) / (np.diff(edges) * count / length)
        ratios = np.sum(departures**2, axis=0) / assumed * trials / (trials - 1)
        significant = ratios * (trials - 1) > chdtri(trials - 1, FALSE_ALARMS / windows)
        ratios = np.where(significant, ratios * student_widening(trials), 1)
        borders = frequencies[edges[1:-1]] - np.pi / length * (1 + 1e-6)  # rounding breaks no tie
        factors = np.maximum(factors, ratios[np.searchsorted(borders, radians)])
        windows *= 2
    return coarse(factors, 4)


def student_widening(trials: int) -> float:
    """Give the factor on a variance that makes a normal 90% interval as wide as Student's."""
    from scipy.special import ndtri, stdtrit

    return min(float(stdtrit(trials - 1, 0.95) / ndtri(0.95)) ** 2, MOST_STUDENT)
