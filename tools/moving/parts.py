"""What a moving figure is made of.

A module in `figures` defines ``CONTROLS``, ``PANELS``, the ``STILLS`` settings that stand for it in
print, and a function ``frame``, which takes one value of each control and returns a `Frame`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from spectral.units import Array

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def number(value: float, form: str = ",g") -> str:
    """Write a number with a real minus sign, and none on a zero."""
    return format(float(value), f"z{form}").replace("-", "−")


@dataclass(frozen=True)
class Control:
    """A slider over `values`, or a row of choices if they are words."""

    label: str
    values: Sequence[Any]
    start: Any
    text: Callable[[Any], str] = number
    #: Whether a button runs through the values.
    runs: bool = False


@dataclass(frozen=True)
class Axis:
    """An axis, which stays fixed so that the change is seen."""

    label: str
    low: float
    high: float
    ticks: Sequence[float] | Mapping[float, str]
    log: bool = False
    #: The number of positions that the viewer tells apart. Jagged curves need few, and cost most.
    steps: int = 2000

    @property
    def tick_labels(self) -> Mapping[float, str]:
        """The text at each tick."""
        if isinstance(self.ticks, Mapping):
            return self.ticks
        return {tick: number(tick) for tick in self.ticks}

    def share(self, values: ArrayLike) -> Array:
        """Give positions along the axis, from 0 at its low end to 1 at its high end."""
        scale = np.log if self.log else np.asarray
        return (scale(values) - scale(self.low)) / (scale(self.high) - scale(self.low))


def powers_of_ten(*exponents: int) -> dict[float, str]:
    """Give the ticks of a logarithmic axis."""
    return {10.0**k: f"10{str(k).translate(_SUPERSCRIPTS)}" if k else "1" for k in exponents}


RADIANS = Axis("frequency (radians per sample)", 0, np.pi, {0: "0", np.pi / 2: "π/2", np.pi: "π"})


@dataclass(frozen=True)
class Panel:
    """A pair of axes."""

    x: Axis
    y: Axis
    #: A strip takes a whole row. A plane has one scale on both axes.
    shape: Literal["box", "strip", "plane"] = "box"


@dataclass(frozen=True)
class Style:
    """How a mark is drawn. Sizes are in pixels, and the colour is one of `stills.COLOURS`."""

    #: A fill is a polygon. The reader drags a handle, and the frame with the nearest one is shown.
    kind: Literal["line", "dots", "fill", "handle", "shades"]
    colour: str = "blue"
    size: float = 1.8
    opacity: float = 1.0
    dashes: tuple[float, ...] = ()
    #: Its entry in the legend, if it has one.
    label: str = ""

    def called(self, label: str) -> "Style":
        """Give the same style another entry in the legend."""
        return replace(self, label=label)


TRUTH = Style("line", "truth", 2, dashes=(8, 3, 2, 3), label="truth")
GUIDE = Style("line", "grey", 1.2, dashes=(2, 3))
PERIODOGRAM = Style("line", "grey", 0.9, label="periodogram")
HERE = Style("dots", "orange", 10)


@dataclass(frozen=True)
class Mark:
    """Points in one style. If `x` or `y` has rows, each row is a curve of its own.

    Shades fill the rectangle between two `x` and two `y` with the cells of `shades`, which run
    from 0 to 1 and have the axes (y, x).
    """

    style: Style
    x: ArrayLike
    y: ArrayLike
    shades: ArrayLike = ()

    @property
    def curves(self) -> list[tuple[Array, Array]]:
        """The x and y of each row."""
        rows = np.broadcast_arrays(np.atleast_2d(self.x), np.atleast_2d(self.y))
        return list(zip(*rows, strict=True))


def bars(style: Style, edges: Array, heights: Array) -> Mark:
    """Give a histogram as one polygon."""
    return Mark(style, np.repeat(edges, 2), np.r_[0, np.repeat(heights, 2), 0])


@dataclass(frozen=True)
class Frame:
    """What one setting shows: the marks of each panel, and a sentence with its numbers."""

    panels: Sequence[Sequence[Mark]]
    reading: str
    #: Samples of variance 1 that can be played as a loop, at `SAMPLE_RATE`.
    sound: ArrayLike = ()


SAMPLE_RATE = 8000  # in Hz; the lowest that every browser plays
