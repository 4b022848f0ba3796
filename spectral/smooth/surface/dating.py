"""Date the abrupt changes of a surface.

Windows place a change only to within a fraction of their length. But given the spectra on its two
sides, the date has a posterior under the exact likelihood of two independent autoregressions.
"""

import numpy as np
from numpy.typing import NDArray

from spectral.smooth.surface.draws import GRID_STEPS, Surfaces
from spectral.smooth.surface.filling import ORDER, local_filters
from spectral.smooth.surface.law import Ridge
from spectral.units import Array

REACH = 3  # in rows: draws whose changes lie this near a time agree that there is one
LEAST_PROBABILITY = 0.5
DATED_DRAWS = 40
QUANTILES = np.linspace(0, 1, 401)


def date_changes(surfaces: Surfaces, values: Array, seen: NDArray[np.bool_], rows: int) -> Array:
    """Give a row for each likely change: its probability, and then `QUANTILES` of its position.

    The position lies between two of the complete `values`, counted from 0.
    """
    n = len(values)
    order = min(ORDER, n // 8)
    events = np.concatenate(_events(surfaces, 1 / rows))
    centres = np.linspace(0, 1, 4 * rows + 1)
    changes = []
    while events.size:
        near = np.abs(events[..., None] - centres) < REACH / rows
        probabilities = near.any(axis=1).mean(axis=0)
        if probabilities.max() < LEAST_PROBABILITY:
            break
        centre = np.median(events[near[..., probabilities.argmax()]])
        best = np.abs(events - centre) < REACH / rows
        chosen = np.flatnonzero(best.any(axis=1))
        ends = n * (np.median(events[best]) + np.array([-REACH, REACH]) / rows)
        start, end = np.clip(ends, order, n - order).astype(int)
        chances = np.zeros(end - start + 1)
        for draw in chosen[:: -(-len(chosen) // DATED_DRAWS)]:
            sides = events[draw, best[draw]]
            u = np.clip([sides.min() - 0.5 / rows, sides.max() + 0.5 / rows], 0, 1)
            chain, place = divmod(draw, surfaces.coefficients.shape[1])
            densities = surfaces.select([place])(u, np.linspace(0, np.pi, GRID_STEPS + 1))
            filters = local_filters(densities[chain, 0], order)
            chances += _chances(filters, values[start - order : end + order], seen[start:end])
        # Each chance is that of a change between two neighbouring values.
        shares = np.r_[0, np.cumsum(chances)] / chances.sum()
        positions = np.interp(QUANTILES, shares, np.arange(start - 1, end + 1))
        changes.append([len(chosen) / len(events), *positions])
        events[best] = np.nan
    table = np.reshape(changes, (-1, 1 + len(QUANTILES)))
    table = table[table[:, 0] >= LEAST_PROBABILITY]
    return table[np.argsort(table[:, len(QUANTILES) // 2])]


def _events(surfaces: Surfaces, row: float) -> Array:
    """Give the times of jumps, and of sharp starts and ends of lasting ridges, or else NaN."""
    ridges = Ridge._make(np.moveaxis(surfaces.ridges, -1, 0))
    is_abrupt = (ridges.reach > REACH * row) & (ridges.rise < row / 2)
    starts = np.where(is_abrupt, ridges.centre - ridges.reach, 1)
    ends = np.where(is_abrupt & (ridges.decay == 0), ridges.centre + ridges.reach, 1)
    events = np.concatenate([surfaces.jump_times, starts, ends], axis=-1)
    return np.where((events > 0) & (events < 1), events, np.nan)


def _chances(filters: Array, values: Array, seen: NDArray[np.bool_]) -> Array:
    """Give the chance that each value is the first after the change, or else the next one is.

    Earlier values are predicted from their past, and later ones from their future, so that no
    prediction crosses the change. `values` has spare ones for this at both ends.
    """
    before, after = filters
    forward = np.convolve(values, before, "valid")[: len(seen)]
    backward = np.correlate(values, after, "valid")[len(after) - 1 :]
    gains = np.log(before[0] / after[0]) + (backward**2 - forward**2) / 2
    logs = np.r_[0, np.cumsum(gains * seen)]
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()
