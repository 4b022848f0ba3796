"""The sum of features: its curves, its likelihood, each of its moves, and whole fits."""

from functools import cache

import feature_twin as twin
import numpy as np
import pandas as pd
import pytest
import twins
from scipy import signal, special

import spectral
from spectral import ARMA, FeatureSum
from spectral.autoregression.echoes import last_echo
from spectral.autoregression.model import Autoregression
from spectral.autoregression.pilot import fit_pilot
from spectral.features import curves, moves
from spectral.features.draws import FeatureSums
from spectral.features.kernel import DRAWS_PER_MOVE, advance
from spectral.features.law import AXES
from spectral.features.state import STATE, Guide, empty_trace, empty_workspace, make_model
from spectral.fitting.lines import refine
from spectral.gaps.redrawing import describe_gaps
from spectral.likelihoods.whitened import WhitenedLikelihood
from spectral.model.lines import Lines
from spectral.samplers.pools import pool_of

PRIOR = FeatureSum()
QUICK = {"prior": PRIOR, "draws": 200, "chains": 2, "rng": 1}
Z_LIMIT = 4.5
ABSENT_CHANCE = 0.4  # of the one doubtful line in the joint test
MOVES = {
    "refresh": [moves.REFRESH],
    "refresh the bells": [moves.REFRESH_BELLS],
    "rescale": [moves.RESCALE],
    "reorder": [moves.REORDER],
    "slide": [moves.SLIDE],
    "birth and death": [moves.BIRTH, moves.DEATH],
    "replace": [moves.REPLACE],
    "switch": [moves.SWITCH],
    "trade": [moves.TRADE],
}


def small_model(n):
    return make_model(WhitenedLikelihood(ARMA().simulate(n, rng=n), np.empty(0)))


def test_a_plain_peak_is_a_resonance_over_white_noise():
    radians, none = np.linspace(0, np.pi, 300), np.zeros((1, 1, 1))
    peak = np.array([[[[curves.PEAK, 1.1, 0.3, 3.0, 0.0, 2.0]]]])
    excess = np.expm1(FeatureSums(peak, none, none, none).logs(radians)[0, 0])
    # One over an AR(2) density is a quadratic in cos λ.
    quadratic = np.polyfit(np.cos(radians), 1 / excess, 2)
    np.testing.assert_allclose(np.polyval(quadratic, np.cos(radians)), 1 / excess, rtol=1e-8)
    assert radians[excess.argmax()] == pytest.approx(1.1, abs=0.01)


@pytest.mark.parametrize("passes", [1, 2])
def test_a_roll_off_without_a_floor_is_scipys_butterworth_filter(passes):
    radians, none = np.linspace(0.01, 2.5, 100), np.zeros((1, 1, 1))
    roll_off = np.array([[[[curves.ROLL_OFF, 0.3 * np.pi, 1 / 8, 200.0, 0.0, passes]]]])
    response = signal.freqz(*signal.butter(4, 0.3), worN=radians)[1]
    found = FeatureSums(roll_off, none, none, none).logs(radians)[0, 0]
    np.testing.assert_allclose(found, 2 * passes * np.log(np.abs(response)), atol=1e-7)


def test_each_curve_is_the_log_gain_of_its_filter():
    model, radians = small_model(500), np.linspace(0.001, 3.14, 200)
    features = twin.prior_draws(model, 200, np.random.default_rng(1))[2].features[0]
    features = features[features[..., 0] >= 0]
    assert set(features[:, 0]) == set(range(6))
    none = np.zeros((1, len(features), 1))
    found = FeatureSums(features[None, :, None], none, none, none).logs(radians)[0]
    expected = [twin.curve(*feature, radians) for feature in features]
    assert np.ptp(found - expected, axis=1).max() < 1e-7


@cache
def joint_setting(size):
    """Draws from the prior, each with a periodogram of its own, and a guide that saw none.

    The doubtful line leaves the periodogram as it is, so its presence is independent of the rest.
    """
    model, rng = small_model(65), np.random.default_rng(size)
    law = model.law._replace(order_logs=model.law.order_logs[:5])
    odds = np.log([(1 - ABSENT_CHANCE) / ABSENT_CHANCE])
    model = model._replace(law=law, line_log_odds=odds)
    radians, terms = model.angles[2], len(model.background.terms)
    guide = Guide(np.exp(np.cos(radians)), np.linspace(0.5, 0, terms), 3.0)
    box = 0.3 * np.eye(5) + np.tril(rng.uniform(-0.05, 0.05, (5, 5)), -1)
    pooled = np.c_[np.arange(6), rng.uniform(0.3, 0.7, (6, 5))]
    pool = pool_of(pooled, np.tile(box, (6, 1, 1)), AXES)._replace(blind_share=0.4, octaves=2)
    rivals = pool_of(np.array([[curves.PEAK, *[0.5] * 5]]), 0.45 * np.eye(5)[None], AXES)
    points, settings, shapes = twin.prior_draws(model, size, rng)
    states = twin.coordinates(settings, shapes, model, guide, rng)
    states["absent"] = rng.random(size) < ABSENT_CHANCE
    periodograms = shapes(radians)[0] * rng.standard_exponential((size, len(radians)))
    return model, guide, (pool, rivals), points, states, shapes, periodograms


def joint_statistics(points, states, shapes, radians, periodograms):
    logs = shapes.logs(radians)[0]
    logs -= logs.mean(axis=1, keepdims=True)
    used = points[..., 0] >= 0
    columns = [np.log(np.mean(periodograms / np.exp(logs), axis=1)), logs.std(axis=1), logs[:, 0]]
    columns += [states["count"], states["order"], states["absent"], *states["settings"].T]
    columns += [np.abs(shapes.pacf[0]).sum(axis=1), shapes.pacf[0, :, 0], shapes.pacf[0, :, 1]]
    columns += [np.log(np.sum(shapes.background[0] ** 2, axis=1))]
    columns += [np.log(np.sum(shapes.bells[0] ** 2, axis=1))]
    columns += [np.sum(used * np.abs(points[..., k] - 0.5), axis=1) for k in range(4)]
    peaks = points[..., 0] == curves.PEAK  # no other kind has the last two numbers
    columns += [np.sum(peaks * np.abs(points[..., k] - 0.5), axis=1) for k in (4, 5)]
    narrow = np.sum(peaks * (points[..., 2] < 0.25), axis=1)
    return np.array([*columns, narrow, narrow > 1], dtype=float)


def joint_test(kinds, size, spoil=lambda model, pools: (model, pools)):
    """Geweke's test, as in `joint.py`. Give the largest |z|, and the share that moved."""
    model, guide, pools, points, states, shapes, periodograms = joint_setting(size)
    model, pools = spoil(model, pools)
    rng, work, trace = np.random.default_rng(1), empty_workspace(model), empty_trace(size, model)
    after, pair, menus = states.copy(), np.zeros(2, STATE), np.array([kinds])
    sweeps, noises = 33, len(model.background.terms) + 4  # odd, or sure switches would undo it all
    for row, periodogram in enumerate(periodograms):
        pair[0] = states[row]
        model.powers[:] = periodogram
        work.points[: twin.ROOM] = points[row]
        uniforms = rng.random((sweeps, 1, DRAWS_PER_MOVE))
        normals = rng.standard_normal((sweeps, 1, noises))
        rows = np.r_[[moves.NONE] * (sweeps - 1), row]
        advance(pair, model, guide, *pools, work, menus, uniforms, normals, trace, rows)
        after[row] = pair[0]
    cosines, rotated = np.split(trace.background[None], [model.background.cosines], axis=-1)
    bells = rotated @ model.background.rotation
    moved = FeatureSums(trace.features[None], cosines, bells, trace.pacf[None])
    old = joint_statistics(points, states, shapes, model.angles[2], periodograms)
    new = joint_statistics(trace.points, after, moved, model.angles[2], periodograms)
    change = np.where(np.abs(new - old) > 1e-4, new - old, 0)
    z = change.sum(axis=1) / np.sqrt((change**2).sum(axis=1) + 1e-300)
    return np.abs(z).max(), change.any(axis=0).mean()


@pytest.mark.parametrize("size", [4000, pytest.param(30_000, marks=pytest.mark.study)])
@pytest.mark.parametrize("move", MOVES)
def test_each_move_keeps_the_joint_law(move, size):
    z, moved = joint_test(MOVES[move], size)
    assert moved > 0.2
    assert z < Z_LIMIT


def test_the_joint_test_notices_a_wrong_ratio():
    def wrong_pool(model, pools):
        return model, [pool._replace(densities=0.25 * pool.densities) for pool in pools]

    def wrong_orders(model, pool):
        logs = model.law.order_logs + 0.3 * np.arange(5)
        return model._replace(law=model.law._replace(order_logs=logs)), pool

    assert joint_test(MOVES["birth and death"], 4000, wrong_pool)[0] > Z_LIMIT
    assert joint_test(MOVES["trade"], 4000, wrong_pool)[0] > Z_LIMIT
    assert joint_test(MOVES["reorder"], 4000, wrong_orders)[0] > Z_LIMIT


def test_the_posterior_agrees_with_importance_sampling():
    x, rng = ARMA(ar=[0.4]).simulate(21, rng=21), np.random.default_rng(0)
    post = spectral.fit(x, prior=PRIOR, ar_order=0, calibrate=False, draws=2000, rng=1)
    shapes = twin.prior_draws(small_model(21), 40_000, rng)[2](post.frequencies)[0]
    # The level has a flat prior, so each shape may take its own from its conditional posterior.
    ratios = spectral.periodogram(x).density[1:] / shapes
    levels = ratios.sum(axis=1) / rng.standard_gamma(10, len(shapes))
    weights = -np.log(shapes).sum(axis=1) - 10 * np.log(ratios.sum(axis=1))
    twins.assert_same_law(post, levels[:, None] * shapes, weights)


def test_laplaces_method_gives_a_lines_evidence():
    n, noise = 200, Autoregression(np.empty(0))
    time = np.arange(n) - (n - 1) / 2
    x = 0.8 * np.cos(1.3 * time + 1) + ARMA().simulate(n, rng=1)
    x -= x.mean()
    lines = Lines(np.array([[0.4, -0.6, 1.3]]))
    for _ in range(3):
        lines = refine(x, lines, noise)
    best = np.sum((x - lines.signal(n)) ** 2)
    axes = lines.estimates[0] + np.linspace(-5, 5, 41)[:, None] * lines.errors[0]
    a, b, frequency = np.meshgrid(*axes.T, indexing="ij", sparse=True)
    phases = frequency[..., None] * time
    waves = a[..., None] * np.cos(phases) + b[..., None] * np.sin(phases)
    likelihood = np.exp((best - np.sum((x - waves) ** 2, axis=-1)) / 2)
    # 0.3 lines, uniform on (0, π), with a uniform phase and a log-uniform amplitude.
    prior = 0.3 / np.pi / (2 * np.pi * (a * a + b * b) * np.log(1e4))
    integral = np.sum(likelihood * prior) * np.prod(axes[1] - axes[0])
    assert lines.log_occam_factor(np.arange(1)) == pytest.approx(np.log(integral), abs=0.15)


@pytest.mark.study
def test_a_lines_probability_agrees_with_importance_sampling(monkeypatch):
    n, rng, posed = 40, np.random.default_rng(0), []
    x = 1.3 * np.cos(1.3 * np.arange(n)) + ARMA().simulate(n, rng=40)
    x = (x - x.mean()) / x.std()
    # The search would pass over so faint a line.
    guess = refine(x, Lines(np.array([[0.7, 0.2, 1.3]])), Autoregression(np.empty(0), 0.5))
    monkeypatch.setattr(spectral.fitting.preparation, "find_lines", lambda *_: guess)

    class Watched(FeatureSum):
        def sampler(self, problem):
            posed.append(problem.likelihood)
            return super().sampler(problem)

    post = spectral.fit(x, prior=Watched(), calibrate=False, draws=4000, rng=1)
    likelihood = posed[0]
    logs = twin.prior_draws(make_model(likelihood), 150_000, rng)[2].logs(likelihood.frequencies)[0]
    evidence = []
    for powers, weights in zip(likelihood.powers, likelihood.weights, strict=True):
        # The level is integrated out under its prior, which is flat in its logarithm.
        total = weights.sum()
        terms = -logs @ weights - total * np.log(np.exp(-logs) @ powers) + special.gammaln(total)
        evidence.append(special.logsumexp(terms))
    expected = special.expit(evidence[0] + likelihood.line_log_odds[0] - evidence[1])
    assert 0.1 < expected < 0.9
    assert post.sinusoids()["probability"][0] == pytest.approx(expected, abs=0.06)


def dense_precision(likelihood, density, n):
    """That of a series whose whitened inner Fourier coefficients are independent."""
    whitening = np.array([likelihood.model.whiten(column) for column in np.eye(n)]).T
    rows, radians = twins.inner_rows(n)
    ratio = density(radians) / likelihood.model.spectral_density(radians)
    return whitening.T @ rows.T @ np.diag(1 / ratio) @ rows @ whitening, np.log(ratio).sum()


@pytest.fixture
def no_dominant_bins(monkeypatch):
    monkeypatch.setattr(spectral.likelihoods.whitened, "DOMINANT_SHARE", 1)


def test_dominant_bins_keep_the_variance_that_whitening_would_lose():
    time = np.arange(1000)
    x = 10 * np.exp(-time / 200) * np.sin(0.1 * np.pi * time) + ARMA(sd=0.1).simulate(1000, rng=1)
    likelihood = WhitenedLikelihood(x - x.mean(), fit_pilot(x).pacf)
    assert 0.5 < 4 * np.pi / 1000 * likelihood.powers[0].sum() / x.var() < 1.1


@pytest.mark.parametrize("n", [30, 31])
def test_the_likelihood_is_the_dense_one(n, no_dominant_bins):
    x = ARMA(ar=[0.5]).simulate(n, rng=n)
    likelihood, gaps = WhitenedLikelihood(x, np.array([0.6, -0.5])), []
    for process in (ARMA(), ARMA(ar=[0.8], sd=2), ARMA(ma=[0.7, 0.2])):
        precision, determinant = dense_precision(likelihood, process.spectral_density, n)
        found = likelihood(np.log(process.spectral_density(likelihood.frequencies)))
        gaps.append(found + 0.5 * (x @ precision @ x + determinant))
    assert np.ptp(gaps) < 1e-9


def test_pooling_frequencies_hardly_moves_the_best_fit():
    process, n = ARMA(ar=[1.6, -0.9], ma=[0.4]), 50_000
    x = process.simulate(n, rng=1)
    likelihood = WhitenedLikelihood(
        x, Autoregression.from_covariances(process.autocovariance(9)).pacf
    )
    assert len(likelihood.counts) < 400 and likelihood.counts.sum() == (n - 1) // 2

    def best(log_likelihood):
        shifts = np.array([-0.002, 0, 0.002])
        values = [log_likelihood(ARMA(ar=[1.6 + shift, -0.9], ma=[0.4])) for shift in shifts]
        curvature, slope, _ = np.polyfit(shifts, values, 2)
        return -slope / (2 * curvature), (-2 * curvature) ** -0.5

    pooled = best(lambda f: likelihood(np.log(f.spectral_density(likelihood.frequencies))))
    whole = best(lambda f: spectral.corrected_log_likelihood(x, f, process))
    assert abs(pooled[0] - whole[0]) < 0.25 * whole[1]
    assert pooled[1] == pytest.approx(whole[1], rel=0.02)


def test_missing_values_have_the_dense_conditional_law(no_dominant_bins):
    n, missing, rng = 30, np.array([1, 7, 8, 9, 28]), np.random.default_rng(1)
    x, pacf, process = rng.standard_normal(n), np.array([0.6, -0.5]), ARMA(ar=[0.4], ma=[0.5])
    gaps = describe_gaps(x, missing, np.ones(1), np.ones(n), Autoregression(pacf))
    likelihood, draws = WhitenedLikelihood(x, pacf, gaps=gaps).for_chains(1), []
    for _ in range(6000):
        likelihood.redraw_missing(process.spectral_density(likelihood.frequencies), rng)
        draws.append(likelihood._filled[missing])
    precision = dense_precision(likelihood, process.spectral_density, n)[0]
    own, seen = precision[np.ix_(missing, missing)], np.setdiff1d(range(n), missing)
    mean = -np.linalg.solve(own, precision[np.ix_(missing, seen)] @ x[seen])
    standardised = (draws - mean) @ np.linalg.cholesky(own)
    np.testing.assert_allclose(standardised.mean(axis=0), 0, atol=0.06)
    np.testing.assert_allclose(np.cov(standardised.T), np.eye(5), atol=0.08)


@pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")
@pytest.mark.parametrize("runs", [12, pytest.param(60, marks=pytest.mark.study)])
def test_bands_cover_random_power_laws_with_a_bump(runs):
    def trial(rng):
        slope, centre, height = rng.uniform([0.5, 0.3, 1], [2, 2, 2])
        truth = spectral.GaussianProcess(
            lambda at: np.exp(height / (1 + ((at - centre) / 0.1) ** 4)) / (0.02 + at) ** slope
        )
        post = spectral.fit(truth.simulate(600, rng=rng), **QUICK | {"rng": rng})
        (lower, upper), true = post.band(), truth.spectral_density(post.frequencies)
        return np.mean((lower < true) & (true < upper))

    covered = spectral.monte_carlo(trial, runs, rng=2)
    assert abs(covered.mean() - 0.9) < 3 * covered.std() / np.sqrt(runs) + 0.02


def test_a_filters_wiggles_do_not_become_peaks():
    noise = np.random.default_rng(1).standard_normal(1000)
    x = signal.sosfilt(signal.butter(6, 0.2, output="sos"), noise) + 1e-3 * noise[::-1]
    post = spectral.fit(x, **QUICK)
    assert post.peaks()["probability"].max() < 0.9 or post.peaks().empty
    assert post.power().median == pytest.approx(x.var(), rel=0.15)


def test_a_fit_takes_dates_gaps_and_lines_and_is_saved_and_checked(tmp_path):
    process, time = ARMA(ar=[1.2, -0.8]), np.arange(400)
    values = process.simulate(400, rng=2) + 5 * np.sin(2 * np.pi * time / 3)
    x = pd.Series(values, pd.date_range("1980", periods=400, freq="MS")).mask(time % 50 // 5 == 4)
    post = spectral.fit(x, rng=1)  # with the gaps, a quick run has too few effective draws
    assert post.amplitude(4).median == pytest.approx(5, abs=0.2)
    assert post.peak((1, 2)).median == pytest.approx(1.58, abs=0.08)
    assert post.check(x, rng=1).passed
    np.testing.assert_array_equal(spectral.fit(x, threads=1, rng=1).median, post.median)
    np.testing.assert_allclose(spectral.fit(1e30 * x, rng=1).median, 1e60 * post.median, 1e-6)
    post.to_arviz().to_netcdf(tmp_path / "fit.nc")
    again = spectral.from_arviz(tmp_path / "fit.nc")
    np.testing.assert_allclose(again.density(), post.density(), rtol=1e-10)
    assert repr(again) == repr(post)


@pytest.mark.parametrize(
    "options", [{"taper": "hann"}, {"ar_order": 0}, {"working_model": ARMA(ar=[0.5])}]
)
def test_other_forms_of_the_likelihood_give_nearly_the_same_fit(options):
    x = ARMA(ar=[0.6], sd=3).simulate(800, rng=3)
    ratio = spectral.fit(x, **QUICK, **options).median / spectral.fit(x, **QUICK).median
    assert np.abs(np.log(ratio)).mean() < 0.12


class Flat(spectral.Likelihood):
    def __call__(self, log_density):
        return 0.0


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"delta": 0.5}, "no delta"), ({"likelihood": Flat}, "fused")],
)
def test_what_it_cannot_honour_is_refused(options, cause):
    with pytest.raises(ValueError, match=cause):
        spectral.fit(ARMA().simulate(50, rng=1), prior=PRIOR, **options)


def test_an_echo_is_not_left_as_seasonal_poles():
    echo = ARMA(ma=[0] * 30 + [0.4])
    # On this record every chain finds the poles first.
    post = spectral.fit(echo.simulate(1024, rng=12), rng=12)
    error = np.log(post.median / echo.spectral_density(post.frequencies))
    assert np.sqrt(np.mean(error**2)) < 0.15


@pytest.mark.parametrize(
    "season", [ARMA(ma=[0] * 70 + [0.4]), ARMA(ar=[0] * 167 + [-0.5])], ids=["echo", "week"]
)
def test_a_season_at_a_long_lag_is_found(season):
    post = spectral.fit(season.simulate(1200, rng=5), **QUICK)
    error = np.log(post.median / season.spectral_density(post.frequencies))
    assert np.sqrt(np.mean(error**2)) < 0.2  # a flat curve's is over 0.55


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.standard_normal(2000),
        lambda rng: rng.standard_t(2, 2000),
        lambda rng: 1.0 * (rng.random(2000) < 0.01),
        lambda rng: np.sin(rng.random() * np.arange(2000)) + rng.standard_normal(2000),
    ],
    ids=["normal", "outliers", "rare events", "a tone"],
)
def test_no_echo_is_found_where_there_is_none(draw):
    rng = np.random.default_rng(1)
    assert np.mean([last_echo(draw(rng)) > 0 for _ in range(100)]) <= 0.03


def test_the_trough_of_a_high_pass_filter_is_not_filled_by_leakage():
    sections = signal.butter(4, 0.01, "highpass", output="sos")
    x = signal.sosfilt(sections, ARMA(ar=[0.9]).simulate(9000, rng=1))[-3000:]
    likelihood = WhitenedLikelihood(x - x.mean(), fit_pilot(x).pacf)
    radians = likelihood.frequencies[:4]
    gain = np.abs(signal.freqz_sos(sections, radians)[1]) ** 2
    truth = gain * ARMA(ar=[0.9]).spectral_density(radians)
    assert likelihood.tapered[:4].all() and likelihood.tapered.sum() < 20
    assert 0.1 < likelihood.periodogram[:4].sum() / truth.sum() < 10
    assert spectral.periodogram(x).density[1:5].sum() / truth.sum() > 100


def test_an_ordinary_series_is_not_tapered():
    x = ARMA(ar=[1.6, -0.9], ma=[0.7]).simulate(100_000, rng=1)
    assert not WhitenedLikelihood(x, fit_pilot(x).pacf).tapered.any()
