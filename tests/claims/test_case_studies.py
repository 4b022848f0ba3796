"""The answers of the three case studies, on other seeds than the chapters'."""

import numpy as np
import pandas as pd
import pytest

import spectral
from spectral import datasets

pytestmark = pytest.mark.study


def remove_parabola(values):
    time, seen = np.arange(len(values)), ~np.isnan(values)
    return values - np.polynomial.Polynomial.fit(time[seen], values[seen], 2)(time)


CARBON = {"fs": "year", "detrend": remove_parabola}
HARMONICS = [1, 2, 3, 4]


def peak_chance(post):
    periods = 1 / post.frequencies[post.density().argmax(axis=-1)]
    return np.mean((periods > 2) & (periods < 7))


def hump(record):
    frequencies, power = spectral.periodogram(record)
    slow = (frequencies > 0) & (frequencies < 1 / 7)
    return power[(frequencies >= 1 / 7) & (frequencies <= 1 / 2)].mean() / power[slow].mean()


@pytest.mark.parametrize("seed", [11, 12])
def test_only_the_polynomial_needs_averages_to_see_the_peak_of_el_nino(seed):
    sea = datasets.el_nino()
    anomaly = sea - sea.groupby(sea.index.month).transform("mean")
    default, default_halves, bernstein, bernstein_halves = (
        spectral.fit(x, detrend="linear", prior=prior, rng=seed)
        for prior in (None, spectral.BernsteinDirichlet())
        for x in (anomaly, anomaly.resample("6MS").mean())
    )
    assert 0.65 < peak_chance(default) < 0.85
    assert peak_chance(default_halves) == pytest.approx(peak_chance(default), abs=0.2)
    assert peak_chance(bernstein) < 0.25 and peak_chance(bernstein_halves) > 0.85
    assert default.period().median == pytest.approx(4.7, abs=0.3)
    checks = [post.check(anomaly, rng=seed) for post in (default, bernstein)]
    for check in checks:  # the variance follows the calendar, and nothing else is amiss
        assert [name for name, p in check.p_values.items() if p < 0.05] == ["change"]
    assert checks[1].compare(hump).p_value < 0.05 < checks[0].compare(hump).p_value
    for post in (default, default_halves, bernstein, bernstein_halves):
        assert post.red_noise_excess(1 / 7, 1 / 2).interval()[0] > 1


def test_the_carbon_cycle_grew_under_either_prior():
    co2, widths = datasets.carbon_dioxide(), []
    for prior in (None, spectral.LogSpline()):
        first, last = (
            spectral.fit(block, lines=HARMONICS, prior=prior, draws=2000, rng=seed, **CARBON)
            for seed, block in enumerate([co2[:"1968"], co2["1991":]], 13)
        )
        growth = last.amplitude(1).draws / first.amplitude(1).draws
        low, middle, high = np.quantile(growth, [0.05, 0.5, 0.95])
        assert 1.05 < low < 1.2 < high < 1.3 and middle == pytest.approx(1.19, abs=0.01)
        widths.append(high - low)
    assert 0.6 < widths[0] / widths[1] < 1


def test_a_smooth_fit_is_too_sure_of_the_carbon_cycle_which_came_earlier():
    co2 = datasets.carbon_dioxide()
    default = spectral.fit(co2, lines=HARMONICS, draws=4000, rng=15, **CARBON)
    smooth = spectral.fit(co2, prior=spectral.LogSpline(), rng=15, **CARBON)
    assert 1.7 < default.amplitude(1).draws.std() / smooth.amplitude(1).draws.std() < 2.6
    assert default.amplitude(4).interval()[0] > 0.03
    assert 364.9 < 365.2425 * smooth.period().interval()[1] < 365.2


@pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")  # the chains mix slowly
def test_the_ice_ages_changed_more_surely_than_the_surface_says():
    stack, times = datasets.ice_ages(), np.arange(-5320, 1, 5)
    ice = pd.Series(np.interp(-times, stack.index, stack), times)
    ice -= np.polynomial.Polynomial.fit(times, ice, 3)(times)
    epochs, slow, fast = (ice.loc[-2600:-1200], ice.loc[-800:]), (1 / 140, 1 / 70), (0.02, 0.03)
    early, late = (spectral.local_autocorrelation(x, lag=8).confidence_interval() for x in epochs)
    assert late[1] < 0 < early[0]
    before, after = (spectral.fit(x, fs="kyr", rng=seed) for seed, x in enumerate(epochs, 16))
    assert before.period().median == pytest.approx(41, abs=0.5)
    assert after.period(between=(1 / 200, 1 / 55)).median == pytest.approx(100, abs=10)
    for post in (before, after):
        assert post.amplitude(1 / 41).probability > 0.9
        assert post.amplitude(1 / 41).median == pytest.approx(0.25, abs=0.05)
    whole = spectral.fit(ice, fs="kyr", rng=19)
    clear = whole.peaks().query("probability >= 0.9")
    assert sorted(clear["period"]) == pytest.approx([23, 41, 100], rel=0.05)
    assert whole.amplitude(1 / 41).probability < 0.1
    assert 7 < after.power(*slow).median / before.power(*slow).median < 14
    tv = spectral.fit_time_varying(ice, fs="kyr", window=80, rng=18)
    early, late = np.searchsorted(tv.times, [-1900, -400])
    balance = tv.power(*slow).density() / tv.power(*fast).density()
    low, high = np.quantile(balance[..., late] / balance[..., early], [0.05, 0.95])
    assert low < 1.5 and high > 4
