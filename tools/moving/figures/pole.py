"""The pole of an AR(2) sets its spectrum and its sample path."""

import numpy as np

from ..parts import RADIANS, Axis, Control, Frame, Mark, Panel, Style, powers_of_ten
from . import resonance

LENGTH = 120
SHOCKS = np.random.default_rng(1).standard_normal(2000)
ANGLES = [round(0.03 + 0.06 * k, 2) for k in range(52)]
RADII = 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.78, 0.84, 0.89, 0.93, 0.96, 0.98
FREQUENCIES = np.r_[np.arange(0, np.pi, 0.015), np.pi]  # every angle is among them
UNDER = np.r_[0, FREQUENCIES, np.pi]
CIRCLE = np.exp(1j * np.linspace(0, np.pi, 91))

CONTROLS = {
    "angle": Control("angle ω", ANGLES, 0.57, "{:.2f}".format),
    "radius": Control("radius r", RADII, 0.93, "{:.2f}".format),
}
PANELS = [
    Panel(Axis("real part", -1.1, 1.1, [-1, 0, 1]), Axis("the pole", 0, 1.1, [0, 1]), "plane"),
    Panel(RADIANS, Axis("spectral density", 1e-4, 50, powers_of_ten(-4, -2, 0), log=True)),
    Panel(
        Axis("time (samples)", 0, LENGTH, [0, 40, 80, 120]),
        Axis("a record", -3.5, 3.5, [-2, 0, 2], steps=180),
        "strip",
    ),
]
STILLS = [(0.57, 0.93), (2.01, 0.6)]


def frame(angle: float, radius: float) -> Frame:
    """Show the pole, the density and a record."""
    process = resonance(angle, radius, SHOCKS)
    pole = radius * np.exp(1j * angle)
    plane = [
        Mark(Style("fill", "grey", opacity=0.15), CIRCLE.real, CIRCLE.imag),
        Mark(Style("line", "grey", 1.2), CIRCLE.real, CIRCLE.imag),
        Mark(Style("line", "orange", 1.2), [0, pole.real], [0, pole.imag]),
        Mark(Style("handle", "orange", 12), pole.real, pole.imag),
    ]
    density = process.spectral_density(FREQUENCIES)
    floor = PANELS[1].y.low
    spectrum = [
        Mark(Style("fill", "truth", opacity=0.14), UNDER, np.r_[floor, density, floor]),
        Mark(Style("line", "orange", 1.2), angle, np.r_[floor, process.spectral_density(angle)]),
        Mark(Style("line", "truth", 2.2), FREQUENCIES, density),
    ]
    record = Mark(Style("line", size=1.5), np.arange(LENGTH + 1), process.simulate(LENGTH + 1))
    period = 2 * np.pi / angle
    reading = f"A swing takes {period:.1f} samples, and keeps {radius**period:.0%} of its size."
    return Frame([plane, spectrum, [record]], reading)
