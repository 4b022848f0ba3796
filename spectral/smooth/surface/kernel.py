"""The Markov kernel: Metropolis–Hastings moves, each judged by the exact posterior."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from spectral.common.compiled import add_multiple, allocating, allocating_kernel, copy
from spectral.samplers.pools import Pool
from spectral.smooth.surface.jumps import Steps, steps_of
from spectral.smooth.surface.law import COLUMNS, JUMP, MOST_FEATURES, ridge_of
from spectral.smooth.surface.model import Model
from spectral.smooth.surface.moves import (
    BIRTH,
    DEATH,
    DRAWS_PER_MOVE,
    NONE,
    REFRESH,
    RESCALE,
    WITH_RESCALE,
    edited,
    refreshed,
    rescaled,
)
from spectral.smooth.surface.ridges import as_seen
from spectral.smooth.surface.target import Spread, Surface, evaluate, ridges_of, spread_of
from spectral.units import Array


class State(NamedTuple):
    """A chain's coordinates; see `evaluate`."""

    points: Array
    settings: Array
    noise: Array


class Trace(NamedTuple):
    """The stored draws of a chain, one row each. An unused point has the kind −1."""

    points: Array
    ridges: Array  # in the rows of their points
    jump_times: Array
    jump_rates: Array
    coefficients: Array  # laid out like the noise
    level_variances: Array
    log_posteriors: Array


def empty_trace(draws: int, model: Model) -> Trace:
    """Make room for the draws of one chain."""
    modes = len(model.to_modes)
    return Trace(
        points=np.full((draws, MOST_FEATURES, COLUMNS), -1.0),
        ridges=np.zeros((draws, MOST_FEATURES, COLUMNS - 1)),
        jump_times=np.ones((draws, MOST_FEATURES)),
        jump_rates=np.zeros((draws, MOST_FEATURES)),
        coefficients=np.zeros((draws, modes + MOST_FEATURES, len(model.lag_window))),
        level_variances=np.empty((draws, modes)),
        log_posteriors=np.empty(draws),
    )


@allocating
def _store(
    points: Array,
    spread: Spread,
    steps: Steps,
    surface: Surface,
    model: Model,
    trace: Trace,
    row: int,
) -> None:
    """Write a state into a row of the trace."""
    for i in range(len(points)):
        copy(points[i], trace.points[row, i])
        if points[i, 0] != JUMP:
            for column, value in enumerate(ridge_of(points[i], model.resolution)):
                trace.ridges[row, i, column] = value
    copy(steps.times, trace.jump_times[row])
    copy(steps.rates, trace.jump_rates[row])
    copy(surface.background.ravel(), trace.coefficients[row].ravel())
    copy(surface.sizes.ravel(), trace.coefficients[row, len(surface.background) :].ravel())
    copy(spread.variances[:, 0], trace.level_variances[row])
    trace.log_posteriors[row] = surface.log_posterior


@allocating_kernel
def feature_table(point: Array, model: Model) -> Array:
    """Give a ridge as each cell sees it. A jump adds its part elsewhere."""
    if point[0] == JUMP:
        return np.zeros(model.worth.shape)
    return as_seen(ridge_of(point, model.resolution), model.blur)


@allocating_kernel
def advance(
    state: State,
    held: Array,
    power: Array,
    guide: Array,
    model: Model,
    pool: Pool,
    menus: NDArray[np.int64],
    sweeps: int,
    trace: Trace,
    means: Array,
    rng: np.random.Generator,
) -> State:
    """Fill the trace with states `sweeps` sweeps apart, and give the last.

    Each move of a sweep picks its kind at random from its own row of `menus`. The chain starts
    from the `held` coefficients, if there are any. Each stored state adds its `linear` and its
    `inverse` to the two tables of `means`.
    """
    points, settings, noise = state
    tables = np.empty((MOST_FEATURES + 1, power.size))  # each feature's, and a newborn's
    total = np.zeros(power.shape)
    for i in range(len(points)):
        copy(feature_table(points[i], model).ravel(), tables[i])
        add_multiple(total.ravel(), 1.0, tables[i])
    spread = spread_of(settings, model)
    ridges = ridges_of(total, guide, model)
    steps = steps_of(points, model)
    surface = evaluate(steps, spread, ridges, noise, power, model, held)
    u = np.empty(DRAWS_PER_MOVE)
    for row in range(len(trace.points)):
        for turn in range(sweeps * len(menus)):
            for i in range(len(u)):
                u[i] = rng.random()
            kind = menus[turn % len(menus), int(u[-1] * menus.shape[1])]
            new_points = points
            new_steps = steps
            new_spread = spread
            new_ridges = ridges
            new_noise = noise
            removed = NONE
            ratio = 1.0
            adds = kind not in (REFRESH, RESCALE, DEATH)
            if kind == REFRESH:
                new_noise = refreshed(u, noise, rng)
            elif kind != RESCALE:
                new_points, removed, ratio = edited(kind, u, points, pool)
                if ratio == 0:
                    continue
                old = points[removed, 0] if removed != NONE else NONE
                new = new_points[-1, 0] if adds else NONE
                if old == JUMP or new == JUMP:
                    new_steps = steps_of(new_points, model)
                if max(old, new) > JUMP:
                    total = ridges.total.copy()
                    if old > JUMP:
                        add_multiple(total.ravel(), -1.0, tables[removed])
                    if new > JUMP:
                        copy(feature_table(new_points[-1], model).ravel(), tables[len(points)])
                        add_multiple(total.ravel(), 1.0, tables[len(points)])
                    new_ridges = ridges_of(total, guide, model)
            if kind == RESCALE or (kind >= BIRTH and u[-3] < WITH_RESCALE):
                new_spread = spread_of(rescaled(u[2 + COLUMNS :], spread.settings), model)
            proposal = evaluate(
                new_steps, new_spread, new_ridges, new_noise, power, model, held[:0]
            )
            if proposal.log_posterior - surface.log_posterior > np.log(u[-2] / ratio):
                points = new_points
                steps = new_steps
                spread = new_spread
                ridges = new_ridges
                noise = new_noise
                surface = proposal
                for i in range(removed, len(points) if removed != NONE else NONE):
                    copy(tables[i + 1], tables[i])
        _store(points, spread, steps, surface, model, trace, row)
        add_multiple(means[0].ravel(), 1.0, surface.linear.ravel())
        add_multiple(means[1].ravel(), 1.0, surface.inverse.ravel())
    return State(points, spread.settings, noise)
