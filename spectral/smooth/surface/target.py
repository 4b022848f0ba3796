"""The posterior, in coordinates that let the background and the jumps make up for a move.

Near a fit, Whittle's likelihood is like that of seeing ln f plus white noise: the `guide`. Under
it the normal coefficients have a normal posterior, and the chain's coordinates are their
standardised departures from its mean. The guide only chooses coordinates; the target is exact.
"""

from typing import NamedTuple

import numpy as np

from spectral.common.compiled import add_multiple, allocating, dot, exp, inline, log
from spectral.smooth.surface.jumps import Steps, averaged_as_powers, draw_sizes
from spectral.smooth.surface.law import background_variances
from spectral.smooth.surface.model import Model
from spectral.units import Array


class Spread(NamedTuple):
    """What the settings imply for the background's coefficients, by mode and lag."""

    settings: Array
    variances: Array  # under the prior
    shrinkages: Array  # of the guide's coefficients
    deviations: Array  # under the guide's posterior
    log_jacobian: float  # less the prior's log normaliser


class Ridges(NamedTuple):
    """The ridges together, and the coefficients of what they leave of the guide."""

    total: Array
    logs: Array
    by_row: Array
    by_mode: Array


class Surface(NamedTuple):
    """A state, worked out."""

    log_posterior: float  # over the noise's standard normal density
    background: Array  # by mode and lag
    sizes: Array  # by jump and lag
    linear: Array  # the log mean of each cell, if a row averaged logs across a jump
    inverse: Array  # one over the mean of each cell


@allocating
def spread_of(settings: Array, model: Model) -> Spread:
    """Work out the variances."""
    variances = background_variances(settings, len(model.to_modes), len(model.lag_window))
    shrinkages = np.empty_like(variances)
    deviations = np.empty_like(variances)
    logs = np.empty_like(variances)
    for mode in range(len(variances)):
        variances[mode, 0] += model.level_noise
        for lag in range(variances.shape[1]):
            variances[mode, lag] *= (model.mode_window[mode] * model.lag_window[lag]) ** 2
            kept = 1 / (1 + model.information * variances[mode, lag])
            shrinkages[mode, lag] = 1 - kept
            deviations[mode, lag] = np.sqrt(variances[mode, lag] * kept)
            logs[mode, lag] = log(kept)
    return Spread(settings, variances, shrinkages, deviations, logs.sum() / 2)


@allocating
def ridges_of(total: Array, guide: Array, model: Model) -> Ridges:
    """Take the ridges out of the guide, and transform the rest."""
    logs = np.empty_like(total)
    rest = np.empty_like(total)
    _take_out(total.ravel(), guide.ravel(), logs.ravel(), rest.ravel())
    by_row = np.dot(rest, model.to_lags)
    return Ridges(total, logs, by_row, np.dot(model.to_modes, by_row))


@inline
def _take_out(total: Array, guide: Array, logs: Array, rest: Array) -> None:
    for i in range(len(total)):
        logs[i] = log(1 + total[i])
        rest[i] = guide[i] - logs[i]


@allocating
def evaluate(
    steps: Steps,
    spread: Spread,
    ridges: Ridges,
    noise: Array,
    power: Array,
    model: Model,
    held: Array,
) -> Surface:
    """Give the surface that the coordinates stand for, and its posterior density.

    `noise` has a row for each mode, and then one for each jump in order of time. If `held` has
    rows, it has coefficients in the same layout, and the noise is first changed to give those.
    """
    modes, lags = spread.variances.shape
    sizes, log_density = draw_sizes(
        steps, ridges.by_row, ridges.by_mode, spread.shrinkages, noise[modes:], model, held[modes:]
    )
    background = np.empty((modes, lags))
    standardised = np.empty((modes, lags))
    for mode in range(modes):
        for lag in range(lags):
            background[mode, lag] = ridges.by_mode[mode, lag]
        for i in range(len(sizes)):
            for lag in range(lags):
                background[mode, lag] -= steps.by_mode[i, mode] * sizes[i, lag]
        for lag in range(lags):
            background[mode, lag] *= spread.shrinkages[mode, lag]
        for lag in range(lags if len(held) else 0):
            noise[mode, lag] = (held[mode, lag] - background[mode, lag]) / spread.deviations[
                mode, lag
            ]
        for lag in range(lags):
            background[mode, lag] += spread.deviations[mode, lag] * noise[mode, lag]
            standardised[mode, lag] = background[mode, lag] / spread.variances[mode, lag]
    used = noise[:modes].ravel()
    log_prior = (dot(used, used) - dot(background.ravel(), standardised.ravel())) / 2

    cepstra = np.dot(model.in_time, background)
    for i in range(len(sizes)):
        for row in range(len(cepstra)):
            add_multiple(cepstra[row], steps.by_row[i, row], sizes[i])
    linear = np.dot(cepstra, model.in_frequency)
    add_multiple(linear.ravel(), 1.0, ridges.logs.ravel())
    logs = averaged_as_powers(linear, steps, sizes, model)
    inverse = np.empty_like(logs)
    misfit = _misfit(logs.ravel(), power.ravel(), model.worth.ravel(), inverse.ravel())
    log_posterior = log_prior + spread.log_jacobian + log_density - model.information * misfit
    return Surface(log_posterior, background, sizes, linear, inverse)


@allocating
def _misfit(logs: Array, power: Array, worth: Array, inverse: Array) -> float:
    """Give the weighted sum of ln μ + I/μ, and write 1/μ."""
    terms = np.empty_like(logs)
    for i in range(len(logs)):
        inverse[i] = exp(min(-logs[i], 600.0))
        terms[i] = logs[i] + power[i] * inverse[i]
    return dot(worth, terms)
