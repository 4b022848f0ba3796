"""The window of a local periodogram trades detail in time for detail in frequency."""

from functools import cache

import numpy as np

import spectral
from spectral.units import Array

from ..parts import RADIANS, Axis, Control, Frame, Mark, Panel, Style

LENGTH = 1024
RADIUS = 0.98
RECORDS = 50
STEP = 8
FAINTEST = -1.5  # the powers of ten between which the shades run
STRONGEST = 1.5


def angle(u: Array) -> Array:
    """Give the frequency of the resonance: steady in the first half, then swinging three times."""
    return 1 + 1.2 * np.sin(6 * np.pi * np.maximum(u - 0.5, 0)) ** 2


PROCESS = spectral.TimeVaryingARMA(ar=[lambda u: 2 * RADIUS * np.cos(angle(u)), -(RADIUS**2)])

CONTROLS = {"window": Control("window N", (8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256), 16)}
_TIME = Axis("rescaled time u", 0, 1, [0, 0.5, 1])
PANELS = [
    Panel(_TIME, Axis(f"frequency λ: {title}", 0, np.pi, RADIANS.ticks))
    for title in ("one record", f"mean of {RECORDS} records")
]
STILLS = [(16,), (192,)]


@cache
def _records() -> list[Array]:
    return [PROCESS.simulate(LENGTH, rng=seed) for seed in range(RECORDS)]


def frame(window: int) -> Frame:
    """Show the local periodogram of the first record, and the mean of all."""
    local = [spectral.local_periodogram(x, window=window, step=STEP) for x in _records()]
    times = local[0].rescaled_times[[0, -1]] + np.array([-0.5, 0.5]) * STEP / LENGTH
    spacing = 2 * np.pi / window
    u = np.linspace(0, 1, 257)
    over = [
        Mark(Style("line", "orange", 1.3, label="true resonance"), u, angle(u)),
        Mark(Style("line", "ink", 4, label="one window"), [0.05, 0.05 + window / LENGTH], 2.9),
    ]
    style = Style("shades", label="power, on a log scale")
    panels = []
    for power in (local[0].power, np.mean([each.power for each in local], axis=0)):
        shades = np.interp(np.log10(power.T), [FAINTEST, STRONGEST], [0, 1])
        panels.append([Mark(style, times, [-spacing / 2, np.pi + spacing / 2], shades), *over])
    reading = (
        f"A window spans {window / LENGTH:.1%} of the record, "
        f"and its frequencies are {spacing:.3f} radians apart."
    )
    return Frame(panels, reading)
