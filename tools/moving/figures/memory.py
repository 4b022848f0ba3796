"""The memory parameter sets the pole at zero, and the wandering of the path."""

import numpy as np

import spectral
from spectral.long_memory import FractionalNoise

from ..parts import (
    GUIDE,
    PERIODOGRAM,
    TRUTH,
    Axis,
    Control,
    Frame,
    Mark,
    Panel,
    Style,
    number,
    powers_of_ten,
)

LENGTH = 1000
BLOCK = 50
VALUES = [k / 20 for k in range(-8, 10)]

CONTROLS = {"d": Control("memory d", VALUES, 0.0, lambda d: number(d, ".2f"))}
PANELS = [
    Panel(
        Axis("frequency (radians per sample)", 0.005, np.pi, [0.01, 0.1, 1], log=True),
        Axis("density", 1e-4, 100, powers_of_ten(-4, -2, 0, 2), log=True),
    ),
    Panel(
        Axis("time (samples)", 0, LENGTH, [0, 500, 1000]),
        Axis("a record", -7, 7, [-5, 0, 5], steps=500),
    ),
]
STILLS = [(0.0,), (0.4,)]


def frame(d: float) -> Frame:
    """Show the density and a record. One seed gives every d the same luck."""
    process = FractionalNoise(d)
    record = process.simulate(LENGTH, rng=1)
    radians, power = (values[1:] for values in spectral.periodogram(record))
    grid = np.geomspace(0.005, np.pi, 80)
    spectrum = [
        Mark(PERIODOGRAM, radians, power),
        Mark(TRUTH, grid, process.spectral_density(grid)),
    ]
    edges = np.repeat(np.arange(0, LENGTH + 1, BLOCK), 2)[1:-1]
    means = np.repeat(record.reshape(-1, BLOCK).mean(axis=1), 2)
    path = [
        Mark(Style("line", size=0.7, opacity=0.6, label="record"), np.arange(LENGTH), record),
        Mark(GUIDE, [0, LENGTH], 0),
        Mark(Style("line", "orange", 2.2, label=f"means of {BLOCK} values"), edges, means),
    ]
    covariances = process.autocovariance(101)
    near, far = (number(covariances[lag] / covariances[0], ".2f") for lag in (1, 100))
    return Frame(
        [spectrum, path], f"The true correlation is {near} at lag 1, and {far} at lag 100."
    )
