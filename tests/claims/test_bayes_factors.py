from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import spectral
from spectral.evidence import CosineModels
from tools.chapter_code import definitions

CODE = definitions(Path(__file__).parents[2] / "book" / "inference" / "bayes-factors.md")


@pytest.mark.parametrize("seed", [611, 612, 613])
def test_whittles_bayes_factor_is_near_the_exact_one_for_a_gentle_slope(seed):
    x, slopes = spectral.ARMA(ar=[0.1]).simulate(128, rng=seed), np.linspace(-0.6, 0.6, 13)
    exact = np.array([CODE["exact_log_likelihood"](x, slope) for slope in slopes])
    expected = special.logsumexp(exact - exact[6], b=0.1 * stats.norm.pdf(slopes, scale=0.3))
    assert CosineModels(x).laplace(1) == pytest.approx(expected, abs=0.6)


def test_the_savage_dickey_ratio_is_the_bayes_factor():
    models = CosineModels(CODE["record_with"](1.5, 128))
    draws = models.reversible_jump(1, 1, steps=20_000, rng=614)[1]
    height = np.mean(np.abs(draws) < 0.02) / 0.04
    assert np.log(stats.norm.pdf(0, scale=0.3) / height) == pytest.approx(
        models.laplace(1), abs=0.2
    )


@pytest.mark.parametrize(("n", "s"), [(1000, 0.3), (50_000, 0.3), (1000, 20)])
def test_lindleys_paradox_follows_the_normal_formula(n, s):
    found = CosineModels(CODE["record_with"](2.2, n), prior_sd=s).laplace(1)
    assert found == pytest.approx(CODE["normal_formula"](2.2, n, s), abs=0.03)


@pytest.mark.parametrize("v", [1, 3])
def test_dependence_and_not_skewness_makes_false_evidence(v):
    noise = CODE["products"] if v == 3 else spectral.innovations.gamma(1)
    rng = np.random.default_rng(615)
    logs = np.array([CODE["log_factor"](noise(rng, 1024)) for _ in range(800)])
    expected = 2 * stats.norm.sf(2.5 / np.sqrt(v))
    share = np.mean(logs > CODE["normal_formula"](2.5, 1024))
    assert abs(share - expected) < 4 * np.sqrt(expected / 800)
