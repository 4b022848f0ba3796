from pathlib import Path

import numpy as np
import pytest
from scipy import signal, special

from tools.chapter_code import definitions

CODE = definitions(Path(__file__).parents[2] / "book" / "practice" / "other-approaches.md")


def test_only_the_right_model_has_the_parametric_error():
    right, wrong = (CODE["mean_errors"](512, noise, np.random.default_rng(631)) for noise in (0, 1))
    assert right["AR(2)"] == pytest.approx(6 / 512, rel=0.4)
    assert wrong["AR(2)"] > 4 * 6 / 512
    seven = special.polygamma(1, 7) + (special.digamma(7) - np.log(7)) ** 2
    assert wrong["multitaper"] == pytest.approx(seven, rel=0.15)


def test_lomb_scargle_is_half_the_fall_in_the_sum_of_squares():
    rng = np.random.default_rng(632)
    times, x = rng.uniform(0, 40, 40), rng.standard_normal(40)
    left = np.linalg.lstsq(np.c_[np.cos(4 * times), np.sin(4 * times)], x)[1][0]
    assert signal.lombscargle(times, x, [4.0]) == pytest.approx((x @ x - left) / 2)


def test_a_cut_is_calibrated_at_a_jump_and_overconfident_on_a_ramp():
    rng = np.random.default_rng(633)

    def coverage(path):
        below = [CODE["cut_posterior"](CODE["simulate"](path, rng)).cumsum() for _ in range(60)]
        return np.mean([row[198] > 0.05 and row[197] < 0.95 for row in below])

    assert coverage(np.repeat([-0.5, 0.5], 200)) > 0.8
    assert coverage(np.linspace(-0.9, 0.9, 400)) < 0.6
