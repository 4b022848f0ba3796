"""Random truths with pure sinusoids, for `fit_multivariate`."""

from collections.abc import Callable
from typing import NamedTuple

import channel_families as families
import numpy as np
from population import log_uniform

from spectral.units import Array


class Case(NamedTuple):
    """A record with the axes (trial, time, channel), and the truth about one of its lines."""

    x: Array
    noise: families.Mixing
    frequency: float
    variances: Array  # of the line, in each of two channels
    coherency: complex  # of the line alone


def _case(
    rng: np.random.Generator,
    noise: families.Mixing,
    size: tuple[int, int],
    jitter: float = 0.0,
    held: tuple[int, int] = (1, 1),
    missing: float = 0.0,
) -> Case:
    """Add a line to trials of noise. Its lag in phase varies between them by the sd `jitter`."""
    trials, n = size
    frequency = rng.uniform(0.4, 2.7)
    densities = noise.spectral_density(np.array([frequency]))[0].diagonal().real
    heights = [log_uniform(40 / np.sqrt(trials), 4000, rng) for _ in held]  # in the periodogram
    variances = 4 * np.pi * densities * heights / n * held
    lag = rng.uniform(-2.5, 2.5)
    phases = rng.uniform(0, 2 * np.pi, (trials, 1, 1)) + np.zeros(2)
    phases[:, 0, 1] -= lag + jitter * rng.normal(size=trials)
    x = noise.simulate(trials * n, rng=rng).reshape(trials, n, 2)
    x += np.sqrt(2 * variances) * np.cos(frequency * np.arange(n)[:, None] + phases)
    gaps = rng.random(x.shape) < missing
    gaps[:, n // 3 : n // 3 + int(2 * missing * n), 0] = True
    x[gaps] = np.nan
    return Case(x, noise, frequency, variances, min(held) * np.exp(-1j * lag - jitter**2 / 2))


TUNED: dict[str, Callable[[np.random.Generator], Case]] = {
    "512 values": lambda rng: _case(rng, families.independent(rng), (1, 512)),
    "in one channel": lambda rng: _case(rng, families.independent(rng), (1, 512), held=(1, 0)),
    "30 × 100, phase varies": lambda rng: _case(rng, families.independent(rng), (30, 100), 0.6),
    "30 × 100, unrelated": lambda rng: _case(rng, families.independent(rng), (30, 100), 50),
}

# These were written after the method was frozen. The last led to the present law of a coherency.
LATER: dict[str, Callable[[np.random.Generator], Case]] = {
    "5 × 400, delayed noise": lambda rng: _case(rng, families.pure_delay(rng), (5, 400), 0.4),
    "coherent noise": lambda rng: _case(rng, families.shared_source(rng), (1, 1024)),
    "with gaps": lambda rng: _case(rng, families.independent(rng), (1, 400), missing=0.05),
    "8 × 250, with gaps": lambda rng: _case(
        rng, families.shared_source(rng), (8, 250), 0.3, missing=0.02
    ),
}
