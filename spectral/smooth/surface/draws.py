"""Draws of a time-varying density: a smooth background, jumps, ridges and sinusoids."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from spectral.autoregression.levinson import squared_gain
from spectral.model.draws import floored_log
from spectral.model.parts import Parts
from spectral.smooth.splines import b_splines
from spectral.smooth.surface.fading import mean_remaining, remaining
from spectral.smooth.surface.ridges import multiply_by_ridges
from spectral.units import Array

# The resolution of a surface. The sampler's cost grows with their product.
MOST_KNOTS = 48
MOST_COSINES = 48
GRID_STEPS = 256  # in frequency: several to each period of the fastest cosine
DRAWN = ("coefficients", "jump_times", "jump_rates", "jump_sizes", "ridges", "lines", "prewhitener")


def cosines(radians: Array, count: int) -> Array:
    """Give 1, √2 cos λ, √2 cos 2λ, … as rows; they are orthonormal on average over [0, π]."""
    lags = np.arange(count)[:, None]
    return np.cos(lags * radians) * np.where(lags > 0, np.sqrt(2), 1)


@dataclass(frozen=True)
class Surfaces:
    """Draws of a time-varying density.

    Attributes
    ----------
    knots, time_modes : ndarray
        The background's knots in u = t/n, and its modes as combinations of B-splines.
    coefficients : ndarray, shape (chain, draw, mode, cosine)
        Those of the background, in the log density.
    jump_times : ndarray, shape (chain, draw, jump)
        In increasing order; 1 where a draw has no more jumps.
    jump_rates : ndarray, shape (chain, draw, jump)
        One over the time in which each fades away; 0 if it lasts.
    jump_sizes : ndarray, shape (chain, draw, jump, cosine)
        The coefficients of what each adds to the log density.
    ridges : ndarray, shape (chain, draw, ridge, 14)
        The fields of each `Ridge`; 0 where there is none.
    lines : ndarray, shape (chain, draw, line, 3)
        The steady sinusoids, as in `Draws`. They have a variance, and are not in the density.
    prewhitener : ndarray
        A filter whose gain divides the density. It is just 1, except in files of format 2.
    """

    kind: ClassVar[str] = "surface"

    knots: Array
    time_modes: Array
    coefficients: Array
    jump_times: Array
    jump_rates: Array
    jump_sizes: Array
    ridges: Array
    lines: Array
    prewhitener: Array

    def __call__(self, u: Array, radians: Array) -> Array:
        """Give the two-sided density, with the axes (chain, draw, time, frequency)."""
        cepstra = b_splines(self.knots, u) @ self.time_modes @ self.coefficients
        if self.jump_times.size:
            times = self.jump_times[:, :, None]
            rates = self.jump_rates[:, :, None]
            ages = u[:, None] - times
            steps = (ages >= 0) * remaining(ages, rates) - mean_remaining(times, rates)
            cepstra += steps @ self.jump_sizes
        logs = np.matmul(cepstra, cosines(radians, self.coefficients.shape[-1]), order="C")
        density = np.exp(logs, out=logs)
        if self.ridges.size:
            halves = np.array([np.sin(radians / 2), np.cos(radians / 2)])
            points = np.array(u, float), np.array(radians, float), halves
            ridges = np.concatenate(self.ridges)
            multiply_by_ridges(density.reshape(len(ridges), *density.shape[2:]), ridges, *points)
        if self.prewhitener.shape[-1] > 1:
            density /= squared_gain(self.prewhitener, radians)[:, :, None]
        return density

    def log_grid(self, n: int) -> Array:
        """Give ln f on an even grid, with the axes (chain, draw, moment, frequency)."""
        moments = np.linspace(0, 1, MOST_KNOTS + 1)
        return floored_log(self(moments, np.linspace(0, np.pi, GRID_STEPS + 1)))

    def thinned(self, count: int) -> "Surfaces":
        """Keep `count` evenly spaced draws of each chain."""
        return self.select(np.linspace(0, self.coefficients.shape[1] - 1, count).astype(int))

    def select(self, kept: Any) -> "Surfaces":
        """Keep some draws of each chain."""
        return replace(self, **{name: getattr(self, name)[:, kept] for name in DRAWN})

    def scaled(self, scale: float) -> "Surfaces":
        """Give the draws for the series times a number."""
        coefficients = self.coefficients.copy()
        coefficients[..., 0, 0] += 2 * np.log(scale) / self.time_modes[0, 0]
        return replace(self, coefficients=coefficients, lines=self.lines * [1, scale**2, 1])

    def to_parts(self) -> tuple[Parts, Parts]:
        """Give the arrays that have the axes (chain, draw, …), and those that all draws share."""
        drawn = Parts({name: getattr(self, name) for name in DRAWN})
        return drawn, Parts(knots=self.knots, time_modes=self.time_modes)

    @classmethod
    def from_parts(cls, parts: Parts) -> "Surfaces":
        """Rebuild the draws."""
        return cls(parts["knots"], parts["time_modes"], *(parts[name] for name in DRAWN))
