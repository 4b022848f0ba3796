"""The posterior of a spectral matrix: its parts against dense twins, and the whole call."""

import pickle
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import signal, stats

import spectral
from spectral import cross
from spectral.features.sampler import FeatureSampler
from spectral.features.state import empty_trace
from spectral.model.sampler import Problem
from spectral.multivariate import atoms, moves
from spectral.multivariate.equation import Equation
from spectral.multivariate.likelihood import CrossLikelihood
from spectral.multivariate.missing import RIDGE, MissingValues
from spectral.multivariate.regression import FIRST_TAP
from spectral.multivariate.sampler import design_for
from spectral.series.several import read_channels

QUICK = {"chains": 2, "draws": 100, "rng": 1}
CHAIN = spectral.VARMA(ar=[[[0.5, 0, 0], [0.9, 0.3, 0], [0, -0.9, 0.3]]])
X = CHAIN.simulate(600, rng=1)
FRAME = pd.DataFrame(X, pd.date_range("1970", periods=600, freq="MS"), ["a", "$b$", "c"])


@pytest.fixture(scope="module")
def mv():
    return spectral.fit_multivariate(FRAME, **QUICK)


def likelihood_of(x):
    records = read_channels(x, "constant")
    return CrossLikelihood(records, records.values, np.empty(0), 0, np.random.default_rng(0))


def run_equation(likelihood, design, draws, rounds):
    noise = likelihood.noises[2]
    sampler = FeatureSampler(noise, Problem(noise, 1.0, None, 1, 1, np.random.default_rng(1)))
    equation = Equation(sampler.chains[0], design, noise.gain)
    found = np.full((draws, atoms.MOST_ATOMS, atoms.COLUMNS), -1.0)
    taps = np.zeros((draws, 2 * atoms.FAN_TAPS))
    trace = empty_trace(draws, sampler.model)
    equation.sample(sampler.plan(1.0, 1.0), np.array([1, rounds, 40]), trace, (found, taps))
    return equation, found, taps


def test_without_data_the_atoms_and_fans_follow_their_prior():
    likelihood = likelihood_of(X[:64])
    design = design_for(likelihood, 2)._replace(first_odds=0.4)
    design.products[:2] = design.products[:, :2] = 0
    found, taps = run_equation(likelihood, design, 8000, 2)[1:]
    counts = np.sum(found[..., atoms.SOURCE] == 1, axis=1)
    has_fan = taps[:, atoms.FAN_TAPS :].any(axis=1)
    j = np.arange(100)
    plain = stats.nbinom(0.4 / atoms.KINSHIP, 1 - atoms.KINSHIP).pmf(j)
    law = np.array([plain, plain * np.where(j, 1, 0.4)])
    law /= law.sum()
    assert np.mean((counts == 0) & ~has_fan) == pytest.approx(law[0, 0], abs=0.03)
    assert has_fan.mean() == pytest.approx(law[1].sum(), abs=0.03)
    assert counts.mean() == pytest.approx(np.sum(law * j), rel=0.2)
    steepnesses = found[found[..., atoms.SOURCE] >= 0, atoms.STEEPNESS]
    assert np.mean(steepnesses == 0) == pytest.approx(atoms.TAP_SHARE, abs=0.03)


def test_the_updated_factor_a_fans_odds_and_the_residual_match_dense_algebra():
    likelihood = likelihood_of(X)
    design = design_for(likelihood, 2)
    equation = run_equation(likelihood, design, 20, 2)[0]
    state = equation.regression

    def dense(slots):
        curves = atoms.joined(state.curves[slots])
        sources = state.terms[slots, atoms.SOURCE].astype(int)
        weighted = curves.conj() * state.weights
        products = likelihood.products[sources]
        precision = np.einsum("im,ijm,jm->ij", weighted, products[:, sources], curves).real
        sds = state.terms[slots, atoms.COEFFICIENT]
        precision += np.diag(sds**-2)
        pull = np.sum(weighted * products[:, 2], axis=1).real
        fit = pull @ np.linalg.solve(precision, pull) - np.linalg.slogdet(precision)[1]
        return precision, pull, fit / 2 - np.log(sds).sum()

    slots = state.order[: state.sizes.sum()].copy()
    precision, pull, _ = dense(slots)
    lower = np.tril(state.factor[: len(slots), : len(slots)])
    np.testing.assert_allclose(lower @ lower.T, precision, atol=1e-7)
    np.testing.assert_allclose(lower @ state.scores[: len(slots)], pull, atol=1e-7)
    row = np.vstack([-atoms.joined(state.transfers), np.ones(len(state.weights))])
    residual = np.einsum("am,abm,bm->m", row.conj(), likelihood.products, row).real
    np.testing.assert_allclose(equation.noise.likelihood.powers[0] * equation.gain, residual)

    others = np.r_[slots[slots < FIRST_TAP], FIRST_TAP + np.arange(7, 10)]
    state.terms[others[-3:], atoms.COEFFICIENT] = 0.3
    for rank, slot in enumerate(others):
        moves.append(slot, rank, design, state)
    moves._move_fan(1, len(others), np.empty((0, moves.DRAWS_PER_MOVE)), design, state)
    point = np.array([0.9, 0.6, 0.4, 0.3])
    sds = np.empty(atoms.FAN_TAPS)
    atoms.fill_fan(point, design.least_size, sds)
    own = FIRST_TAP + atoms.FAN_TAPS + np.flatnonzero(sds)
    state.terms[own, atoms.COEFFICIENT] = sds[sds > 0]
    prior = np.log(1 if state.kin[1] else design.first_odds)
    expected = dense(np.r_[others, own])[2] - dense(others)[2] + prior
    assert 2 < len(own) < atoms.FAN_TAPS
    assert moves._fan_log_odds(point, 1, design, state) == pytest.approx(expected)


def test_missing_values_have_their_conditional_normal_law():
    x = X[:64, :2].copy()
    x[[20, 21, 40], 0] = x[21, 1] = np.nan
    likelihood = likelihood_of(x)
    missing = MissingValues(likelihood)
    whitening = np.zeros((2, 2, len(likelihood.worth)), complex)
    whitening[0, 0] = 1
    whitening[1] = [
        -1.5 * np.exp(-1j * likelihood.bins.centres),
        2 + np.cos(likelihood.bins.centres),
    ]

    def whitened(filtered):
        transforms = np.fft.rfft(filtered[:, 0])[:, 1 : 1 + whitening.shape[-1]]
        errors = np.einsum("abj,bj->aj", whitening, transforms) * np.sqrt(2 / filtered.shape[-1])
        return np.r_[errors.real.ravel(), errors.imag.ravel()]

    effects = missing.effects.toarray().T.reshape(4, *likelihood.filtered.shape)
    design = np.array([whitened(effect) for effect in effects]).T
    covariance = np.linalg.inv(design.T @ design + RIDGE * np.eye(4))
    mean = -covariance @ design.T @ whitened(likelihood.filtered)
    rng = np.random.default_rng(3)
    drawn = [whitened(missing.redraw(whitening, rng) - likelihood.filtered) for _ in range(400)]
    changes = np.linalg.lstsq(design, np.transpose(drawn))[0].T
    standard = np.linalg.solve(np.linalg.cholesky(covariance), (changes - mean).T)
    np.testing.assert_allclose(standard.mean(axis=1), 0, atol=0.18)
    np.testing.assert_allclose(np.cov(standard), np.eye(4), atol=0.22)


def test_the_process_and_the_estimator_follow_scipy():
    process = spectral.VARMA(CHAIN.ar, [0.3 * np.eye(3, k=1)], np.eye(3) + 0.5)
    x = process.simulate(2**16, rng=2)
    radians, csd = signal.csd(x[:, 0], x[:, 2], fs=2 * np.pi, nperseg=128, detrend=False)
    truth = process.spectral_density(radians[1:-1])
    scale = np.sqrt(truth[:, 0, 0] * truth[:, 2, 2]).real
    assert np.max(np.abs(csd[1:-1] / 2 - truth[:, 0, 2]) / scale) < 0.15
    radians, smoothed = cross.cross_periodogram(x, block=1024)
    np.testing.assert_allclose(smoothed, process.spectral_density(radians), rtol=0.15, atol=0.08)


def test_the_median_is_near_the_truth_in_scipys_units(mv):
    truth = CHAIN.spectral_density(mv.units.to_radians(mv.frequencies)) * 4 * np.pi / 12
    sizes = np.sqrt(np.einsum("jaa->ja", truth).real)
    assert np.mean(np.abs(mv.median - truth) / sizes[:, None] / sizes[..., None]) < 0.15


def test_draws_are_positive_definite_and_every_curve_follows_from_them(mv):
    at = [0, 0.7, 3.1, 6]
    draws = mv.density(at)
    assert draws.shape == (2, 100, 4, 3, 3)
    np.testing.assert_allclose(draws, draws.conj().swapaxes(3, 4))
    assert np.linalg.eigvalsh(draws).min() > 0
    np.testing.assert_allclose(mv["c"].density(at), draws[..., 2, 2].real)
    np.testing.assert_allclose(mv.coherence("c", 0).density(at), cross.coherence(draws, 2, 0))
    partial = cross.coherence(draws, 0, 1, partial=True)
    np.testing.assert_allclose(mv.partial_coherence(0, 1).density(at), partial)
    turns = np.exp(1j * mv.phase(1, 2).density(at))
    np.testing.assert_allclose(turns, draws[..., 1, 2] / np.abs(draws[..., 1, 2]))


def test_the_ends_of_a_chain_are_coherent_but_not_partially(mv):
    assert mv.coherence("a", "c").probability() == 1
    assert mv.partial_coherence("a", "c").probability() < 0.9
    assert not mv.partial_coherence("a", "c").band()[0].any()


def test_a_uniform_band_holds_its_share_of_the_curves(mv):
    for curve in (mv.coherence(0, 1), mv.phase(1, 2)):
        lower, upper = curve.band(0.4, uniform=True)
        inside = np.all((lower <= curve.density()) & (curve.density() <= upper), axis=-1)
        assert 0.4 <= inside.mean() < 0.7


def test_order_and_scale_change_nothing(mv):
    other = spectral.fit_multivariate(FRAME[["c", "a", "$b$"]] * [2.0**400, 2.0**-400, 8], **QUICK)
    np.testing.assert_allclose(other.coherence("a", "c").median, mv.coherence("a", "c").median)
    np.testing.assert_allclose(other["$b$"].median, 64 * mv["$b$"].median)


def test_a_long_delay_in_antiphase_with_gaps():
    source, noise = np.random.default_rng(4).normal(size=(2, 286))
    x = np.c_[source[30:], 0.4 * noise[30:] - source[:-30]]
    x[100:110, 0] = x[::25, 1] = np.nan
    fit = spectral.fit_multivariate(x, fs=10, **QUICK)
    assert fit.delay(0, 1).median == pytest.approx(3, abs=0.02)
    assert fit.coherence(0, 1).mean().median == pytest.approx(1 / 1.16, abs=0.05)
    phase = fit.phase(0, 1)
    lower, upper = phase.band()
    assert np.max(upper - lower) < 0.6 and np.abs(phase.median).max() <= np.pi
    assert phase.covers(np.pi - 6 * np.pi * fit.frequencies, 0.99).mean() > 0.9


def test_trials_share_one_rhythm_and_not_another():
    rng = np.random.default_rng(5)
    own = spectral.ARMA(ar=[1.6, -0.83], sd=0.3).simulate(5000, rng=rng)
    own = own.reshape(25, 2, 100).swapaxes(1, 2)
    shared = spectral.ARMA(ar=[-0.8, -0.8], sd=0.5).simulate(2500, rng=rng).reshape(25, 100, 1)
    trials = list(own + shared + rng.normal(size=(25, 100, 2)) + rng.normal(size=(25, 1, 2)))
    trials[3] = trials[3][:60]
    coherence = spectral.fit_multivariate(trials, **QUICK).coherence(0, 1)
    assert coherence.probability(1.9, 2.1, above=0.3) > 0.95
    assert coherence.probability(0.48, 0.52, above=0.2) < 0.05


def test_containers_are_read_alike():
    expected = read_channels(X, "constant").values
    labelled = xr.DataArray(X.T, dims=["channel", "time"])
    series = [FRAME[name] for name in FRAME]
    for x in (X.tolist(), list(X.T), X[None], FRAME[::-1], series, labelled, FRAME.to_xarray()):
        np.testing.assert_allclose(read_channels(x, "constant").values, expected)
    late = FRAME.drop(FRAME.index[50])
    late.iloc[:10, 1] = np.nan
    values = read_channels(late, "constant").values
    assert values.shape == (3, 1, 590) and np.isnan(values[:, 0, 40]).all()


@pytest.mark.parametrize(
    ("x", "message"),
    [
        (X[:, 0], "two or more channels"),
        (X.T, "transpose"),
        (X[:20], "too few times"),
        (FRAME.assign(d=3 - 2 * FRAME["c"]), "'c', 'd' are collinear: one is a copy"),
        (FRAME.assign(d=FRAME["a"] + FRAME["c"]), "'a', 'c', 'd' are collinear"),
        (FRAME.assign(d=FRAME["a"].shift(9)), "'a', 'd' are collinear.*delay"),
        (FRAME.assign(d=1.0), "channel 'd': x is constant"),
        (FRAME.set_axis(["a", "a", "c"], axis=1), "same name"),
        ([X[:, 0], X[1:, 1]], "unequal lengths, 600 and 599"),
        ([FRAME["a"], FRAME["c"].shift(1, "MS")], "dates of channels 'a' and 'c' do not align"),
        (pd.concat([FRAME["a"][:300], FRAME["c"][300:]], axis=1), "do not align"),
    ],
)
def test_bad_channels_are_refused_with_the_cause(x, message):
    with pytest.raises(ValueError, match=message):
        spectral.fit_multivariate(x)


def test_a_fit_is_saved_and_pickled_whole(mv, tmp_path):
    mv.to_arviz().to_netcdf(tmp_path / "fit.nc")
    for other in (spectral.from_arviz(tmp_path / "fit.nc"), pickle.loads(pickle.dumps(mv))):
        np.testing.assert_array_equal(other.density([1, 2]), mv.density([1, 2]))
        assert repr(other) == repr(mv)
        assert not (other.delay(0, 1) - mv.delay(0, 1)).draws.any()
    np.testing.assert_array_equal(spectral.from_arviz(mv["c"].to_arviz()).median, mv["c"].median)


def test_a_file_from_before_fans_and_lines_opens():
    old = spectral.from_arviz(Path(__file__).parent / "stored/channels-without-lines.nc")
    np.testing.assert_allclose(
        old.median[5],
        [
            [(0.3698145783 + 0j), (0.0857360115 + 0.0983081129j)],
            [(0.0857360115 - 0.0983081129j), (0.0584989864 + 0j)],
        ],
    )
    assert old[0].sinusoids().empty and "Sinusoids" not in repr(old)


def test_the_check_catches_a_wrong_cross_spectrum(mv):
    assert mv.check(FRAME, replicates=100, rng=1).passed
    flipped = mv.check(X * [1, 1, -1], replicates=100, rng=1)
    assert not flipped.passed and flipped.channels["c"].passed
    assert "FAILS" in repr(flipped)


def test_the_plot_shows_the_whole_matrix(mv):
    panels = mv.plot(truth=CHAIN, partial=True)
    assert panels[0, 1].get_title() == "partial coherence²: a, $b$"
    np.testing.assert_allclose(panels[0, 1].lines[0].get_ydata(), mv.partial_coherence(0, 1).median)
    plt.close()


def test_chains_are_the_same_for_any_number_of_threads():
    one, two = (spectral.fit_multivariate(X[:80, :2], threads=t, **QUICK) for t in (1, 2))
    np.testing.assert_array_equal(one.density([1]), two.density([1]))


@pytest.mark.study
def test_bands_cover_and_independent_pairs_raise_no_alarm():
    process = spectral.VARMA(
        ar=[[[0.6, 0.2], [-0.5, 0.3]]], innovations=spectral.innovations.cantor
    )
    covered = []
    alarms = 0
    for seed in range(12):
        fit = spectral.fit_multivariate(process.simulate(400, rng=seed), **QUICK)
        truth = process.spectral_density(fit.frequencies)
        lower, upper = fit.coherence(0, 1).band()
        true = cross.coherence(truth, 0, 1)
        phase = fit.phase(0, 1).covers(np.angle(truth[:, 0, 1]))
        covered.append([np.mean((lower <= true) & (true <= upper)), phase.mean()])
        pair = spectral.VARMA(ar=[0.9 * np.eye(2)]).simulate(400, rng=seed)
        alarms += spectral.fit_multivariate(pair, **QUICK).coherence(0, 1).probability() > 0.95
    assert np.mean(covered, axis=0).min() > 0.78
    assert alarms <= 1
