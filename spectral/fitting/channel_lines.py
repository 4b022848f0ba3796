"""Find the pure sinusoids of several channels, and draw how coherent each is between them.

Each channel is searched alone, as `fit` or `fit_trials` would search it. Then all channels are
fitted at all the frequencies that were found, since a line that is clear in one may be faint in
another. Bayes factors decide, draw by draw, which channels hold a line and which of those share it.
"""

import numpy as np
from numpy.typing import NDArray

from spectral.autoregression.pilot import check_noise, fit_pilot
from spectral.autoregression.trials import fit_trials_pilot
from spectral.fitting.lines import MOST_LINES, find_lines
from spectral.fitting.trial_lines import (
    LEAST_HEIGHT,
    VALUES_PER_LINE,
    find_trial_lines,
    rough_fit,
    typical_length,
)
from spectral.gaps.guessing import fill_gaps_alike
from spectral.likelihoods.waves import Waves
from spectral.multivariate.lines import Complex, LineDraws, unit_diagonal
from spectral.series.several import Records, naming_channel
from spectral.units import Array

# Two channels' lines are one if they lie within so many standard errors, or Fourier steps.
SAME_ERRORS = 4
SAME_STEPS = 0.25
NOISE_ROUNDS = 2  # of fitting the noise and the lines in turn
MOST_ENTRIES = 2**25  # lines times values; it bounds the memory
# The prior of a line's power over the noise's, in each trial of a channel that holds it.
POWER_RATIOS = np.geomspace(LEAST_HEIGHT - 1, 1e6, 200)
LEAST_SIGNAL = 1e-6  # in units of the errors; it keeps a coherency defined


class ChannelLines:
    """The sinusoids of all channels, which are in the user's order.

    Attributes
    ----------
    frequencies, errors : ndarray, shape (line,)
        From the channel in which each is clearest.
    places : ndarray, shape (channel, line)
        Where each channel was fitted with each line; NaN if another of its lines is too near.
    fits : list of Waves
    rests : ndarray, shape (channel, trial, time)
        The records without their lines.
    """

    def __init__(self, records: Records, degree: int) -> None:
        self.records = records
        found = []
        for channel, rows in enumerate(records.values):
            with naming_channel(records.names[channel]):
                found += [(*line, channel) for line in _search(rows, degree)]
        self._match(sorted(found))
        self.fits = []
        self.rests = records.values
        if found:
            for name, rows, places in zip(records.names, records.values, self.places, strict=True):
                with naming_channel(name):
                    self.fits.append(_fit(rows, degree, places[~np.isnan(places)]))
            self.rests = np.array([fit.refilled() for fit in self.fits])

    def _match(self, found: list[tuple[float, float, int]]) -> None:
        """Gather into lines each (error, frequency, channel) that was `found`, clearest first."""
        typical = typical_length(self.records.values[0])
        step = 2 * np.pi / typical
        room = min(MOST_LINES, typical // VALUES_PER_LINE, MOST_ENTRIES // self.records.values.size)
        self.frequencies = self.errors = np.empty(0)
        places = np.full((len(self.records.names), len(found)), np.nan)
        for error, frequency, channel in found:
            distances = np.abs(self.frequencies - frequency)
            if np.any(distances <= max(SAME_ERRORS * error, SAME_STEPS * step)):
                line = int(distances.argmin())
                agrees = distances[line] <= SAME_ERRORS * error
                places[channel, line] = self.frequencies[line] if agrees else frequency
            elif len(distances) < room:
                places[channel, len(distances)] = frequency
                self.frequencies = np.r_[self.frequencies, frequency]
                self.errors = np.r_[self.errors, error]
        self.places = places[:, : len(self.frequencies)]
        for own in self.places:
            for line, frequency in enumerate(self.frequencies):
                if not np.any(np.abs(own - frequency) < step):
                    own[line] = frequency

    def draws(self, noise: Complex, size: tuple[int, ...], rng: np.random.Generator) -> LineDraws:
        """Draw the lines, given the noise's coherency at each, with the axes (line, a, b)."""
        bells, coherencies = LineDraws.empty(size, *self.places.shape)
        if not self.fits:
            return LineDraws(bells, coherencies)
        fitted = ~np.isnan(self.places)
        for channel, fit in enumerate(self.fits):
            variances = fit.draws(size, rng)[..., 1] * self.records.scales[channel] ** 2
            present = rng.random(variances.shape) < _chances(fit)
            bells[:, :, channel, fitted[channel], 1] = variances * present
        bells[..., 0] = rng.normal(self.frequencies, self.errors, (*size, 1, len(self.errors)))
        bells[..., 2] = np.pi / self.records.values.shape[-1]

        # Two channels' errors are correlated only through the times that both have.
        seen = 1.0 * np.isfinite(self.records.values).reshape(len(fitted), -1)
        noise = noise * unit_diagonal(seen @ seen.T)
        weights = np.min([fit.counts for fit in self.fits], axis=0) + 1.0
        weights /= weights.sum()
        numbers = np.cumsum(fitted, axis=1) - 1
        for line, holders in enumerate(fitted.T):
            own = np.flatnonzero(holders)
            sizes = np.array([_amplitudes(self.fits[a], numbers[a, line], weights) for a in own])
            errors = noise[line][np.ix_(own, own)]
            present = bells[:, :, own, line, 1] > 0
            shared = _draw_sharing(sizes, weights, errors, present, rng)
            drawn = _draw_coherency(sizes, weights, errors, size, rng)
            coherencies[:, :, line, own[:, None], own] = drawn * shared
        return LineDraws(bells, coherencies)


def _search(rows: Array, degree: int) -> list[tuple[float, float]]:
    """Give the standard error and the frequency of each line that one channel shows."""
    if len(rows) > 1:
        fit = find_trial_lines(rows, degree)
        return (
            [(fit.frequency_step(k)[1], at) for k, at in enumerate(fit.frequencies)] if fit else []
        )
    filled = fill_gaps_alike(rows[0])
    check_noise(fit_pilot(filled), filled)
    lines = find_lines(rows[0], filled)
    return list(zip(lines.errors[:, 2], lines.frequencies, strict=True))


def _fit(rows: Array, degree: int, frequencies: Array) -> Waves:
    """Fit one channel's lines and its noise in turn."""
    fit = rough_fit(rows, degree, frequencies)
    for _ in range(NOISE_ROUNDS):
        fit = Waves(rows, degree, frequencies, fit_trials_pilot(fit.refilled(), degree))
    return fit


def _chances(fit: Waves) -> Array:
    """Give the probability that a channel holds each line, from even odds."""
    from scipy.special import expit, logsumexp

    energies = fit.energies().sum(axis=1, keepdims=True) / fit.shock_variance
    logs = energies * POWER_RATIOS / (1 + POWER_RATIOS) - len(fit.rows) * np.log1p(POWER_RATIOS)
    return expit(logsumexp(logs, axis=1, b=1 / len(POWER_RATIOS)))


def _amplitudes(fit: Waves, line: int, weights: Array) -> Complex:
    """Give a line's complex amplitude in each trial, in units of its typical error."""
    errors = 2 * fit.shock_variances * fit.spreads(line)
    return fit.pairs[line] @ [1, -1j] / np.sqrt(weights @ errors)


def _draw_sharing(
    sizes: Complex, weights: Array, errors: Complex, present: NDArray, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Draw which pairs of the channels that are `present` have any coherence at a line.

    Over R trials of independent channels, the squared sample coherence has the law Beta(1, R − 1).
    The rival is Beta(1, ½), which favours a steady lag. A link through other channels counts too.
    """
    from scipy.special import expit

    trials = 1 / np.sum(weights**2)
    products = (sizes.conj() * weights) @ sizes.T
    powers = products.diagonal().real
    observed = np.minimum(np.abs(products - errors) ** 2 / np.outer(powers, powers), 1 - 1e-9)
    log_odds = -(max(trials - 2, 0) + 0.5) * np.log1p(-observed)
    log_odds -= np.log(max(2 * (trials - 1) * (len(sizes) - 1), 1e-30))
    links = np.triu(rng.random((*present.shape, len(sizes))) < expit(log_odds))
    links = links | links.swapaxes(2, 3) | np.eye(len(sizes), dtype=bool)
    links &= present[..., None] & present[..., None, :]
    return np.linalg.matrix_power(links, len(sizes))


def _draw_coherency(
    sizes: Complex, weights: Array, errors: Complex, size: tuple[int, ...], rng: np.random.Generator
) -> Complex:
    """Draw the coherency of amplitudes, whose axes are (channel, trial), beneath their `errors`.

    Take the principal components of the amplitudes, in units of the errors. Each has an inverse
    χ² variance, and normal slopes on the larger ones, as in Bartlett's decomposition. A trial
    counts as one real degree of freedom and not two, since perhaps only its phase varies.
    """
    trials = round(1 / np.sum(weights**2))
    colouring = np.linalg.cholesky(errors)
    white = np.linalg.solve(colouring, sizes.conj())
    powers, axes = np.linalg.eigh((white * weights) @ white.conj().T)
    powers, axes = powers[::-1], axes[:, ::-1]
    freedom = trials - np.arange(len(powers))
    variances = powers * trials / rng.chisquare(np.maximum(freedom, 1), (*size, len(powers)))
    signals = np.maximum(variances - 1, LEAST_SIGNAL) * (freedom > 0)
    spreads = (1 + 2 * signals[..., None]) / np.maximum(trials * (powers - 1), 1)
    slopes = rng.standard_normal((*spreads.shape, 2)) @ [1, 1j] * np.sqrt(spreads / 2)
    roots = (np.tril(slopes, -1) + np.eye(len(powers))) * np.sqrt(signals)[..., None, :]
    roots = colouring @ axes @ roots
    return unit_diagonal(roots @ roots.conj().swapaxes(2, 3))
