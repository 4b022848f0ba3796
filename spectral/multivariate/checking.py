"""Check a fit of several channels against a record: each channel alone, and then each pair."""

from itertools import combinations

import numpy as np

from spectral.checking import Check
from spectral.checking.check import FAILS, LAGS, chi_square_p_value, verdict
from spectral.likelihoods.waves import Waves
from spectral.multivariate.draws import MatrixDraws
from spectral.multivariate.likelihood import WHITE
from spectral.multivariate.lines import Complex
from spectral.periodograms import inner_frequencies
from spectral.series import MIN_LENGTH
from spectral.series.several import Name
from spectral.summary import Summarised, Summary
from spectral.units import Array

WHITENING_DRAWS = 10  # from each chain
MOST_POINTS = 512  # at which the matrix is evaluated; each serves the frequencies nearest to it
NAMED_PAIRS = 3


class MatrixCheck(Summarised):
    """How well a fit of several channels accounts for a record.

    The record is whitened by the posterior mean of the matrix, so that the channels should have no
    correlation left at any lag. As in `Check`, a pass on the record that was fitted is weak
    evidence, and a failure is strong.

    Attributes
    ----------
    channels : dict of Check
        The check of each channel's own spectrum, by name.
    p_values : dict
        For each channel, the least of its check's. For each pair of names, that of the whitened
        channels' cross-correlations up to lag 24 either way, counted from their alignment.

    Examples
    --------
    >>> x = spectral.VARMA(ar=[[[0.5, 0], [0.4, 0.2]]]).simulate(300, rng=1)
    >>> check = spectral.fit_multivariate(x, draws=100, rng=1).check(x, replicates=100, rng=1)
    >>> check.passed, list(check.p_values)
    (True, [0, 1, (0, 1)])
    """

    def __init__(self, channels: dict[Name, Check], errors: Array) -> None:
        self.channels = channels
        self.p_values: dict = {name: min(each.p_values.values()) for name, each in channels.items()}
        for (a, first), (b, second) in combinations(zip(channels, errors, strict=True), 2):
            self.p_values[a, b] = _cross_correlation_p_value(first, second)

    @property
    def passed(self) -> bool:
        """Whether every p-value is at least 0.01 over their number."""
        return min(self.p_values.values()) * len(self.p_values) >= FAILS

    def summary(self) -> Summary:
        """Give each channel's worst check and the worst pairs, allowing for their number.

        Returns
        -------
        Summary
        """

        def judged(key: object) -> str:
            p = self.p_values[key]
            return f"{verdict(p * len(self.p_values))} (p = {p:.1g})"

        rows = {}
        for name, check in self.channels.items():
            weakest = min(check.p_values, key=check.p_values.__getitem__)
            rows[f"Channel {name}"] = f"{judged(name)}; its weakest check is {weakest!r}"
        pairs = sorted(combinations(self.channels, 2), key=self.p_values.__getitem__)
        worst = [f"{a} with {b} {judged((a, b))}" for a, b in pairs[:NAMED_PAIRS]]
        rows["Pairs"] = "; ".join(worst) + "; the others fit better" * (len(pairs) > NAMED_PAIRS)
        return Summary("Check of the fit against the record", rows)


def whitened_channels(draws: MatrixDraws, values: Array) -> Array:
    """Whiten a record by the inverse square root of the mean matrix, which favours no channel.

    `values` has the axes (channel, time), in the model's order. Times that touch a gap give 0.
    """
    if values.shape[1] < draws.filters.taps.shape[1] + MIN_LENGTH:
        raise ValueError("x is too short to check: the fit's filters would use it up")
    filtered = draws.filters(values / draws.filters.scales[:, None])
    seen = np.isfinite(filtered).all(axis=0)
    if seen.sum() < MIN_LENGTH:
        raise ValueError("x has too few unbroken stretches to check the pairs of channels")
    n = filtered.shape[1]
    inner = inner_frequencies(n)
    rows = np.where(seen, filtered, np.nan)
    transforms = np.fft.rfft(Waves(rows, 0, draws.lines.frequencies, WHITE).residuals)
    roots = _inverse_roots(draws, 2 * np.pi * np.fft.rfftfreq(n)[inner])
    whitened = np.zeros_like(transforms)
    whitened[:, inner] = np.einsum("jab,bj->aj", roots, transforms[:, inner])
    return np.fft.irfft(whitened, n) * seen


def _inverse_roots(draws: MatrixDraws, radians: Array) -> Complex:
    """Give the inverse square root of the filtered channels' mean covariance at each frequency."""
    few = draws.select(slice(None, None, max(draws.levels.shape[1] // WHITENING_DRAWS, 1)))
    grid = np.linspace(radians[0], radians[-1], min(len(radians), MOST_POINTS))
    mean = few.filtered_matrix(grid, range(len(draws.atoms))).mean(axis=(2, 3))
    sizes, axes = np.linalg.eigh(mean.T)
    roots = (axes / np.sqrt(sizes)[:, None]) @ axes.conj().swapaxes(1, 2)
    return roots[np.rint(np.linspace(0, len(grid) - 1, len(radians))).astype(int)]


def _cross_correlation_p_value(first: Array, second: Array) -> float:
    """Test whether two white series are uncorrelated, allowing for gaps and shared volatility."""
    reach = min(LAGS, len(first) // 8)
    products = (first * np.roll(second, lag) for lag in range(-reach, reach + 1))
    return chi_square_p_value(np.array([p.sum() / np.sqrt(p @ p + 1e-300) for p in products]))
