"""Boxes of bursts and glides where the periodograms suggest them: a blind search seldom hits one.

The constants here set how fast the chains find the posterior, and not where it is.
"""

from itertools import product

import numpy as np
from numpy.polynomial.legendre import legfit

from spectral.common.compiled import coarse
from spectral.samplers.pools import Pool, pool_of
from spectral.smooth.surface.law import (
    AXES,
    BURST,
    COLUMNS,
    GLIDE,
    LONGEST_REACH,
    REACHES,
    RINGING_SHARE,
    SHORTEST_REACH,
)
from spectral.smooth.surface.windows import Windows
from spectral.units import Array

SCALES = list(product((0.7, 2.5), (0.7, 2.5)))  # of a burst, in rows and in frequencies
BURSTS_PER_SCALE = 2
STEP_COST = 0.25  # of a track, for a move of one column; it grows as the square
LEAST_EXCESS = 1.2  # in the log, above which a track is bright: noise alone lifts it nearly so far
# The ranges of a seed's uniform numbers, but for those that the data suggest.
KIND, PLACE, WIDTH, CONTRAST, _, CENTRE, REACH, _, FORM, SLOPE = range(10)
USUAL = {WIDTH: (0.2, 1.0), CONTRAST: (0.5, 0.9), REACH: (0.0, 0.6)}


def first_pool(power: Array, windows: Windows) -> Pool:
    """Give boxes round the brightest spots, and along the brightest track."""
    from scipy.ndimage import gaussian_filter

    logs = np.log(gaussian_filter(power, (0, 0.7)))
    logs -= np.median(logs, axis=0)
    logs -= np.median(logs, axis=1, keepdims=True)
    excess = np.round(logs, 3)
    seeds = np.array(_bursts(excess, windows) + _glides(excess, windows))
    ranges = coarse(seeds[..., 1:].clip(0, 1), 20)
    sides = np.maximum(np.diff(ranges, axis=1) / 2, 1e-4)
    points = np.c_[seeds[:, 0, KIND], ranges.mean(axis=1)]
    return pool_of(points, sides * np.eye(COLUMNS - 1), AXES)


def _round(place: float, kind: int, windows: Windows) -> Array:
    """Give the ranges of the ridges of a kind within half a Fourier step of a place."""
    ranges = np.array([USUAL.get(axis, (0.0, 1.0)) for axis in range(COLUMNS)]).T
    ranges[:, KIND] = kind
    ends = place + np.array([-0.5, 0.5]) * windows.radians[1]
    ranges[:, PLACE] = (ends.clip(0, np.pi) / np.pi) ** (2 / 3)
    return ranges


def _bursts(excess: Array, windows: Windows) -> list[Array]:
    """Give ranges round the highest maxima, after smoothing at each scale."""
    from scipy.ndimage import gaussian_filter, maximum_filter

    seeds = []
    for scale in SCALES:
        smooth = np.round(gaussian_filter(excess, scale), 6)
        tops = np.where(smooth == maximum_filter(smooth, 5), smooth, -np.inf)
        for cell in np.argsort(-tops.ravel(), kind="stable")[:BURSTS_PER_SCALE]:
            row, column = divmod(cell, excess.shape[1])
            seeds.append(_round(windows.radians[column], BURST, windows))
            seeds[-1][:, CENTRE] = windows.times[row] + np.array([-0.5, 0.5]) / len(excess)
    return seeds


def _glides(excess: Array, windows: Windows) -> list[Array]:
    """Give ranges round polynomials of each degree, along the brightest track or its best part."""
    columns = _track(excess)
    gains = excess[np.arange(len(excess)), columns] - LEAST_EXCESS
    stretches = dict.fromkeys([(0, len(excess)), _best_stretch(gains)])
    return [
        _glide(windows.radians[columns[first:last]], first, degree, windows)
        for first, last in stretches
        for degree in range(1, min(len(REACHES), (last - first) // 2) + 1)
    ]


def _best_stretch(gains: Array) -> tuple[int, int]:
    """Give the ends of the run of rows that has the largest sum."""
    sums = np.r_[0, np.cumsum(gains)].round(3)
    last = np.argmax(sums - np.minimum.accumulate(sums))
    return int(sums[: last + 1].argmin()), int(last)


def _glide(places: Array, first: int, degree: int, windows: Windows) -> Array:
    """Give the ranges round a polynomial through the places, which begin in the `first` row."""
    row = 1 / len(windows.times)
    reach = row * len(places) / 2
    centre = row * first + reach
    times = windows.times[first : first + len(places)]
    path = legfit((times - centre) / reach, places, degree).round(4)
    seed = _round(path[0], GLIDE + degree - 1, windows)
    terms = (path[1:] + np.array([[-0.2], [0.2]]) * windows.radians[1]) / REACHES[:degree]
    seed[:, SLOPE : SLOPE + degree] = (1 + np.sign(terms) * np.sqrt(np.abs(terms))) / 2
    seed[:, CENTRE] = centre - row / 2, centre + row / 2
    reaches = np.array([reach - row / 2, reach + row / 2])
    if len(places) == len(windows.times):  # it may begin before the record and end after it
        reaches = np.array([0.6, LONGEST_REACH])
    shortest = SHORTEST_REACH * row
    seed[:, REACH] = np.log(reaches / shortest) / np.log(LONGEST_REACH / shortest)
    seed[0, FORM] = RINGING_SHARE
    return seed


def _track(excess: Array) -> list[int]:
    """Give the column in each row of the brightest track, by Viterbi's algorithm."""
    columns = np.arange(excess.shape[1])
    costs = STEP_COST * np.subtract.outer(columns, columns) ** 2
    scores = excess[0]
    origins = []
    for row in excess[1:]:
        arrivals = np.round(scores - costs, 3)
        origins.append(arrivals.argmax(axis=1))
        scores = row + arrivals.max(axis=1)
    track = [int(scores.argmax())]
    for origin in reversed(origins):
        track.append(origin[track[-1]])
    return track[::-1]
