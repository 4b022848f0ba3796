"""Random truths for `fit_trials`. Each family gives the trials and their mean spectral density."""

from collections.abc import Callable

import numpy as np
from population import log_uniform

from spectral import ARMA, innovations
from spectral.units import Array

Case = tuple[list[Array], Callable[[Array], Array]]
QUADRATURE = np.linspace(-1, 1, 81)[1::2]  # the middles of 40 equal steps


def resonance(place: float, radius: float, **options: object) -> ARMA:
    """Give the AR(2) with this peak."""
    return ARMA(ar=[2 * radius * np.cos(place), -(radius**2)], **options)  # type: ignore[arg-type]


def sharp(rng: np.random.Generator) -> ARMA:
    """Draw a resonance that is narrower than the Fourier step of 50 values."""
    return resonance(rng.uniform(0.3, 2.8), 1 - log_uniform(0.01, 0.05, rng))


def records(process: ARMA, lengths: list[int], rng: np.random.Generator) -> list[Array]:
    """Simulate independent trials, each with its own mean."""
    return [process.simulate(n, rng=rng) + 10 * rng.normal() for n in lengths]


def short_trials(rng: np.random.Generator) -> Case:
    """30 trials of 50 values from a sharp resonance."""
    process = sharp(rng)
    return records(process, [50] * 30, rng), process.spectral_density


def one_long_record(rng: np.random.Generator) -> Case:
    """The same truths, in one record of 1,500 values."""
    process = sharp(rng)
    return records(process, [1500], rng), process.spectral_density


def in_noise(rng: np.random.Generator) -> Case:
    """30 trials of 50 values from a sharp resonance in white noise, which no short filter fits."""
    trials, density = short_trials(rng)
    sd = log_uniform(0.5, 3, rng)
    noisy = [trial + sd * rng.normal(size=50) for trial in trials]
    return noisy, lambda radians: density(radians) + sd**2 / (2 * np.pi)


def unequal_lengths(rng: np.random.Generator) -> Case:
    """20 trials of 20 to 300 values from a red ARMA(1, 1)."""
    process = ARMA(ar=[rng.uniform(0.5, 0.95)], ma=[rng.uniform(-0.4, 0.8)])
    return records(process, list(rng.integers(20, 300, 20)), rng), process.spectral_density


def varying_gain(rng: np.random.Generator) -> Case:
    """40 trials of 200 values, whose variances are log-normal."""
    process = resonance(rng.uniform(0.3, 2.8), rng.uniform(0.6, 0.95))
    spread = rng.uniform(0.3, 0.8)
    gains = np.exp(spread * rng.normal(size=40) - spread**2 / 2)
    trials = records(process, [200] * 40, rng)
    return list(np.sqrt(gains)[:, None] * trials), process.spectral_density


def varying_rhythm(rng: np.random.Generator) -> Case:
    """40 trials of 200 values: red noise, and a rhythm whose variance is exponential."""
    red = ARMA(ar=[rng.uniform(0.3, 0.9)])
    rhythm = resonance(rng.uniform(0.5, 2.5), rng.uniform(0.9, 0.97), sd=0.5)
    sizes = np.sqrt(rng.exponential(size=(40, 1)))
    trials = records(red, [200] * 40, rng) + sizes * records(rhythm, [200] * 40, rng)
    return list(trials), lambda at: red.spectral_density(at) + rhythm.spectral_density(at)


def _mixture(
    process_at: Callable[[float], ARMA], lengths: list[int], rng: np.random.Generator
) -> Case:
    """Give trials whose process depends on a number that is uniform between −1 and 1."""
    trials = [process_at(rng.uniform(-1, 1)).simulate(n, rng=rng) for n in lengths]
    return trials, lambda at: np.mean([process_at(u).spectral_density(at) for u in QUADRATURE], 0)


def varying_place(rng: np.random.Generator) -> Case:
    """40 trials of 200 values, in which a peak's place varies."""
    place = rng.uniform(0.6, 2.5)
    reach = rng.uniform(0.05, 0.3)
    return _mixture(lambda u: resonance(place + reach * u, 0.93), [200] * 40, rng)


TUNED = {
    "30 × 50, sharp resonance": short_trials,
    "1 × 1,500, by fit": one_long_record,
    "30 × 50, the same in noise": in_noise,
    "unequal lengths": unequal_lengths,
    "gain varies": varying_gain,
    "rhythm's size varies": varying_rhythm,
    "peak's place varies": varying_place,
}


# The families below were written after the method was frozen. The last led to `run_signs`.


def varying_slope(rng: np.random.Generator) -> Case:
    """Draw 25 trials of 300 values, whose AR(1) coefficients differ."""
    centre = rng.uniform(0.2, 0.7)
    return _mixture(lambda u: ARMA(ar=[centre + 0.2 * u]), [300] * 25, rng)


def very_short(rng: np.random.Generator) -> Case:
    """Draw 200 trials of 20 values from a moving average with skewed shocks."""
    process = ARMA(ma=rng.uniform(-0.45, 0.45, 2), innovations=innovations.gamma(2))
    return records(process, [20] * 200, rng), process.spectral_density


def few_and_different(rng: np.random.Generator) -> Case:
    """Draw five trials of 1,000 values, whose levels and peaks differ."""
    place = rng.uniform(0.5, 2.5)
    return _mixture(lambda u: resonance(place, 0.85 + 0.05 * u, sd=1 + 0.2 * u), [1000] * 5, rng)


def with_gaps(rng: np.random.Generator) -> Case:
    """Draw 30 trials of 150 values from a resonance in noise, with 5% of the values missing."""
    process = resonance(rng.uniform(0.3, 2.8), rng.uniform(0.8, 0.95))
    trials = np.array(records(process, [150] * 30, rng)) + rng.normal(size=(30, 150))
    trials[rng.random(trials.shape) < 0.05] = np.nan
    return list(trials), lambda radians: process.spectral_density(radians) + 1 / (2 * np.pi)


UNSEEN = {
    "slope varies": varying_slope,
    "200 × 20, skewed": very_short,
    "five trials that differ": few_and_different,
    "5% missing": with_gaps,
}
