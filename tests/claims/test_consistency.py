import numpy as np
import pytest
from scipy import stats

import spectral
from spectral import ARMA, consistency, innovations
from spectral.pseudo_posterior import GridPosterior

TRUTH, WRONG = ARMA(ar=[0.3], innovations=innovations.cantor), ARMA(ar=[-0.3])
GRID, RADIUS = consistency.CURVE_POINTS, 0.07
F0 = TRUTH.spectral_density(GRID)


def short_fit(x, rng, bounds=(0.02, 2), **options):
    return consistency.restricted_fit(x, bounds, draws=100, chains=1, rng=rng, **options)


@pytest.mark.study
@pytest.mark.parametrize("model", [ARMA(ar=[0.3]), ARMA(), WRONG])
@pytest.mark.parametrize(
    "noise", [innovations.gaussian, innovations.cantor, innovations.student_t(3)]
)
def test_the_mass_outside_a_ball_falls(noise, model):
    rng = np.random.default_rng(301)

    def mass(n):
        post = short_fit(
            ARMA(ar=[0.3], innovations=noise).simulate(n, rng=rng), rng, working_model=model
        )
        return consistency.distance(post, TRUTH).probability_above(RADIUS)

    short, long = (np.median([mass(n) for _ in range(7)]) for n in (64, 4096))
    assert long < short / 2


def test_the_posterior_mean_and_median_converge():
    rng = np.random.default_rng(302)

    def errors(n):
        curves = short_fit(TRUTH.simulate(n, rng=rng), rng, working_model=WRONG).density(GRID)[0]
        return np.abs([curves.mean(axis=0) - F0, np.median(curves, axis=0) - F0]).max(axis=1)

    short, long = (np.median([errors(n) for _ in range(7)], axis=0) for n in (64, 4096))
    assert np.all(long < np.minimum(short, RADIUS))


def test_the_mass_falls_at_the_exponent_of_the_gap():
    coefficients = np.linspace(0.25, 0.45, 5)
    family = [ARMA(ar=[a]) for a in coefficients]
    assert all(spectral.lipschitz_norm(f.spectral_density(GRID)) < 2 for f in family)
    outside = np.array([np.abs(f.spectral_density(GRID) - F0).max() >= RADIUS for f in family])

    def exponent(rng):
        x = TRUTH.simulate(16_384, rng=rng)
        scores = [spectral.corrected_log_likelihood(x, f, WRONG) for f in family]
        return -GridPosterior(coefficients, scores).log_mass(outside) / len(x)

    runs = spectral.monte_carlo(exponent, 15, rng=303)
    assert abs(runs.mean() - 0.1**2 / (2 * (1 - 0.3**2))) < 4 * stats.sem(runs)


@pytest.mark.parametrize(
    ("bounds", "least"), [((0.15, 2), 0.15 - F0[-1]), ((0.02, 0.4), (2 * F0[0] - F0[-1] - 0.4) / 3)]
)
def test_bounds_that_exclude_the_truth_keep_the_posterior_away(bounds, least):
    post = short_fit(TRUTH.simulate(2048, rng=304), 304, bounds)
    assert consistency.distance(post, TRUTH).draws.min() > 0.999 * least > 0.05


def test_a_base_with_a_hole_leaves_only_constants_and_no_consistency():
    b = spectral.BernsteinDirichlet(interval=(0, 1), max_order=12).polynomials(200, rng=305)
    b.positions[:] /= 2
    assert np.array_equal(b([np.pi])[:, 0] > 1e-12, b.orders == 1)

    def miss(rng):
        post = short_fit(TRUTH.simulate(4096, rng=rng), rng, max_order=1)
        return consistency.distance(post, TRUTH).median

    runs = spectral.monte_carlo(miss, 10, rng=305)
    assert abs(runs.mean() - (F0[0] - 1 / (2 * np.pi * 0.91))) < 4 * stats.sem(runs)
