from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, stats

import spectral
from tools.chapter_code import definitions

CODE = definitions(Path(__file__).parents[2] / "book" / "consistency" / "schwartz.md")


@pytest.mark.parametrize("count", [10, 60])
def test_the_posterior_does_as_well_as_the_best_test(count):
    found = CODE["contest"](count, np.random.default_rng(621), runs=5000)
    assert found["errors"] / 2 < found["mass"] < found["errors"] < found["affinity"]


def test_the_type_one_errors_grow_within_their_bound():
    numbers = np.array([4, 32, 256])
    errors = CODE["type_one_errors"](40, numbers, np.random.default_rng(622))
    assert np.all(np.diff(errors) > 0) and np.all(errors < numbers / np.cosh(0.5) ** 40)


@pytest.mark.parametrize("ratio", [0.6, 1.5])
def test_the_second_moment_of_the_likelihood_ratio(ratio):
    moment = integrate.quad(lambda y: stats.expon.pdf(y, scale=ratio) ** 2 * np.exp(y), 0, 200)[0]
    assert moment == pytest.approx(1 / (1 - (ratio - 1) ** 2))


def test_coin_tosses_are_not_contiguous_to_whittles_model():
    n, rng = 4001, np.random.default_rng(623)
    means = [spectral.periodogram(rng.choice([-1, 1], n)).density[1:].mean() for _ in range(50)]
    assert np.mean(np.abs(2 * np.pi * np.array(means) - 1) <= n**-0.75) > 0.9
    whittle = stats.gamma(n // 2, scale=1 / (n // 2))
    assert whittle.cdf(1 + n**-0.75) - whittle.cdf(1 - n**-0.75) < 0.1


def test_heavy_tails_rule_the_mean_mass_and_not_the_median():
    lengths, rng = np.array([30, 300]), np.random.default_rng(624)
    heavy = CODE["wrong_masses"](spectral.innovations.student_t(3), lengths, rng)
    one_jump = lengths * 2 * stats.t.sf(np.sqrt(3 * lengths), 3)
    np.testing.assert_allclose(heavy.mean(), one_jump, rtol=0.3)
    assert heavy[300].median() < 1e-10
    normal = CODE["wrong_masses"](spectral.innovations.gaussian, lengths[:1], rng)[30]
    assert abs(normal.mean() - stats.f.sf(2, 30, 30)) < 4 * normal.sem()
