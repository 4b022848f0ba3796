"""Leakage hides the low part of a steep spectrum, and a taper restores it."""

import numpy as np

import spectral
from spectral import classical
from spectral.series.tapers import taper_weights

from ..parts import (
    PERIODOGRAM,
    RADIANS,
    TRUTH,
    Axis,
    Control,
    Frame,
    Mark,
    Panel,
    Style,
    powers_of_ten,
)

LENGTH = 256
STEEP = np.array([2.7, -3.72, 2.592, -0.9216])  # the chapter's AR(4)
PULLS = 0.4, 0.6, 0.75, 0.85, 0.92, 0.96, 0.985, 1, 1.01
GRID = np.linspace(0, np.pi, 513)
SHOCKS = np.random.default_rng(1).standard_normal(10_000)


def process(pull: float) -> spectral.ARMA:
    """Give the steep process, with the radius of its poles multiplied by `pull`."""
    return spectral.ARMA(ar=STEEP * pull ** np.arange(1, 5), innovations=lambda _, n: SHOCKS[-n:])


def _range(pull: float) -> str:
    return f"{np.ptp(np.log10(process(pull).spectral_density(GRID))):.1f}"


CONTROLS = {
    "pull": Control("powers of ten", PULLS, 0.85, _range),
    "share": Control("share tapered", (0, 0.02, 0.05, 0.1, 0.2, 0.5, 1), 0, "{:.0%}".format),
}
PANELS = [
    Panel(
        Axis("time (samples)", 0, LENGTH, [0, 128, 256]),
        Axis("tapered record, scaled", -1.1, 1.1, [-1, 0, 1], steps=400),
    ),
    Panel(RADIANS, Axis("density", 1e-4, 1e5, powers_of_ten(-4, -2, 0, 2, 4), log=True)),
]
STILLS = [(1, 0), (1, 0.2)]


def frame(pull: float, share: float) -> Frame:
    """Show a record under a taper with cosine ends, its periodogram, and the exact mean of that."""
    model = process(pull)
    record = model.simulate(LENGTH)
    taper = ("tukey", share)
    weights = taper_weights(taper, LENGTH)
    weights /= weights.max()
    times = np.arange(LENGTH)
    tapered = [
        Mark(Style("line", "ink", 0.9, 0.8), times, weights * record / np.abs(record).max()),
        Mark(Style("line", "green", label="taper"), times, weights),
    ]
    radians, power = spectral.periodogram(record, taper=taper)
    mean = classical.expected_periodogram(model, LENGTH, taper=taper).density
    spectrum = [
        Mark(PERIODOGRAM, radians[2:], power[2:]),  # centring disturbs the first two
        Mark(Style("line", size=2.2, label="its mean"), radians, mean),
        Mark(TRUTH, GRID, model.spectral_density(GRID)),
    ]
    at = 3 * LENGTH // 8
    excess = mean[at] / model.spectral_density(radians[at])
    reading = (
        f"The density spans {_range(pull)} powers of ten. "
        f"At 3π/4 the mean is {excess:,.1f} times the truth."
    )
    return Frame([tapered, spectrum], reading)
