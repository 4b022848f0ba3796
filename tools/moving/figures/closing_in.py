"""The posterior closes in on the truth, whatever the noise."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

import spectral
from spectral import consistency, explore, innovations
from spectral.units import Array

from ..parts import HERE, RADIANS, TRUTH, Axis, Control, Frame, Mark, Panel, Style

NOISES = {
    "Gaussian": innovations.gaussian,
    "Cantor": innovations.cantor,
    "Student t₃": innovations.student_t(3),
}
LENGTHS = explore.POSITIONS[explore.consistency]["n"]
GRID = consistency.CURVE_POINTS[::2]
DENSITY = explore.RED_NOISE.spectral_density(GRID)
SHOWN = 25

CONTROLS = {
    "n": Control("length n", LENGTHS, 128, runs=True),
    "noise": Control("noise", tuple(NOISES), "Cantor", str),
}
PANELS = [
    Panel(RADIANS, Axis("density", 0, 0.6, [0, 0.2, 0.4, 0.6])),
    Panel(
        Axis("length n", 54, 4900, [64, 256, 1024, 4096], log=True),
        Axis("posterior mass outside the ball", -0.05, 1.05, [0, 0.5, 1]),
    ),
]
STILLS = [(128, "Cantor"), (4096, "Cantor")]


@cache
def posterior(n: int, noise: str) -> tuple[Array, NDArray[np.bool_]]:
    """Fit the start of one record; give the drawn curves, and whether each leaves the ball."""
    process = spectral.ARMA(ar=explore.RED_NOISE.ar, innovations=NOISES[noise])
    record = process.simulate(max(LENGTHS), rng=1)[:n]
    model = explore.RED_MODELS["wrong"]
    fit = consistency.restricted_fit(
        record, explore.BOUNDS, working_model=model, rng=1, **explore.SHORT_RUN
    )
    outside = consistency.distance(fit, process).draws > explore.RADIUS
    return fit.density(GRID).reshape(-1, len(GRID)), outside.ravel()


def frame(n: int, noise: str) -> Frame:
    """Show evenly spaced draws against the ball, and the mass outside it at every length."""
    curves, outside = posterior(n, noise)
    mass = outside.mean()
    shown = np.arange(len(curves)) % (len(curves) // SHOWN) == 0
    edges = np.r_[DENSITY - explore.RADIUS, DENSITY[::-1] + explore.RADIUS]
    leaving = Style("line", "orange", 0.9, dashes=(4, 2), label="draws that leave it")
    tube = [
        Mark(Style("fill", "grey", opacity=0.25, label="ball"), np.r_[GRID, GRID[::-1]], edges),
        Mark(leaving, GRID, curves[shown & outside]),
        Mark(Style("line", size=0.9, label="draws inside"), GRID, curves[shown & ~outside]),
        Mark(TRUTH, GRID, DENSITY),
    ]
    masses = [posterior(length, noise)[1].mean() for length in LENGTHS]
    fall = [Mark(Style("line", "ink", 1.3), LENGTHS, masses), Mark(HERE, n, mass)]
    return Frame([tube, fall], f"{mass:.0%} of {len(curves)} posterior draws leave the ball.")
