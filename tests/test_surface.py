"""`fit_time_varying` on the changes that people meet."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import signal

import spectral
from spectral import ARMA, TimeVaryingARMA, innovations

AR4 = ARMA(ar=[0.9, -0.9, 0.9, -0.9])
MOVING = TimeVaryingARMA(ma=[lambda u: 1.1 * np.cos(1.5 - np.cos(4 * np.pi * u))])
QUICK = {"draws": 100, "chains": 2, "rng": 1}
TIME = np.arange(1000)
NOISE = np.random.default_rng(0).standard_normal(1000)
# These short runs are judged by their answers.
pytestmark = pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")


def test_the_level_of_white_noise_is_as_uncertain_as_its_variance():
    for noise, kurtosis in [(innovations.gaussian, 0), (innovations.gamma(2), 3)]:
        tv = spectral.fit_time_varying(
            ARMA(innovations=noise).simulate(4000, rng=3), draws=200, rng=1
        )
        level = np.log(tv.density()).mean(axis=(2, 3))
        assert level.std() == pytest.approx(np.sqrt((2 + kurtosis) / 4000), rel=0.2)


@pytest.mark.parametrize("missing", [0, 0.2])
def test_the_surface_finds_a_changing_moving_average(missing):
    def trial(rng):
        x = MOVING.simulate(1152, rng=rng)
        x[1:-1][rng.random(1150) < missing] = np.nan
        tv = spectral.fit_time_varying(x, draws=60, chains=2, rng=rng)
        truth = np.array(
            [MOVING.spectral_density(u, tv.frequencies) for u in (tv.times + 1) / 1152]
        )
        (lower, upper), inner = tv.band(), np.s_[10:82, 6:44]
        return np.mean(np.log(tv.median / truth)[inner] ** 2), np.mean(
            ((lower < truth) & (truth < upper))[inner]
        )

    error, coverage = spectral.monte_carlo(trial, 4, rng=9).mean(axis=0)
    assert error < (0.11 if missing else 0.078)
    assert 0.8 < coverage < 0.98


@cache
def dated_fit():
    x = spectral.table_one_process(0.1).simulate(1000, rng=4)
    x = pd.Series(x, pd.date_range("2020-01-01", periods=1000, tz="Europe/Paris"))
    return x, spectral.fit_time_varying(x, draws=200, rng=1)


def test_slices_and_dates():
    x, tv = dated_fit()
    assert tv.median.shape == (len(tv.times), len(tv.frequencies))
    assert list(tv.dates[[0, -1]]) == list(x.index[[0, -1]])
    np.testing.assert_allclose(tv.at_time(tv.times[30]).median, tv.median[30])
    np.testing.assert_allclose(tv.at_time("2020-02-01").median, tv.at_time(31).median)
    np.testing.assert_allclose(
        tv.at_frequency(tv.frequencies[5]).band(), np.array(tv.band())[..., 5]
    )
    assert tv.plot(Figure().subplots()).get_ylabel() == "frequency (cycles per day)"
    assert tv.at_frequency(0.1).plot(Figure().subplots()).get_xlabel() == "date"
    np.testing.assert_allclose(
        tv.at_time(x.index[200].tz_convert("UTC")).median, tv.at_time(200).median
    )
    with pytest.raises(ValueError, match="one time"):
        tv.at_time([1, 2])
    with pytest.raises(ValueError, match="within the record"):
        tv.at_time("2030")


def test_the_surface_agrees_with_empirical_likelihood():
    x, tv = dated_fit()
    np.testing.assert_allclose(
        tv.autocorrelation().interval(),
        spectral.local_autocorrelation(x).confidence_interval(0.9),
        atol=0.06,
    )
    assert np.mean(tv.median) * tv.units.nyquist == pytest.approx(x.var(), rel=0.1)
    assert "the spectrum changes" in repr(tv)


@pytest.mark.parametrize(
    ("x", "options", "cause"),
    [
        (np.arange(50) % 7, {}, "too few"),
        (np.sin(np.arange(200)), {}, "predicted from its past"),
        (AR4.simulate(200, rng=1), {"window": 60}, "window"),
        (AR4.simulate(200, rng=1), {"window": 21}, "even"),
    ],
)
def test_unusable_input_to_the_surface_is_refused(x, options, cause):
    with pytest.raises(ValueError, match=cause):
        spectral.fit_time_varying(x, **options)


def test_a_burst_in_one_band_is_not_shrunk_away():
    burst = spectral.GaussianProcess(lambda f: (1 + 8 * np.exp(-((f - 2) ** 2) / 0.05)) / 2 / np.pi)
    x = np.random.default_rng(7).standard_normal(4000)
    x[2000:2300] = burst.simulate(300, rng=8)
    density = spectral.fit_time_varying(x, draws=100, rng=1).density([1.0, 2.0], [800, 2150])
    (quiet, before), (beside, during) = 2 * np.pi * np.median(density, axis=(0, 1))
    assert 4.5 < during < 18
    np.testing.assert_allclose([quiet, before, beside], 1, atol=0.3)


@pytest.mark.parametrize(
    ("wave", "frequency"),
    [
        (10 * np.sin(2 * np.pi * TIME / 12.3), 2 * np.pi / 12.3),
        (100 * np.sin(2.9 * TIME + 1), 2.9),
        (3 * (-1.0) ** TIME, np.pi),
    ],
    ids=["strong", "overwhelming", "alternating"],
)
def test_a_steady_sinusoid_keeps_its_power_over_changing_noise(wave, frequency, tmp_path):
    sd = np.where(TIME < 600, 0.1, 1)
    tv = spectral.fit_time_varying(wave + sd * NOISE, **QUICK)
    power = tv.power().median - wave.var()
    assert power[:55] == pytest.approx(0.01, abs=0.005 * wave.var())
    assert power[62:] == pytest.approx(1, abs=0.2 + 0.005 * wave.var())
    assert 2 * np.pi * np.median(tv.median[:55]) == pytest.approx(0.01, rel=0.2)
    assert tv.sinusoids()["frequency"].item() == pytest.approx(frequency, abs=1e-4)
    assert tv.autocorrelation(calibrate=False).median == pytest.approx(np.cos(frequency), abs=0.05)
    tv.to_arviz().to_netcdf(tmp_path / "fit.nc")
    again = spectral.from_arviz(tmp_path / "fit.nc")
    assert repr(again) == repr(tv) and "Sinusoid 1" in repr(tv) and "Change 1" in repr(tv)
    np.testing.assert_allclose(again.power().median, tv.power().median)


def test_a_tone_that_starts_halfway_has_no_power_before():
    tv = spectral.fit_time_varying(10 * np.sin(TIME) * (TIME > 500) + NOISE, **QUICK)
    assert tv.sinusoids().empty
    assert tv.power().median[:40] == pytest.approx(1, rel=0.25)
    assert tv.power().median[55:] == pytest.approx(51, rel=0.5)


def test_a_cycle_that_grows_with_its_noise_is_no_steady_sinusoid():
    growth = 1 + 3 * TIME / 1000
    tv = spectral.fit_time_varying(
        growth * (0.6 * np.sin(TIME) + NOISE) - 0.3 * np.sin(TIME), **QUICK
    )
    assert tv.sinusoids().empty


def test_the_interval_for_a_change_holds_its_time():
    def trial(rng):
        start = rng.integers(200, 400)
        before = ARMA(ar=[0.6], sd=rng.choice([0.1, 1, 30])).simulate(start, rng=rng)
        x = np.r_[before, ARMA(ar=[-0.4]).simulate(600 - start, rng=rng)]
        changes = spectral.fit_time_varying(x, **QUICK).changes()
        holds = (changes["low"] < start - 0.5) & (start - 0.5 < changes["high"])
        return holds.any(), len(changes), (changes["high"] - changes["low"]).min()

    holds, count, length = spectral.monte_carlo(trial, 10, rng=1).T
    assert holds.sum() >= 7 and count.mean() < 1.3 and np.median(length) < 15


def test_a_change_has_a_date_and_a_smooth_drift_has_none():
    dates = pd.date_range("2020-01-01", periods=1000, tz="Asia/Tokyo")
    tv = spectral.fit_time_varying(pd.Series(NOISE * np.where(TIME < 366, 1, 20), dates), **QUICK)
    assert abs(tv.changes()["time"].item() - dates[366]) < pd.Timedelta(days=3)
    assert tv.summary().rows["Change 1"].startswith(("at 2020-12-3", "at 2021-01-0"))
    assert spectral.fit_time_varying(NOISE * np.exp(TIME / 500), **QUICK).changes().empty


def test_an_earthquake_has_a_sharp_onset_and_leaves_the_quiet_stretches_alone():
    rng = np.random.default_rng(2)
    age = np.arange(2000) - 500
    quiet = ARMA(ar=[0.99]).simulate(2000, rng=rng)
    shaking = ARMA(ar=[1.6, -0.95], ma=[0.5]).simulate(2000, rng=rng)
    x = quiet + 20 * (age >= 0) * np.exp(-np.abs(age) / 120) * shaking
    tv = spectral.fit_time_varying(x, **QUICK)
    assert np.abs(tv.changes()["time"] - 499.5).min() < 3
    for start, end in [(0, 440), (1500, 2000)]:
        cycles, welch = signal.welch(x[start:end], nperseg=64)
        expected = np.trapezoid(welch[4:26], cycles[4:26])
        power = tv.power(*2 * np.pi * cycles[[4, 25]]).median
        within = (start <= tv.times) & (tv.times < end)
        assert power[within].mean() == pytest.approx(expected, rel=0.25)


def test_an_impact_is_dated_at_its_onset_and_not_as_it_dies_away():
    ringing = ARMA(ar=[1.2, -0.8]).simulate(1000, rng=5)
    x = NOISE + 10 * (TIME >= 400) * np.exp(-np.abs(TIME - 400) / 60) * ringing
    assert spectral.fit_time_varying(x, **QUICK).changes()["time"].item() == pytest.approx(
        400, abs=4
    )


@pytest.mark.parametrize(("n", "window", "start"), [(12_000, 2800, 6000), (300, 8, 4)])
def test_the_longest_and_shortest_windows_work(n, window, start):
    x = np.random.default_rng(n).standard_normal(n) * np.where(np.arange(n) < start, 30, 1)
    tv = spectral.fit_time_varying(x, window=window, draws=20, chains=1, rng=1)
    assert np.median(tv.at_time(n * 3 // 4).median) == pytest.approx(1 / (2 * np.pi), rel=0.3)


def test_a_sharp_chirp_keeps_its_height():
    chirp = TimeVaryingARMA(ar=[lambda u: 1.94 * np.cos(0.6 + 1.8 * u), -(0.97**2)])
    tv = spectral.fit_time_varying(chirp.simulate(1500, rng=1), **QUICK)
    u = np.linspace(0.1, 0.9, 9)
    tops = np.diagonal(tv.density(0.6 + 1.8 * u, 1500 * u - 1), axis1=2, axis2=3)
    ratios = np.median(tops, axis=(0, 1)) / chirp.spectral_density(u, 0.6 + 1.8 * u)
    assert 0.55 < np.median(ratios) < 1.8  # the windows' blur alone would leave a third


@pytest.mark.parametrize(
    "x",
    [
        NOISE[:64],
        np.r_[NOISE[:300], np.zeros(200), NOISE[300:600]],
        1.0 * (NOISE > 2),
        1e-40 * NOISE,
    ],
    ids=["shortest", "silence", "rare events", "tiny"],
)
def test_awkward_records_keep_their_variance(x):
    power = spectral.fit_time_varying(x, **QUICK).power().median
    assert 0.65 < power.mean() / x.var() < (1.8 if len(set(x)) == 2 else 1.35)
