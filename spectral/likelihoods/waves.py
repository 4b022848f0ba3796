"""Fit sinusoids whose frequencies all trials share, each trial with its own amplitude and phase."""

import numpy as np

from spectral.autoregression.model import Autoregression
from spectral.autoregression.trials import COMMON_SEED, whiten_trials
from spectral.likelihoods.dispersion import student_widening
from spectral.model.lines import centred_times
from spectral.units import Array

LEAST_EIGENVALUE = 1e-10  # as a share of the largest; a very short trial cannot fit every term
LEAST_CURVATURE = 0.25  # as a share of Gauss and Newton's, so that no step in noise is wild
MOST_STEPS = 8


class Waves:
    """Generalised least squares for each trial's trend, and its cosine and sine at each frequency.

    Parameters
    ----------
    rows : ndarray, shape (trial, time)
        With NaN in any gaps.
    degree : int
        Of the trend.
    frequencies : ndarray, shape (line,)
    noise : Autoregression
        The model that whitens the trials.

    Attributes
    ----------
    basis : ndarray, shape (trial, term, time)
        The whitened terms, made orthonormal. Trials with the same gaps share one row.
    residuals : ndarray, shape (trial, time)
        What they leave of the whitened trials.
    pairs, covariances : ndarray, shapes (line, trial, 2) and (line, trial, 2, 2)
        The coefficients of the cosine and the sine, and their covariance for shocks of variance 1.
    """

    def __init__(self, rows: Array, degree: int, frequencies: Array, noise: Autoregression) -> None:
        self.rows = rows
        self.degree = degree
        self.frequencies = frequencies
        self.noise = noise
        seen = ~np.isnan(rows)
        self.counts = seen.sum(axis=1)
        self.seen = seen[:1] if (seen == seen[0]).all() else seen
        self.times = centred_times(rows.shape[1])
        angles = np.outer(frequencies, self.times)
        self.waves = np.stack([np.cos(angles), np.sin(angles)], axis=1)
        trends = (self.times / len(self.times)) ** np.arange(degree + 1)[:, None]
        self.terms = np.vstack([*self.waves, trends])

        design = self.whitened(self.terms)
        sizes, axes = np.linalg.eigh(design @ design.swapaxes(1, 2))
        least = LEAST_EIGENVALUE * sizes[:, -1:]
        root = axes / np.sqrt(np.maximum(sizes, least))[:, None]
        self.root = root * (sizes > least)[:, None]
        self.basis = self.root.swapaxes(1, 2) @ design
        white = whiten_trials(rows, noise)
        self.residuals = self.projected(white)
        self.coefficients = _apply(self.root, _apply(self.basis, white))

        places = np.arange(2 * len(frequencies)).reshape(len(frequencies), 2)
        self.pairs = self.coefficients[:, places].swapaxes(0, 1)
        blocks = root[:, places].swapaxes(0, 1)
        self.covariances = np.broadcast_to(blocks @ blocks.swapaxes(2, 3), (*self.pairs.shape, 2))
        freedom = np.maximum(self.counts - len(self.terms), 1)
        self.shock_variances = np.sum(self.residuals**2, axis=1) / freedom
        self.shock_variance = np.average(self.shock_variances, weights=freedom)

    def whitened(self, terms: Array) -> Array:
        """Whiten functions of time, as each trial sees them."""
        seen_terms = (np.where(self.seen, term, np.nan) for term in terms)
        return np.stack([whiten_trials(term, self.noise) for term in seen_terms], axis=1)

    def projected(self, white: Array) -> Array:
        """Remove from each whitened row all that its terms can fit."""
        return white - _apply(self.basis.swapaxes(1, 2), _apply(self.basis, white))

    def remainder(self) -> Array:
        """Give the trials without their trends and sinusoids."""
        return self.rows - self.coefficients @ self.terms

    def refilled(self) -> Array:
        """Give the remainder, with as much noise put back as the terms took with them.

        Otherwise a model of the noise would learn a notch at each line. It is the same every time.
        A lone record's notches are too narrow to learn, and it gets none.
        """
        if len(self.rows) == 1:
            return self.remainder()
        shocks = np.random.default_rng(COMMON_SEED).standard_normal(self.coefficients.shape)
        shocks *= np.sqrt(self.shock_variances)[:, None]
        return self.remainder() + _apply(self.root, shocks) @ self.terms

    def energies(self) -> Array:
        """Give half the sum of squares that each line explains in each trial."""
        solved = np.linalg.solve(self.covariances, self.pairs[..., None])[..., 0]
        return np.sum(self.pairs * solved, axis=-1) / 2

    def frequency_step(self, line: int) -> tuple[float, float]:
        """Give Newton's step towards the pooled least squares, and the frequency's error."""
        if self.frequencies[line] == np.pi:
            return 0.0, 0.0
        cosine, sine = self.whitened(self.times * self.waves[line]).swapaxes(0, 1)
        a, b = self.pairs[line].T[..., None]
        slopes = b * self.projected(cosine) - a * self.projected(sine)
        scores = np.sum(slopes * self.residuals, axis=1)
        informations = np.sum(slopes**2, axis=1)
        information = informations.sum()
        # The part of a fitted amplitude that is noise says nothing of the frequency.
        signal_share = 1 - self.shock_variance / self.energies()[line].mean()
        curvature = information * max(signal_share, LEAST_CURVATURE)
        scatter = _scatter(scores, informations / information)
        variance = max(self.shock_variance * information, scatter)
        return scores.sum() / curvature, np.sqrt(variance) / curvature

    def spreads(self, line: int) -> Array:
        """Give what shocks of variance 1 add to half a line's squared amplitude, in each trial."""
        present = np.mean(self.waves[line] ** 2, axis=1) > LEAST_EIGENVALUE  # at π, one vanishes
        return np.einsum("rii,i->r", self.covariances[line], present / 2)

    def variance(self, line: int) -> tuple[float, float]:
        """Give a line's mean variance over the trials, less the noise's part, and its error."""
        spreads = self.spreads(line)
        weights = (1 / spreads) / np.sum(1 / spreads)  # nearly in proportion to length
        noises = self.shock_variances * spreads
        variances = np.sum(self.pairs[line] ** 2, axis=1) / 2 - noises
        mean = max(weights @ variances, 1e-3 * weights @ noises)
        from_noise = weights**2 @ (noises * (2 * mean + noises))
        error = np.sqrt(max(from_noise, _scatter(weights * variances, weights)))
        at_pi = 1 + (self.frequencies[line] == np.pi)  # there the mean square is not halved
        return at_pi * mean, at_pi * error

    def refined(self) -> "Waves":
        """Move the frequencies until the next step would be small beside their errors."""
        fit = self
        reach = 1 / self.counts.max()  # never jump to another peak
        for _ in range(MOST_STEPS):
            steps, errors = np.transpose([fit.frequency_step(k) for k in range(len(fit.waves))])
            if np.all(np.abs(steps) < errors / 10):
                break
            moved = fit.frequencies + steps.clip(-reach, reach)
            fit = Waves(self.rows, self.degree, moved, self.noise)
        return fit

    def draws(self, size: tuple[int, ...], rng: np.random.Generator) -> Array:
        """Draw the frequency, variance and width of each line, as the `lines` of `Draws`."""
        drawn = np.full((*size, len(self.frequencies), 3), np.pi / len(self.times))
        for line, frequency in enumerate(self.frequencies):
            drawn[..., line, 0] = rng.normal(frequency, self.frequency_step(line)[1], size)
            # An inverse gamma law is positive, and skewed as the posterior of a variance is.
            mean, error = self.variance(line)
            shape = max((mean / error) ** 2, 1)
            drawn[..., line, 1] = mean * shape / rng.gamma(shape, size=size)
        return drawn


def _apply(matrices: Array, vectors: Array) -> Array:
    """Multiply each trial's vector by its matrix."""
    return (matrices @ vectors[..., None])[..., 0]


def _scatter(parts: Array, shares: Array) -> float:
    """Estimate the variance of a sum from its independent parts, whose means have these shares."""
    if len(parts) == 1:
        return 0.0
    departures = parts - shares * parts.sum()
    return np.sum(departures**2 / np.maximum(1 - shares, 1e-12)) * student_widening(len(parts))
