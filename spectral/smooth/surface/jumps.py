"""A jump adds a random cosine series to the log density, from its time onwards. It may then fade.

Its average over time is taken off again, so that the background keeps the average log density.
"""

from typing import NamedTuple

import numpy as np

from spectral.common.compiled import add_multiple, allocating, dot, exp, inline, log
from spectral.smooth.surface.fading import mean_remaining, remaining
from spectral.smooth.surface.law import JUMP, fading_rate, jump_variances
from spectral.smooth.surface.model import Model
from spectral.units import Array


class Steps(NamedTuple):
    """The course in time of each of a state's jumps, the earliest first."""

    times: Array
    rates: Array  # of fading
    variances: Array  # by jump and lag, of the sizes as the windows see them
    after: Array  # by jump and row: the share of the row that follows it
    left: Array  # what is left of the jump, in that share
    by_row: Array  # the product of those two, less its average over time
    by_mode: Array  # the coefficients of that in the time modes


_remaining = inline(remaining)
_mean_remaining = inline(mean_remaining)


@allocating
def _in_order(points: Array) -> Array:
    """Give the points that are jumps, the earliest first."""
    ordered = np.empty_like(points)
    count = 0
    for point in points:
        if point[0] == JUMP:
            count += 1
            rank = 0
            for other in points:
                rank += other[0] == JUMP and other[1] < point[1]
            for column in range(len(point)):
                ordered[rank, column] = point[column]
    return ordered[:count]


@allocating
def steps_of(points: Array, model: Model) -> Steps:
    """Work out the course of each jump among the points."""
    jumps = _in_order(points)
    rates = np.empty(len(jumps))
    variances = np.empty((len(jumps), len(model.lag_window)))
    after = np.empty((len(jumps), len(model.row_weights)))
    left = np.empty_like(after)
    by_row = np.empty_like(after)
    by_mode = np.empty((len(jumps), len(model.to_modes)))
    for i, jump in enumerate(jumps):
        rates[i] = fading_rate(jump, model.resolution)
        for lag, variance in enumerate(jump_variances(jump, len(model.lag_window))):
            variances[i, lag] = variance * model.lag_window[lag] ** 2 + 1e-30
        mean = _mean_remaining(jump[1], rates[i])
        place = jump[1] * (len(model.after) - 1)
        for row in range(after.shape[1]):
            after[i, row] = _interpolated(model.after, place, row)
            age = _interpolated(model.ages, place, row) / (after[i, row] + 1e-30)
            left[i, row] = _remaining(age, rates[i])
            by_row[i, row] = after[i, row] * left[i, row] - mean
        for mode in range(len(model.to_modes)):
            by_mode[i, mode] = dot(model.to_modes[mode], by_row[i])
    return Steps(jumps[:, 1].copy(), rates, variances, after, left, by_row, by_mode)


@inline
def _interpolated(table: Array, place: float, column: int) -> float:
    """Read a column between two of its entries."""
    below = int(place)
    return table[below, column] + (place - below) * (
        table[below + 1, column] - table[below, column]
    )


@allocating
def draw_sizes(
    steps: Steps,
    by_row: Array,
    by_mode: Array,
    shrinkages: Array,
    noise: Array,
    model: Model,
    held: Array,
) -> tuple[Array, float]:
    """Give the sizes for which the noise stands, and the log of their prior over their proposal.

    For each lag this is a regression of the guide on the steps, with the background integrated
    out; see `evaluate` for the arguments.
    """
    count = len(steps.times)
    modes, lags = by_mode.shape
    sums = np.zeros((count, lags))
    products = np.zeros((count, count, lags))
    for i in range(count):
        weighted = model.information * model.row_weights * steps.by_row[i]
        for row in range(len(by_row)):
            add_multiple(sums[i], weighted[row], by_row[row])
        for mode in range(modes):
            absorbed = model.information * steps.by_mode[i, mode]
            for lag in range(lags):
                sums[i, lag] -= absorbed * shrinkages[mode, lag] * by_mode[mode, lag]
            for j in range(i + 1):
                add_multiple(products[i, j], -absorbed * steps.by_mode[j, mode], shrinkages[mode])
        for j in range(i + 1):
            overlap = dot(weighted, steps.by_row[j])
            for lag in range(lags):
                products[i, j, lag] += overlap + (i == j) / steps.variances[i, lag]

    _solve_with_noise(products, sums, noise, held)
    terms = np.empty((count, lags))
    for i in range(count):
        for lag in range(lags):
            variance = steps.variances[i, lag]
            terms[i, lag] = noise[i, lag] ** 2 - sums[i, lag] ** 2 / variance
            terms[i, lag] -= log(variance * products[i, i, lag] ** 2)
    return sums, terms.sum() / 2


@inline
def _solve_with_noise(matrix: Array, values: Array, noise: Array, held: Array) -> None:
    """Turn precisions into Cholesky's factor L, and `values` b into L′⁻¹(L⁻¹b + noise), by lag."""
    count, lags = values.shape
    for i in range(count):
        for j in range(i + 1):
            for k in range(j):
                _subtract_product(matrix[i, j], matrix[i, k], matrix[j, k])
            for lag in range(lags):
                entry = matrix[i, j, lag]
                matrix[i, j, lag] = np.sqrt(abs(entry)) if i == j else entry / matrix[j, j, lag]
        for k in range(i):
            _subtract_product(values[i], matrix[i, k], values[k])
        for lag in range(lags):
            values[i, lag] /= matrix[i, i, lag]
    for i in range(count - 1, -1, -1):
        for k in range(i + 1, count):
            _subtract_product(values[i], matrix[k, i], values[k])
        for lag in range(lags if len(held) else 0):
            noise[i, lag] = matrix[i, i, lag] * held[i, lag] - values[i, lag]
        for lag in range(lags):
            values[i, lag] = (values[i, lag] + noise[i, lag]) / matrix[i, i, lag]


@inline
def _subtract_product(target: Array, first: Array, second: Array) -> None:
    for i in range(len(target)):
        target[i] -= first[i] * second[i]


@allocating
def averaged_as_powers(linear: Array, steps: Steps, sizes: Array, model: Model) -> Array:
    """Correct the log mean of the rows that straddle a jump: they average powers, and not logs."""
    count = len(steps.times)
    if count == 0:
        return linear
    curves = np.dot(sizes, model.in_frequency)
    logs = linear.copy()
    excess = np.empty(linear.shape[1])  # of a stretch's log over the row's average log
    mean = np.empty_like(excess)
    for row in range(len(logs)):
        after = steps.after[:, row]
        if not _is_split(after):
            continue
        excess[:] = 0
        mean[:] = 0
        for i in range(count):
            add_multiple(excess, -after[i] * steps.left[i, row], curves[i])
        for stretch in range(count + 1):
            share = after[stretch - 1] if stretch else 1.0
            share -= after[stretch] if stretch < count else 0.0
            for k in range(len(mean) if share > 0 else 0):
                mean[k] += share * exp(min(excess[k], 600.0))
            if stretch < count:
                add_multiple(excess, steps.left[stretch, row], curves[stretch])
        for k in range(len(mean)):
            logs[row, k] += log(mean[k])
    return logs


@inline
def _is_split(after: Array) -> bool:
    """Tell whether any jump has some of a row on each side."""
    split = False
    for share in after:
        split |= 0 < share < 1
    return split
