"""The window's length sets the coverage of paper 2's published interval."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

import spectral
from spectral import explore
from spectral.units import Array

from ..parts import GUIDE, HERE, TRUTH, Axis, Control, Frame, Mark, Panel, Style

LENGTH = 1000
SERIES = 400  # as in the chapter's study
WINDOWS = 6, 8, 10, 12, 16, 24, 34, 50, 70, 100  # Table 1 has 10, 50 and 100

CONTROLS = {
    "window": Control("window N", WINDOWS, 10),
    "b": Control("process b", (0.1, 0.5, 0.9), 0.5),
}
PANELS = [
    Panel(
        Axis("series", 0, explore.SHOWN + 1, [1, 20, 40]),
        Axis("interval, less the true value", -0.25, 0.25, [-0.2, 0, 0.2]),
    ),
    Panel(
        Axis("window N", 5.4, 112, [6, 10, 20, 50, 100], log=True),
        Axis("coverage", 0.2, 1.02, {0.3: "30%", 0.6: "60%", 0.9: "90%"}),
    ),
]
STILLS = [(10, 0.5), (100, 0.5)]


@cache
def _study(b: float) -> tuple[Any, list[Array]]:
    process = spectral.table_one_process(b)
    moment = spectral.autocorrelation_moment(1)
    limits = spectral.moment_limits(process, moment, fourth_cumulant=2 * np.pi)
    return limits, [process.simulate(LENGTH, rng=seed) for seed in range(SERIES)]


@cache
def intervals(window: int, b: float) -> tuple[Array, NDArray[np.bool_]]:
    """Give the ends of each series' 90% interval, and whether it holds the truth."""
    limits, records = _study(b)
    fits = (spectral.local_autocorrelation(x, window=window, method="published") for x in records)
    ends = np.array([fit.confidence_interval(0.9) for fit in fits])
    return ends, (ends[:, 0] < limits.theta) & (limits.theta < ends[:, 1])


def frame(window: int, b: float) -> Frame:
    """Show the first intervals, and the coverage of all beside its prediction."""
    limits, _ = _study(b)
    ends, hits = intervals(window, b)
    ends = ends[: explore.SHOWN] - limits.theta
    hits = hits[: explore.SHOWN]
    series = np.arange(1, explore.SHOWN + 1)[:, None]
    shown = [
        Mark(Style("line", size=1.6, label="covers"), series[hits], ends[hits]),
        Mark(Style("line", "orange", 3, label="misses"), series[~hits], ends[~hits]),
        Mark(TRUTH, [0, explore.SHOWN + 1], 0),
    ]
    predicted = {each: explore.predicted_coverage(limits, each) for each in WINDOWS}
    measured = {each: intervals(each, b)[1].mean() for each in WINDOWS}
    coverage = [
        Mark(GUIDE, [1, 200], 0.9),
        Mark(Style("line", "ink", 1.3, label="predicted"), WINDOWS, list(predicted.values())),
        Mark(Style("dots", "green", 6, label="simulated"), WINDOWS, list(measured.values())),
        Mark(GUIDE, window, [0, 2]),
        Mark(Style("dots", "green", HERE.size + 2), window, measured[window]),
    ]
    reading = (
        f"{measured[window]:.0%} of {SERIES} intervals cover the truth; "
        f"the prediction, which ignores bias, is {predicted[window]:.0%}."
    )
    return Frame([shown, coverage], reading)
