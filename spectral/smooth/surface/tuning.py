"""Fit the guide and the pool to recent draws.

The constants here set how fast the chains mix, and not where they go.
"""

import numpy as np

from spectral.samplers.pools import Pool, boxes_from, candidates, choose_pool
from spectral.smooth.surface.kernel import feature_table
from spectral.smooth.surface.law import AXES, COLUMNS, JUMP
from spectral.smooth.surface.model import Model
from spectral.units import Array

LARGEST_EXCESS = 6.0  # of a periodogram over a fit, beyond which only its logarithm counts
NUDGE = 1e-5  # for derivatives
LEAST_PRECISION = 30.0  # along an axis of a box, which keeps it well inside the unit cube
FOLLOWED = 0.99  # the share of a change that the background is trusted to make up for
USEFUL_LENGTH = 10.0  # a ridge of less squared length, in standard errors, is born blindly
JUMP_BOX = 0.3  # in rows


def guide_from(means: Array, power: Array) -> Array:
    """Take one step of Fisher scoring from the average of some states' `linear` and `inverse`."""
    excess = power * means[1] - 1
    beyond = np.maximum(excess / LARGEST_EXCESS, 1)
    return means[0] + excess / beyond + np.log(beyond)


def first_means(power: Array) -> Array:
    """Give a rough fit for the first guide: each row's periodogram, slightly smoothed."""
    padded = np.pad(power, ((0, 0), (1, 1)), mode="reflect")
    smoothed = (padded[:, :-2] + power + padded[:, 2:]) / 3
    return np.array([np.log(smoothed), 1 / smoothed])


def fit_pool(
    model: Model, old: Pool, visited: Array, background: Array, rng: np.random.Generator
) -> Pool:
    """Choose among the old pool and `visited` points, given draws of the background."""
    points = candidates(old, visited, rng)
    variances = model.information * np.mean(background**2, axis=(0, 1))
    free = FOLLOWED * variances / (1 + variances)
    products = np.array([_products(point, model, free) for point in points])
    is_jump = points[:, 0] == JUMP
    added = np.full((len(points), COLUMNS - 1), LEAST_PRECISION)
    added[is_jump, 0] = (JUMP_BOX * model.resolution.time) ** -2
    boxes = boxes_from(products[:, 1:, 1:], added)
    usefulness = np.where(is_jump, 1, np.minimum(products[:, 0, 0] / USEFUL_LENGTH, 1) ** 2)
    return choose_pool(points, boxes, usefulness, AXES, rng)


def _products(point: Array, model: Model, free: Array) -> Array:
    """Give Fisher's inner products among a ridge's logs and their derivatives along its axes.

    A share `free` of each of their coefficients costs nothing: the background makes up for it.
    """
    products = np.zeros((COLUMNS, COLUMNS))
    if point[0] == JUMP:
        return products
    size = 1 + AXES[int(point[0])]
    inwards = np.where(point < 0.5, NUDGE, -NUDGE) * (np.arange(COLUMNS) > 0)
    tables = np.log1p([feature_table(each, model) for each in point + np.diag(inwards)[:size]])
    tables[1:] = (tables[1:] - tables[0]) / inwards[1:size, None, None]
    cells = (tables * np.sqrt(model.worth)).reshape(size, -1)
    absorbed = (model.to_modes @ (tables @ model.to_lags) * np.sqrt(free)).reshape(size, -1)
    products[:size, :size] = model.information * (cells @ cells.T - absorbed @ absorbed.T)
    return products
