"""The claims of the chapter on the sampler, on seeds that it does not use."""

from pathlib import Path

import arviz_stats as az
import jupytext
import numpy as np
import pytest
from scipy import special, stats

import spectral
from spectral import BernsteinDirichlet

PLAIN = {"calibrate": False, "taper": None}
PROCESS = spectral.ARMA(ar=[0.9, -0.6], ma=[0.6])
CHAPTER = Path(__file__).parents[2] / "book" / "inference" / "sampler.md"


def from_chapter(name):
    """Give a function that the chapter writes in the open."""
    (cell,) = (c for c in jupytext.read(CHAPTER).cells if c.source.startswith(f"def {name}("))
    names = {"np": np, "stats": stats}
    exec(cell.source, names)
    return names[name]


def test_cheap_moves_and_an_exact_test_reach_the_target():
    step, rng, walkers = from_chapter("cheap_then_exact"), np.random.default_rng(99), np.ones(4000)
    for _ in range(15):
        walkers = step(walkers, stats.norm().logpdf, stats.norm(0.7, 1.4).logpdf, rng)
    assert stats.kstest(walkers, "norm").pvalue > 1e-3


@pytest.mark.parametrize("jacobian", [True, False])
def test_the_joint_test_passes_only_with_the_jacobian(jacobian):
    path = from_chapter("changes_in_log_scale")(jacobian, np.random.default_rng(100))
    z = np.abs(path.mean(axis=1)) / stats.sem(path, axis=1)
    assert z.max() < 4 if jacobian else z.min() > 4


@pytest.mark.parametrize("precision", [1, 3])
def test_stick_breaking_has_the_poisson_intensity(precision):
    weights = BernsteinDirichlet(precision=precision).polynomials(4000, rng=101).weights
    for low, high in [(-18, -9), (-9, -2), (-2, 0)]:
        counts = np.sum((np.exp(low) < weights) & (weights <= np.exp(high)), axis=1)
        logs = np.linspace(low, high, 2001)
        predicted = np.trapezoid(precision * (1 - np.exp(logs)) ** (precision - 1), logs)
        assert abs(counts.mean() - predicted) < 4 * stats.sem(counts)


def test_the_scale_has_its_gamma_law():
    x = PROCESS.simulate(25, rng=102)
    post = spectral.fit(x, ar_order=0, prior=BernsteinDirichlet(max_order=1), **PLAIN, rng=103)
    pivot = spectral.periodogram(x).density[1:].sum() / post.density([1])
    assert stats.kstest(pivot.ravel(), stats.gamma(12).cdf).pvalue > 1e-3


def test_the_chain_agrees_with_weighted_shapes():
    x, prior = PROCESS.simulate(25, rng=104), BernsteinDirichlet(precision=3, max_order=12)
    post = spectral.fit(x, ar_order=0, prior=prior, **PLAIN, rng=105)
    shapes = prior.sample(post.frequencies, 40_000, rng=106)
    sums = np.sum(spectral.periodogram(x).density[1:] / shapes, axis=1)
    weights = special.softmax(-12 * np.log(sums) - np.log(shapes).sum(axis=1))
    logs, sampled = np.log(shapes * sums[:, None]) - special.digamma(12), np.log(post.density())
    twin = weights @ logs
    error = np.sqrt(weights**2 @ (logs - twin) ** 2 + az.mcse(sampled) ** 2)
    assert np.all(np.abs(sampled.mean(axis=(0, 1)) - twin) < 4 * error)


def test_the_ridge_narrows_faster_than_it_shortens():
    angles, aspects = np.pi * (np.arange(100) + 0.5) / 100, []
    for n in (256, 4096):
        x = spectral.ARMA(ar=[0.3]).simulate(n, rng=107)
        draws = spectral.fit(x, ar_order=1, prior=BernsteinDirichlet(), **PLAIN, rng=108).draws
        from_b = np.mean(np.log(draws.mixtures(angles)) * np.cos(angles), axis=-1)
        width = np.std(from_b + draws.delta * draws.pacf[..., 0])
        assert width == pytest.approx(n**-0.5, rel=0.2)
        aspects.append(from_b.std() / width)
    assert 2 < aspects[0] < aspects[1]


def test_only_the_uniform_band_holds_fresh_curves_whole():
    x = PROCESS.simulate(256, rng=109)
    post, fresh = (
        spectral.fit(x, prior=BernsteinDirichlet(), **PLAIN, rng=seed) for seed in (110, 111)
    )
    pointwise, uniform = (
        (lower < fresh.density()) & (fresh.density() < upper)
        for lower, upper in (post.band(0.9), post.band(0.9, uniform=True))
    )
    assert pointwise.mean() == pytest.approx(0.9, abs=0.02)
    assert uniform.all(axis=-1).mean() == pytest.approx(0.9, abs=0.04)
    assert pointwise.all(axis=-1).mean() < 0.6


@pytest.mark.study
def test_data_overrule_a_flexible_prior_but_not_a_stiff_one():
    priors = [BernsteinDirichlet(**choice) for choice in ({}, {"precision": 10}, {"max_order": 2})]
    gaps = []
    for n in (128, 4096):
        x = PROCESS.simulate(n, rng=112)
        fits = [spectral.fit(x, ar_order=2, prior=p, draws=400, **PLAIN, rng=113) for p in priors]
        gaps.append([np.abs(np.log(fit.median / fits[0].median)).mean() for fit in fits[1:]])
    assert gaps[1][0] < gaps[0][0] / 2
    assert gaps[1][1] > 0.15
