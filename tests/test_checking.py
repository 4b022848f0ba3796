"""Model checks: against dense matrices and statsmodels, and by their rates of alarm."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import linalg, signal

import spectral
from spectral import ARMA, BernsteinDirichlet, TimeVaryingARMA, innovations
from spectral.checking.replicates import Laws, simulate
from spectral.checking.residuals import predictors, residuals, whiten

GRID = np.linspace(0, np.pi, 1025)
ONE = np.ones(1)
QUICK = {"draws": 100, "chains": 2}
PROCESS = ARMA(ar=[1.2, -0.6], ma=[0.5], sd=3)
STEEP = ARMA(ar=-np.poly([0.97] * 4)[1:])
DRIFTING = TimeVaryingARMA(ar=[lambda u: 1.6 * u - 0.8], sd=lambda u: 1 + 2 * u)


def logs_of(process):
    if isinstance(process, TimeVaryingARMA):
        return np.log(process.spectral_density(np.linspace(0, 1, 49)[:, None], GRID[::4]))
    return np.log(process.spectral_density(GRID))[None]


def with_gaps(x, share=0.15):
    gone = np.random.default_rng(len(x)).random(len(x)) < share
    gone[len(x) // 3 : len(x) // 3 + len(x) // 10] = True
    gone[[0, 1, -1]] = False, True, False
    return np.where(gone, np.nan, x)


def dense_whitening(process, x):
    seen = ~np.isnan(x)
    covariance = linalg.toeplitz(process.autocovariance(len(x)))[np.ix_(seen, seen)]
    return seen, linalg.inv(linalg.cholesky(covariance, lower=True))


@pytest.mark.parametrize("process", [PROCESS, ARMA(), ARMA(ma=[-0.9]), ARMA(ar=[0.95])])
@pytest.mark.parametrize("gaps", [False, True])
def test_whitening_is_the_inverse_cholesky_factor(process, gaps, monkeypatch):
    monkeypatch.setattr("spectral.checking.residuals.NEGLIGIBLE", 1e-18)
    x = process.simulate(300, rng=1)
    x = with_gaps(x) if gaps else x
    seen, inverse = dense_whitening(process, x)
    errors = whiten(x[None], predictors(logs_of(process), ONE, 300))[0]
    np.testing.assert_array_equal(np.isnan(errors), ~seen)
    np.testing.assert_allclose(errors[seen], inverse @ x[seen], atol=1e-7)


def test_whitening_agrees_with_statsmodels_kalman_filter():
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    x = with_gaps(PROCESS.simulate(400, rng=2), 0.35)
    peer = SARIMAX(x, order=(2, 0, 1)).filter([1.2, -0.6, 0.5, 9]).standardized_forecasts_error[0]
    errors, seen = whiten(x[None], predictors(logs_of(PROCESS), ONE, 400))[0], ~np.isnan(x)
    np.testing.assert_allclose(errors[seen], peer[seen], atol=0.01)


def test_mean_and_lines_go_by_generalised_least_squares(monkeypatch):
    monkeypatch.setattr("spectral.checking.residuals.NEGLIGIBLE", 1e-18)
    t = np.arange(200)
    design = np.column_stack([t**0, np.cos(0.7 * t), np.sin(0.7 * t), (-1) ** t])
    x = with_gaps(PROCESS.simulate(200, rng=3) + design @ [1e3, 50, -20, 9])
    seen, inverse = dense_whitening(PROCESS, x)
    left, right = inverse @ design[seen], inverse @ x[seen]
    errors = residuals(x[None], predictors(logs_of(PROCESS), ONE, 200), np.array([0.7, np.pi]))[0]
    np.testing.assert_allclose(errors[seen], right - left @ linalg.lstsq(left, right)[0], atol=1e-7)


def test_a_steep_series_gives_back_its_shocks_even_across_long_gaps():
    shocks = np.random.default_rng(4).normal(size=3000)
    x, shocks = signal.lfilter([1], STEEP.ar_polynomial, shocks)[1000:], shocks[1000:]
    x[500:900] = x[2] = np.nan
    errors = whiten(x[None], predictors(logs_of(ARMA()), STEEP.ar_polynomial, 2000))[0]
    clear = np.r_[7:500, 904:2000]
    np.testing.assert_allclose(errors[clear], shocks[clear], atol=1e-4)
    assert np.isnan(errors[:4]).all()
    assert np.abs(errors[np.r_[4:7, 900:904]]).max() < 4


def test_a_changing_autoregression_gives_back_its_shocks():
    shocks = np.random.default_rng(5).normal(size=DRIFTING.loadings(960).shape[1])
    x = DRIFTING.loadings(960) @ shocks
    errors = whiten(x[None], predictors(logs_of(DRIFTING), ONE, 960))[0]
    np.testing.assert_allclose(errors[1:], shocks[-959:], atol=0.03)


def test_replicates_have_the_covariances_of_their_law():
    # An MA(1) behind the AR filter as a prewhitener, and a line.
    count, lags = 3000, np.arange(20)
    law = logs_of(ARMA(ma=[0.5], sd=3)), PROCESS.ar_polynomial, np.array([[0.7, 30], [np.pi, 10]])
    laws = Laws(*(np.repeat(part[None], count, axis=0) for part in law))
    records = simulate(laws, 200, np.random.default_rng(6))
    expected = PROCESS.autocovariance(20) + 30 * np.cos(0.7 * lags) + 10 * (-1) ** lags
    found = [np.mean(records[:, lag:] * records[:, : 200 - lag]) for lag in lags]
    np.testing.assert_allclose(found, expected, atol=0.015 * expected[0])


def test_changing_replicates_have_the_covariances_of_the_process():
    count, n = 400, 600
    law = logs_of(DRIFTING), ONE, np.empty((0, 2))
    laws = Laws(*(np.repeat(part[None], count, axis=0) for part in law))
    records, loadings = simulate(laws, n, np.random.default_rng(7)), DRIFTING.loadings(n)
    exact, found = loadings @ loadings.T, records.T @ records / count
    sizes = np.diag(exact).reshape(12, -1).mean(axis=1)
    for lag in (0, 1, 2):
        errors = np.pad(np.diag(found - exact, lag), (0, lag)).reshape(12, -1).mean(axis=1)
        assert np.abs(errors / sizes).max() < 0.07


def seasonal(rng, n=360):
    t = np.arange(n)
    x = PROCESS.simulate(n, rng=rng) + 40 * np.sin(2 * np.pi * t / 12 + 1) + 0.3 * t + 1e3
    return pd.Series(x, pd.date_range("1990", periods=n, freq="MS"))


@pytest.fixture(scope="module")
def dated():
    x = seasonal(8).drop(pd.date_range("2001-03", periods=7, freq="MS"))
    return x, spectral.fit(x, detrend="linear", rng=1, **QUICK)


def test_dates_gaps_lines_and_a_trend(dated):
    x, post = dated
    check = post.check(x, rng=1)
    assert check.passed
    assert check.residuals.dropna().index.equals(x.index)
    assert check.residuals.isna().sum() == 7
    assert check.residuals.std() == pytest.approx(1, abs=0.08)
    shocks = signal.lfilter([1, -1.2, 0.6], [1, 0.5], PROCESS.simulate(360, rng=8))
    assert check.residuals.corr(pd.Series(shocks, check.residuals.index)) > 0.92
    replicates = check.replicates(50)
    assert replicates.isna().eq(check.series.isna(), axis=0).all(axis=None)
    assert replicates.var().mean() == pytest.approx(check.series.var(), rel=0.1)
    assert not post.check(x, detrend=False, rng=1).passed


def test_a_reopened_fit_gives_the_same_check(dated, tmp_path):
    x, post = dated
    post.to_arviz().to_netcdf(tmp_path / "fit.nc")
    assert repr(spectral.from_arviz(tmp_path / "fit.nc").check(x, rng=2)) == repr(
        post.check(x, rng=2)
    )


def test_a_fit_stored_in_format_one_can_be_checked():
    post = spectral.from_arviz(Path(__file__).parent / "stored/57b6974/format-1.nc")
    noise = 1e3 * post.power().median ** 0.5 * np.random.default_rng(9).normal(size=200)
    own = post.check(noise, detrend=False, rng=1).replicates(1)[0]
    assert not post.check(noise, detrend=False, rng=1).passed
    assert post.check(own, detrend=False, rng=2).p_values["spectrum"] > 0.01


def test_residuals_depend_on_neither_seed_nor_units(dated):
    x, post = dated
    plain = post.check(x.asfreq("MS").to_numpy(), replicates=100, rng=3).residuals
    np.testing.assert_allclose(plain, post.check(x, rng=4).residuals)


def test_compare_agrees_with_the_replicates_and_sees_skewness():
    x = ARMA(ar=[0.5]).simulate(300, rng=10)
    check = spectral.fit(np.exp(x), rng=1, **QUICK).check(np.exp(x), rng=1)
    skewness = check.compare(pd.Series.skew)
    np.testing.assert_allclose(skewness.replicated.draws, check.replicates(400).skew())
    assert skewness.p_value == pytest.approx(2 / 401)
    assert check.compare(lambda record: -record.skew()).p_value == skewness.p_value
    assert check.compare(pd.Series.var).p_value > 0.2


@pytest.mark.parametrize(
    ("name", "x", "options"),
    [
        ("spectrum", PROCESS.simulate(400, rng=11), {"ar_order": 1, "delta": 1}),
        ("correlation", ARMA(ar=[0] * 11 + [0.5]).simulate(400, rng=12), {"ar_order": 1}),
        ("spike", ARMA().simulate(400, rng=13) + 0.6 * np.sin(np.arange(400)), {"ar_order": 1}),
        ("change", DRIFTING.simulate(400, rng=14), {"ar_order": 1}),
    ],
)
def test_each_check_rejects_its_wrong_model(name, x, options):
    post = spectral.fit(x, prior=BernsteinDirichlet(max_order=2), rng=1, **options, **QUICK)
    check = post.check(x, rng=1)
    assert check.p_values[name] < 0.01
    assert not check.passed
    assert check.summary().rows[name.capitalize()].startswith("FAILS")


def low_pass(order):
    sections = signal.butter(order, 0.2, output="sos")
    return lambda shocks: signal.sosfilt(sections, shocks)


FILTERS = {
    "integrated": np.cumsum,
    "twice integrated": lambda shocks: shocks.cumsum().cumsum(),
    "four poles": lambda shocks: signal.lfilter([1], STEEP.ar_polynomial, shocks),
    "low-pass": low_pass(4),
    "sharp low-pass": low_pass(8),
}


# Under a filter with no noise floor the chains often reach their limit of work, and say so.
@pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")
@pytest.mark.parametrize("name", FILTERS)
def test_a_steep_fit_without_a_prewhitener_passes_its_record_and_fails_another(name):
    shocks = np.random.default_rng(19).normal(size=2000)
    x = FILTERS[name](shocks)[1000:]
    post = spectral.fit(x, rng=1, **QUICK)
    assert post.draws.prewhitener.shape[-1] == 1
    check = post.check(x, replicates=200, rng=1)
    assert check.passed
    assert check.residuals.std() == pytest.approx(1, abs=0.08)
    # The replicates are as smooth as the record, far down its spectrum.
    roughness = check.compare(lambda record: np.diff(record, 4).std())
    assert roughness.replicated.median == pytest.approx(roughness.observed, rel=0.1)
    echoed = FILTERS[name](shocks + 0.5 * np.roll(shocks, 5))[1000:]
    assert not post.check(echoed, replicates=200, rng=1).passed


def test_a_steep_fit_gives_back_the_shocks_beside_gaps():
    shocks = np.random.default_rng(20).normal(size=1600)
    x = FILTERS["four poles"](shocks)[1000:]
    post = spectral.fit(x, rng=1, **QUICK)
    x[[100, 101, 102, 300, 450]] = np.nan
    check = post.check(x, replicates=100, rng=1)
    assert check.passed
    assert check.residuals.corr(pd.Series(shocks[1000:])) > 0.95


def test_a_surface_accounts_for_the_change_that_a_stationary_fit_cannot():
    x = with_gaps(DRIFTING.simulate(600, rng=15), 0.03)
    check = spectral.fit_time_varying(x, rng=1, **QUICK).check(replicates=100, rng=1)
    assert check.passed
    assert check.residuals.std() == pytest.approx(1, abs=0.1)


def test_the_summary_points_to_an_outlier_and_the_plot_shows_the_test(dated):
    x, post = dated
    check = post.check(x.mask(x.index == "2005-06-01", 0), rng=1)
    assert "at 2005-0" in check.summary().rows["Residuals"]
    for result in (check, post.check(x, rng=1)):
        shading, record = (patch.get_data() for patch in result.plot()[0].patches)
        outside = (record.values > shading.values) | (record.values < shading.baseline)
        assert outside.any() == (result.p_values["spectrum"] < 0.05)
        plt.close()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, post: post.check(x.resample("QS").mean()), "4 values per year"),
        (lambda x, post: post.check(x, replicates=5), "replicates"),
        (lambda x, post: post.check(x[:5]), "too few"),
        (lambda x, post: post.check(x).compare(lambda s: s.to_numpy().sum()), "NaN"),
        (lambda x, post: post.check(x).compare(lambda s: s), "one finite number"),
        (lambda x, _: spectral.fit(x[:60], detrend=signal.detrend, **QUICK).check(x), "detrend="),
    ],
)
def test_refusals(dated, call, message):
    with pytest.raises(ValueError, match=message):
        call(*dated)


CASES = {
    "plain": (lambda rng: PROCESS.simulate(256, rng=rng), {}),
    "heavy tails": (
        lambda rng: ARMA(ar=[0.6], innovations=innovations.student_t(4)).simulate(256, rng=rng),
        {},
    ),
    "line and trend": (lambda rng: seasonal(rng, 240), {"detrend": "linear"}),
    "steep": (lambda rng: STEEP.simulate(400, rng=rng), {}),
    "prewhitened": (lambda rng: STEEP.simulate(400, rng=rng), {"prior": BernsteinDirichlet()}),
    "spline": (lambda rng: PROCESS.simulate(256, rng=rng), {"prior": spectral.LogSpline()}),
    "gaps": (lambda rng: with_gaps(ARMA(ar=[0.7]).simulate(200, rng=rng), 0.05), {}),
    "changing": (lambda rng: DRIFTING.simulate(400, rng=rng), None),
}


def fit_and_check(case, rng):
    record, options = CASES[case]
    x = record(rng)
    if options is None:
        fit = spectral.fit_time_varying(x, rng=rng, **QUICK)
        check = fit.check(replicates=100, rng=rng)
    else:
        fit = spectral.fit(x, rng=rng, **options, **QUICK)
        check = fit.check(x, replicates=100, rng=rng)
    return check.p_values | {"converged": fit.diagnostics.converged}


@pytest.mark.study
@pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")  # they are counted instead
@pytest.mark.parametrize("case", CASES)
def test_right_models_are_seldom_doubted(case):
    table = spectral.monte_carlo(lambda rng: fit_and_check(case, rng), 25, rng=16)
    assert table.pop("converged").mean() >= 0.9
    assert (table < 0.05).sum().max() <= 4  # a binomial(25, 0.05) exceeds 4 once in 140 times


@pytest.mark.study
def test_p_values_are_uniform_for_records_that_the_fit_has_not_seen():
    from scipy import stats

    post = spectral.fit(PROCESS.simulate(20_000, rng=17), rng=1, **QUICK)

    def fresh(rng):
        x = with_gaps(PROCESS.simulate(200, rng=rng))
        return post.check(x, replicates=100, rng=rng).p_values

    table = spectral.monte_carlo(fresh, 80, rng=18)
    for name in ("spectrum", "spike", "correlation"):
        assert stats.kstest(table[name], "uniform").pvalue > 0.005, name
