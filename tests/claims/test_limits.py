import numpy as np
import pytest
from scipy import stats

import spectral
from spectral import ARMA, consistency, innovations

SHORT = {"draws": 200, "chains": 1}
PAPER = {"prior": spectral.BernsteinDirichlet(), "ar_order": 1}
DEFAULT = {"chains": 4, "draws": 250}
EXPONENTIAL, GARCH = innovations.gamma(1), innovations.garch(0.25, 0.3)


def agrees(runs, prediction):
    return np.all(np.abs(np.mean(runs, axis=0) - prediction) < 4 * stats.sem(runs))


def coverage(process, n, runs, **options):
    def one(rng):
        post = spectral.fit(process.simulate(n, rng=rng), rng=rng, **(SHORT | options))
        return consistency.coverage(post, process)

    return spectral.monte_carlo(one, runs, rng=401).mean()


@pytest.mark.parametrize(
    ("noise", "slope"),
    [
        (innovations.gaussian, -1 / 2),
        (innovations.student_t(3), -1 / 3),
        (innovations.student_t(2.5), -1 / 5),
    ],
)
def test_heavy_tails_slow_the_level(noise, slope):
    def one(rng):
        squares = noise(rng, 16_384) ** 2
        return np.log(abs(squares.mean() - 1) / abs(squares[:256].mean() - 1)) / np.log(64)

    assert agrees(spectral.monte_carlo(one, 400, rng=402), slope)


def test_the_posterior_of_a_constant_follows_the_mean_square():
    x = innovations.student_t(2.5)(np.random.default_rng(403), 4096)
    post = consistency.restricted_fit(x, (0.002, 20), max_order=1, rng=403, **SHORT)
    assert post.median == pytest.approx(np.mean(x**2) / (2 * np.pi), rel=0.01)


@pytest.mark.study
def test_a_corner_is_learned_more_slowly_than_a_ramp():
    def slopes(density):
        process, rng = spectral.GaussianProcess(density), np.random.default_rng(404)

        def distance(n):
            post = consistency.restricted_fit(
                process.simulate(n, rng=rng), (0.5, 20), rng=rng, **SHORT
            )
            return consistency.distance(post, process).median

        return [np.log(distance(8192) / distance(256)) / np.log(32) for _ in range(10)]

    ramp = slopes(lambda at: at + np.pi / 2)
    assert agrees(ramp, -0.5)
    assert np.mean(slopes(lambda at: 3 * np.pi / 4 + abs(at - np.pi / 2))) > np.mean(ramp) + 0.1


@pytest.mark.parametrize(
    ("noise", "factors"),
    [
        (innovations.gaussian, [1, 1]),
        (innovations.cantor, [0.2, 1]),
        (EXPONENTIAL, [4, 1]),
        (GARCH, [2.95, 1.73]),
    ],
)
def test_variance_factors_of_level_and_tilt(noise, factors):
    def one(rng):
        e = noise(rng, 512)
        return 512 * np.mean(e**2 - 1) ** 2 / 2, 511 * np.mean(e[1:] * e[:-1]) ** 2

    assert agrees(spectral.monte_carlo(one, 600, rng=405), factors)


@pytest.mark.study
@pytest.mark.parametrize(("noise", "factors"), [(EXPONENTIAL, [4, 1]), (GARCH, [2.95, 1.73])])
def test_plain_coverage_is_as_predicted_and_the_adjustment_raises_it(noise, factors):
    process = ARMA(ar=[0.3], innovations=noise)
    plain, adjusted = (coverage(process, 512, 60, **PAPER, calibrate=c) for c in (False, True))
    predicted = 2 * stats.norm.cdf(1.645 / np.sqrt(factors)) - 1
    errors = np.sqrt(predicted * (1 - predicted) / 60)
    assert np.all(np.abs(plain[["level", "tilt"]] - predicted) < 3.5 * errors)
    assert plain["level"] < 0.8 and adjusted["level"] > max(plain["level"] + 0.08, 0.75)


def test_an_echo_is_found_only_by_a_prior_that_can_reach_its_lag():
    x = ARMA(ma=[0] * 19 + [0.25]).simulate(1024, rng=407)
    short, long, default = (
        consistency.cepstrum(spectral.fit(x, rng=407, **DEFAULT, **options), 20)
        for options in (PAPER, PAPER | {"ar_order": 20}, {})
    )
    assert np.abs(short).max() < 0.05
    assert default.mean() == pytest.approx(0.25, abs=3 / np.sqrt(1024))
    assert 0.05 < long.mean() < 0.8 * default.mean()
    assert default.std() == pytest.approx(1 / np.sqrt(1024), rel=0.25)


@pytest.mark.study
def test_the_default_covers_a_clear_echo_but_not_a_faint_one():
    clear, faint = (ARMA(ma=[0] * 19 + [size]) for size in (0.25, 0.1))
    paper = coverage(clear, 1024, 10, **PAPER)
    assert paper["pointwise"] < 0.4 and paper["uniform"] == 0
    assert coverage(clear, 1024, 15, **DEFAULT)[["pointwise", "uniform"]].min() > 0.75
    assert coverage(faint, 1024, 15, **DEFAULT)["uniform"] < 0.7


@pytest.mark.study
def test_without_a_fourth_moment_the_adjusted_level_misses_on_the_low_side():
    process = ARMA(ar=[0.3], innovations=innovations.student_t(3))

    def interval(rng):
        post = spectral.fit(process.simulate(512, rng=rng), rng=rng, **PAPER, **SHORT)
        return np.quantile(consistency.cepstrum(post, 0), [0.05, 0.95])

    low, high = spectral.monte_carlo(interval, 120, rng=406).T - consistency.cepstrum(process, 0)
    assert stats.binom.sf(np.sum(high < 0) - 1, 120, 0.05) < 0.01
    assert np.sum(low > 0) < np.sum(high < 0) / 3
