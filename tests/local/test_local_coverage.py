"""Small versions of the studies in benchmarks/, on seeds of their own."""

import numpy as np
import pytest

import spectral
from spectral import TimeVaryingARMA, innovations, monte_carlo

LAG_1 = spectral.autocorrelation_moment()
TABLE = list(spectral.table_one().itertuples())


def intervals(process, n, runs, seed, **options):
    truth = spectral.moment_limits(process, LAG_1).theta

    def experiment(rng):
        fit = spectral.local_autocorrelation(process.simulate(n, rng=rng), **options)
        return fit.estimate, *fit.confidence_interval(0.9)

    estimate, low, high = monte_carlo(experiment, runs, rng=seed).T
    spread = np.ptp(np.quantile(estimate, [0.05, 0.95]))
    return np.mean((low < truth) & (truth < high)), low.mean(), high.mean(), spread


@pytest.mark.parametrize(
    "cell", [pytest.param(c, marks=[pytest.mark.study] * (c.Index % 4 > 0)) for c in TABLE]
)
def test_published_rule_reproduces_table_one(cell):
    process = spectral.table_one_process(cell.b)
    found = intervals(process, cell.n, 1500, cell.Index, window=cell.window, method="published")
    assert found[0] == pytest.approx(cell.coverage, abs=0.06)
    assert found[1:3] == pytest.approx((cell.low, cell.high), abs=0.02)


def test_published_coverage_follows_the_window_and_not_its_share():
    process = spectral.table_one_process(0.5)
    for n, window in ((100, 10), (5000, 10), (1000, 100), (5000, 100)):
        found = intervals(process, n, 300, n + window, window=window, method="published")[0]
        assert found > 0.8 if window == 10 else found < 0.6


def test_published_coverage_collapses_as_a_record_outgrows_its_window():
    process = spectral.table_one_process(0.1)
    short, long = (
        intervals(process, n, 100, n + 1, window=10, method="published")[0] for n in (1000, 64_000)
    )
    assert short > 0.75 and long < 0.25


def tails(method, runs):
    """Give the shares of intervals that lie too low and too high, in Table 1's hardest process."""
    process = spectral.table_one_process(0.9)
    truth = spectral.moment_limits(process, LAG_1).theta

    def experiment(rng):
        fit = spectral.local_autocorrelation(process.simulate(500, rng=rng), method=method)
        low, high = fit.confidence_interval(0.9)
        return high < truth, low > truth

    return monte_carlo(experiment, runs, rng=5).mean(axis=0)


def test_cosine_test_covers_but_misses_on_one_side():
    too_low, too_high = tails("cosine", 1500)
    assert too_low + too_high < 0.145
    assert too_low > 3 * too_high


@pytest.mark.study
def test_default_shares_its_misses_more_evenly():
    # The aims are 0.12 and 0.075; these bounds add two Monte Carlo errors.
    too_low, too_high = tails("calibrated", 1500)
    assert too_low + too_high < 0.137
    assert too_high > 0.025 and too_low < 0.089


@pytest.mark.parametrize(
    ("process", "n"),
    [
        pytest.param(spectral.table_one_process(0.1), 500, marks=pytest.mark.study),
        (spectral.table_one_process(0.5), 100),
        pytest.param(TimeVaryingARMA(ar=[0.9]), 1000, marks=pytest.mark.study),
        pytest.param(spectral.table_one_process(0.9), 1000, marks=pytest.mark.study),
        pytest.param(TimeVaryingARMA(ma=[np.cos], sd=np.exp), 20_000, marks=pytest.mark.study),
        pytest.param(
            TimeVaryingARMA(ar=[lambda u: 0.7 - 1.4 * u], innovations=innovations.student_t(4)),
            2000,
            marks=pytest.mark.study,
        ),
    ],
)
def test_default_covers_without_excess_length(process, n):
    coverage, low, high, spread = intervals(process, n, 2000, [3, n])
    assert 0.87 <= coverage <= 0.94
    assert high - low < 1.25 * spread


@pytest.mark.study
def test_default_joint_region_covers():
    process, moment = spectral.table_one_process(0.9), spectral.autocorrelation_moment([1, 2])
    truth = spectral.moment_limits(process, moment).theta

    def experiment(rng):
        return spectral.empirical_likelihood(process.simulate(1000, rng=rng), moment).test(truth)[1]

    assert 0.87 <= np.mean(monte_carlo(experiment, 1500, rng=4) > 0.1) <= 0.94
