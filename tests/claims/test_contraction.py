"""The steps of the proof of the contraction rate, and the slopes that it predicts."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

import spectral
from spectral import ARMA, innovations, matrices
from spectral.log_linear import GRID, cosine_process
from tools.chapter_code import definitions

CHAPTER = Path(__file__).parents[2] / "book" / "consistency" / "contraction.md"


def slopes(noise, lengths, records, seed):
    chapter = definitions(CHAPTER, lengths=np.array(lengths))
    runs = spectral.monte_carlo(partial(chapter["log_distances"], noise), records, rng=seed)
    return chapter["slopes"](runs)


def test_the_spline_posterior_contracts_near_the_minimax_rate():
    assert -0.42 < slopes(innovations.cantor, [256, 16_384], 12, 501).mean() < -0.28


@pytest.mark.study
@pytest.mark.parametrize("noise", [innovations.gaussian, innovations.gamma(1)])
def test_the_slope_nears_a_third_in_long_records(noise):
    assert slopes(noise, [2**12, 2**18], 12, 502).mean() == pytest.approx(-1 / 3, abs=0.04)


@pytest.mark.study
def test_without_a_fourth_moment_the_slope_is_flatter():
    found = slopes(innovations.student_t(2.5), [2**10, 2**18], 24, 503)
    assert found.mean() == pytest.approx(-1 / 5, abs=0.08)


@pytest.mark.parametrize("n", [64, 511, 4096])
def test_one_weighted_sum_bounds_the_noise_of_every_candidate(n):
    rng = np.random.default_rng(504)
    truth = ARMA(ar=[0.3], innovations=innovations.gamma(1))
    circle, lags, rho = 2 * np.pi * np.fft.fftfreq(n), n * np.fft.fftfreq(n), n ** (-1 / 3)
    f0, x = truth.spectral_density(circle), truth.simulate(n, rng=rng)
    noise = np.abs(np.fft.fft(x)) ** 2 / (2 * np.pi * n) - f0
    weighted = np.sum(np.fft.ifft(noise).real ** 2 / (1 + (lags * rho) ** 2))
    for _ in range(20):
        candidate = cosine_process(np.r_[-2, rng.normal(size=8) / np.arange(2, 10) ** 2])
        g = 1 / candidate.spectral_density(circle) - 1 / f0
        fine = 1 / candidate.spectral_density(GRID) - 1 / truth.spectral_density(GRID)
        slope = np.abs(np.diff(fine)).max() * (len(GRID) - 1)
        assert np.sum((lags * np.fft.ifft(g).real) ** 2) <= slope**2 / 4
        assert np.mean(noise * g) ** 2 <= weighted * (np.mean(g**2) + (rho * slope) ** 2 / 4)


def test_the_weighted_sum_falls_as_the_squared_rate():
    def weighted(n, rng):
        x = innovations.gamma(1)(rng, n)
        errors = np.fft.ifft(np.abs(np.fft.fft(x)) ** 2 / n - 1).real
        return np.sum(errors**2 / (1 + (np.fft.fftfreq(n) * n ** (2 / 3)) ** 2))

    # Lag 0 has the variance 8/n and the others 1/n, and the weights add up to about π n^(1/3).
    for n in (512, 8192):
        mean = spectral.monte_carlo(partial(weighted, n), 200, rng=505).mean()
        assert mean == pytest.approx(np.pi * n ** (-2 / 3) + 7 / n, rel=0.15)


def test_an_autoregressive_working_model_changes_only_the_corners():
    model = ARMA(ar=[0.5, -0.3])
    corners = []
    for n in (8, 33):
        difference = np.linalg.inv(matrices.exact_covariance(model, n))
        difference -= np.linalg.inv(matrices.whittle_covariance(model, n))
        assert difference[2:-2] == pytest.approx(0, abs=1e-9)
        corners.append(difference[np.ix_([0, 1, -2, -1], [0, 1, -2, -1])])
    assert np.abs(corners[0]).max() > 0.1
    assert corners[0] == pytest.approx(corners[1], abs=1e-9)


def test_one_tent_costs_no_more_than_the_lower_bound_allows():
    m, big, n, cells = 1, 1.4, 128, 4
    slope, middle = (big - m) / 4, (m + big) / 2

    def tented(at):
        return middle + slope * np.maximum(0.5 / cells - np.abs(at / np.pi - 1.5 / cells), 0)

    ratios = np.linalg.eigvalsh(matrices.exact_covariance(spectral.GaussianProcess(tented), n))
    ratios /= 2 * np.pi * middle
    divergence = np.sum(ratios - 1 - np.log(ratios)) / 2
    bound = big**2 * slope**2 * n / (48 * m**4 * cells**3)
    assert bound / 4 < divergence < bound
