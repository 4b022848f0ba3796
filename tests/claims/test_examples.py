import numpy as np
import pytest
from scipy import stats

import spectral
from spectral import consistency, innovations
from spectral.bernstein import Mixtures

CANTOR = spectral.ARMA(ma=[1 / 3], sd=8**-0.5, innovations=innovations.cantor)
COINS = spectral.ARMA(ar=[0.5], sd=0.5, innovations=consistency.coin)
FROZEN = spectral.ARMA(innovations=consistency.frozen_scale([0.5, 1.5]))
RAMP = spectral.GaussianProcess(lambda at: at + np.pi / 2)


def agrees(runs, prediction):
    return np.all(np.abs(np.mean(runs, axis=0) - prediction) < 4 * stats.sem(runs))


def test_independent_shocks_reveal_the_variance_and_uncorrelated_ones_need_not():
    def squared_errors(rng):
        return [
            (np.mean(p.simulate(500, rng=rng) ** 2) - 1) ** 2 for p in (spectral.ARMA(), FROZEN)
        ]

    errors = spectral.monte_carlo(squared_errors, 500, rng=101)
    assert agrees(errors, [2 / 500, 1 / 4 + 2.5 / 500])
    assert errors[:, 1].mean() > 50 * errors[:, 0].mean()


def test_cantor_moments_and_singular_digits():
    def statistics(rng):
        y = CANTOR.simulate(1000, rng=rng)
        digits = np.floor(np.outer(1.5 * y + 1, 3.0 ** np.arange(1, 21))) % 3
        wave = np.cos(2 * np.pi * 3**6 * y)
        return np.mean(y**2), np.mean(y[1:] * y[:-1]), np.mean(digits == 1), wave.mean()

    product = np.prod(np.cos(2 * np.pi / 3.0 ** np.arange(1, 30)))
    assert agrees(spectral.monte_carlo(statistics, 100, rng=102), [5 / 36, 1 / 24, 0.5, product**2])


def test_the_chain_mixes_and_the_coin_autoregression_does_not():
    y = COINS.simulate(1000, rng=103)
    earlier = y[30:]
    for _ in range(30):
        earlier = 2 * earlier - np.sign(earlier)
    np.testing.assert_allclose(earlier, y[:-30], atol=1e-5)

    def dependence(rng):
        up = consistency.two_state_chain(1000, 0.25, rng=rng) > 0
        return [np.mean(up[k:] & up[:-k]) - 1 / 4 for k in (1, 2, 20)]

    assert agrees(spectral.monte_carlo(dependence, 300, rng=104), [2**-3, 2**-4, 2**-22])


def test_the_alternating_chain_remembers_its_start():
    ends = spectral.monte_carlo(lambda g: consistency.two_state_chain(101, 1, rng=g), 100, rng=105)
    assert np.array_equal(ends[:, 0], ends[:, -1]) and 0.3 < np.mean(ends[:, 0] > 0) < 0.7


def test_ramp_autocovariances():
    exact = [2 * np.pi**2, -4, 0, -4 / 9]
    np.testing.assert_allclose(RAMP.autocovariance(4), exact, atol=1e-6)
    rows = RAMP.simulate(102_400, rng=106).reshape(100, -1)
    products = [np.mean(rows[:, k:] * rows[:, : 1024 - k], axis=1) for k in range(4)]
    assert agrees(np.transpose(products), exact)


def test_the_ramp_is_a_polynomial_of_the_prior():
    b = Mixtures(np.array([2]), np.array([[0.25, 0.75]]), np.array([[0.25, 0.75]]), (0.0, 1.0))
    at = consistency.CURVE_POINTS
    np.testing.assert_allclose(np.pi * b(at)[0], RAMP.spectral_density(at), rtol=1e-6)


@pytest.mark.parametrize(
    ("process", "n", "bounds"), [(CANTOR, 256, (0.002, 0.2)), (RAMP, 1024, (0.5, 20))]
)
def test_the_papers_figures_with_and_without_bounds(process, n, bounds):
    x = process.simulate(n, rng=107)
    bounded, free = (consistency.restricted_fit(x, b, chains=1, rng=107) for b in (bounds, None))
    assert np.abs(bounded.median / process.spectral_density(bounded.frequencies) - 1).mean() < 0.25
    assert np.abs(free.median / bounded.median - 1).mean() < 0.04


@pytest.mark.study
@pytest.mark.parametrize(
    "simulate",
    [
        COINS.simulate,
        spectral.ARMA(ar=[0.5], sd=0.5).simulate,
        spectral.ARMA(ar=[0.5], sd=0.5, innovations=innovations.garch(0.25, 0.3)).simulate,
        lambda n, rng: consistency.two_state_chain(n, 0.25, rng=rng) / np.sqrt(3),
    ],
)
def test_one_spectrum_is_learned_from_four_mechanisms(simulate):
    rng = np.random.default_rng(108)
    settings = {"working_model": spectral.ARMA(ar=[0.4]), "draws": 100, "chains": 1, "rng": rng}

    def distance(n):
        post = consistency.restricted_fit(simulate(n, rng=rng), (0.004, 2), **settings)
        return consistency.distance(post, COINS).median

    short, long = (np.mean([distance(n) for _ in range(8)]) for n in (128, 8192))
    assert long < min(short / 2, 0.02)


def test_a_frozen_scale_leads_the_posterior_to_the_paths_own_spectrum():
    def miss(rng):
        x = FROZEN.simulate(2048, rng=rng)
        post = consistency.restricted_fit(x, (0.02, 2), draws=100, chains=1, rng=rng)
        assert consistency.distance(post, FROZEN).probability_above(0.05) > 0.9
        return abs(post.median.mean() - 1 / (2 * np.pi))

    assert agrees(spectral.monte_carlo(miss, 12, rng=109), 1 / (4 * np.pi))
