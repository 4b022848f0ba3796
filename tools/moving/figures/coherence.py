"""Noise lowers the coherence, and a delay tilts the phase."""

import numpy as np

import spectral
from spectral import cross

from ..parts import RADIANS, TRUTH, Axis, Control, Frame, Mark, Panel, Style, number

RHYTHM = spectral.ARMA(ar=[1.66, -0.81], sd=0.5)
LENGTH = 4096
BLOCK = 16
SHOWN = 101
DELAYS = range(-6, 7)
GRID = np.linspace(0, np.pi, 129)
FREQUENCY = Axis("frequency (radians)", 0, np.pi, RADIANS.ticks)

CONTROLS = {
    "noise": Control("noise sd", (0.1, 0.25, 0.5, 1, 2, 4), 1),
    "delay": Control("delay τ", DELAYS, 4),
}
PANELS = [
    Panel(
        Axis("time (samples)", 0, SHOWN - 1, [0, 50, 100]),
        Axis("two sensors", -10, 10, [-8, 0, 8], steps=300),
        "strip",
    ),
    Panel(FREQUENCY, Axis("squared coherence", -0.03, 1.04, [0, 0.5, 1], steps=800)),
    Panel(FREQUENCY, Axis("phase", -np.pi, np.pi, {-np.pi: "−π", 0: "0", np.pi: "π"}, steps=800)),
]
STILLS = [(0.25, 1), (1, 4)]


def sensors(noise: float, delay: int) -> np.ndarray:
    """Give two noisy copies of one source, the second of them `delay` samples late."""
    rng = np.random.default_rng(1)
    source = RHYTHM.simulate(LENGTH + 2 * max(DELAYS), rng=rng)
    times = max(DELAYS) + np.arange(LENGTH)
    return np.c_[source[times], source[times - delay]] + noise * rng.normal(size=(LENGTH, 2))


def frame(noise: float, delay: int) -> Frame:
    """Show the start of the record, and the classical estimates beside the truth."""
    record = sensors(noise, delay)
    traces = [
        Mark(Style("line", size=1.3, label="channel 0"), range(SHOWN), record[:SHOWN, 0]),
        Mark(Style("line", "orange", 1.3, label="channel 1"), range(SHOWN), record[:SHOWN, 1]),
    ]
    radians, matrix = cross.cross_periodogram(record, block=BLOCK)
    estimate = Style("dots", "ink", 3.5, 0.75, label="estimate")
    source = RHYTHM.spectral_density(GRID)
    true = (source / (source + noise**2 / (2 * np.pi))) ** 2
    coherence = [Mark(estimate, radians, cross.coherence(matrix, 0, 1)), Mark(TRUTH, GRID, true)]
    # The phase is known only up to whole turns, and the axis clips the copies of its line.
    turns = 2 * np.pi * np.arange(-3, 4)[:, None]
    ends = np.array([0, np.pi])
    phase = [
        Mark(estimate, radians, np.angle(matrix[:, 0, 1])),
        Mark(TRUTH, ends, turns - delay * ends),
    ]
    reading = f"The true coherence peaks at {true.max():.2f}; the phase has slope {number(-delay)}."
    return Frame([traces, coherence, phase], reading)
