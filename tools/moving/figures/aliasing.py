"""A fast sinusoid and its alias pass through the same samples."""

import numpy as np

from ..parts import GUIDE, HERE, TRUTH, Axis, Control, Frame, Mark, Panel, Style

SAMPLES = np.arange(9)
TIMES = np.linspace(0, 8, 321)
TURNS = {0: "0", np.pi: "π", 2 * np.pi: "2π", 3 * np.pi: "3π"}

CONTROLS = {
    "frequency": Control("true frequency λ", [k / 10 for k in range(95)], 5.2, "{:.1f}".format)
}
PANELS = [
    Panel(Axis("time (samples)", -0.2, 8.2, range(0, 9, 2)), Axis("cos λt", -1.2, 1.2, [-1, 0, 1])),
    Panel(
        Axis("true frequency (radians per sample)", 0, 9.7, TURNS),
        Axis("frequency that the samples show", -0.2, 3.5, {0: "0", np.pi: "π"}),
    ),
]
STILLS = [(2.0,), (5.2,)]


def alias(frequency: float | np.ndarray) -> np.ndarray:
    """Fold a frequency into [0, π]."""
    return np.abs(np.angle(np.exp(1j * frequency)))


def frame(frequency: float) -> Frame:
    """Show the wave, its samples, and the slowest wave through them."""
    seen = alias(frequency)
    waves = [
        Mark(Style("line", size=2.6, label="slowest wave that fits"), TIMES, np.cos(seen * TIMES)),
        Mark(Style("line", TRUTH.colour, 1.2, label="true wave"), TIMES, np.cos(frequency * TIMES)),
        Mark(Style("dots", "ink", 8, label="samples"), SAMPLES, np.cos(frequency * SAMPLES)),
    ]
    turns = np.array(list(TURNS))
    folding = [
        Mark(GUIDE.called("Nyquist frequency"), np.pi, [-1, 4]),
        Mark(Style("line"), turns, alias(turns)),
        Mark(HERE, frequency, seen),
    ]
    if frequency <= np.pi:
        return Frame([waves, folding], "Below π, the samples show the true frequency.")
    return Frame([waves, folding], f"Above π: {frequency:.1f} radians pass for {seen:.2f}.")
