from pathlib import Path

import numpy as np
import pytest

import spectral
from spectral import matrices
from tools.chapter_code import definitions

PENDULUM, ROUGH = spectral.ARMA(ar=[1.57, -0.87]), spectral.ARMA(ar=[1.4, -0.75])
CHAPTER = Path(__file__).parents[2] / "book" / "inference" / "boundary.md"
precisions = definitions(CHAPTER, rough_model=ROUGH)["precisions"]


def test_the_chapters_matrix_is_the_librarys_quadratic_form():
    x = PENDULUM.simulate(33, rng=601)
    doubled, single = (
        spectral.boundary_corrected_log_likelihood(c * x, PENDULUM, ROUGH) for c in (2, 1)
    )
    assert single - doubled == pytest.approx(1.5 * x @ precisions(PENDULUM, 33)["boundary"] @ x)


def test_the_matrix_need_not_be_positive_definite():
    other = spectral.ARMA(ar=[-0.9])
    assert np.linalg.eigvalsh(precisions(other, 32)["boundary"]).min() < 0
    assert np.linalg.eigvalsh(precisions(other, 32)["corrected"]).min() > 0


def test_it_removes_most_of_the_bias_and_of_the_excess_variance():
    truth = matrices.exact_covariance(PENDULUM, 48)
    a = {name: precision @ truth for name, precision in precisions(PENDULUM, 48).items()}
    assert abs(np.trace(a["boundary"]) - 48) < 0.1 * (np.trace(a["Whittle"]) - 48)
    assert np.trace(a["boundary"] @ a["boundary"]) < 1.3 * 48
    assert np.trace(a["debiased"] @ a["debiased"]) > 5 * 48


@pytest.mark.parametrize("model", [PENDULUM, None])
def test_most_short_records_have_a_negative_ordinate(model):
    def least(rng):
        return spectral.complete_periodogram(PENDULUM.simulate(64, rng=rng), model)[1][1:-1].min()

    assert 0.65 < np.mean(spectral.monte_carlo(least, 200, rng=602) < 0) < 0.9


def test_three_cosines_make_prior_times_likelihood_unbounded():
    x, model = [1, -3, 1, 0, 0.5, 0], spectral.ARMA(ar=[0.8])
    radians, ordinates = spectral.complete_periodogram(x, model)
    assert ordinates.min() < 0

    def log_posterior(t):
        def density(w):
            return np.exp(t * ((np.cos(w) - np.cos(radians[ordinates.argmin()])) ** 2 - 0.2))

        return spectral.boundary_corrected_log_likelihood(x, density, model) - 10 * t**2

    assert log_posterior(10) < 0 < 1e6 < log_posterior(100)
