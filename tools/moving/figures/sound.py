"""A spectrum can be heard."""

import numpy as np

from spectral import classical

from ..parts import (
    PERIODOGRAM,
    SAMPLE_RATE,
    TRUTH,
    Axis,
    Control,
    Frame,
    Mark,
    Panel,
    Style,
    powers_of_ten,
)
from . import resonance

SHOCKS = np.random.default_rng(1).standard_normal(SAMPLE_RATE)  # one second
SHOWN = 161  # samples, or 20 ms
HERTZ = np.arange(0, SAMPLE_RATE // 2 + 1, 10)
RADIANS_PER_HERTZ = 2 * np.pi / SAMPLE_RATE

CONTROLS = {
    "pitch": Control("frequency", (220, 330, 440, 660, 880, 1320, 1760), 880, "{:,} Hz".format),
    "radius": Control("sharpness r", (0, 0.9, 0.97, 0.995), 0.97),
}
PANELS = [
    Panel(
        Axis("frequency (Hz)", 0, SAMPLE_RATE / 2, [0, 2000, 4000]),
        Axis("one-sided density, per Hz", 1e-8, 0.2, powers_of_ten(-7, -5, -3, -1), True, 800),
    ),
    Panel(Axis("time (ms)", 0, 20, [0, 10, 20]), Axis("the sound", -4, 4, [-3, 0, 3], steps=250)),
]
STILLS = [(880, 0.9), (440, 0.995)]


def frame(pitch: int, radius: float) -> Frame:
    """Show the density of a second of noise, and its start."""
    process = resonance(pitch * RADIANS_PER_HERTZ, radius, SHOCKS)
    samples = process.simulate(len(SHOCKS))
    hertz, estimate = classical.smoothed_periodogram(samples, fs=SAMPLE_RATE, neighbours=5)
    truth = 2 * RADIANS_PER_HERTZ * process.spectral_density(HERTZ * RADIANS_PER_HERTZ)
    spectrum = [
        Mark(PERIODOGRAM.called("smoothed periodogram"), hertz[HERTZ], estimate[HERTZ]),
        Mark(TRUTH, HERTZ, truth),
    ]
    start = Mark(Style("line", size=1.3), 1000 * np.arange(SHOWN) / SAMPLE_RATE, samples[:SHOWN])
    near = np.abs(HERTZ - pitch) <= 50
    share = np.trapezoid(truth[near], HERTZ[near])
    reading = f"{share:.0%} of the variance lies within 50 Hz of {pitch:,} Hz."
    return Frame([spectrum, [start]], reading, samples)
