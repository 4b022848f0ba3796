import numpy as np
import pytest

import spectral


def test_the_sunspot_cycle_is_a_little_under_eleven_years():
    post = spectral.fit(np.sqrt(spectral.datasets.sunspots()), rng=2)
    low, high = post.period().interval()
    assert 10.3 < low < post.period().median < 11 < high < 11.3
    assert np.isclose(post.peaks(3)["frequency"], 2 * post.peak().median, rtol=0.05).any()


@pytest.mark.study
def test_intervals_for_the_period_cover():
    pendulum, truth = spectral.ARMA(ar=[1.57, -0.87]), 2 * np.pi / np.arccos(1.57 * 1.87 / 3.48)

    def covers(rng):
        post = spectral.fit(pendulum.simulate(309, rng=rng), draws=100, chains=2, rng=rng)
        low, high = post.period().interval()
        return low < truth < high

    assert spectral.monte_carlo(covers, 400, rng=31).mean() == pytest.approx(0.9, abs=0.045)


def test_the_summary_notices_a_swapped_pendulum():
    slow, fast = spectral.ARMA(ar=[1.57, -0.87]), spectral.ARMA(ar=[0.6, -0.87], sd=1.7)
    record = np.r_[slow.simulate(400, rng=32), fast.simulate(400, rng=33)]
    assert "Caution" in repr(spectral.fit(record, rng=2).summary())


def test_the_summary_names_a_clock():
    clock = np.sin(2 * np.pi * np.arange(309) / 11) + np.random.default_rng(34).normal(size=309)
    post = spectral.fit(clock, rng=2)
    assert "Sinusoids" in repr(post.summary())
    assert post.amplitude(2 * np.pi / 11).probability > 0.5
    assert np.ptp(post.period().interval()) < 0.15


def test_the_halves_of_the_sunspot_record_may_have_one_period():
    roots = np.sqrt(spectral.datasets.sunspots())
    early = spectral.fit(roots[:"1853"], rng=35).period()
    late = spectral.fit(roots["1854":], rng=36).period()
    assert early.interval()[0] < late.interval()[0] < late.interval()[1] < early.interval()[1]
    assert 0.5 < np.mean(early.draws > late.draws) < 0.75
