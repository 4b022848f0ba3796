"""The claims of the chapter on the default model, tested with its own functions on other seeds."""

from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import signal, special, stats

import spectral
from spectral import FeatureSum
from spectral.autoregression.levinson import polynomial_from_pacf
from spectral.autoregression.pilot import fit_pilot
from spectral.features.curves import fill_curve, half_angles
from spectral.features.law import FAMILY_KINDS, fill_feature, intensity, law_for
from spectral.likelihoods.calibration import fourth_cumulant_inflation, long_run_variance
from spectral.likelihoods.whitened import WhitenedLikelihood
from spectral.model.lines import Lines, centred_times
from tools.chapter_code import definitions

CHAPTER = Path(__file__).parents[2] / "book" / "beyond" / "features.md"
# The chapter's a and b for each family, under its kind.
FAMILIES = [
    [(0.065, 0.3)],
    [(0.06, 0.1)],
    [(0.085, 0.1)],
    [(0.04, 0.9), (0.035, 0.8), (0.03, 0.5), (0.03, 0.2)],
    [(0.05, 0.1)],
    [(0.05, 0.1)],
]
RADIANS = np.linspace(0.01, 3.13, 200)


@pytest.fixture(scope="module")
def book():
    """The chapter's functions, without running its experiments."""
    names = definitions(CHAPTER)
    return SimpleNamespace(**names)


@pytest.fixture(scope="module")
def drawn():
    return FeatureSum().sample(4000, 512, rng=101)


def fits_the_law(values, chances):
    """Apply Pearson's test, with the last class holding all larger values."""
    counts = np.bincount(np.minimum(values, len(chances) - 1).astype(int))
    return stats.chisquare(counts, len(values) * chances / chances.sum()).pvalue > 1e-3


def stated_chances(families):
    """The law of the number of features in some families, from the chapter's ratios."""
    chances, j = [1.0], np.arange(64)
    for a, b in families:
        chances = np.convolve(chances, np.cumprod(np.r_[1, (a + b * j) / (j + 1)]))[:65]
    return chances / chances.sum()


def lumped(chances, most):
    return np.append(chances[:most], chances[most:].sum())


def test_the_chapters_marks_are_the_stated_chances(book):
    for kind, families in enumerate(FAMILIES):
        marks = book.prior_chances(np.equal(FAMILY_KINDS, kind))
        assert marks == pytest.approx(stated_chances(families))
    assert stated_chances(FAMILIES[3])[0] == pytest.approx(0.78, abs=0.005)


def test_the_conditional_intensity_is_the_stated_one():
    def point(kind, quarter):
        return np.array([kind, 0.5, (quarter + 0.5) / 4, 0.5, 0.5, 0.5])

    others = np.array([point(kind, quarter) for kind in range(6) for quarter in range(4)])
    for kind, families in enumerate(FAMILIES):
        volume, members = 1 / len(families), 4 / len(families)
        for quarter, (a, b) in enumerate(families):
            found = intensity(point(kind, quarter), others, -1)
            assert found == pytest.approx((a + b * members) / volume)


def test_draws_have_the_stated_numbers_kinds_and_orders(drawn):
    assert fits_the_law(drawn.counts[0], lumped(stated_chances(chain(*FAMILIES)), 12))
    for kind, families in enumerate(FAMILIES):
        numbers = np.sum(drawn.features[0, :, :, 0] == kind, axis=1)
        assert fits_the_law(numbers, lumped(stated_chances(families), 8 if kind == 3 else 2))
    assert fits_the_law(drawn.orders[0], 1 / np.arange(1, 14))


@pytest.mark.parametrize("k", [1, 2, 6])
def test_partial_autocorrelations_have_the_stated_density(drawn, k):
    grid = np.linspace(-1, 1, 4001)
    area = np.cumsum((1 - grid**2) ** ((k - 1) / 2))
    values = drawn.pacf[0, drawn.orders[0] >= k, k - 1]
    assert stats.kstest(values, lambda r: np.interp(r, grid, area / area[-1])).pvalue > 1e-3


def test_the_background_has_the_stated_law(drawn):
    rng = np.random.default_rng(102)
    size = 20_000
    spread, corner, bell = (
        stats.loguniform(*ends).rvs(size, rng) for ends in [(0.005, 3), (1, 10), (0.005, 1)]
    )
    decay = rng.uniform(0.8, 2.8, size)
    for k in [1, 8, 48]:
        sd = spread * np.sqrt((1 + (k / corner) ** 2) ** -decay / corner)
        sizes = np.abs(drawn.background[0, :, k - 1]), np.abs(rng.normal(0, sd))
        assert stats.ks_2samp(*sizes).pvalue > 1e-3
    assert stats.ks_2samp(np.abs(drawn.bells[0, :, -1]), np.abs(rng.normal(0, bell))).pvalue > 1e-3
    assert drawn.bells.shape[-1] == np.sum(0.15 * np.exp(-np.arange(24) / 2) >= 2 * np.pi / 512)


@pytest.mark.parametrize(("n", "order", "cosines"), [(16, 4, 4), (101, 12, 25), (2**16, 12, 48)])
def test_draws_suit_the_length_and_repeat_with_the_seed(n, order, cosines):
    first, again, other = (FeatureSum().sample(30, n, rng=seed) for seed in (1, 1, 2))
    assert (first.pacf.shape, first.background.shape) == ((1, 30, order), (1, 30, cosines))
    logs = first.logs(np.linspace(0, np.pi, 50))
    assert np.isfinite(logs).all()
    assert np.array_equal(first(RADIANS), again(RADIANS))
    assert not np.allclose(first(RADIANS), other(RADIANS))


def test_a_single_draw_may_have_no_features():
    singles = [FeatureSum().sample(1, 64, rng=seed) for seed in range(10)]
    assert any(shapes.counts.max() == 0 for shapes in singles)
    assert all(shapes(RADIANS).shape == (1, 1, 200) for shapes in singles)


@pytest.mark.parametrize(
    ("size", "n", "cause"),
    [
        (0, 64, "size"),
        (2.5, 64, "size"),
        (5, 15, "n must"),
        (5, 2**21, "n must"),
        (10**9, 64, "GB"),
    ],
)
def test_a_faulty_request_for_draws_is_refused(size, n, cause):
    with pytest.raises(ValueError, match=cause):
        FeatureSum().sample(size, n)


def tabled_curve(kind, u, n, x):
    """A feature as the chapter's table gives it, for a record whose bins hold one frequency."""
    least = 1 / n
    place = np.pi * u[0] ** 1.5

    def zeta(at, width):
        return np.log(width**2 + 4 * np.sin(at / 2) ** 2)

    def power_uniform(low, high):
        return np.interp(u[1], [0, 1], [low**0.7, high**0.7]) ** (1 / 0.7)

    if kind == 0:
        return sum(zeta(x + side * place, power_uniform(least, 1.5)) for side in (-1, 1))
    if kind == 1:
        return zeta(x - np.pi * (u[0] > 0.65), power_uniform(least, 2.5))
    if kind == 2:
        h = stats.logistic.ppf(u[2], 0.45, 0.3)
        width = stats.loguniform.ppf(u[1], min(least * (0.1 + 4 * max(h - 0.5, 0)), 0.5), 1)
        return -h * zeta(x - np.pi * (u[0] > 0.9), width)
    if kind == 3:
        y = stats.logistic.ppf(u[2], 1.3, 0.9)
        h = y + 0.15 * max(y - 2, 0) ** 2
        m = 1 + np.exp(stats.logistic.ppf(u[4], 0.4, 0.45))
        first = 2 * least * np.exp(abs(h) / (2 * m))
        second = (first + min(place, 0.4)) * u[1] ** 2
        width = first + second
        side = 1 + np.sign(x - place) * (2 * u[3] - 1) ** 3 * second / width
        d = np.abs(np.cos(x) - np.cos(place)) / (width * side * (np.sin(place) + width / 2))
        return np.log((np.exp(h) + np.exp(h / 2) * d**m) / (1 + np.exp(h / 2) * d**m))
    if kind == 4:
        y = stats.logistic.ppf(u[2], 1, 2.5)
        h = y + 0.004 * y**3
        width = stats.loguniform.ppf(abs(2 * u[1] - 1), 0.01, 0.5)
        corner = np.pi * u[0] ** 3 if h < 0 else place
        exponent = np.sign(h) / width * np.log(np.tan(x / 2) / np.tan(corner / 2))
        gain = special.expit(-exponent) ** (1 + (u[1] > 0.5))
        return np.log(gain + np.exp(-abs(h)) * (1 - gain))
    lag = np.floor(stats.loguniform.ppf(2 * u[0] % 1, 3, min(n // 4, 64) + 1))
    turns = lag * x + np.pi * (u[0] > 0.5)
    return np.sign(u[2] - 0.5) * zeta(turns, power_uniform(lag / n, 2.5))


@pytest.mark.parametrize("kind", range(6))
def test_the_table_is_the_librarys_prior(kind):
    bins = WhitenedLikelihood(np.zeros(258), np.empty(0))
    assert bins.counts.max() == 1
    law = law_for(258, bins.frequencies, bins.counts, 0)
    feature, curve = np.empty(6), np.empty(len(RADIANS))
    for u in np.random.default_rng(103).random((12, 5)):
        fill_feature(np.r_[kind, u], law, feature)
        fill_curve(feature, half_angles(RADIANS), curve)
        assert curve == pytest.approx(tabled_curve(kind, u, 258, RADIANS), abs=1e-8)


def test_the_formulas_are_the_librarys_likelihood():
    process = spectral.ARMA(ar=[0.5], innovations=spectral.innovations.garch())
    x = process.simulate(2000, rng=104)
    pilot = fit_pilot(x)
    squares = pilot.residuals(x) ** 2 / np.mean(pilot.residuals(x) ** 2)
    shape = np.mean([np.mean(squares[k:] * squares[:-k]) for k in range(1, 5)])
    raised = min(shape**2, 3) * (1 + 100 / len(squares))
    blocks = long_run_variance(squares, int(len(squares) ** (2 / 3)))
    inflation = fourth_cumulant_inflation(pilot.residuals(x))
    assert shape > 1.1
    assert inflation == pytest.approx((max(raised * blocks, squares.var()) / 2, shape), rel=0.02)

    data = WhitenedLikelihood(x, pilot.pacf, inflation=inflation)
    counts, total = data.counts, data.counts.sum()
    assert total == 999 and 128 <= len(counts) < total
    gaps = []
    for level, tilt in [(0.2, 1), (0.3, 0.5), (0.1, 0)]:
        logs = tilt * np.cos(data.frequencies)
        best = data.powers[0] @ np.exp(-logs) / total
        stated = -(counts @ logs + total * np.log(best)) / inflation.shape
        stated += total / inflation.level * (np.log(best / level) - best / level)
        gaps.append(stated - data(logs + np.log(level)))
    assert np.ptp(gaps) < 1e-6


def test_a_tapered_ordinate_has_the_stated_weight():
    sections = signal.butter(4, 0.1, "highpass", output="sos")
    x = signal.sosfilt(sections, np.random.default_rng(119).standard_normal(2000))[-257:]
    data = WhitenedLikelihood(x, np.empty(0))
    assert data.counts.max() == 1 and data.tapered.any() and not data.tapered[20:].any()
    plain, hann = (
        signal.periodogram(x, 2 * np.pi, window, return_onesided=False)[1][1:129]
        for window in ("boxcar", "hann")
    )
    assert data.weights[0] == pytest.approx(np.where(data.tapered, 18 / 35, 1))
    stated = np.where(data.tapered, 18 / 35 * hann, plain)
    assert data.powers[0, 1:] == pytest.approx(stated[1:], rel=1e-6)  # the first holds the mean


def test_whitening_stops_the_leak(book):
    steep = spectral.ARMA(ar=[2.7607, -3.8106, 2.6535, -0.9238])

    def ratios(rng):
        x = steep.simulate(256, rng=rng)
        both = [book.whittle_data(x, whiten) for whiten in (False, True)]
        return [np.mean(d.periodogram / steep.spectral_density(d.frequencies)) for d in both]

    plain, whitened = spectral.monte_carlo(ratios, 40, rng=105).mean(axis=0)
    assert plain > 3 and whitened == pytest.approx(1, abs=0.1)


@pytest.mark.study
def test_bands_cover_spectra_from_the_prior(book):
    def covered(rng):
        shapes = FeatureSum().sample(1, 256, rng=rng)
        truth = spectral.GaussianProcess(lambda radians: shapes(radians)[0, 0])
        post = book.quick_fit(truth.simulate(256, rng=rng), rng)
        return spectral.consistency.coverage(post, truth)["pointwise"]

    assert spectral.monte_carlo(covered, 50, rng=106).mean() == pytest.approx(0.9, abs=0.05)


def test_levinsons_recursion_has_the_stated_jacobian():
    pacf = np.random.default_rng(107).uniform(-0.8, 0.8, 7)
    nudges = 1e-6 * np.eye(7)
    slopes = (polynomial_from_pacf(pacf + nudges) - polynomial_from_pacf(pacf - nudges)) / 2e-6
    k = np.arange(1, 8)
    stated = np.prod((1 - pacf) ** (k // 2) * (1 + pacf) ** ((k - 1) // 2))
    assert abs(np.linalg.det(slopes[:, 1:])) == pytest.approx(stated, rel=1e-6)


def test_the_ridge_is_as_thin_as_fishers_information_says(book):
    x = spectral.GaussianProcess(book.rhythm_on_a_slope).simulate(1024, rng=108)
    post = spectral.fit(x, chains=2, draws=400, rng=108)
    shapes = post.draws.mixtures
    total = book.tilt(shapes, post.frequencies).std()
    assert total == pytest.approx(np.sqrt(2 / 511), rel=0.25)
    assert book.tilt(book.only(shapes, "features"), post.frequencies).std() > 2 * total


def test_without_data_the_chain_returns_the_prior_only_if_its_ratio_is_right(book):
    x = spectral.GaussianProcess(book.rhythm_on_a_slope).simulate(1024, rng=109)
    sampler = book.trained_sampler(x, rng=109)
    kinds = book.kinds_without_data(sampler, 6000)
    numbers = np.bincount(np.sum(kinds >= 0, axis=1).clip(max=4)) / len(kinds)
    assert numbers == pytest.approx(lumped(stated_chances(chain(*FAMILIES)), 4), abs=0.03)
    for kind, families in enumerate(FAMILIES):
        absent = np.all(kinds != kind, axis=1).mean()
        assert absent == pytest.approx(stated_chances(families)[0], abs=0.03)

    sampler.pool = sampler.pool._replace(densities=0 * sampler.pool.densities)
    crowded = np.sum(book.kinds_without_data(sampler, 1200) >= 0, axis=1)
    assert np.median(crowded) > 60


def test_laplaces_approximation_is_close_to_the_integral():
    n = 256
    times = centred_times(n)
    x = 0.8 * np.cos(times + 0.4) + np.random.default_rng(110).standard_normal(n)
    places = 1 + np.linspace(-3, 3, 121) / n
    sizes = np.arange(-1.595, 1.6, 0.01)
    a, b = np.meshgrid(sizes, sizes)
    gains = []
    for place in places:
        c, s = np.cos(place * times), np.sin(place * times)
        gains.append(a * (x @ c) + b * (x @ s) - (a * a * (c @ c) + b * b * (s @ s)) / 2)
    gains = np.array(gains)
    intensity = 0.3 / np.pi / (2 * np.pi * (a * a + b * b) * np.log(1e4))
    integral = special.logsumexp(gains, b=intensity * 0.01**2 * (places[1] - places[0]))

    k, i, j = np.unravel_index(gains.argmax(), gains.shape)
    errors = [np.sqrt(2 / n), np.sqrt(2 / n), np.sqrt(24 / n**3) / np.hypot(a[i, j], b[i, j])]
    line = Lines(np.array([[a[i, j], b[i, j], places[k]]]), np.array([errors]))
    assert gains.max() + line.log_occam_factor([0]) == pytest.approx(integral, abs=0.15)


@pytest.mark.study
def test_a_clock_is_told_from_a_wandering_cycle(book):
    rng = np.random.default_rng(111)
    clocks, wanderers = (
        [book.quick_fit(book.cycle(eta, rng), rng) for _ in range(count)]
        for eta, count in [(0, 8), (0.25, 40)]  # a wanderer's probability is mostly near 0 or 1
    )
    assert min(map(book.clock_probability, clocks)) > 0.9
    assert np.mean([book.clock_probability(post) for post in wanderers]) < 0.15
    amplitudes = np.array([post.amplitude(1.0).draws.ravel() for post in clocks])
    assert amplitudes.mean() == pytest.approx(0.7, abs=0.07)
    assert amplitudes.std(axis=1).mean() == pytest.approx(np.sqrt(2 / 512), rel=0.2)


def test_a_wandering_cycle_has_the_stated_density(book):
    x = book.cycle(0.25, np.random.default_rng(112), n=400_000)
    found = [x[k:] @ x[: len(x) - k] / len(x) for k in range(40)]
    assert found == pytest.approx(book.cycle_density(0.25).autocovariance(40), abs=0.012)


@pytest.mark.study
def test_each_prior_has_a_spectrum_that_suits_it(book):
    trough = book.contest(spectral.ARMA(ma=[0.9]), 8, rng=113).mean()
    hump = book.contest(spectral.GaussianProcess(book.broad_hump), 12, rng=114).mean()
    assert trough["default"] < 0.8 * trough["paper 1"]
    assert hump["paper 1"] < hump["default"]


def test_faint_narrow_peaks_are_missed_by_chains_that_pass_their_checks(book):
    comb = spectral.GaussianProcess(book.faint_peaks)
    fits = [book.quick_fit(comb.simulate(1024, rng=seed), seed) for seed in range(120, 130)]
    assert np.median([book.error(post, comb) for post in fits]) == pytest.approx(0.43, abs=0.05)
    covered = [spectral.consistency.coverage(post, comb)["pointwise"] for post in fits]
    assert np.mean(covered) < 0.6
    assert np.mean([post.diagnostics.converged for post in fits]) > 0.5


@pytest.mark.study
def test_short_runs_mix_slowly_among_many_doubtful_peaks(book):
    comb = spectral.GaussianProcess(book.faint_peaks)
    runs = [book.quick_fit(comb.simulate(4096, rng=s), s, chains=4) for s in range(130, 135)]
    assert np.median([book.error(run, comb) for run in runs]) < 0.33
    assert np.median([np.ptp(run.draws.mixtures.counts.mean(axis=1)) for run in runs]) > 3
    assert np.mean([run.diagnostics.converged for run in runs]) < 0.5


@pytest.mark.parametrize("seed", [116, 117, 118])
def test_an_echo_is_found_up_to_a_quarter_of_the_record_and_missed_beyond(book, seed):
    def fit(lag):
        return book.quick_fit(book.echo(lag).simulate(1024, rng=seed), seed)

    far = fit(300)
    assert book.error(far, book.echo(300)) == pytest.approx(0.6, abs=0.05)
    assert spectral.consistency.coverage(far, book.echo(300))["pointwise"] < 0.3
    assert all(book.error(fit(lag), book.echo(lag)) < 0.25 for lag in (12, 31, 71))
