"""The claims of the chapter on long memory, tested with its own functions on other seeds."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import gamma

import spectral
from spectral.long_memory import FractionalNoise, fit_fexp, variance_of_mean
from tools.chapter_code import definitions

CHAPTER = Path(__file__).parents[2] / "book" / "beyond" / "long-memory.md"
NILE = spectral.datasets.nile_minima()


@pytest.fixture(scope="module")
def book():
    """The chapter's functions, without running its experiments."""
    names = definitions(CHAPTER, grid=np.arange(-0.49, 1.5, 0.02))
    return SimpleNamespace(**names)


@pytest.mark.parametrize("d", [0.2, 0.3, 0.45])
def test_the_autocovariances_and_the_variance_of_the_mean_follow_their_power_laws(d):
    n = 100_000
    law = gamma(1 - 2 * d) / (gamma(d) * gamma(1 - d)) * n ** (2 * d - 1)
    process = FractionalNoise(d)
    assert process.autocovariance(n + 1)[n] == pytest.approx(law, rel=1e-6)
    assert variance_of_mean(process, n) == pytest.approx(law / (d * (2 * d + 1)), rel=1e-3)


@pytest.mark.parametrize("cosines", [0, 3])
def test_the_posteriors_spread_is_that_of_the_information(cosines):
    x = FractionalNoise(0.3).simulate(2048, rng=101)
    draws = fit_fexp(x, cosines=cosines, draws=500, rng=102).d
    information = 2048 * np.sum(1 / np.arange(cosines + 1.0, 1e6) ** 2)
    assert draws.std() == pytest.approx(information**-0.5, rel=0.2)


def test_the_nile_has_d_near_two_fifths_and_needs_little_correction():
    plain, supple = (fit_fexp(NILE, cosines=p, draws=400, rng=103) for p in (0, 3))
    for fitted in (plain, supple):
        assert fitted.quantiles(0.5) == pytest.approx(0.4, abs=0.05)
        assert fitted.ess > 0.9 * fitted.d.size
    assert supple.d.std() > 2 * plain.d.std()
    assert plain.quantiles(0.95) < 0.5 < supple.quantiles(0.95)
    weakest = FractionalNoise(plain.quantiles(0.05))
    assert weakest.autocovariance(1)[0] / variance_of_mean(weakest, len(NILE)) < 10
    low, high = spectral.fit(NILE, rng=104).exponent().interval()
    assert low < 2 * plain.d.mean() < high


def test_the_niles_first_century_has_less_memory():
    early = fit_fexp(NILE.iloc[:100], draws=300, rng=105).quantiles()
    late = fit_fexp(NILE.iloc[100:], draws=300, rng=105).quantiles()
    assert early[0] < 0 < early[2] < late[0]


def test_the_weights_collapse_beyond_one_as_the_distance_predicts(book):
    rng = np.random.default_rng(106)
    truths = np.repeat([0.2, 0.4, 1.0, 1.4], 25)
    found = pd.DataFrame([book.overlap(book.simulate(d, 256, rng)) for d in truths])
    by_truth = found["share"].groupby(truths)
    assert by_truth.median()[[0.2, 0.4]].min() > 0.9
    assert by_truth.std()[1.0] > 0.15
    assert by_truth.median()[1.4] < 0.01
    assert np.quantile(np.abs(found["share"] - np.exp(-(found["apart"] ** 2))), 0.9) < 0.06


def test_whittle_stays_near_one_and_differences_rescue_the_weights(book):
    rng = np.random.default_rng(107)
    records = [book.simulate(1.4, 256, rng) for _ in range(15)]
    assert np.median([book.on_grid(x)[0] for x in records]) == pytest.approx(1, abs=0.1)
    assert np.median([book.overlap(np.diff(x))["share"] for x in records]) > 0.9


@pytest.mark.study
def test_each_impostor_fails_its_own_check(book):
    rng = np.random.default_rng(108)
    rows = [
        {"name": name, "plain": book.on_grid(x)[0]}
        | {check: mean for check, (mean, _) in book.two_checks(x).items()}
        for _ in range(6)
        for name, x in book.three_records(rng).items()
    ]
    means = pd.DataFrame(rows).groupby("name").mean()
    failed = means.stack()[lambda d: d < 0.2]
    assert set(failed.index) == {
        ("AR(1)", "3 cosines"),
        ("level shift", "first half"),
        ("level shift", "second half"),
    }
    assert failed.abs().max() < 0.1


def test_a_steps_periodogram_is_as_stated():
    spectrum = spectral.periodogram(3.0 * (np.arange(64) >= 32))
    odd = spectrum.frequencies[1::2]
    np.testing.assert_allclose(spectrum.density[1::2], 9 / (2 * np.pi * 64 * np.sin(odd / 2) ** 2))
    np.testing.assert_allclose(spectrum.density[2::2], 0, atol=1e-20)
