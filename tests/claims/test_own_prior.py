"""The claims of the chapter on writing a prior, tested with its own classes on other seeds."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter1d

import spectral
from spectral import consistency, lipschitz_norm
from tools.chapter_code import definitions

CHAPTER = Path(__file__).parents[2] / "book" / "beyond" / "own-prior.md"
X = np.linspace(0, 1, 2**14 + 1)


@pytest.fixture(scope="module")
def book():
    """The chapter's functions and classes, without running its experiments."""
    names = definitions(CHAPTER)
    names["truth"] = spectral.GaussianProcess(names["plateau"])
    names["nominal"] = [0.5, 0.9]
    return SimpleNamespace(**names)


def joined(curve, levels):
    middles = (np.arange(2**levels) + 0.5) / 2**levels
    return np.interp(X, middles, np.interp(middles, X, curve))


def test_the_coefficients_of_a_line_and_a_step_are_as_stated(book):
    middles = (np.arange(64) + 0.5) / 64
    level = np.repeat(np.arange(6), 2 ** np.arange(6))
    analysis = book.haar_wavelets(6) / 64
    np.testing.assert_allclose(np.abs(analysis @ (3 * middles)), 3 * 2 ** (-1.5 * level) / 4)
    steps = middles[:, None] > np.linspace(0, 1, 65)
    np.testing.assert_allclose(np.abs(analysis @ steps).max(axis=1), 2 ** (-level / 2) / 2)


def test_the_prior_expects_its_largest_step_in_the_middle(book):
    variances = np.sum(np.diff(book.Haar().terms) ** 2, axis=0)
    assert sorted(np.argsort(variances)[-3:]) == [7, 15, 23]
    assert variances.argmax() == 15


@pytest.mark.parametrize("levels", [1, 4, 8])
def test_joined_series_approximate_slopes_within_the_bound(levels):
    curve = 3 * X**2 - 2 * X**3  # its second derivative is at most 6
    error = joined(curve, levels) - curve
    assert np.abs(np.diff(error) / np.diff(X)).max() <= 6 * 2.0**-levels
    assert np.abs(error).max() <= 6 * 4.0**-levels


@pytest.mark.parametrize("truth", [0.75 + np.abs(X - 0.4), 0.2 + X, 2 + np.sin(9 * X)])
def test_the_proofs_curves_lie_in_theta_and_near_the_truth(truth):
    smoothed = gaussian_filter1d(truth, 0.005 * len(X), mode="mirror")
    assert smoothed.min() >= truth.min()
    assert lipschitz_norm(smoothed) <= lipschitz_norm(truth) + 1e-9
    curve = np.exp(joined(np.log(smoothed), 12))
    epsilon = lipschitz_norm(np.log(curve / smoothed))
    assert lipschitz_norm(curve - smoothed) <= lipschitz_norm(truth) * epsilon * np.exp(epsilon)
    assert curve.min() > 0.99 * truth.min()
    assert lipschitz_norm(curve) < 1.01 * lipschitz_norm(truth)
    assert np.abs(curve - truth).max() < 0.005 * lipschitz_norm(truth)


def test_too_few_levels_miss_the_truth_and_fail_the_check(book):
    x = book.truth.simulate(4096, rng=11)
    post = spectral.fit(x, prior=book.Haar(levels=2), chains=2, draws=100, rng=11)
    assert consistency.coverage(post, book.truth)["pointwise"] < 0.4
    assert "FAILS" in str(post.check(x, rng=11))


@pytest.mark.study
def test_the_self_test_passes_the_prior_and_catches_the_slip(book):
    rng = np.random.default_rng(12)
    right, slipped = (
        pd.DataFrame([book.self_test(kind(levels=3), rng) for _ in range(60)])
        for kind in (book.Haar, book.Slipped)
    )
    assert np.all(np.abs(right.mean() - book.nominal) < 3 * right.sem())
    assert np.all(book.nominal - slipped.mean() > 3 * slipped.sem())


@pytest.mark.study
@pytest.mark.parametrize("seed", [13, 14, 15])
def test_the_own_likelihood_passes_under_the_hum(book, seed):
    rng = np.random.default_rng(seed)
    hum = spectral.GaussianProcess(lambda freq: 10 * np.exp(-(((freq - 2.5) / 0.05) ** 2)))
    x = book.truth.simulate(512, rng=rng) + hum.simulate(512, rng=rng)

    def excess(prior, likelihood):
        post = spectral.fit(x, prior=prior, likelihood=likelihood, draws=300, rng=rng)
        assert post.diagnostics.converged
        return np.median(post.density([2.5])) / book.plateau(2.5)

    assert excess(book.Haar(), None) > 10
    for prior in (book.Haar(), spectral.Wavelet()):
        assert 1 / 4 < excess(prior, book.Deaf) < 4

    spline = spectral.fit(x, prior=spectral.LogSpline(), likelihood=book.Deaf, draws=300, rng=rng)
    low, high = np.quantile(spline.density([2.5]), [0.05, 0.95])
    assert np.mean(np.abs(np.pi * spline.draws.mixtures.knots - 2.5) < 0.2) > 0.4 / np.pi
    assert high > 1000 * low


@pytest.mark.study
def test_the_comparison_of_priors(book):
    haar, wavelet, spline = (
        pd.DataFrame([book.accuracy(prior, seed) for seed in range(100, 130)]).mean()
        for prior in (book.Haar(), spectral.Wavelet(), spectral.LogSpline())
    )
    assert haar["error"] == pytest.approx(wavelet["error"], rel=0.15)
    assert 0.75 * wavelet["error"] < spline["error"] < min(haar["error"], wavelet["error"])
    assert wavelet["uniform"] > max(haar["uniform"], spline["uniform"])
    assert wavelet["width"] > max(haar["width"], spline["width"])


@pytest.mark.study
@pytest.mark.parametrize("seed", [16, 17, 18])
def test_the_prior_with_edges_finds_them(book, seed):
    post = spectral.fit(book.truth.simulate(512, rng=seed), prior=book.Edges(), rng=seed)
    edges = np.median(post.draws.parameters[..., :2], axis=(0, 1))
    np.testing.assert_allclose(edges, [1, 1.8], atol=0.1)
