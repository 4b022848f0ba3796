"""Whittle's likelihood for several channels, once they have been whitened and aligned.

Write each channel's Fourier transform as J_a = Σ_{b<a} φ_ab J_b + noise of density δ_a. That is
Cholesky's factorisation of the inverse spectral matrix, and the likelihood becomes a product of
one factor for each channel: the usual likelihood of δ_a, for the periodogram of the residual.
"""

from dataclasses import replace
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from spectral.autoregression.model import Autoregression
from spectral.autoregression.trials import fit_trials_pilot
from spectral.common.compiled import coarse
from spectral.gaps.guessing import check_gaps, fill_gaps
from spectral.likelihoods.calibration import Inflation, level_correlations
from spectral.likelihoods.dispersion import overdispersion, trials_inflation
from spectral.likelihoods.pooled import Bins, PooledLikelihood
from spectral.likelihoods.waves import Waves
from spectral.likelihoods.whitened import EVEN_BINS, bin_edges
from spectral.multivariate import pilot
from spectral.multivariate.filters import Filters
from spectral.series.several import Records, naming_channel
from spectral.units import Array

MOST_PADDING = 4  # the grid of frequencies is at most this much finer than a trial's
BINS_PER_LAG = 16  # of a cross-correlation, whose phase then turns by 0.2 within a bin
MOST_EVEN_BINS = 768
VALUES_PER_CHANNEL = 12  # the fewest times, for each channel
FEWEST_FILTERED = 4  # values that the filters must leave of a trial, for it to be used
WHITE = Autoregression(np.empty(0))
# Within so many Fourier steps of an unresolved peak, all trials together count as this many.
BLURRED_STEPS = 4
BLURRED_TRIALS = 3
RESIDUAL_LAGS = range(-2, 3)  # of the regression whose residuals calibrate the likelihood


class CrossLikelihood:
    """The data as the sampler sees them. All arrays have the channels in the model's order.

    The `rests` are the records without their sinusoids, whose frequencies are `lines`. A filtered
    sinusoid is a sinusoid, so whatever is left of them is projected out, like the trend.

    Attributes
    ----------
    order : ndarray
        The user's position of each channel.
    filters : Filters
    filtered : ndarray, shape (channel, trial, time)
        The whitened and aligned values, with a first guess at the `missing` ones.
    missing : ndarray
        Whether each value, before it was filtered, is missing.
    seen : ndarray, shape (trial, time)
        Which filtered times lie within their trial.
    bins : Bins
    factors : ndarray, shape (frequency,)
        What each frequency's log likelihood is divided by, if there are several trials.
    products : ndarray, shape (channel, channel, bin)
        The cross-periodogram conj(J_a) J_b, summed over trials and within bins.
    worth : ndarray, shape (bin,)
        The independent ordinates that each bin is worth.
    inflations : tuple of Inflation
        The calibration of each channel's factor.
    level_correlations : ndarray, shape (channel, channel)
        Those of the errors in the factors' levels.
    noises : list of PooledLikelihood
        Those factors, as long as all transfer functions are 0.
    """

    def __init__(
        self, records: Records, rests: Array, lines: Array, degree: int, rng: np.random.Generator
    ) -> None:
        channels = len(records.names)
        lengths = records.lengths
        inside = records.inside
        missing = np.isnan(rests) & inside
        values, sharp = _fit_pilots(replace(records, values=rests), degree, rng)
        models = [pilot.damped(*pair) for pair in zip(sharp, values, strict=True)]

        pairs = zip(values, models, strict=True)
        errors = np.array([Waves(rows, degree, lines, model).residuals for rows, model in pairs])
        lags, correlations = pilot.cross_correlations(errors)
        shifts = pilot.aligning_shifts(lags, correlations)
        pilot.refuse_collinear(records.values, shifts, records.names)
        polynomials = np.zeros((channels, 1 + max(model.order for model in models)))
        for row, model in zip(polynomials, models, strict=True):
            row[: model.order + 1] = model.polynomial / np.sqrt(model.variance)
        filters = Filters(polynomials, shifts, records.scales)

        filtered = filters(np.nan_to_num(values))
        reach = values.shape[-1] - filtered.shape[-1]
        used = lengths >= reach + FEWEST_FILTERED
        self.seen = inside[used, reach:]
        self._removed = Waves(np.where(self.seen, 0.0, np.nan), degree, lines, WHITE)
        filtered = self.detrended(filtered[:, used])

        count = int(self.seen.sum())
        size = filtered.shape[-1] * min(round(count / filtered.shape[-1]), MOST_PADDING)
        least = BINS_PER_LAG * pilot.furthest_lag(lags, correlations, shifts)
        least = int(np.clip(least, EVEN_BINS, MOST_EVEN_BINS))
        self.bins = Bins(size, bin_edges(polynomials, size, least=least))
        factors = [self._overdispersion(rows) for rows in filtered]
        self.factors = np.max(factors + [self._blurring(model) for model in sharp], axis=0)
        basis = self._removed.basis
        worth = self.bins.worth(count, np.concatenate(basis) * np.sqrt(len(self.seen) / len(basis)))
        self.worth = self.bins.pooled(worth / self.factors)

        products = self.products_of(filtered)
        # The last term tells apart channels whose pilots are both white.
        noisiness = [model.variance for model in models] * (1 - _first_correlations(filtered) ** 2)
        self.order = order = pilot.sparse_order(products, self.worth, noisiness)
        self.filters = filters.take(order)
        self.filtered = filtered[order]
        self.missing = missing[order][:, used]
        self.products = products[order][:, order]
        self.inflations, residuals = zip(*map(self._inflation, range(channels)), strict=True)
        levels = np.array([inflation.level for inflation in self.inflations])
        self.level_correlations = level_correlations(np.array(residuals), levels)
        self.noises = [self._noise(a, models[place]) for a, place in enumerate(order)]

    def detrended(self, filtered: Array) -> Array:
        """Cut each filtered trial at its end, and take out its trend and its sinusoids."""
        return self._removed.projected(filtered * self.seen)

    def products_of(self, filtered: Array) -> NDArray[np.complex128]:
        """Give the `products` of any filtered values."""
        channels = len(filtered)
        products = np.empty((channels, channels, len(self.bins.counts)), complex)
        for a, b in combinations_with_replacement(range(channels), 2):
            each = self.bins.products(filtered[a], filtered[b]) / (2 * np.pi * self.factors)
            products[a, b] = self.bins.pooled(each)
            products[b, a] = products[a, b].conj()
        return products

    def _overdispersion(self, rows: Array) -> Array:
        """Give the factors for one filtered channel."""
        usual = trials_inflation(rows, self.seen).shape
        return overdispersion(rows, int(self.seen.sum()), usual, self.bins.radians)

    def _blurring(self, model: Autoregression) -> Array:
        """Give factors that discount the frequencies round a peak which no trial can resolve.

        There the periodogram has the shape of the trials' spectral window, and not of the spectrum.
        More trials would only make the fit sure of the wrong shape.
        """
        from scipy.ndimage import distance_transform_edt

        length = self.seen.shape[1]
        unresolved = self.bins.unresolved(model, length)
        if not unresolved.any():
            return np.ones(len(unresolved))
        steps = distance_transform_edt(~unresolved) * length / self.bins.size
        excess = self.seen.sum() / length / BLURRED_TRIALS
        return np.maximum(excess / np.maximum(steps / BLURRED_STEPS, 1) ** 4, 1)

    def _inflation(self, channel: int) -> tuple[Inflation, Array]:
        """Calibrate a channel's factor by its residuals from a short regression; give those too."""
        own = self.filtered[channel]
        if channel == 0:
            return trials_inflation(own, self.seen), own[self.seen]
        sources = self.filtered[:channel]
        # A guess at a missing value ignores the other channels, and would pass for a wild value.
        guessed = Filters(np.ones((len(self.missing), 1)), self.filters.shifts, self.filters.scales)
        kept = self.seen & ~guessed(self.missing)[: channel + 1, :, -own.shape[1] :].any(axis=0)
        design = np.vstack([np.roll(sources, lag, axis=-1)[:, kept] for lag in RESIDUAL_LAGS])
        if design.shape[1] < VALUES_PER_CHANNEL * len(design):
            design = sources[:, kept]
        residuals = np.zeros(own.shape)
        residuals[kept] = own[kept] - np.linalg.lstsq(design.T, own[kept])[0] @ design
        inflation = trials_inflation(residuals[kept.any(axis=1)], kept[kept.any(axis=1)])
        # A regression coefficient has the variance E[residual² · source²]/n.
        squares = np.vstack([residuals[kept], sources[:, kept]]) ** 2
        squares /= squares.mean(axis=1, keepdims=True)
        joint = float(coarse(np.mean(squares[0] * squares[1:]), 6))
        residuals[~kept] = np.std(residuals[kept])  # a typical size, which shares no volatility
        return inflation._replace(shape=max(inflation.shape, joint)), residuals[self.seen]

    def _noise(self, channel: int, model: Autoregression) -> PooledLikelihood:
        """Give one channel's factor. Its density is the noise's, over the pilot's squared gain."""
        powers = self.products[channel, channel].real
        values = self.filtered[channel][self.seen]
        inflation = self.inflations[channel]
        return PooledLikelihood(values, model, self.bins, powers, self.worth, inflation)

    def describe(self) -> str:
        """Name the likelihood, for the summary."""
        text = f"Whittle, after AR filters of order up to {self.filters.polynomials.shape[1] - 1}"
        if shift := self.filters.shifts.max():
            text += f" and shifts of up to {shift} sample{'s' * bool(shift > 1)}"
        return f"{text}, which are undone again and leave {self.seen.sum():,} times"


def check_records(records: Records) -> None:
    """Refuse channels that are too short, too sparse or collinear."""
    channels = len(records.names)
    if (count := records.lengths.sum()) < VALUES_PER_CHANNEL * channels:
        raise ValueError(
            f"x has too few times: {count}, where {channels} channels need "
            f"{VALUES_PER_CHANNEL * channels}"
        )
    pilot.refuse_collinear(records.values, np.zeros(channels, np.int64), records.names)
    for name, rows in zip(records.names, records.values, strict=True):
        with naming_channel(name):
            check_gaps(np.isnan(rows[records.inside]))


def _fit_pilots(
    records: Records, degree: int, rng: np.random.Generator
) -> tuple[Array, list[Autoregression]]:
    """Guess each channel's missing values from its own, and fit its autoregression."""
    values = records.values.copy()
    inside = records.inside
    models = []
    for name, rows in zip(records.names, values, strict=True):
        with naming_channel(name):
            for trial in np.flatnonzero(np.any(np.isnan(rows) & inside, axis=1)):
                row = rows[trial, inside[trial]]
                filled = fill_gaps(row, rng)
                rows[trial, inside[trial]] = filled + np.nanmean(row - filled)
            models.append(fit_trials_pilot(rows, degree))
    return values, models


def _first_correlations(filtered: Array) -> Array:
    """Give each channel's autocorrelation at lag 1."""
    products = filtered[..., 1:] * filtered[..., :-1]
    return products.sum(axis=(1, 2)) / np.sum(filtered**2, axis=(1, 2))
