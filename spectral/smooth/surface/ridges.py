"""A ridge is envelope(u) × profile(λ − path(u)). The density is multiplied by 1 + Σ ridges.

`multiply_by_ridges` applies that factor itself, and `as_seen` gives a ridge as the windows see it.
"""

from typing import NamedTuple

import numpy as np

from spectral.common.compiled import add_multiple, allocating, allocating_kernel, exp, inline
from spectral.smooth.surface.law import Ridge
from spectral.units import Array

PATH = Ridge._fields.index("place")


class Blur(NamedTuple):
    """What turns a ridge into the mean of the periodograms; see `Windows`."""

    slices: Array
    shares: Array
    times: Array
    spreads: Array
    cosines: Array  # by lag and frequency: they sum autocovariances into a periodogram's mean


@inline
def plateau(x: float, reach: float, edge: float) -> float:
    """Give a curve of height 1 that has logistic edges at ±`reach`."""
    top = 1 + exp(-reach / edge)
    near = 1 + exp(min((abs(x) - reach) / edge, 600.0))
    far = 1 + exp(-(abs(x) + reach) / edge)
    return top * top / (near * far)


@inline
def envelope(ridge: Ridge, u: float) -> float:
    """Give the ridge's height at a time."""
    age = max(u - ridge.centre + ridge.reach, 0.0) if ridge.decay else 0.0
    return (
        ridge.height * plateau(u - ridge.centre, ridge.reach, ridge.rise) * exp(-ridge.decay * age)
    )


@inline
def path(ridge: Ridge, u: float) -> float:
    """Give the ridge's frequency at a time. Its polynomial spans its life within the record."""
    start = max(ridge.centre - ridge.reach, 0.0)
    end = min(ridge.centre + ridge.reach, 1.0)
    v = min(max((2 * u - start - end) / (end - start), -1.5), 1.5)
    place = 0.0
    previous = 0.0
    legendre = 1.0
    for degree, term in enumerate(ridge[PATH:]):
        place += term * legendre
        following = ((2 * degree + 1) * v * legendre - degree * previous) / (degree + 1)
        previous, legendre = legendre, following
    return place


@inline
def transform(ridge: Ridge, lag: int) -> float:
    """Give the integral of the profile times cos(lag·λ)."""
    if ridge.skirt == 0:
        return 2 * np.pi * np.tanh(ridge.width / 2) * exp(-ridge.width * lag)
    area = 2 * ridge.width / np.tanh(ridge.width / ridge.skirt / 2)
    if lag == 0:
        return area
    x = np.pi * ridge.skirt * lag
    return (
        area * np.sin(ridge.width * lag) / (ridge.width * lag) * 2 * x * exp(-x) / (1 - exp(-2 * x))
    )


@allocating
def as_seen(ridge: Ridge, blur: Blur) -> Array:
    """Give the ridge's part in the periodograms' means, by row and frequency.

    It includes the blur in both directions, and the glide within a window.
    """
    heights = np.empty(len(blur.slices))
    for s in range(len(heights)):
        heights[s] = envelope(ridge, blur.slices[s])
    heights = np.dot(blur.shares, heights)
    rows = len(heights)
    paths = rows if ridge.slope != 0 else 1
    profiles = np.dot(_autocovariances(ridge, blur, paths).T, blur.cosines)
    table = np.empty((rows, profiles.shape[1]))
    for row in range(rows):
        profile = profiles[row % paths]
        for k in range(len(profile)):
            table[row, k] = heights[row] * abs(profile[k])
    return table


@allocating
def _autocovariances(ridge: Ridge, blur: Blur, rows: int) -> Array:
    """Give those of the profile and its mirror image, by lag and row."""
    cosine = np.ones(rows)  # of lag × path, by Chebyshev's recursion
    previous = np.empty(rows)
    twice = np.empty(rows)
    fading = np.ones(rows)  # exp(−(lag × sweep)²/2), by its ratios
    ratio = np.empty(rows)
    squared = np.empty(rows)
    for row in range(rows):
        u = blur.times[row]
        previous[row] = np.cos(path(ridge, u))
        twice[row] = 2 * previous[row]
        sweep = (path(ridge, u + blur.spreads[row]) - path(ridge, u - blur.spreads[row])) / 2
        ratio[row] = exp(-sweep * sweep / 2)
        squared[row] = ratio[row] ** 2
    covariances = np.empty((len(blur.cosines), rows))
    for lag in range(len(covariances)):
        size = 2 * transform(ridge, lag)
        size = size if abs(size) > 1e-30 else 0.0  # tiny floats are slow
        for row in range(rows):
            covariances[lag, row] = size * cosine[row] * fading[row]
            previous[row], cosine[row] = cosine[row], twice[row] * cosine[row] - previous[row]
            fading[row] = max(fading[row] * ratio[row], 1e-30)
            ratio[row] = max(ratio[row] * squared[row], 1e-30)
    return covariances


@allocating
def _profile(ridge: Ridge, place: float, radians: Array, halves: Array) -> Array:
    """Give the profile at a place, plus its mirror image. `halves` has sin λ/2 and cos λ/2."""
    profile = np.empty(len(radians))
    if ridge.skirt == 0:  # Poisson's kernel, the density of a pole
        sine = np.sin(place / 2)
        cosine = np.cos(place / 2)
        square = np.sinh(ridge.width / 2) ** 2
        for k in range(len(radians)):
            below = (halves[0, k] * cosine - halves[1, k] * sine) ** 2
            above = (halves[0, k] * cosine + halves[1, k] * sine) ** 2
            profile[k] = square / (square + below) + square / (square + above)
        return profile
    folded = abs((place + np.pi) % (2 * np.pi) - np.pi)
    for k in range(len(radians)):
        mirrored = np.pi - abs(np.pi - radians[k] - folded)
        profile[k] = plateau(radians[k] - folded, ridge.width, ridge.skirt)
        profile[k] += plateau(mirrored, ridge.width, ridge.skirt)
    return profile


@allocating_kernel
def multiply_by_ridges(
    density: Array, ridges: Array, u: Array, radians: Array, halves: Array
) -> None:
    """Multiply each draw's table, by time and frequency, by its ridges. A height of 0 is none."""
    for draw in range(len(ridges)):
        factor = np.ones(density.shape[1:])
        for r in ridges[draw]:
            if r[0] == 0:
                continue
            ridge = Ridge(
                r[0],
                r[1],
                r[2],
                r[3],
                r[4],
                r[5],
                r[6],
                r[7],
                r[8],
                r[9],
                r[10],
                r[11],
                r[12],
                r[13],
            )
            profile = _profile(ridge, ridge.place, radians, halves)
            for row in range(len(u)):
                height = envelope(ridge, u[row])
                if ridge.slope != 0:
                    profile = _profile(ridge, path(ridge, u[row]), radians, halves)
                add_multiple(factor[row], height, profile)
        density[draw] *= factor
