"""Draws from the Bernstein–Dirichlet prior."""

import numpy as np

import spectral
from spectral import approximation, explore

from ..parts import GUIDE, Axis, Control, Frame, Mark, Panel, Style, bars

X = np.linspace(0, 1, 201)
SHOWN = 8
DRAWS = 2000  # behind the reading

CONTROLS = {
    "order": Control("order K", (2, 3, 5, 7, 10, 15, 20, 30, 50, 100), 10),
    "precision": Control("precision α", explore.POSITIONS[explore.prior]["precision"], 5),
}
_UNIT = Axis("x = λ/π", 0, 1, [0, 0.5, 1])
PANELS = [
    Panel(_UNIT, Axis("one draw of b(x)", 0, 6, [0, 1, 3, 5])),
    Panel(_UNIT, Axis("eight draws", 0, 6, [0, 1, 3, 5])),
]
STILLS = [(10, 5), (50, 1)]


def frame(order: int, precision: float) -> Frame:
    """Show some polynomials. One seed gives every order the same Dirichlet processes."""
    law = spectral.BernsteinDirichlet(interval=(0, 1), precision=precision)
    draws = law.polynomials(SHOWN, order=order, rng=1)
    curves = draws(np.pi * X)
    heights = order * approximation.cell_weights(draws)[:, 0]
    mean = Mark(GUIDE.called("prior mean"), [0, 1], 1)
    first = Mark(Style("line", "orange", 2.2, label="first draw"), X, curves[0])
    cells = Style("fill", "orange", opacity=0.25, label="its weights, times K")
    one = [mean, first, bars(cells, np.linspace(0, 1, order + 1), heights)]
    many = [mean, Mark(Style("line", size=1.2, opacity=0.8, label="others"), X, curves[1:]), first]
    spread = law.sample([np.pi / 2], DRAWS, order=order, rng=2).std()
    return Frame([one, many], f"In {DRAWS:,} draws, b(½) has a standard deviation of {spread:.2f}.")
