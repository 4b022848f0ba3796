"""A Metropolis chain walks, and its histogram fills in. The sampler is the chapter's own."""

from functools import cache

import numpy as np

import spectral
from spectral.units import Array
from tools.chapter_code import definitions

from .. import FIGURES, ROOT
from ..parts import HERE, TRUTH, Axis, Control, Frame, Mark, Panel, Style, bars

GRID = np.linspace(-0.999, 0.999, 1000)
RECORD = spectral.ARMA(ar=[0.7]).simulate(40, rng=1)
CHAPTER = definitions(ROOT / FIGURES["chain"]["reads"], grid=GRID, record=RECORD)
START = -0.9
COUNTS = np.unique(np.geomspace(1, 3000, 56).round().astype(int)).tolist()
EDGES = np.linspace(-1, 1, 41)

CONTROLS = {
    "step": Control("step size", (0.01, 0.03, 0.1, 0.25, 1, 3, 10), 0.25),
    "count": Control("steps taken", COUNTS, COUNTS[25], runs=True),
}
_COEFFICIENT = Axis("coefficient a", -1, 1, [-1, 0, 1], steps=500)
PANELS = [
    Panel(Axis("step (logarithmic axis)", 0.9, 3600, [1, 10, 100, 1000], log=True), _COEFFICIENT),
    Panel(_COEFFICIENT, Axis("probability density", 0, 5, [0, 2, 4])),
]
STILLS = [(0.25, 3000), (0.01, 3000)]


@cache
def walk(step: float) -> Array:
    """Run one chain, with the same random numbers at every step size."""
    rng = np.random.default_rng(1)
    return CHAPTER["metropolis"](CHAPTER["log_posterior"], START, step, max(COUNTS), rng)


def frame(step: float, count: int) -> Frame:
    """Show the chain so far, and the histogram of all its positions."""
    draws = walk(step)[:count]
    # Stairs, so that a refusal is level.
    steps = np.repeat(np.arange(1, count + 1), 2)
    positions = np.repeat(np.r_[START, draws], 2)
    path = [
        Mark(Style("line", size=1.1, label="chain"), np.r_[0.9, steps], positions[:-1]),
        Mark(HERE.called("where it is now"), count, draws[-1]),
    ]
    posterior = CHAPTER["grid_posterior"](RECORD) / (GRID[1] - GRID[0])
    histogram = [
        bars(Style("fill", opacity=0.4), EDGES, np.histogram(draws, EDGES, density=True)[0]),
        Mark(TRUTH.called("posterior on the grid"), GRID[::5], posterior[::5]),
        Mark(HERE, draws[-1], 0.15),
    ]
    accepted = np.count_nonzero(np.diff(draws, prepend=START))
    reading = f"Proposals accepted: {accepted:,} of {count:,}, or {accepted / count:.0%}."
    return Frame([path, histogram], reading)
