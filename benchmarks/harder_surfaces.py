"""Families of changing spectra beyond the plainest kinds. The prior was tuned on these too."""

import numpy as np
from numpy.random import Generator
from population import log_uniform
from surface_families import Case, Family, drift, modulated, pair, random_arma, smooth_curve, times

from spectral import TimeVaryingARMA
from spectral.units import Array


def wandering_rhythm(n: int, rng: Generator) -> Case:
    """Let a resonance wander to and fro, over red noise."""
    middle, swing = rng.uniform(0.8, 2.3), rng.uniform(0.1, 0.5)
    angle, radius = smooth_curve(rng, middle - swing, middle + swing), rng.uniform(0.88, 0.97)
    rhythm = TimeVaryingARMA(ar=[lambda u: pair(radius, angle(u))[0], -(radius**2)])
    noise = TimeVaryingARMA(ar=[rng.uniform(0.3, 0.9)])
    return Case(
        rhythm.simulate(n, rng=rng) + noise.simulate(n, rng=rng),
        lambda u, radians: rhythm.spectral_density(u, radians) + noise.spectral_density(u, radians),
        lambda u, radians: np.abs(radians - angle(u)) < 1 - radius,
    )


def impacts(n: int, rng: Generator) -> Case:
    """Add, to steady noise, noise of another colour that starts at once and dies away, twice."""
    starts = np.rint(n * rng.uniform([0.1, 0.55], [0.45, 0.85])).astype(int)
    size, memory = log_uniform(4, 50, rng), log_uniform(0.02, 0.1, rng)

    def sd(u: Array) -> Array:
        ages = np.subtract.outer(u, (starts + 0.5) / n)
        return size * np.sum((ages > 0) * np.exp(-np.abs(ages) / memory), axis=-1)

    steady, ringing = random_arma(rng, 0.7), modulated(random_arma(rng), sd, n, rng)
    return Case(
        steady.simulate(n, rng=rng) + ringing.x,
        lambda u, radians: steady.spectral_density(radians) + ringing.density(u, radians),
        changes=tuple(starts),
    )


def moving_cut_off(n: int, rng: Generator) -> Case:
    """Let the corner of a low-pass spectrum over a floor follow a smooth curve."""
    corner, order = smooth_curve(rng, 0.4, 2.4), rng.integers(2, 6)
    floor = log_uniform(0.003, 0.1, rng)

    def density(u: Array, radians: Array) -> Array:
        return floor + 1 / (1 + (radians / corner(u)) ** (2 * order))

    # The spectral representation of a locally stationary series, on a fine grid.
    radians = np.pi * (np.arange(n) + 0.5) / n
    gains = np.sqrt(2 * np.pi / n * density(times(n)[:, None], radians))
    turns = np.outer(np.arange(n), radians)
    cosines, sines = rng.standard_normal((2, n))
    return Case(gains * np.cos(turns) @ cosines + gains * np.sin(turns) @ sines, density)


def holed(n: int, rng: Generator) -> Case:
    """Remove scattered values and one long stretch from a drifting series."""
    case = drift(n, rng)
    start = rng.integers(n // 10, n * 3 // 4)
    case.x[1:-1][rng.random(n - 2) < rng.uniform(0.02, 0.25)] = np.nan
    case.x[start : start + rng.integers(n // 30, n // 7)] = np.nan
    return case


HARDER_FAMILIES: dict[str, Family] = {
    "wandering rhythm": wandering_rhythm,
    "impacts": impacts,
    "moving cut-off": moving_cut_off,
    "drift with gaps": holed,
}
