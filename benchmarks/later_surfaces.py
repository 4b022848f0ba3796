"""Families of changing spectra that were written after the prior and the sampler were fixed."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from population import log_uniform
from surface_families import Case, Family, modulated, pair, random_arma, smooth_curve

from spectral import ARMA, TimeVaryingARMA
from spectral.units import Array


def added(*cases: Case) -> Case:
    """Add independent series. Inside is wherever any of them has an inside."""
    insides = [case.inside for case in cases if case.inside]
    return Case(
        np.sum([case.x for case in cases], axis=0),
        lambda u, radians: np.sum([case.density(u, radians) for case in cases], axis=0),
        (lambda u, radians: np.any([f(u, radians) for f in insides], axis=0)) if insides else None,
    )


def gliding(angle: Callable[[Array], Array], radius: float, n: int, rng: Generator) -> Case:
    """Let a resonance follow a path."""
    process = TimeVaryingARMA(ar=[lambda u: pair(radius, angle(u))[0], -(radius**2)])
    return Case(
        process.simulate(n, rng=rng),
        process.spectral_density,
        lambda u, radians: np.abs(radians - angle(u)) < 1 - radius,
    )


def crossing(n: int, rng: Generator) -> Case:
    """Let one resonance rise while another falls."""
    low, high = rng.uniform(0.4, 1.2, 2), rng.uniform(1.8, 2.7, 2)
    radii = 1 - np.array([log_uniform(0.03, 0.12, rng) for _ in range(2)])
    rising = gliding(lambda u: low[0] + (high[0] - low[0]) * u, radii[0], n, rng)
    falling = gliding(lambda u: high[1] - (high[1] - low[1]) * u, radii[1], n, rng)
    return added(rising, falling)


def spindles(n: int, rng: Generator) -> Case:
    """Let one rhythm wax and wane two to five times, over red noise."""
    count, radius, place = rng.integers(2, 6), rng.uniform(0.85, 0.95), rng.uniform(0.7, 2)
    centres = (np.arange(count) + rng.uniform(0.3, 0.7, count)) / count
    reach, size = rng.uniform(0.1, 0.3) / count, log_uniform(0.7, 3, rng)

    def envelope(u: Array) -> Array:
        distances = np.abs(np.subtract.outer(u, centres)).min(axis=-1)
        return np.cos(np.pi / 2 * np.minimum(distances / reach, 1))

    rhythm = modulated(ARMA(ar=pair(radius, place), sd=size), envelope, n, rng)
    rhythm = rhythm._replace(
        inside=lambda u, radians: (envelope(u) ** 2 > 0.5) & (np.abs(radians - place) < 1 - radius)
    )
    return added(rhythm, modulated(ARMA(ar=[rng.uniform(0.3, 0.9)]), np.ones_like, n, rng))


def cross_fade(n: int, rng: Generator) -> Case:
    """Fade from one stationary series to another, quickly or slowly."""
    middle, span = rng.uniform(0.25, 0.75), log_uniform(0.005, 0.15, rng)

    def share(u: Array) -> Array:
        return (1 + np.tanh((u - middle) / span)) / 2

    second = random_arma(rng, sd=log_uniform(0.3, 3, rng))
    return added(
        modulated(random_arma(rng), lambda u: np.sqrt(1 - share(u)), n, rng),
        modulated(second, lambda u: np.sqrt(share(u)), n, rng),
    )


def breathing_peak(n: int, rng: Generator) -> Case:
    """Let a resonance stay in place while it grows sharper and blunter."""
    log_width, place = smooth_curve(rng, np.log(0.02), np.log(0.5)), rng.uniform(0.5, 2.6)

    def coefficient(lag: int) -> Callable[[Array], Array]:
        return lambda u: pair(1 - np.exp(log_width(u)), place)[lag]

    process = TimeVaryingARMA(ar=[coefficient(0), coefficient(1)])
    return Case(
        process.simulate(n, rng=rng),
        process.spectral_density,
        lambda u, radians: np.abs(radians - place) < np.exp(log_width(u)),
    )


LATER_FAMILIES: dict[str, Family] = {
    "crossing chirps": crossing,
    "spindles": spindles,
    "cross-fade": cross_fade,
    "breathing peak": breathing_peak,
}
