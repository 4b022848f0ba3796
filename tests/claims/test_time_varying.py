"""The claims of the chapter on the time-varying posterior."""

import numpy as np
import pytest
from scipy import stats

import spectral
from spectral import TimeVaryingARMA

QUICK = {"draws": 100, "chains": 2}
JUMP = TimeVaryingARMA(ar=[lambda u: np.where(u < 0.5, 0.7, -0.7)])
CHIRP = TimeVaryingARMA(ar=[lambda u: 1.8 * np.cos(0.5 + 2 * u), -0.81])
pytestmark = pytest.mark.filterwarnings("ignore::spectral.ConvergenceWarning")
MOVING = TimeVaryingARMA(ma=[lambda u: 1.1 * np.cos(1.5 - np.cos(4 * np.pi * u))])


def ordinates(x, step, power=1):
    def taper(v):
        return np.sin(np.pi * v) ** power

    return spectral.local_periodogram(x, window=40, step=step, taper=taper, centre=False).power


@pytest.mark.parametrize(
    ("step", "power", "exact"), [(20, 1, True), (1, 1, True), (10, 2, True), (20, 2, False)]
)
def test_windows_on_a_circle_count_each_value_equally(step, power, exact):
    x = np.random.default_rng(21).normal(size=200)
    total = np.trapezoid(ordinates(np.r_[x, x[: 40 - step]], step, power)).sum()
    assert np.isclose(total, 40 * (x @ x) / (4 * np.pi * step), rtol=1e-10) == exact


@pytest.mark.parametrize("step", [20, 4])
def test_coverage_with_and_without_the_discount(step):
    def trial(rng):
        power, c = ordinates(rng.normal(size=1600), step), np.array([1, step / 40])
        level = stats.invgamma.cdf(
            1 / (2 * np.pi), c * 20 * len(power), scale=c * np.trapezoid(power).sum()
        )
        return np.abs(level - 0.5) < 0.45

    hits = spectral.monte_carlo(trial, 600, rng=22).sum(axis=0)
    predictions = 2 * stats.norm.cdf(1.645 * np.sqrt(step / 40)) - 1, 0.9
    for count, prediction in zip(hits, predictions, strict=True):
        assert stats.binomtest(count, 600, prediction).pvalue > 1e-3


@pytest.mark.study
@pytest.mark.parametrize("process", [MOVING, JUMP, CHIRP, TimeVaryingARMA(ar=[0.7])])
def test_bands_cover_most_of_a_surface(process):
    def trial(rng):
        tv = spectral.fit_time_varying(process.simulate(1152, rng=rng), rng=rng, **QUICK)
        truth = process.spectral_density((tv.times[:, None] + 1) / 1152, tv.frequencies)
        lower, upper = tv.band()
        return (lower < truth) & (truth < upper)

    inside = spectral.monte_carlo(trial, 10, rng=23)
    assert inside.mean() > 0.85
    assert inside[:, [46, 50]].mean() > 0.75  # half a window from the jump


def test_a_gap_widens_the_band():
    x = CHIRP.simulate(1152, rng=24)
    holed = np.where(np.abs(np.arange(1152) - 560) < 75, np.nan, x)
    bands = (spectral.fit_time_varying(y, rng=2, **QUICK).at_time(560).band() for y in (x, holed))
    whole, gapped = (np.log(upper / lower).mean() for lower, upper in bands)
    assert gapped > 1.1 * whole


@pytest.mark.study
def test_the_posterior_of_theta_is_biased_until_it_is_calibrated():
    process, a = spectral.table_one_process(0.1), (np.linspace(0, 1, 2001) - 0.1) ** 2
    theta_0 = np.trapezoid(a / (1 - a**2)) / np.trapezoid(1 / (1 - a**2))

    def trial(rng):
        x = process.simulate(1000, rng=rng)
        tv = spectral.fit_time_varying(x, rng=rng, **QUICK)
        plain, calibrated = (tv.autocorrelation(calibrate=r).interval() for r in (False, True))
        return plain, spectral.local_autocorrelation(x).confidence_interval(0.9), calibrated

    low, high = spectral.monte_carlo(trial, 80, rng=25).T
    bias, width = (low + high).mean(axis=1) / 2 - theta_0, (high - low).mean(axis=1)
    coverage = ((low < theta_0) & (theta_0 < high)).mean(axis=1)
    assert bias[0] < -0.02 < bias[1] < 0.02
    assert width[0] < width[1]
    assert 0.55 < coverage[0] < 0.85
    assert coverage[1] > 0.8
    assert abs(bias[2]) < 0.02
    assert coverage[2] > 0.78


def test_the_test_alone_agrees_with_the_fit_in_any_units():
    x = spectral.table_one_process(0.1).simulate(300, rng=26)
    fitted = spectral.fit_time_varying(x, rng=1, **QUICK).stationarity
    assert spectral.check_stationarity(list(1e6 * x + 5e7)) == pytest.approx(fitted)


@pytest.mark.parametrize(
    ("x", "cause"),
    [(np.arange(200.0), "predicted"), (np.arange(20.0) % 7, "64"), (np.ones(200), "constant")],
)
def test_the_test_alone_refuses_what_it_cannot_judge(x, cause):
    with pytest.raises(ValueError, match=cause):
        spectral.check_stationarity(x)
