"""The wavelet prior."""

import numpy as np
import pytest
import pywt
import twins
from scipy import stats

import spectral
from spectral import ARMA, Wavelet, consistency
from spectral.samplers.gaussian import Block, BlockPosterior, Slab
from spectral.smooth import wavelets

PROCESS = ARMA(ar=[0.75, -0.5])
PLAIN = {"taper": None, "calibrate": False}


class Whittle(spectral.Likelihood):
    def __call__(self, log_density):
        return -np.sum(log_density + self.periodogram * np.exp(-log_density))


class WhittleWithGradient(Whittle):
    def gradient(self, log_density):
        return self.periodogram * np.exp(-log_density) - 1


def prior_curves(levels, frequencies, count, rng):
    """Draw log shapes as the docstring of `Wavelet` states the prior."""
    widths = np.array([1.0] + [2.0**-j for j in range(levels) for _ in range(2**j)])
    tables = wavelets.SIZES, wavelets.DECAYS, wavelets.FEATURES, wavelets.HEIGHTS
    size, decay, features, height = (rng.choice(table, (count, 1)) for table in tables)
    shape = count, len(widths)
    in_slab = rng.random(shape) < np.minimum(features * widths, 0.5)
    coefficients = size * widths**decay * rng.standard_normal(shape)
    coefficients += in_slab * height * np.sqrt(widths) * rng.standard_normal(shape)
    points, table = wavelets.even_wavelets(levels)
    return coefficients @ [np.interp(frequencies, points, row) for row in table]


@pytest.mark.parametrize("levels", [1, 2, 6])
def test_the_wavelets_are_orthonormal_with_mean_zero(levels):
    points, table = wavelets.even_wavelets(levels)
    fine = np.pi * (np.arange(2**14) + 0.5) / 2**14
    curves = np.array([np.ones(len(fine))] + [np.interp(fine, points, row) for row in table])
    np.testing.assert_allclose(curves @ curves.T / len(fine), np.eye(2**levels + 1), atol=1e-4)


@pytest.mark.filterwarnings("ignore:Level value")
def test_pywavelets_finds_each_wavelet_at_its_level_and_place():
    _, table = wavelets.even_wavelets(5)
    circle = np.hstack([table, table[:, -2:0:-1]])
    _, *details = pywt.wavedec(circle, "bior6.8", mode="periodization", level=7)
    # The second half of each level mirrors the first.
    found = np.hstack([level[:, : max(level.shape[1] // 2, 1)] for level in details])
    np.testing.assert_allclose(np.triu(found, 1), 0, atol=1e-9)
    assert np.all(np.diag(found) > 0.9 * np.linalg.norm(found, axis=1))


def test_the_surrogates_posterior_with_a_slab_is_that_of_weighted_prior_draws():
    rng = np.random.default_rng(1)
    narrow = np.array([[0.1, 0.2], [2.0, 0.5]])
    slab = Slab(narrow + 9, np.array([[0.1, 0.3], [0.5, 0.05]]))
    observed = np.array([2.5, -1.0])
    rows = rng.integers(2, size=400_000)
    in_slab = rng.random((len(rows), 2)) < slab.chances[rows]
    variances = narrow[rows] + 9 * in_slab
    weights = stats.norm.pdf(observed, scale=np.sqrt(1 + variances)).prod(axis=1)
    expected = np.average(variances / (1 + variances), axis=0, weights=weights)

    posterior = BlockPosterior(Block(slice(2), narrow, slab), observed)
    _, drawn = posterior.draw(400_000, rng)
    np.testing.assert_allclose(posterior.shrinkage(), expected, atol=0.004)
    np.testing.assert_allclose(np.mean(drawn / (1 + drawn), axis=0), expected, atol=0.004)


@pytest.mark.parametrize(
    ("n", "ar", "likelihood"),
    [(40, [], None), (41, [0.5, -0.4], None), (40, [], Whittle), (41, [], WhittleWithGradient)],
)
def test_the_posterior_agrees_with_importance_sampling(n, ar, likelihood):
    rng = np.random.default_rng(0)
    x = ARMA(ar=[0.4]).simulate(n, rng=n)
    options = {"likelihood": likelihood} if likelihood else {"working_model": ARMA(ar=ar), **PLAIN}
    post = spectral.fit(x, prior=Wavelet(levels=3), rng=1, **options)
    shapes = prior_curves(3, post.frequencies, 100_000, rng)
    levels = np.log(x.var() / (2 * np.pi)) + rng.uniform(-2, 2, (len(shapes), 1))
    densities = np.exp(levels + shapes)
    twins.assert_same_law(post, densities, twins.inner_log_likelihoods(x, densities, ar))


def calibration(n, levels, runs, seed):
    """Draw truths from the prior, and series for which Whittle's likelihood is exact.

    Returns the truth's rank among the draws at five frequencies, and whether the band held it.
    """
    frequencies = 2 * np.pi * np.fft.rfftfreq(n)

    def trial(rng):
        (logs,) = prior_curves(levels, frequencies, 1, rng)
        x = np.fft.irfft(np.sqrt(2 * np.pi * np.exp(logs)) * np.fft.rfft(rng.standard_normal(n)))
        prior = Wavelet(levels=levels)
        post = spectral.fit(x, prior=prior, ar_order=0, chains=2, draws=200, rng=rng, **PLAIN)
        truth = np.exp(logs[1:-1])
        ranks = np.mean(post.density() < truth, axis=(0, 1))
        lower, upper = post.band(0.9, uniform=True)
        covered = np.all((lower < truth) & (truth < upper))
        return np.r_[ranks[np.linspace(0, len(ranks) - 1, 5).astype(int)], covered]

    results = spectral.monte_carlo(trial, runs, rng=seed)
    return results[:, :-1], results[:, -1]


@pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")
@pytest.mark.parametrize(
    ("n", "levels", "runs"), [(128, 4, 80), pytest.param(512, 7, 500, marks=pytest.mark.study)]
)
def test_the_bands_are_calibrated_for_truths_from_the_prior(n, levels, runs):
    ranks, covered = calibration(n, levels, runs, seed=1)
    assert stats.kstest(ranks, "uniform").pvalue.min() > 0.001
    assert abs(covered.mean() - 0.9) < 3 * np.sqrt(0.09 / runs)


def test_gaps_are_sampled():
    x = PROCESS.simulate(600, rng=2)
    holed = np.where(np.random.default_rng(2).random(600) < 0.3, np.nan, x)
    whole, gappy = (spectral.fit(y, prior=Wavelet(), draws=300, rng=1) for y in (x, holed))
    widths = [np.mean(np.diff(np.log(post.band()), axis=0)) for post in (whole, gappy)]
    assert widths[1] > widths[0]
    assert consistency.coverage(gappy, PROCESS)["pointwise"] > 0.7


def test_a_taper_widens_the_band():
    x = PROCESS.simulate(1024, rng=3)
    posts = [spectral.fit(x, prior=Wavelet(), taper=t, draws=300, rng=1) for t in (None, "hann")]
    plain, tapered = (np.mean(np.diff(np.log(post.band()), axis=0)) for post in posts)
    assert 1.1 < tapered / plain < 1.7


def test_a_saved_fit_reopens_whole(tmp_path):
    x = PROCESS.simulate(200, rng=4)
    post = spectral.fit(x, prior=Wavelet(), draws=100, rng=1)
    post.to_arviz().to_netcdf(tmp_path / "fit.nc")
    reopened = spectral.from_arviz(tmp_path / "fit.nc")
    grid = np.linspace(0, np.pi, 77)
    np.testing.assert_allclose(reopened.density(grid), post.density(grid), rtol=1e-12)
    assert "64 wavelets" in str(reopened)
    assert str(reopened.check(x, rng=1)) == str(post.check(x, rng=1))


@pytest.mark.parametrize(
    ("n", "count"), [(16, 4), (4096, 256), pytest.param(2**18, 512, marks=pytest.mark.study)]
)
def test_short_and_long_series_converge(n, count):
    post = spectral.fit(PROCESS.simulate(n, rng=5), prior=Wavelet(), draws=200, rng=1)
    error = np.log(post.median / PROCESS.spectral_density(post.frequencies))
    assert post.diagnostics.converged
    assert post.draws.mixtures.coefficients.shape[-1] == count
    assert np.sqrt(np.mean(error**2)) < 8 / np.sqrt(n)


@pytest.mark.parametrize("levels", [0, 10, 2.5, "3"])
def test_impossible_levels_are_refused(levels):
    with pytest.raises(ValueError, match="levels"):
        Wavelet(levels=levels)


def test_an_override_that_the_sampler_would_ignore_is_refused():
    class Changed(Wavelet):
        def log_probability(self, parameters):
            return 0.0

    with pytest.raises(ValueError, match="overrides log_probability"):
        spectral.fit(PROCESS.simulate(64, rng=6), prior=Changed())
