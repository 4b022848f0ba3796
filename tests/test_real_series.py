"""The default fit on series that are steep, spiky, trending or not Gaussian."""

from functools import partial

import numpy as np
import pytest
from scipy import signal

import spectral
from spectral import ARMA, BernsteinDirichlet, innovations

TIME = np.arange(720)
quick_fit = partial(spectral.fit, draws=200, rng=1)
BERNSTEIN = {"prior": BernsteinDirichlet()}
# On steep or rich records the default's chains can reach their limit of work, and say so.
may_not_converge = pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")


@pytest.mark.parametrize("options", [pytest.param({}, marks=may_not_converge), BERNSTEIN])
def test_a_spectrum_of_many_decades_does_not_leak(options):
    rng, lowpass = np.random.default_rng(1), signal.butter(6, 0.02, output="sos")
    x = 1e5 * signal.sosfilt(lowpass, rng.standard_normal(12_000))[-8192:] + rng.standard_normal(
        8192
    )
    post = quick_fit(x, **options)
    truth = (1 + 1e10 * np.abs(signal.sosfreqz(lowpass, post.frequencies)[1]) ** 2) / (2 * np.pi)
    assert np.mean(spectral.periodogram(x).density[2000:]) > 1000 / (2 * np.pi)
    assert np.quantile(np.abs(np.log(post.median / truth)), 0.95) < np.log(1.5)
    assert ("prewhitened" in post.summary().rows["Preparation"]) == (options is BERNSTEIN)
    assert len(post.frequencies) == 2048


def test_a_trend_and_lines_leave_the_continuum_alone():
    noise = ARMA(ar=[0.7], sd=0.3)
    x = noise.simulate(720, rng=2) + 1e-4 * (TIME + 300) ** 2
    x += 3 * np.sin(2 * np.pi * TIME / 12) + 0.8 * np.cos(4 * np.pi * TIME / 12)
    x[[3, 7, 71, 72, 73]] = np.nan
    post = quick_fit(x, fs=12)
    np.testing.assert_allclose(post.peaks(2)["frequency"], [1, 2], atol=0.003)
    assert post.power(0.9, 1.1).median == pytest.approx(4.5, rel=0.1)
    between = (post.frequencies > 1.1) & (post.frequencies < 1.9)
    truth = noise.spectral_density(2 * np.pi * post.frequencies / 12) * np.pi / 3
    assert np.abs(np.log(post.median / truth)[between]).max() < np.log(2)
    assert "does not look stationary" in post.summary().rows["Caution"]


@pytest.mark.study
def test_a_faint_line_is_found_with_an_honest_interval():
    def trial(rng):
        x = 0.7 * np.sin(1.1 * TIME + rng.uniform(0, 6)) + ARMA(ar=[0.4]).simulate(720, rng=rng)
        low, high = spectral.fit(x, draws=50, chains=2, rng=rng).peak().interval()
        return {"width": high - low, "covers": low < 1.1 < high}

    table = spectral.monte_carlo(trial, 40, rng=1)
    assert table["covers"].mean() >= 0.75
    # The interval is wider where the line may be a narrow peak, but within a Fourier step.
    assert table["width"].median() < 0.002
    assert table["width"].max() < 2 * np.pi / 720


@pytest.mark.parametrize("detrend", ["linear", signal.detrend])
def test_detrending_removes_a_straight_line(detrend):
    x = ARMA(ar=[0.5]).simulate(720, rng=3)
    post = quick_fit(x + 0.1 * TIME, detrend=detrend)
    np.testing.assert_allclose(post.median, quick_fit(signal.detrend(x)).median, rtol=0.05)
    assert "Caution" not in post.summary().rows


@pytest.mark.parametrize(
    ("change", "sign"),
    [
        (np.cumsum, "level"),
        (lambda e: e * np.where(TIME < 360, 1, 3), "variance"),
        (lambda e: e + np.where(TIME < 360, 0.8, -0.8) * np.roll(e, 1), "autocorrelation"),
    ],
)
def test_the_summary_names_what_changes(change, sign):
    assert (
        sign
        in quick_fit(change(np.random.default_rng(4).standard_normal(720)))
        .summary()
        .rows["Caution"]
    )


# The default's width at one frequency also depends on which features it sees, so take its level.
@pytest.mark.parametrize(("options", "at"), [({}, None), (BERNSTEIN | {"ar_order": 1}, [1.5])])
def test_a_taper_widens_the_band_by_the_information_lost(options, at):
    x = ARMA(ar=[0.5]).simulate(2000, rng=5)
    posts = [quick_fit(x, taper=taper, calibrate=False, **options) for taper in ("hann", None)]
    widths = [np.log(post.density(at)).mean(axis=-1).std() for post in posts]
    assert widths[0] / widths[1] == pytest.approx(np.sqrt(35 / 18), rel=0.15)


@pytest.mark.parametrize("options", [{}, BERNSTEIN | {"ar_order": 0}])
def test_heavy_tails_widen_the_level_by_the_fourth_cumulant(options):
    x = ARMA(innovations=innovations.gamma(1)).simulate(20_000, rng=6)
    spreads = [
        np.log(quick_fit(x, calibrate=choice, **options).power().draws).std()
        for choice in (True, False)
    ]
    np.testing.assert_allclose(spreads, np.sqrt(np.array([2 + 6, 2]) / len(x)), rtol=0.25)


def holds_the_truth(process, gaps, options, rng):
    x = process.simulate(512, rng=rng)
    x[1 + rng.choice(510, gaps, replace=False)] = np.nan
    post = spectral.fit(x, draws=100, rng=rng, **options)
    (lower, upper), truth = post.band(0.9, uniform=True), process.spectral_density(post.frequencies)
    holds = np.all((lower < truth) & (truth < upper))
    return {"holds": holds, "converged": post.diagnostics.converged}


@pytest.mark.study
@may_not_converge
@pytest.mark.parametrize(
    ("process", "gaps", "options", "covers"),
    [
        (ARMA(ma=[0] * 11 + [0.6]), 0, {}, True),
        (ARMA(ma=[-1.8 * np.cos(2.0), 0.81]), 0, {}, True),
        (ARMA(ar=[0.7], innovations=innovations.garch()), 0, {}, True),
        (ARMA(ar=[0.7], innovations=innovations.garch()), 0, {"calibrate": False}, False),
        (ARMA(ar=[0.9, -0.9, 0.9, -0.9]), 102, {}, True),
        (ARMA(ar=[0.9, -0.9, 0.9, -0.9]), 0, BERNSTEIN | {"taper": "prewhiten"}, True),
    ],
)
def test_uniform_bands_cover_only_when_calibrated(process, gaps, options, covers):
    # 0.75 is two and a half standard errors below a coverage of 0.85.
    trial = partial(holds_the_truth, process, gaps, options)
    shares = spectral.monte_carlo(trial, 80, rng=11).mean()
    assert (shares["holds"] >= 0.75) == covers  # runs that fell short count too
    assert shares["converged"] >= (0.8 if gaps else 0.9)  # such short runs mix slowly over gaps


@pytest.mark.parametrize("n", [256, 257])
@pytest.mark.parametrize("size", [0.1, 0.3, 5.0])
def test_a_wave_at_the_nyquist_frequency_keeps_its_own_power(n, size):
    x = ARMA(ar=[0.7]).simulate(n, rng=1) + size * (-1.0) ** TIME[:n]
    assert quick_fit(x).power().median == pytest.approx(x.var(), rel=0.2)


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-2])
def test_a_nearly_noiseless_sinusoid_keeps_its_power(noise):
    x = np.sin(0.5 * TIME[:256]) + noise * np.random.default_rng(1).standard_normal(256)
    post = quick_fit(x.astype(np.float32))
    assert post.power().median == pytest.approx(0.5, rel=0.02)
    assert post.peak().median == pytest.approx(0.5, abs=1e-4)


def test_a_seasonal_spike_is_taken_apart_into_its_harmonics():
    x = 6.0 * (TIME[:240] % 12 == 11) + np.random.default_rng(0).standard_normal(240)
    post = quick_fit(x, fs=12, draws=3000)  # the chains mix slowly among so many doubtful lines
    np.testing.assert_allclose(np.sort(post.peaks(6)["frequency"]), range(1, 7), atol=0.02)
    assert np.median(post.median) == pytest.approx(1 / 6, rel=0.25)


def test_a_fixed_working_model_sees_the_series_unfiltered():
    steep = ARMA(ar=[2.7607, -3.8106, 2.6535, -0.9238])
    post = quick_fit(steep.simulate(1024, rng=1), working_model=steep, delta=1, **BERNSTEIN)
    assert np.abs(np.log(post.median / steep.spectral_density(post.frequencies))).max() < 0.3


def test_gaps_in_a_series_with_no_noise_floor_are_refused():
    lowpass = signal.butter(8, 0.2, output="sos")
    x = signal.sosfilt(lowpass, np.random.default_rng(0).standard_normal(2000))[1000:]
    x[10::20] = np.nan
    with pytest.raises(ValueError, match="16 decades"):
        quick_fit(x)


def test_dozens_of_lines_leave_the_floor_between_them_alone():
    rng, time = np.random.default_rng(5), np.arange(4096)
    frequencies = np.linspace(0.2, 3, 30) + rng.uniform(-0.02, 0.02, 30)
    waves = np.cos(np.outer(time, frequencies) + rng.uniform(0, 6, 30))
    noise = rng.standard_normal(4096)
    post = quick_fit(waves @ np.geomspace(0.5, 50, 30) + noise)
    np.testing.assert_allclose(np.sort(post.peaks(30)["frequency"]), frequencies, atol=1e-3)
    between = np.abs(post.frequencies[:, None] - frequencies).min(axis=1) > 0.01
    alone = quick_fit(noise)  # it has a chance bump of its own, which is not the lines' doing
    floor = np.interp(post.frequencies, alone.frequencies, alone.median)
    np.testing.assert_allclose(post.median[between], floor[between], rtol=0.15)
    assert post.median[between].mean() == pytest.approx(1 / (2 * np.pi), rel=0.05)


@pytest.mark.parametrize("gap", [np.r_[360:660], np.r_[10:160, 860:1010]])
def test_a_taper_does_not_bias_the_level_wherever_the_gap_lies(gap):
    x = np.random.default_rng(0).standard_normal(1024)
    x[gap] = np.nan
    assert quick_fit(x, taper="hann").power().median == pytest.approx(1, abs=0.2)


def white(seed, n=1000):
    return np.random.default_rng(seed).standard_normal(n)


def short_fit(x):
    return spectral.fit(x, fs=1, draws=100, chains=2, rng=1)


STEPS = np.arange(1000)


@pytest.mark.parametrize(
    ("n", "cycles", "amplitude", "noise"),
    [(1000, 498, 3, 0.5), (288, 141, 3, 0.5), (1000, 3.2, 10, 0.1)],
)
def test_a_tone_near_either_end_keeps_its_power(n, cycles, amplitude, noise):
    post = short_fit(amplitude * np.cos(2 * np.pi * cycles * STEPS[:n] / n) + noise * white(1, n))
    assert post.power().median == pytest.approx(amplitude**2 / 2 + noise**2, rel=0.06)
    around = post.power((cycles - 1) / n, (cycles + 1) / n)
    assert around.median == pytest.approx(amplitude**2 / 2, rel=0.06)
    assert np.all(around.draws <= post.power().draws)


@pytest.mark.parametrize("phase", [0, 2, 4])
def test_tones_two_fourier_steps_apart_are_told_apart(phase):
    x = 3 * np.sin(2 * np.pi * 0.1 * STEPS) + 2 * np.sin(2 * np.pi * 0.102 * STEPS + phase)
    table = short_fit(x + white(phase)).sinusoids()
    np.testing.assert_allclose(table["frequency"], [0.1, 0.102], atol=1e-4)
    np.testing.assert_allclose(table["amplitude"], [3, 2], atol=0.2)


@may_not_converge
@pytest.mark.parametrize("start", [10 * np.sin(0.1 * np.pi * STEPS), 50], ids=["ring", "decay"])
def test_a_transient_is_called_one_and_has_power_of_the_order_of_its_variance(start):
    x = start * np.exp(-STEPS / 200) + 0.1 * white(1)
    post = short_fit(x)
    assert 0.3 < post.power().median / x.var() < 10
    assert "transient" in post.summary().rows["Caution"]


@may_not_converge
@pytest.mark.parametrize(
    "make",
    [partial(signal.sosfiltfilt, signal.butter(4, 0.2, output="sos")), lambda e: STEPS / 2 + e],
    ids=["low-pass", "ramp"],
)
def test_a_spectrum_that_only_falls_seldom_gets_a_clear_peak(make):
    clear = [
        (short_fit(make(white(seed))).peaks()["probability"] >= 0.9).any() for seed in range(6)
    ]
    assert sum(clear) <= 1


@pytest.mark.study
@may_not_converge
def test_a_slow_wandering_cycle_is_seldom_taken_for_a_sinusoid():
    # Like the monthly sunspots, over six cycles. White noise hardly moves so tall a peak.
    cycle = ARMA(ar=[2 * 0.995 * np.cos(2 * np.pi / 130), -(0.995**2)])
    top = np.arccos((1 + 0.995**2) / (2 * 0.995) * np.cos(2 * np.pi / 130)) / (2 * np.pi)

    def trial(rng):
        post = short_fit(cycle.simulate(804, rng=rng) + 50 * rng.standard_normal(804))
        low, high = post.peak((0.003, 0.03)).interval()
        return {"covers": low < top < high, "pure": post.sinusoids()["probability"].max() > 0.9}

    shares = spectral.monte_carlo(trial, 30, rng=1).mean()
    assert shares["covers"] >= 0.75
    assert shares["pure"] <= 0.15


def test_a_running_mean_has_its_zeros():
    post = short_fit(np.convolve(white(1, 1006), np.ones(7) / 7, mode="valid"))
    truth = 2 * (np.sinc(7 * post.frequencies) / np.sinc(post.frequencies)) ** 2
    assert np.median(np.abs(np.log(post.median / truth))) < 0.15
    assert np.median(post.density(np.arange(1, 4) / 7), axis=(0, 1)).max() < 2e-3


def test_a_seasonal_moving_average_has_all_its_peaks():
    table = short_fit(ARMA(ma=[0] * 11 + [0.9]).simulate(1000, rng=1)).peaks()
    clear = np.sort(table["frequency"][table["probability"] >= 0.9])
    np.testing.assert_allclose(clear, np.arange(1, 6) / 12, atol=0.01)


def test_a_wild_first_value_is_named_and_leaves_the_peak_in_place():
    x = ARMA(ar=[1.2, -0.8]).simulate(1000, rng=1)
    x[0] = 100
    post = short_fit(x)
    assert post.peak().median == pytest.approx(np.arccos(0.675) / (2 * np.pi), abs=0.006)
    assert "position 0" in post.summary().rows["Outlier"]
