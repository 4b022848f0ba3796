"""The likelihood and the sampler of a changing spectrum, against plain twins."""

import numpy as np
import pytest
from scipy import stats

from spectral import ARMA
from spectral.autoregression.pilot import fit_pilot
from spectral.smooth.surface import law
from spectral.smooth.surface.filling import ceiling_of, refill
from spectral.smooth.surface.jumps import steps_of
from spectral.smooth.surface.kernel import feature_table
from spectral.smooth.surface.ridges import multiply_by_ridges
from spectral.smooth.surface.sampler import SurfaceSampler
from spectral.smooth.surface.target import evaluate, ridges_of, spread_of
from spectral.smooth.surface.windows import Windows

NONE_MISSING = np.empty(0, np.int64)


def windows_for(x, length):
    return Windows(np.full(len(x), True), length, fit_pilot(x))


def sampler_for(x, length, chains=1, kurtosis=0.0):
    rng = np.random.default_rng(1)
    return SurfaceSampler(x, NONE_MISSING, windows_for(x, length), kurtosis, chains, rng)


@pytest.mark.parametrize("n", [400, 1013, 30_000])
def test_overlapping_windows_count_each_value_once(n):
    x = np.random.default_rng(n).standard_normal(n)
    windows = windows_for(x, 48)
    # The tapers lose three quarters of a window, between the two ends.
    assert windows.worth.sum() == pytest.approx((n - 36) / 2, abs=1)
    assert 2 * np.pi * np.average(windows.power(x), weights=windows.worth) == pytest.approx(
        x[18:-18].var(), rel=0.03
    )


def test_a_steep_spectrum_does_not_leak_and_the_filter_leaves_no_mark():
    steep = ARMA(ar=-np.poly([0.8] * 6)[1:])
    x = steep.simulate(40_000, rng=1)
    windows = windows_for(x, 48)
    ratios = windows.power(x).mean(axis=0) / steep.spectral_density(windows.radians)
    assert len(windows.polynomial) > 1
    np.testing.assert_allclose(ratios[6:], 1, atol=0.15)


@pytest.mark.parametrize("kind", range(law.STEADY, len(law.AXES)))
@pytest.mark.parametrize(("form", "ringing"), [(0.2, 0.9), (0.8, 0.9), (0.2, 0.1)])
def test_a_ridge_is_seen_as_the_windows_would_see_it(kind, form, ringing):
    n, length = 1200, 48
    sampler = sampler_for(np.random.default_rng(0).standard_normal(n), length)
    windows = sampler.windows
    path = [0.8, 0.3, 0.65, 0.4, 0.6, 0.45]
    point = np.array([kind, 0.55, 0.4, 0.6, form, 0.45, 0.8, 0.7, ringing, *path])
    ridge = np.array([[law.ridge_of(point, sampler.model.resolution)]])

    fine = np.linspace(0, np.pi, 1025)
    factor = np.ones((1, len(windows.slices), len(fine)))
    halves = np.array([np.sin(fine / 2), np.cos(fine / 2)])
    multiply_by_ridges(factor, ridge, windows.slices, fine, halves)
    covariances = np.fft.irfft(windows.shares @ factor[0])[:, :length]
    lag_window = np.correlate(windows.taper, windows.taper, "full")[length - 1 :]
    terms = covariances * lag_window
    expected = 2 * np.fft.rfft(terms).real - terms[:, :1]
    assert expected.max() > 5
    differences = np.log1p(feature_table(point, sampler.model)) - np.log(expected)
    assert np.abs(differences).max() < 0.25 and np.abs(differences).mean() < 0.01


def plain_log_posterior(surface, points, settings, ridge, power, sampler):
    """Prior times likelihood, of the coefficients themselves."""
    model, windows = sampler.model, sampler.windows
    variances = law.background_variances(settings, *surface.background.shape)
    variances[:, 0] += model.level_noise
    seen = np.outer(model.mode_window, model.lag_window)
    total = stats.norm.logpdf(surface.background, 0, seen * np.sqrt(variances)).sum()
    logs = np.zeros((len(windows.slices), len(windows.radians)))
    jumps = sorted((point for point in points if point[0] == law.JUMP), key=lambda point: point[1])
    for point, sizes in zip(jumps, surface.sizes, strict=True):
        spreads = np.sqrt(law.jump_variances(point, len(sizes)))
        total += stats.norm.logpdf(sizes, 0, spreads * model.lag_window).sum()
        logs += np.outer((windows.slices > point[1]) + point[1] - 1, sizes @ model.in_frequency)
    smooth = model.in_time @ surface.background @ model.in_frequency
    means = np.exp(smooth) * (1 + ridge) * (windows.shares @ np.exp(logs))
    return total - np.sum(windows.worth * (np.log(means) + power / means))


@pytest.mark.parametrize("jumps", [0, 1, 3])
def test_the_coordinates_keep_the_posterior(jumps):
    rng = np.random.default_rng(jumps)
    sampler = sampler_for(rng.standard_normal(80), 10, kurtosis=1.0)
    model, power = sampler.model, sampler.chains[0].power
    points = rng.uniform(0.2, 0.8, (jumps + 1, law.COLUMNS))
    points[:, 0] = [law.JUMP] * jumps + [law.BURST]
    slices = len(sampler.windows.slices)
    points[:, 1] = rng.choice(np.arange(1, slices), jumps + 1, replace=False) / slices
    settings = rng.uniform(0.4, 0.9, (3, law.SETTINGS))
    points[:, 5] /= 2  # the jumps last
    ridge = feature_table(points[-1], model)
    parts = spread_of(settings, model), ridges_of(ridge, np.log(power), model)
    noise = rng.standard_normal((len(model.to_modes) + jumps, len(model.lag_window)))

    def state(noise, held=noise[:0]):
        surface = evaluate(steps_of(points, model), *parts, noise, power, model, held)
        return surface, np.vstack([surface.background, surface.sizes])

    surface, coefficients = state(noise)
    steps = np.eye(noise.size).reshape(-1, *noise.shape)
    jacobian = [(state(noise + step)[1] - coefficients).ravel() for step in steps]  # it is linear
    expected = plain_log_posterior(surface, points, settings, ridge, power, sampler)
    expected += np.linalg.slogdet(jacobian)[1] - stats.norm.logpdf(noise).sum()
    assert surface.log_posterior == pytest.approx(expected, abs=1e-5)

    recovered = np.zeros(noise.shape)
    state(recovered, held=coefficients)
    np.testing.assert_allclose(recovered, noise, atol=1e-6)


@pytest.mark.parametrize("fading", [0.3, 0.72, 0.8])
def test_a_jump_is_seen_as_the_windows_would_see_it(fading):
    sampler = sampler_for(np.random.default_rng(0).standard_normal(1200), 48)
    windows = sampler.windows
    point = np.zeros((1, law.COLUMNS))
    time = 120 / len(windows.slices)
    point[0, 1:6] = time, 0.5, 0.5, 0.5, fading
    steps = steps_of(point, sampler.model)
    course = (windows.slices > time) * np.maximum(1 - steps.rates * (windows.slices - time), 0) ** 2
    assert (steps.rates > 0) == (fading > law.LASTING_SHARE)
    expected = windows.shares @ (course - course.mean())
    np.testing.assert_allclose(steps.by_row[0], expected, atol=0.005)


def test_a_path_is_a_legendre_series():
    terms = [1.5, 0.3, -0.2, 0.1, 0.15, -0.1, 0.05]
    ridge = np.array([[[1e3, 0.01, 0, 0.5, 0.3, 1e-3, 0, *terms]]])
    u, fine = np.linspace(0.25, 0.75, 11), np.linspace(0, np.pi, 3001)
    factor = np.ones((1, len(u), len(fine)))
    multiply_by_ridges(factor, ridge, u, fine, np.array([np.sin(fine / 2), np.cos(fine / 2)]))
    expected = np.polynomial.legendre.legval((u - 0.5) / 0.3, terms)
    np.testing.assert_allclose(fine[factor[0].argmax(axis=1)], expected, atol=1e-3)


@pytest.mark.study
def test_without_data_a_trained_chain_returns_the_prior():
    time = np.arange(128)
    x = np.random.default_rng(0).standard_normal(128) * np.where(time < 50, 0.2, 1)
    sampler = sampler_for(x + 3 * np.sin(time**2 / 99), 12, chains=8)
    sampler.warm_up(100)
    sampler.advance(1600, 6, power=1e-12)
    points = sampler.trace.points[:, 100:]
    means = law.FIRST_ODDS / (1 - law.KINSHIP)
    for kind, share in enumerate(law.KIND_SHARES):
        counts = np.sum(points[..., 0] == kind, axis=-1).mean(axis=1)
        expected = share * means[min(kind, 1)]
        assert counts.mean() == pytest.approx(expected, abs=4 * stats.sem(counts) + 0.01 * expected)
        assert stats.sem(counts) < 0.1 * expected
        uniforms = points[points[..., 0] == kind][:, 1 : 1 + law.AXES[kind]]
        error = 1 / np.sqrt(12 * len(uniforms))  # the rarest kinds have only a few hundred draws
        np.testing.assert_allclose(uniforms.mean(axis=0), 1 / 2, atol=0.01 + 4 * error)
        np.testing.assert_allclose(uniforms.var(axis=0), 1 / 12, atol=0.015)


def test_a_vast_burst_inside_a_gap_does_not_reach_the_data():
    def loud(u, radians):
        return (
            np.where(np.abs(u - 0.5) < 0.02, 1e12, 1 / (2 * np.pi))[None, None, :, None]
            + 0 * radians
        )

    rng = np.random.default_rng(0)
    x = rng.standard_normal(1000)
    ceiling = ceiling_of(windows_for(x, 48).power(x))
    assert np.abs(refill(x, np.arange(450, 550), loud, ceiling, rng)).max() < 15


def test_a_missing_value_has_its_conditional_law():
    def autoregression(u, radians):  # the coefficient is 0.8 in the first half, and then −0.5
        a = np.where(u < 0.5, 0.8, -0.5)[:, None]
        return 1 / (2 * np.pi * np.abs(1 - a * np.exp(1j * radians)) ** 2)[None, None]

    rng = np.random.default_rng(0)
    x, missing = rng.standard_normal(256), np.array([60, 200])
    drawn = np.array([refill(x, missing, autoregression, np.inf, rng) for _ in range(300)])
    drawn = drawn[:, missing] + x[0] - drawn[:, :1]  # undo the centring
    a = np.array([0.8, -0.5])
    means = a * (x[missing - 1] + x[missing + 1]) / (1 + a**2)
    np.testing.assert_allclose(drawn.mean(axis=0), means, atol=0.2)
    np.testing.assert_allclose(drawn.var(axis=0), 1 / (1 + a**2), rtol=0.25)
