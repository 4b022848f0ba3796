"""The prior: ln f(u, λ) = background + Σ jumps + ln(1 + Σ ridges). Its constants are all here.

As in `spectral.features.law`, a feature is a kind and a few uniform numbers, and so are the
settings of the background. The constants were set by simulation, on eleven families of surfaces.
"""

from typing import NamedTuple

import numpy as np

from spectral.common.compiled import allocating, exp, inline, log
from spectral.features.law import log_uniform, place_of
from spectral.units import Array

# A jump changes the whole spectrum at one time, for good or for a while. A ridge is a peak that is
# steady, or comes and goes in a burst, or also glides along a polynomial, of degree 1 at first.
JUMP, STEADY, BURST, GLIDE = range(4)
AXES = np.array([5, 4, 8, 9, 10, 11, 12, 13, 14])  # how many uniform numbers each kind has
COLUMNS = 1 + AXES.max()
MOST_FEATURES = 24

# Jumps and ridges each have a negative binomial number j: P(j + 1)/P(j) = (a + b j)/(j + 1).
FIRST_ODDS = np.array([0.25, 1.0])  # a
KINSHIP = 0.45  # b
KIND_SHARES = np.array([1.0, 0.2, 0.65, 0.06, 0.03, 0.02, 0.02, 0.01, 0.01])  # of jumps, of ridges

LASTING_SHARE = 0.7  # of jumps; the others fade
LONGEST_FADE = 0.25  # of the record. A slower one would vie with the background for a drift
SHORTEST_FADE = 2.5  # in rows

SHORTEST_REACH = 0.25  # half of a ridge's duration, in rows
LONGEST_REACH = 1.5  # in lengths of the record
RINGING_SHARE = 0.2  # of the ridges that come and go: they start, and die away exponentially
RINGING_REACH = 6.0  # in decay times
WIDEST_RIDGE = 1.5  # in radians
# The background can draw a broad peak that lasts, the more easily if it keeps still.
WIDEST_STEADY = 0.15
WIDEST_GLIDING = 0.3
NARROWEST_RIDGE = 0.4  # in radians times the length of a window, which could not tell a narrower
# A peak that lasts T samples is at least about 2π/T wide: it fills one ordinate.
LEAST_AREA = 2.5  # half its width, in radians, times half its duration
RESONANT_SHARE = 0.35  # of ridges; the others are flat-topped, with skirts that fall exponentially
FAINTEST = 1.3  # the least log contrast of a small ridge; one of many ordinates can be fainter
REACHES = np.array([1.6, 0.8, 0.5, 0.4, 0.3, 0.3])  # in radians, the largest coefficients of a path

# The background has three groups of coefficients, with these rows of uniform settings.
AVERAGE, LEVEL, SHAPE = range(3)
SETTINGS = 6
SIZES = (0.002, 3.0)  # of a group's first coefficients
LEVEL_SD = 5.0  # of the overall log level: nearly flat, for a standardised series


class Resolution(NamedTuple):
    """What the windows can resolve, which the prior's least widths follow."""

    frequency: float  # in radians, one over a window's length
    time: float  # in rescaled time, the distance between rows
    step: float  # the distance between values


class Ridge(NamedTuple):
    """A peak of some height over the rest of the density; see `spectral.smooth.surface.ridges`."""

    height: float
    width: float  # half of it, in radians
    skirt: float  # in radians; 0 for a resonance
    centre: float  # in rescaled time
    reach: float  # half of the duration; infinite for a steady ridge
    rise: float  # the time scale of its onset and its end
    decay: float  # the rate at which it dies away from its onset
    place: float  # the Legendre coefficients of its path, in radians
    slope: float
    bend: float
    cubic: float
    quartic: float
    quintic: float
    sextic: float


@inline
def intensity(kind: float, kinds: Array, skipped: int) -> float:
    """Give the prior odds of a feature, per unit of its cube, given the other `kinds` but one."""
    kin = 0
    for i in range(len(kinds)):
        kin += i != skipped and (kinds[i] == JUMP) == (kind == JUMP)
    return (FIRST_ODDS[int(kind != JUMP)] + KINSHIP * kin) * KIND_SHARES[int(kind)]


@inline
def path_term(point: Array, degree: int) -> float:
    """Give a coefficient of a ridge's path. Most are small, but a few cross half the range."""
    if point[0] < BURST + degree:
        return 0.0
    signed = 2 * point[8 + degree] - 1
    return REACHES[degree - 1] * signed * abs(signed)


@inline
def ridge_of(point: Array, resolution: Resolution) -> Ridge:
    """Turn a kind and its uniform numbers into a ridge that has the prior's law."""
    reach = np.inf
    rise = 1.0
    if point[0] != STEADY:
        reach = log_uniform(point[6], SHORTEST_REACH * resolution.time, LONGEST_REACH)
        rise = log_uniform(point[7], resolution.time / 32, min(reach, 0.1))
    narrowest = max(NARROWEST_RIDGE * resolution.frequency, LEAST_AREA * resolution.step / reach)
    lasting = WIDEST_STEADY if point[0] < GLIDE else WIDEST_GLIDING
    widest = max(min(WIDEST_RIDGE, lasting / np.sqrt(min(reach, 1.0))), 2 * narrowest)
    width = log_uniform(point[2], narrowest, widest)
    skirt = 0.0
    if point[4] > RESONANT_SHARE:
        flatness = (point[4] - RESONANT_SHARE) / (1 - RESONANT_SHARE)
        skirt = narrowest / 2 + width * log_uniform(flatness, 0.6, 0.06)
    # The contrast is roughly what is left of the height once the windows have blurred it.
    ordinates = 2 * width * min(reach, 0.5) / resolution.step / np.pi
    contrast = exp(min(FAINTEST / (1 + ordinates / 30) - 2.3 * log(1 - point[3]), 14.0))
    height = contrast * (1 + 2 * resolution.frequency / width) * (1 + resolution.time / reach / 2)
    centre = point[5]
    decay = 0.0
    if point[0] != STEADY and point[8] < RINGING_SHARE:
        decay = 1 / reach
        reach *= RINGING_REACH
        centre += reach
        height *= 2
    return Ridge(
        height,
        width,
        skirt,
        centre,
        reach,
        rise,
        decay,
        place_of(point[1]),
        path_term(point, 1),
        path_term(point, 2),
        path_term(point, 3),
        path_term(point, 4),
        path_term(point, 5),
        path_term(point, 6),
    )


@inline
def fading_rate(point: Array, resolution: Resolution) -> float:
    """Give one over the time that a jump takes to fade away, or 0 if it lasts."""
    if point[5] < LASTING_SHARE:
        return 0.0
    speed = (point[5] - LASTING_SHARE) / (1 - LASTING_SHARE)
    return 1 / log_uniform(speed, LONGEST_FADE, SHORTEST_FADE * resolution.time)


@allocating
def jump_variances(point: Array, lags: int) -> Array:
    """Give the variances of a jump's constant, and of its coefficients of √2 cos(lag·λ).

    Like the cepstrum of an ARMA filter, they fall as a geometric sequence over the lag.
    """
    variances = np.empty(lags)
    size = log_uniform(point[3], 0.03, 3.0)
    memory = log_uniform(point[4], 1.5, 30.0)
    for lag in range(1, lags):
        variances[lag] = (size / lag) ** 2 * exp(-2 * (lag - 1) / memory)
    variances[0] = log_uniform(point[2], 0.4, 6.0) ** 2
    return variances


@inline
def fall_in_time(mode: int, corner: float, power: float) -> float:
    """Give the log of the factor by which a variance has fallen, at a mode of the time spline."""
    return -(0.5 + power) * log(1 + ((mode - 0.5) / corner) ** 4)


@allocating
def background_variances(settings: Array, modes: int, lags: int) -> Array:
    """Turn uniform settings into the variance of each coefficient, by time mode and lag."""
    logs = np.empty((modes, lags))
    in_frequency = np.empty((3, lags))
    for group in range(3):
        size = log_uniform(settings[group, 0], SIZES[0], SIZES[1])
        corner = log_uniform(settings[group, 1], 0.7, 20.0)
        power = 1 + 1.5 * settings[group, 2]
        for lag in range(lags):
            in_frequency[group, lag] = 2 * log(size) - power * log(1 + (lag / corner) ** 2)
    # When a peak moves, the later cosines change sooner than the first.
    corners = np.empty(lags)
    for lag in range(lags):
        hurry = exp(settings[SHAPE, 5] * log(max(lag, 1.0)))
        corners[lag] = hurry * log_uniform(settings[SHAPE, 3], 1.0, 24.0)
    level_corner = log_uniform(settings[LEVEL, 3], 1.0, 40.0)
    for mode in range(modes):
        for lag in range(lags):
            fall = fall_in_time(mode, corners[lag], 2 * settings[SHAPE, 4])
            logs[mode, lag] = in_frequency[SHAPE, lag] + fall
        fall = fall_in_time(mode, level_corner, 2 * settings[LEVEL, 4])
        logs[mode, 0] = in_frequency[LEVEL, 0] + fall
    for lag in range(lags):
        logs[0, lag] = in_frequency[AVERAGE, lag]
    logs[0, 0] = 2 * log(LEVEL_SD)
    for mode in range(modes):
        for lag in range(lags):
            logs[mode, lag] = exp(max(logs[mode, lag], -60.0))
    return logs
