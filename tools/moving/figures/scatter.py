"""The periodogram's scatter does not shrink as the record grows."""

import numpy as np

import spectral

from ..parts import (
    RADIANS,
    TRUTH,
    Axis,
    Control,
    Frame,
    Mark,
    Panel,
    Style,
    bars,
    powers_of_ten,
)

PROCESS = spectral.ARMA(ar=[0.5])
LENGTHS = 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192
EDGES = np.linspace(0, 6, 19)
RATIOS = np.linspace(0, 6, 61)

CONTROLS = {"n": Control("length n", LENGTHS, 128)}
PANELS = [
    Panel(RADIANS, Axis("density", 1e-4, 10, powers_of_ten(-4, -2, 0), log=True)),
    Panel(
        Axis("periodogram / density", 0, 6, [0, 1, 2, 4, 6]),
        Axis("probability density", 0, 1.3, [0, 0.5, 1]),
    ),
]
STILLS = [(128,), (4096,)]


def frame(n: int) -> Frame:
    """Show the periodogram of the start of one record, and its ratios to the truth."""
    record = PROCESS.simulate(max(LENGTHS), rng=1)[:n]
    radians, power = (values[1:-1] for values in spectral.periodogram(record))
    ratios = power / PROCESS.spectral_density(radians)
    grid = np.linspace(0, np.pi, 129)
    spectrum = [
        Mark(Style("dots", "blue", 4, 0.55, label="periodogram"), radians, power),
        Mark(TRUTH, grid, PROCESS.spectral_density(grid)),
    ]
    heights = np.histogram(ratios, EDGES)[0] / len(ratios) / np.diff(EDGES)
    law = [
        bars(Style("fill", opacity=0.4, label="ratios"), EDGES, heights),
        Mark(Style("line", "ink", label="exponential law"), RATIOS, np.exp(-RATIOS)),
    ]
    reading = f"The {len(ratios):,} ratios have a standard deviation of {ratios.std():.2f}"
    return Frame([spectrum, law], f"{reading}; the law’s is 1.")
