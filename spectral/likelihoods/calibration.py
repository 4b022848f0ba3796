"""Widen the posterior by what a Gaussian likelihood leaves out.

Such a likelihood takes squared innovations to be uncorrelated, with variance 2σ⁴. If they are not,
estimates vary more than the posterior admits. Heavy tails affect only the overall level of the
spectrum. Clustered volatility also affects its shape.
"""

from typing import NamedTuple

import numpy as np

from spectral.common.compiled import coarse
from spectral.units import Array

SHAPE_LAGS = 4  # the shape is mostly settled by the first few autocorrelations
# A typical record lacks the rare bursts of volatility that carry much of the long-run variance. So
# where volatility clusters the estimate is raised, by up to this factor (chosen by simulation).
MOST_RAISING = 3
# A short record has few blocks, and Student's law would be wider than the normal. The variance is
# multiplied by 1 + SHORT_RECORD/n, up to a limit.
SHORT_RECORD = 100
MOST_SHORT_WIDENING = 1.5
LEAST_VARIANCE = 0.2  # of the squares, a tenth of the normal's; noise of ±1 would have none


class Inflation(NamedTuple):
    """How many times the Gaussian variance the level and the shape of the spectrum really have."""

    level: float = 1.0
    shape: float = 1.0

    def weights(self, frequencies: int, information: float) -> tuple[float, float]:
        """Give the power of the shape's likelihood, and the gamma shape of the level's.

        There are this many `frequencies`, and this share of their `information` survives a taper.
        """
        return information / self.shape, max(frequencies * information / self.level, 1.0)


NO_INFLATION = Inflation()


def level_factors(level_shape: float, size: int, rng: np.random.Generator) -> Array:
    """Draw the level as a multiple of the best-fitting one."""
    return level_shape / rng.standard_gamma(level_shape, size)


def joint_level_factors(
    level_shapes: Array, correlations: Array, size: tuple[int, ...], rng: np.random.Generator
) -> Array:
    """Draw `level_factors` for several series, along a last axis, tied by a normal copula."""
    from scipy.special import gammaincinv, ndtr

    normals = rng.standard_normal((*size, len(level_shapes))) @ np.linalg.cholesky(correlations).T
    return level_shapes / gammaincinv(level_shapes, ndtr(normals))


def level_correlations(residuals: Array, levels: Array) -> Array:
    """Estimate how alike the errors in the levels of uncorrelated series are, one to a row.

    Series whose volatility rises and falls together err together, which spares their ratio. Only
    the part of each inflation in `levels` that exceeds the Gaussian 1 can be shared.
    """
    block = int(residuals.shape[1] ** (2 / 3))
    sums = [_block_sums(squares, block) for squares in residuals**2]
    shares = np.sqrt(1 - 1 / np.maximum(levels, 1))
    correlations = np.corrcoef(sums) * np.outer(shares, shares)
    np.fill_diagonal(correlations, 1)
    return correlations


def _block_sums(values: Array, block: int) -> Array:
    """Give the sums of the centred values over overlapping blocks."""
    sums = np.cumsum(np.r_[0, values - values.mean()])
    return sums[block:] - sums[:-block]


def long_run_variance(values: Array, block: int) -> float:
    """Estimate n times the variance of the mean, from the sums over overlapping blocks."""
    return float(np.mean(_block_sums(values, block) ** 2) / (block * (1 - block / len(values))))


def fourth_cumulant_inflation(residuals: Array) -> Inflation:
    """Estimate the inflation from the prediction errors of a fitted model."""
    squares = residuals**2 / np.mean(residuals**2)
    # The lag-k sample autocorrelation has variance E[ε_t² ε_{t−k}²]/n.
    products = [np.mean(squares[k:] * squares[:-k]) for k in range(1, SHAPE_LAGS + 1)]
    shape = max(1.0, float(np.mean(products)))
    long_run = long_run_variance(squares, block=int(len(squares) ** (2 / 3)))
    long_run *= min(shape**2, MOST_RAISING)
    long_run *= min(1 + SHORT_RECORD / len(squares), MOST_SHORT_WIDENING)
    level = max(long_run, float(np.var(squares)), LEAST_VARIANCE) / 2
    return Inflation(float(coarse(level, 6)), float(coarse(shape, 6)))
