"""Smoothing trades variance for bias."""

from functools import cache

import numpy as np
from scipy.ndimage import uniform_filter1d

import spectral
from spectral import classical
from spectral.units import Array

from ..parts import GUIDE, HERE, RADIANS, TRUTH, Axis, Control, Frame, Mark, Panel, Style, number

LENGTH = 2048
BUMP = spectral.GaussianProcess(lambda w: 1 + 8 * np.exp(-16 * (w - np.pi / 2) ** 2))
FREQUENCIES = 2 * np.pi * np.fft.rfftfreq(LENGTH)
DENSITY = BUMP.spectral_density(FREQUENCIES)
TOP = LENGTH // 4
COUNTS = 1, 3, 5, 7, 11, 15, 21, 29, 39, 53, 71, 97, 129, 171, 227, 301, 401, 535, 713

CONTROLS = {"count": Control("values averaged, s", COUNTS, 7)}
PANELS = [
    Panel(RADIANS, Axis("density", 0, 16, [0, 5, 10, 15])),
    Panel(
        Axis("values averaged, s", 0.85, 900, [1, 10, 100], log=True),
        Axis("error at the top", -0.04, 1.08, {0: "0", 0.5: "50%", 1: "100%"}),
    ),
]
STILLS = [(7,), (401,)]


@cache
def _record() -> Array:
    return BUMP.simulate(LENGTH, rng=1)


def errors(count: int) -> tuple[float, float]:
    """Give the relative bias and standard deviation at the top, for independent exponentials."""
    means = DENSITY[TOP - count // 2 : TOP + count // 2 + 1] / DENSITY[TOP]
    return means.mean() - 1, np.linalg.norm(means) / count


def frame(count: int) -> Frame:
    """Show the smoothed periodogram and its mean, and the two parts of its error."""
    estimate = classical.smoothed_periodogram(_record(), neighbours=count // 2).density
    mean = uniform_filter1d(DENSITY, count, mode="mirror")
    spectrum = [
        Mark(Style("line", size=1.1, label="estimate"), FREQUENCIES, estimate),
        Mark(Style("line", "ink", 1.3, label="its mean"), FREQUENCIES[::4], mean[::4]),
        Mark(TRUTH, FREQUENCIES[::4], DENSITY[::4]),
    ]
    biases, spreads = np.transpose([errors(each) for each in COUNTS])
    bias, spread = errors(count)
    trade = [
        Mark(GUIDE, count, [0, 2]),
        Mark(Style("line", "green", dashes=(6, 4), label="standard deviation"), COUNTS, spreads),
        Mark(Style("line", "orange", label="size of bias"), COUNTS, np.abs(biases)),
        Mark(Style("dots", "green", HERE.size), count, spread),
        Mark(HERE, count, abs(bias)),
    ]
    reading = (
        f"At the top: bias {number(bias, '.0%')}, standard deviation {spread:.0%}, "
        f"root mean squared error {np.hypot(bias, spread):.0%}."
    )
    return Frame([spectrum, trade], reading)
