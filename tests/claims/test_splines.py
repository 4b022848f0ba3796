"""The claims of the chapter on the spline prior."""

import numpy as np
import pytest

import spectral
from spectral import ARMA, LogSpline, b_splines, innovations, lipschitz_norm

X = np.linspace(0, 1, 4097)
RESONANT = ARMA(ar=[0.9, -0.9, 0.9, -0.9])
WHITTLE = {"ar_order": 0, "taper": None}


def basis(pieces, points=X):
    return b_splines(np.linspace(0, 1, pieces + 1), points).toarray()


def approximant(density, pieces):
    return np.exp(
        basis(pieces) @ np.log(density(np.clip(np.arange(-1, pieces + 2) / pieces, 0, 1)))
    )


def corner(x):
    return 0.75 + np.abs(x - 0.5)


def test_the_lemmas_weights_give_the_spline_and_its_slope():
    v, beta = np.linspace(0.01, 0.99, 50), np.random.default_rng(11).normal(size=10)
    x, active = (2 + v) / 7, beta[2:6]
    cubics = [(1 - v) ** 3, 4 - 6 * v**2 + 3 * v**3, 1 + 3 * v + 3 * v**2 - 3 * v**3, v**3]
    np.testing.assert_allclose(basis(7, x) @ beta, active @ cubics / 6, atol=1e-12)
    slope = (basis(7, x + 1e-6) - basis(7, x - 1e-6)) @ beta / 2e-6
    quadratics = [(1 - v) ** 2 / 2, 0.5 + v * (1 - v), v**2 / 2]
    np.testing.assert_allclose(slope, 7 * np.diff(active) @ quadratics, atol=1e-6)


@pytest.mark.parametrize("pieces", [8, 50, 300])
@pytest.mark.parametrize("density", [corner, lambda x: 0.2 + x, lambda x: 2 + np.sin(9 * x)])
def test_the_construction_obeys_the_bounds_in_the_proof(density, pieces):
    truth, spline = density(X), approximant(density, pieces)
    epsilon = 2 * (lipschitz_norm(truth) - truth.max()) / (truth.min() * pieces)
    assert np.abs(np.log(spline / truth)).max() <= epsilon
    assert lipschitz_norm(spline) <= np.exp(2 * epsilon) * lipschitz_norm(truth)


def test_the_error_at_a_corner_is_a_third_of_a_piece():
    assert np.abs(approximant(corner, 512) - corner(X)).max() == pytest.approx(1 / 1536, rel=0.01)


def test_whittles_curvature_is_as_stated():
    x, rng = RESONANT.simulate(101, rng=12), np.random.default_rng(12)
    radians, power = (a[1:] for a in spectral.periodogram(x))
    beta, direction = rng.normal(size=(2, 9))

    def log_likelihood(step):
        def density(frequencies):
            return np.exp(basis(6, frequencies / np.pi) @ (beta + step * direction))

        # After centring, frequency 0 adds only a term that is linear in the coefficients.
        return spectral.whittle_log_likelihood(x - x.mean(), density)

    design = basis(6, radians / np.pi)
    second = (log_likelihood(1e-3) - 2 * log_likelihood(0) + log_likelihood(-1e-3)) / 1e-6
    stated = -(power * np.exp(-design @ beta)) @ (design @ direction) ** 2
    assert second == pytest.approx(stated, rel=1e-4)


def study(process, n, runs, **options):
    def trial(rng):
        post = spectral.fit(process.simulate(n, rng=rng), draws=100, chains=2, rng=rng, **options)
        truth, (lower, upper) = process.spectral_density(post.frequencies), post.band(uniform=True)
        error = np.sqrt(np.mean(np.log(post.median / truth) ** 2))
        return error, np.all((lower < truth) & (truth < upper))

    return spectral.monte_carlo(trial, runs, rng=13).mean(axis=0)


@pytest.mark.study
def test_the_error_falls_unless_the_knots_are_fixed():
    singular = ARMA(ar=RESONANT.ar, innovations=innovations.cantor)
    free, fixed = (
        [study(singular, n, 5, prior=LogSpline(knots=knots), **WHITTLE)[0] for n in (256, 4096)]
        for knots in (None, 8)
    )
    assert free[1] < 0.5 * free[0]
    assert fixed[1] > 0.7 * fixed[0]


@pytest.mark.study
def test_the_advice_on_priors():
    bell = spectral.GaussianProcess(lambda radians: 1 + 20 * np.exp(-((radians - 1) ** 2) / 0.0128))
    paper = {"prior": spectral.BernsteinDirichlet()}
    methods = [WHITTLE | paper, WHITTLE | {"prior": LogSpline()}, paper]
    resonant, line, gentle = (
        np.array([study(truth, 512, 15, **method) for method in methods]).T
        for truth in (RESONANT, bell, ARMA(ma=[1 / 3]))
    )
    for (bernstein, spline, _), covered in (resonant, line):
        assert spline < 0.7 * bernstein
        assert covered[0] < 0.2 < 0.5 < covered[1]
    assert resonant[0, 2] < 0.8 * resonant[0, 1]
    assert line[0, 1] < line[0, 2] < 1.5 * line[0, 1]
    assert line[1, 2] < line[1, 1] - 0.25
    assert gentle[0].max() < 1.4 * gentle[0].min()
