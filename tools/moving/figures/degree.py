"""A Bernstein polynomial approaches a curve, slowly."""

import numpy as np

from spectral import approximation

from ..parts import TRUTH, Axis, Control, Frame, Mark, Panel, Style, bars

X = np.linspace(0, 1, 201)
TARGETS = {
    "smooth": lambda x: 1 + np.cos(np.pi * x) / 2,
    "corner": lambda x: 0.75 + np.abs(x - 0.5),
}
ORDERS = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256

CONTROLS = {"order": Control("order K", ORDERS, 8)}
_UNIT = Axis("x", 0, 1, [0, 0.5, 1])
PANELS = [
    Panel(_UNIT, Axis("a smooth curve", 0.4, 1.6, [0.5, 1, 1.5])),
    Panel(_UNIT, Axis("a curve with a corner", 0.7, 1.3, [0.75, 1, 1.25])),
]
STILLS = [(8,), (64,)]


def frame(order: int) -> Frame:
    """Show each target, its means over the cells, and its Kantorovich approximation."""
    panels = []
    errors = {}
    for name, target in TARGETS.items():
        means = order * approximation.cell_masses(target, order)
        curve = approximation.kantorovich(target, order)(X)
        cells = Style("fill", "grey", opacity=0.25, label="means over the cells")
        panels.append(
            [
                bars(cells, np.linspace(0, 1, order + 1), means),
                Mark(Style("line", size=2.2, label="polynomial"), X, curve),
                Mark(TRUTH.called("target"), X, target(X)),
            ]
        )
        errors[name] = np.abs(curve - target(X)).max()
    reading = "Largest error: {smooth:.4f} for the smooth curve, {corner:.4f} for the corner."
    return Frame(panels, reading.format(**errors))
