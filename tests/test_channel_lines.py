"""Pure sinusoids in several channels."""

import numpy as np
import pytest

import spectral
from spectral import cross
from spectral.fitting.channel_lines import ChannelLines
from spectral.likelihoods.calibration import joint_level_factors, level_correlations
from spectral.series.several import read_channels

QUICK = {"chains": 2, "draws": 100, "rng": 1}
T = np.arange(600)[:, None]
# Two channels hold a line 1.5 samples apart, the first has another, and the third one at π.
X = spectral.VARMA(ar=[0.5 * np.eye(3)]).simulate(600, rng=1)
X += [3, 2, 0] * np.cos(0.7 * (T - [0, 1.5, 0])) + [2, 0, 0] * np.cos(2 * T) + [0, 0, 1] * (-1) ** T
X[200:220, 0] = X[::41, 1] = np.nan


@pytest.fixture(scope="module")
def mv():
    return spectral.fit_multivariate(X, **QUICK)


def test_each_channel_has_its_own_lines_and_their_power(mv):
    for a, sizes in enumerate([{0.7: 3, 2: 2}, {0.7: 2}, {np.pi: 1}]):
        listed = mv[a].sinusoids().query("probability > 0.9")
        np.testing.assert_allclose(listed["frequency"], list(sizes), atol=1e-3)
        np.testing.assert_allclose(listed["amplitude"], list(sizes.values()), rtol=0.15)
        assert mv[a].power().median == pytest.approx(np.nanvar(X[:, a]), rel=0.06)
    assert "in 0, 1; " in " ".join(repr(mv).split())
    assert mv.check(X, replicates=100, rng=1).passed


def test_coherence_phase_and_delay_at_a_line(mv):
    coherence = mv.coherence(0, 1)
    assert np.median(coherence.density([0.7])) > 0.97
    assert np.median(coherence.density([2])) < 0.05
    assert coherence.probability(0.5, 1) == 1 and coherence.probability(0.75, 3) < 0.9
    assert np.median(mv.phase(0, 1).density([0.7])) == pytest.approx(-1.05, abs=0.15)
    assert mv.delay(0, 1).median == pytest.approx(1.5, abs=0.2)
    assert mv.delay(1, 0, 0.6, 0.8).median == pytest.approx(-1.5, abs=0.2)


def test_every_answer_follows_from_the_positive_definite_draws_and_is_saved(mv, tmp_path):
    at = [0.7, 0.705, 2, np.pi]
    draws = mv.density(at)
    assert np.linalg.eigvalsh(draws).min() > 0
    np.testing.assert_allclose(mv[1].density(at), draws[..., 1, 1].real)
    partial = cross.coherence(draws, 1, 0, partial=True)
    np.testing.assert_allclose(mv.partial_coherence(1, 0).density(at), partial, atol=1e-6)
    mv.to_arviz().to_netcdf(tmp_path / "fit.nc")
    np.testing.assert_array_equal(spectral.from_arviz(tmp_path / "fit.nc").density(at), draws)
    assert spectral.from_arviz(mv[0].to_arviz()).sinusoids().equals(mv[0].sinusoids())


def test_trials_share_a_line_only_if_its_lag_is_kept():
    rng = np.random.default_rng(2)
    locked = rng.uniform(0, 2 * np.pi, (40, 1, 1)) - [0, 2] + 0.3 * rng.normal(size=(40, 1, 2))
    free = rng.uniform(0, 2 * np.pi, (40, 1, 2))
    x = rng.normal(size=(40, 80, 2)) + 2 * np.cos(T[:80] + locked) + 2 * np.cos(2.2 * T[:80] + free)
    x[rng.random(x.shape) < 0.02] = np.nan
    lines = ChannelLines(
        read_channels([trial[: rng.integers(60, 81)] for trial in x], "constant"), 0
    )
    drawn = lines.draws(np.array([np.eye(2)] * 2), (1, 400), rng)
    order = np.argsort(drawn.frequencies)
    np.testing.assert_allclose(drawn.frequencies[order], [1, 2.2], atol=0.005)
    np.testing.assert_allclose(drawn.bells[0, ..., 1].mean(axis=0), 2, rtol=0.12)
    kept, lost = drawn.coherencies[0, :, :, 0, 1].T[order]
    assert abs(kept.mean() - np.exp(-2j - 0.09)) < 0.15
    assert np.mean(lost != 0) < 0.5


def test_the_error_of_a_lines_phase_allows_for_coherent_noise():
    rng = np.random.default_rng(3)
    covariance = np.array([[1, 0.95], [0.95, 1]])
    scores = []
    for _ in range(40):
        x = rng.multivariate_normal([0, 0], covariance, 128) + 2 * np.cos(T[:128] - [0, 0.1])
        lines = ChannelLines(read_channels(x, "constant"), 0)
        phases = np.angle(lines.draws(covariance[None], (1, 200), rng).coherencies[..., 0, 0, 1])
        scores.append((phases.mean() + 0.1) / phases.std())
    assert np.sqrt(np.mean(np.square(scores))) == pytest.approx(1, abs=0.3)


def test_levels_that_share_their_volatility_err_together():
    rng = np.random.default_rng(4)
    noise = rng.normal(size=(3, 8000))
    noise[:2] *= np.repeat(np.exp(rng.normal(size=40) / 2), 200)
    correlations = level_correlations(noise, np.array([50, 50, 1]))
    logs = np.log(joint_level_factors(np.full(3, 50), correlations, (2000,), rng))
    np.testing.assert_allclose(logs.std(axis=0), 50**-0.5, rtol=0.1)
    np.testing.assert_allclose(np.corrcoef(logs.T)[0, 1:], [0.95, 0], atol=0.08)
