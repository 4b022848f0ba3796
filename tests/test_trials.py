"""One spectrum from many trials."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.linalg import toeplitz

import spectral
from spectral.autoregression.burg import burg
from spectral.autoregression.model import Autoregression
from spectral.autoregression.trials import pooled_burg, run_signs, whiten_trials, whitened_trends
from spectral.fitting.trial_lines import find_trial_lines
from spectral.likelihoods.dispersion import overdispersion, trials_inflation
from spectral.likelihoods.pooled import Bins
from spectral.likelihoods.waves import Waves

QUICK = {"chains": 2, "draws": 100, "rng": 1}
SHARP = spectral.ARMA(ar=[0.9, -0.96])


def record(process, count, length, seed):
    rng = np.random.default_rng(seed)
    return np.array([process.simulate(length, rng=rng) for _ in range(count)])


TRIALS = record(SHARP, 30, 50, 1)


@pytest.fixture(scope="module")
def post():
    return spectral.fit_trials(TRIALS, **QUICK)


def test_pooled_burg_is_burg_for_one_trial():
    x = spectral.ARMA(ar=[0.5, -0.4]).simulate(400, rng=1)
    found = pooled_burg(x[None], 6)
    assert found.order == 2
    np.testing.assert_allclose(found.pacf, burg(x, 2).pacf, atol=1e-3)


def test_whitening_is_exact_within_each_unbroken_run():
    model = Autoregression(np.array([0.6, -0.5, 0.3]))
    covariance = toeplitz(spectral.ARMA(ar=-model.polynomial[1:]).autocovariance(12))
    rows = np.eye(12)
    rows[:, 5] = np.nan
    matrix = whiten_trials(rows, model).T
    whitened = matrix @ covariance @ matrix.T
    np.testing.assert_allclose(whitened[:5, :5], np.eye(5), atol=1e-8)
    np.testing.assert_allclose(whitened[6:, 6:], np.eye(6), atol=1e-8)
    assert not matrix[5].any()


@pytest.mark.parametrize("size", [20, 40, 61, 200])
def test_products_are_those_of_padded_transforms(size):
    first, second = np.random.default_rng(0).normal(size=(2, 3, 20))
    bins = Bins(size, np.arange((size + 1) // 2))
    direct = np.sum(np.fft.rfft(first, size).conj() * np.fft.rfft(second, size), axis=0) / size
    np.testing.assert_allclose(bins.products(first, second), direct[1 : (size + 1) // 2])


@pytest.mark.parametrize("degree", [0, 1])
def test_the_worth_of_a_frequency_is_the_mean_periodogram_of_detrended_noise(degree):
    trends = whitened_trends(np.zeros((1, 16)), Autoregression(np.empty(0)), degree)[1][:, 0]
    design = np.vander(np.arange(16.0), degree + 1)
    residual = np.eye(16) - design @ np.linalg.pinv(design)
    bins = Bins(48, np.arange(24))
    np.testing.assert_allclose(bins.worth(16, trends), bins.products(residual, residual).real)


def test_short_trials_give_the_sharp_peak_and_the_variance(post):
    truth = SHARP.spectral_density(post.frequencies)
    assert np.abs(np.log(post.median / truth)).mean() < 0.15
    assert post.peak().median == pytest.approx(post.frequencies[truth.argmax()], abs=0.015)
    assert post.power().median == pytest.approx(TRIALS.var(), rel=0.25)
    assert post.frequencies[0] == pytest.approx(2 * np.pi / 50)


def test_means_and_scale_do_not_matter(post):
    moved = 2.0**300 * (TRIALS + 100 * np.arange(30)[:, None])
    other = spectral.fit_trials(moved, **QUICK)
    np.testing.assert_allclose(other.median, 2.0**600 * post.median, rtol=1e-5)


def test_containers_give_the_same_fit(post):
    dated = pd.DataFrame(TRIALS.T, pd.to_timedelta(np.arange(50), "s"))
    padded = np.c_[TRIALS, np.full((30, 5), np.nan)]
    for trials in (padded.tolist(), dated, xr.DataArray(TRIALS.T, dims=["time", "trial"])):
        other = spectral.fit_trials(trials, **QUICK)
        np.testing.assert_allclose(other.median / other.units.density_factor, post.median)


def test_a_fit_reopens(post):
    assert repr(spectral.from_arviz(post.to_arviz())) == repr(post)
    assert "30 trials of 50 values" in repr(post)


def test_errors_on_the_two_sides_of_a_gap_are_uncorrelated_once_signed():
    rows = record(spectral.ARMA(ar=[0.9]), 1000, 16, 4)
    rows[:, 8] = np.nan
    errors = whiten_trials(rows, Autoregression(np.array([0.9])))
    signed = errors * run_signs(~np.isnan(rows))
    assert np.mean(errors[:, 7] * errors[:, 9]) > 0.25
    assert abs(np.mean(signed[:, 7] * signed[:, 9])) < 0.12


def test_the_level_is_inflated_as_the_formula_says():
    rng = np.random.default_rng(2)
    noise = np.sqrt(rng.gamma(5, 1 / 5, (2000, 1))) * rng.normal(size=(2000, 100))
    level = trials_inflation(noise, np.ones(noise.shape, bool)).level
    assert level == pytest.approx(1 + 51 / 5, rel=0.12)


def test_overdispersion_lies_where_the_trials_differ():
    rng = np.random.default_rng(3)
    transforms = np.fft.rfft(rng.normal(size=(100, 256)))
    radians = 2 * np.pi * np.arange(129) / 256
    assert overdispersion(np.fft.irfft(transforms), 25_600, 1, radians).mean() < 1.2
    transforms[:, 17:33] *= np.sqrt(rng.exponential(size=(100, 1)))
    factors = overdispersion(np.fft.irfft(transforms), 25_600, 1, radians)
    assert factors[18:32].min() > 8 > factors[70:].max()


def tone(frequency, count, length, rng):
    return np.cos(frequency * np.arange(length) + rng.uniform(0, 2 * np.pi, (count, 1)))


def centred(rows):
    return rows - np.nanmean(rows, axis=1, keepdims=True)


def test_waves_are_the_dense_generalised_least_squares():
    model = Autoregression(np.array([0.6, -0.5]))
    covariance = toeplitz(spectral.ARMA(ar=-model.polynomial[1:]).autocovariance(40))
    rows = np.random.default_rng(5).normal(size=(2, 40))
    rows[1, 25:] = np.nan
    fit = Waves(rows, 1, np.array([0.9]), model)
    for trial, n in enumerate([40, 25]):
        t = np.arange(n) - 19.5
        design = np.c_[np.cos(0.9 * t), np.sin(0.9 * t), np.ones(n), t]
        weighted = np.linalg.solve(covariance[:n, :n], design).T
        inverse = np.linalg.inv(weighted @ design)
        np.testing.assert_allclose(fit.pairs[0, trial], (inverse @ weighted @ rows[trial, :n])[:2])
        np.testing.assert_allclose(fit.covariances[0, trial], inverse[:2, :2], atol=1e-12)


def test_mains_and_harmonics_are_sinusoids_in_ragged_trials_with_gaps():
    rng = np.random.default_rng(6)
    red = spectral.ARMA(ar=[0.7])
    sizes = {50: 4.0, 100: 1.5, 150: 0.7}
    rows = record(red, 40, 250, 6)
    rows += sum(size * tone(2 * np.pi * hz / 500, 40, 250, rng) for hz, size in sizes.items())
    rows[rng.random(rows.shape) < 0.03] = np.nan
    trials = [row[: rng.integers(120, 251)] for row in rows]
    fit = spectral.fit_trials(trials, fs=500, **QUICK)
    np.testing.assert_allclose(fit.sinusoids()["frequency"], list(sizes), atol=0.1)
    np.testing.assert_allclose(fit.sinusoids()["amplitude"], list(sizes.values()), rtol=0.1)
    assert fit.power().median == pytest.approx(1 / 0.51 + (16 + 2.25 + 0.49) / 2, rel=0.04)
    radians = 2 * np.pi * np.array(list(sizes)) / 500
    beneath = np.median(fit.draws.without_lines()(radians), axis=(0, 1))
    np.testing.assert_allclose(beneath, red.spectral_density(radians), rtol=0.15)
    assert repr(spectral.from_arviz(fit.to_arviz())) == repr(fit)


@pytest.mark.parametrize("scatter", [0, 0.4])
def test_intervals_cover_the_frequency_and_variance_of_a_line(scatter):
    rng = np.random.default_rng(7)
    covered = []
    for _ in range(100):
        frequency = rng.uniform(0.5, 2.6)
        sizes = np.exp(scatter * rng.normal(size=(30, 1)) - scatter**2)
        rows = 3 * sizes * tone(frequency, 30, 80, rng) + rng.normal(size=(30, 80))
        drawn = find_trial_lines(centred(rows), 0).draws((400,), rng)
        low, high = np.quantile(drawn[:, 0, :2], [0.05, 0.95], axis=0)
        covered.append((low < [frequency, 4.5]) & ([frequency, 4.5] < high))
    assert np.mean(covered, axis=0) == pytest.approx([0.9, 0.9], abs=0.09)


@pytest.mark.parametrize("noise", [0, 2])
def test_a_sharp_resonance_is_not_taken_for_a_line(noise):
    rng = np.random.default_rng(8)
    for seed in range(25):
        radius = rng.uniform(0.95, 0.995)
        process = spectral.ARMA(ar=[2 * radius * np.cos(rng.uniform(0.3, 2.8)), -(radius**2)])
        rows = record(process, 30, 50, seed) + noise * rng.normal(size=(30, 50))
        assert find_trial_lines(centred(rows), 0) is None


def test_a_line_is_found_beside_a_resonance_and_in_trials_too_short_for_every_term():
    rng = np.random.default_rng(9)
    frequencies = np.r_[0.3, 0.6, np.linspace(1.6, 2.8, 7)]
    rows = record(SHARP, 30, 200, 9) + sum(5 * tone(each, 30, 200, rng) for each in frequencies)
    rows[::3, 16:] = np.nan
    fit = find_trial_lines(centred(rows), 0)
    np.testing.assert_allclose(fit.frequencies, frequencies, atol=2e-3)
    np.testing.assert_allclose([fit.variance(k)[0] for k in range(9)], 12.5, rtol=0.1)


@pytest.mark.parametrize(
    ("trials", "message"),
    [
        (TRIALS[0], "for one series, use fit"),
        ([], "list of series"),
        (pd.DataFrame(TRIALS), "rows or columns"),
        ([TRIALS[0], np.ones(50)], "trial 1: x is constant"),
        ([TRIALS[0], TRIALS[1, :5]], "trial 1: x has too few"),
        (np.zeros((5000, 1000)), "too large"),
        (
            [pd.Series(TRIALS[0], pd.date_range("2000", periods=50, freq=f)) for f in "hD"],
            "different sampling rates",
        ),
    ],
)
def test_bad_trials_are_refused_by_name(trials, message):
    with pytest.raises(ValueError, match=message):
        spectral.fit_trials(trials)


def test_fit_names_both_calls():
    with pytest.raises(ValueError, match=r"fit_multivariate.*fit_trials"):
        spectral.fit(TRIALS)


@pytest.mark.study
def test_bands_cover_for_short_trials():
    covered = []
    for seed in range(30):
        fit = spectral.fit_trials(record(SHARP, 30, 50, 100 + seed), **QUICK)
        covered.append(spectral.consistency.coverage(fit, SHARP)["pointwise"])
    assert np.mean(covered) > 0.85
