"""The posterior of a cosine series is normal, and its centre has the sandwich variance."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import signal

import spectral
from spectral import ARMA, innovations
from spectral.log_linear import SeriesPosterior, cosine_prior, cosine_process
from tools.chapter_code import definitions

CHAPTER = Path(__file__).parents[2] / "book" / "consistency" / "bernstein-von-mises.md"
TRUE, PRIOR = np.array([0.5, -0.4, 0.2]), cosine_prior([3, 1, 1])


@pytest.mark.parametrize("n", [256, 4096])
def test_the_score_is_that_of_the_shocks_up_to_order_one_over_n(n):
    process, circle = cosine_process(TRUE), 2 * np.pi * np.fft.fftfreq(n)

    def error(rng):
        shocks = innovations.gamma(1)(rng, n + 100)
        x = process.sd * signal.lfilter([1, *process.ma], [1], shocks)[100:]
        ratio = np.abs(np.fft.fft(x)) ** 2 / (2 * np.pi * n) / process.spectral_density(circle)
        products = [np.mean(shocks[100:] * shocks[100 - k : n + 100 - k]) for k in range(3)]
        return np.abs(np.fft.ifft(ratio).real[:3] - products).max()

    assert 0.5 < n * spectral.monte_carlo(error, 40, rng=511).mean() < 4


def test_the_posterior_tends_to_its_normal_limit():
    distance = definitions(CHAPTER, true=TRUE, prior=PRIOR)["distance_from_normal"]
    process = cosine_process(TRUE, innovations.gamma(2))
    short, long = (
        spectral.monte_carlo(partial(distance, process, n), 20, rng=512).mean() for n in (64, 4096)
    )
    assert long < min(0.05, short / 4)


@pytest.mark.parametrize(
    ("noise", "kappa"), [(innovations.cantor, -1.6), (innovations.gamma(2), 3)]
)
def test_only_the_level_feels_the_fourth_cumulant(noise, kappa):
    process = cosine_process(TRUE, noise)
    modes = spectral.monte_carlo(
        lambda rng: SeriesPosterior(process.simulate(1024, rng=rng), PRIOR).mode, 400, rng=513
    )
    assert 1024 * np.mean((modes - TRUE) ** 2, axis=0) == pytest.approx([2 + kappa, 1, 1], rel=0.25)
    assert np.corrcoef(modes.T) == pytest.approx(np.eye(3), abs=0.17)


def test_an_omitted_lag_miscalibrates_the_tilt_of_a_gaussian_series():
    def tilt(rng):
        x = ARMA(ar=[0, 0.5]).simulate(1024, rng=rng)
        post = SeriesPosterior(x, cosine_prior([3, 1]))
        return post.mode[1] ** 2 * post.curvature[1, 1], post.curvature[1, 1] / 1024

    factor, curvature = spectral.monte_carlo(tilt, 400, rng=514).mean(axis=0)
    assert factor == pytest.approx(1 / (1 - 0.5), rel=0.22)
    assert curvature == pytest.approx(1 + 0.5, rel=0.02)
