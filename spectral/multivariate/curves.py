"""The posteriors of a coherence and of a phase, as curves over frequency."""

from bisect import bisect
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from spectral.bands import CurveDraws, Estimate
from spectral.common.arguments import check_memory, check_number
from spectral.common.pairing import Origin
from spectral.common.plots import TRUTH_STYLE, axes, label_axes
from spectral.multivariate.lines import Complex, LineDraws
from spectral.units import Array, Units

RANGE_POINTS = 128  # at least, at which a range of frequencies is evaluated
LINE_POINTS = np.arange(-8, 8.5, 0.5)  # and these more round each line, in widths of its bell
GOLDEN = (np.sqrt(5) - 1) / 2  # its multiples spread evenly round the circle
WIDEST_SHOWN = np.pi  # of a phase's band; a wider one says little
SHADING = {"color": "#0072B2", "alpha": 0.3, "linewidth": 0}


def evenly_spread(shape: tuple[int, ...]) -> Array:
    """Give numbers between −1 and 1 for the draws in which a quantity is undefined."""
    return 2 * (np.arange(1, np.prod(shape) + 1).reshape(shape) * GOLDEN % 1) - 1


def range_points(units: Units, grid: Array, low: float | None, high: float | None) -> Array:
    """Give evenly spaced radians within a range, no fewer than the `grid` has there."""
    start, end = units.range_in_radians(low, high)
    count = max(RANGE_POINTS, int(np.ptp(np.searchsorted(units.to_radians(grid), [start, end]))))
    return start + (end - start) * (np.arange(count) + 0.5) / count


class PairCurve(CurveDraws):
    """A function of the coherency of two channels."""

    def __init__(
        self,
        coherency: Callable[[Array], Complex],
        name: str,
        frequencies: Array,
        units: Units,
        origin: Origin,
        lines: LineDraws,
    ) -> None:
        self.name = name
        self.frequencies = frequencies
        self.units = units
        self.coherency = coherency
        self._origin = origin
        self._beside_lines = np.ravel(lines.frequencies + np.outer(LINE_POINTS, lines.widths))

    def _coherency_at(self, frequencies: Any) -> Complex:
        """Give draws of the coherency, by default on the grid."""
        radians = self.units.to_radians(self.frequencies if frequencies is None else frequencies)
        size = self.coherency(np.ones(1)).size
        check_memory(f"{radians.size:,} frequencies", 4 * size * radians.size)
        return self.coherency(radians.ravel())

    @cached_property
    def _values(self) -> Array:
        """The draws of all chains. They are kept, since they are slow to work out."""
        return super()._values

    def _uniform_band(self, level: float) -> tuple[Array, Array]:
        """Give the narrowest pointwise band that holds a share `level` of the whole curves."""

        def edges(rank: int) -> tuple[Array, Array]:
            return self._ordered[:, rank], self._ordered[:, -1 - rank]

        def outside(rank: int) -> float:
            lower, upper = edges(rank)
            return float(np.mean(np.any((self._values < lower) | (self._values > upper), axis=1)))

        return edges(bisect(range(len(self._values) // 2), 1 - level, key=outside) - 1)


class Coherence(PairCurve):
    """The posterior of a squared coherence or squared partial coherence, from 0 to 1.

    It has `frequencies`, `median` and `band`, like a `Posterior`. A draw can be exactly 0, at all
    frequencies or at some, so the lower edge of a band can be too.

    Examples
    --------
    >>> source, noise = np.random.default_rng(1).normal(size=(2, 400))
    >>> mv = spectral.fit_multivariate([source, source + noise], draws=100, rng=1)
    >>> coherence = mv.coherence(0, 1)
    >>> round(coherence.mean().median, 1), coherence.probability(1, 2)
    (0.5, 1.0)
    """

    def density(self, frequencies: Any = None) -> Array:
        """Give draws of the squared coherence, by default at `frequencies`.

        Returns
        -------
        ndarray, shape (chain, draw, frequency)
        """
        return np.abs(self._coherency_at(frequencies)) ** 2

    def mean(self, low: float | None = 0, high: float | None = None) -> Estimate:
        """Give the average between two frequencies; by default, over all.

        Returns
        -------
        Estimate
        """
        radians = range_points(self.units, self.frequencies, low, high)
        start, end = self.units.range_in_radians(low, high)
        beside = self._beside_lines
        radians = np.union1d(radians, beside[(start < beside) & (beside < end)])
        cells = np.diff(np.r_[start, (radians[1:] + radians[:-1]) / 2, end])
        draws = np.abs(self.coherency(radians)) ** 2 @ (cells / (end - start))
        return Estimate(draws, f"mean {self.name}", origin=self._origin)

    def probability(
        self, low: float | None = 0, high: float | None = None, *, above: float = 0.0
    ) -> float:
        """Give the probability that there is any coherence between two frequencies.

        Data cannot rule out a coherence that is too faint to see, so this seldom comes near 0. To
        ask for one that matters, give the value that its `mean` must be `above`.

        Returns
        -------
        float
        """
        threshold = check_number("above", above, 0, 1, closed=True)
        return self.mean(low, high).probability_above(threshold)

    def plot(self, ax: Any = None, *, level: float = 0.9, truth: Any = None) -> Any:
        """Draw the median and the pointwise band, and any `truth` at `frequencies`.

        Returns
        -------
        matplotlib.axes.Axes
        """
        ax = axes(ax)
        ax.plot(self.frequencies, self.median, color="black", label="posterior median")
        label = f"{100 * level:g}% pointwise band"
        ax.fill_between(self.frequencies, *self.band(level), label=label, **SHADING)
        if truth is not None:
            ax.plot(self.frequencies, truth, **TRUTH_STYLE)
        ax.set_ylim(-0.03, 1.03)
        ax.margins(x=0.01)
        label_axes(ax, self.units.frequency_label, self.name)
        return ax

    def __repr__(self) -> str:
        return f"{self.mean()!r}; the probability of any is {self.probability():.2f}"


class Phase(PairCurve):
    """The posterior of the angle of a cross-spectrum, in radians, summarised on the circle.

    At each frequency the circle is cut opposite the mean direction of the draws. The `median` lies
    from −π to π. The `band` is an arc round it, whose ends may lie beyond ±π. A draw without any
    coherence has no phase, and counts as spread evenly round the circle.

    Examples
    --------
    >>> source, noise = np.random.default_rng(1).normal(size=(2, 400))
    >>> mv = spectral.fit_multivariate([source, noise - 2 * source], draws=100, rng=1)
    >>> float(np.abs(mv.phase(0, 1).median).mean().round(1))
    3.1
    """

    def density(self, frequencies: Any = None) -> Array:
        """Give draws of the phase, by default at `frequencies`, on the circle as cut there.

        Returns
        -------
        ndarray, shape (chain, draw, frequency)
        """
        coherency = self._coherency_at(frequencies)
        spread = np.pi * evenly_spread(coherency.shape[:2])[..., None]
        angles = np.where(coherency == 0, spread, np.angle(coherency))
        centre = np.angle(np.sum(np.exp(1j * angles), axis=(0, 1)))
        angles = centre + wrapped(angles - centre)
        return angles - 2 * np.pi * np.rint(np.median(angles, axis=(0, 1)) / (2 * np.pi))

    def covers(self, phases: Any, level: float = 0.9) -> Any:
        """Tell whether the pointwise band holds an angle, or one angle for each frequency.

        Returns
        -------
        ndarray of bool, shape (frequency,)
        """
        lower, upper = self.band(level)
        return (np.asarray(phases) - lower + 1e-9) % (2 * np.pi) <= upper - lower + 2e-9

    def plot(self, ax: Any = None, *, level: float = 0.9, truth: Any = None) -> Any:
        """Draw the median and the pointwise band, where that is under π wide, and any `truth`.

        Returns
        -------
        matplotlib.axes.Axes
        """
        ax = axes(ax)
        lower, upper = self.band(level)
        turns = np.unwrap(self.median) - self.median
        curves = np.array([self.median, lower, upper])
        shown = np.where(upper - lower < WIDEST_SHOWN, turns + curves, np.nan)
        # The unwrapped curves are drawn once for each turn, so that they run off at the edges.
        for turn in np.arange(turns.min() - 2 * np.pi, turns.max() + 3 * np.pi, 2 * np.pi):
            median, lower, upper = shown - turn
            ax.plot(self.frequencies, median, color="black")
            ax.fill_between(self.frequencies, lower, upper, **SHADING)
        ax.update_datalim([(self.frequencies[0], 0), (self.frequencies[-1], 0)])
        if truth is not None:
            ax.plot(self.frequencies, wrapped(truth), ".", color=TRUTH_STYLE["color"], markersize=2)
        ax.set_ylim(-1.15 * np.pi, 1.15 * np.pi)
        ax.set_yticks(np.pi * np.array([-1, 0, 1]), ["−π", "0", "π"])
        ax.margins(x=0.01)
        label_axes(ax, self.units.frequency_label, self.name)
        return ax

    def __repr__(self) -> str:
        lower, upper = self.band()
        known = np.mean(upper - lower < WIDEST_SHOWN)
        return f"{self.name}: its 90% band is under π wide at {known:.0%} of frequencies"


def wrapped(angles: Any) -> Array:
    """Bring angles into the range from −π to π."""
    return (np.asarray(angles) + np.pi) % (2 * np.pi) - np.pi
